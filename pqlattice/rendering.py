"""Reports side by side, as text or HTML."""

import dataclasses
import html
import math
import re
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from tabulate import tabulate

from .estimators import CoreSVPAttack, Failure
from .problems import LWE, format_value
from .version import __version__

if TYPE_CHECKING:
    from .analysis import Report

_Sections: TypeAlias = dict[str, dict[str, str]]

_CORE_SVP_MODEL = (
    "Core-SVP: log2 of one sieve in dimension beta, rounded down. That is 0.292 beta (classical), "
    "0.265 beta (quantum) or 0.2075 beta (best plausible), under the geometric series assumption."
)


def _attack_rows(attack: CoreSVPAttack) -> dict[str, str]:
    costs = attack.classical, attack.quantum, attack.plausible
    rows = {
        "block size beta": str(attack.beta),
        "samples m": str(attack.m),
        "classical / quantum / plausible, bits": " / ".join(f"{c // 1:.0f}" for c in costs),
    }
    return dict.fromkeys(rows, "-") if attack.beta is None else rows


def _attack_sections(report: "Report") -> _Sections:
    cheapest, costs = report.cheapest, {}
    for name, attack in report.attacks.items():
        bits = f"{attack.log2_cost:.1f}" if attack.parameters else "-"
        costs[name + " (disputed)" * (name == "dual_hybrid")] = "* " * (attack is cheapest) + bits
    details = {"attack": cheapest.attack, **cheapest.parameters} if cheapest else {}
    return {
        "Attacks, log2 of the cost": costs,
        "Cheapest attack (*)": {name: str(value) for name, value in details.items()},
    }


def _attack_notes(reports: Sequence["Report"]) -> list[str]:
    """The models, and then each note once, with the attacks and the sets that it holds for."""
    attacks = [(_title(report), attack) for report in reports for attack in report.attacks.values()]
    models = {f"{a.unit} in the {a.cost_model} cost model": 0 for _, a in attacks if a.cost_model}
    models |= {f"the {a.shape_model} shape model": 0 for _, a in attacks if a.shape_model}
    notes = [f"Lattice attacks: {', with '.join(models)}."] * bool(models)
    if plain := dict.fromkeys(attack.attack for _, attack in attacks if not attack.cost_model):
        notes.append(f"{' and '.join(plain)}: operations modulo q.")
    titles: dict[tuple[str, str], list[str]] = {}
    for title, attack in attacks:
        for note in filter(None, attack.note.split("; ")):
            titles.setdefault((note, attack.attack), []).append(title)
    names: dict[tuple[str, str], list[str]] = {}
    for (note, name), users in titles.items():
        whose = f" ({', '.join(users)})" * (len(users) < len(reports))
        names.setdefault((note, whose), []).append(name)
    return notes + [f"{', '.join(group)}{whose}: {note}." for (note, whose), group in names.items()]


def _static_key_rows(figures: dict[str, Any]) -> dict[str, str]:
    if not figures:
        return {}
    return {
        "security that its paper claims, bits": figures["claimed_bits"] or "-",
        "beta / length of what it hides": f"{figures['beta_over_shift']:.3g}",
        "statistical leak per session": _power_of_two(round(figures["log2_leak"], 1)),
    }


def _power_of_two(exponent: float) -> str:
    return f"2^{exponent:.1f}" if exponent else "1"


def _probability(failure: Failure) -> str:
    """A bound is rounded up, so that it still holds."""
    if failure.log2 == -math.inf:
        return "0"
    is_bound = failure.kind == "bound"
    exponent = math.ceil(10 * failure.log2) / 10 if is_bound else round(failure.log2, 1)
    return "<= " * is_bound + _power_of_two(exponent)


def _failures(report: "Report") -> list[Failure]:
    return [report.failure, *report.failure_bounds] if report.failure else []


def _sections(report: "Report") -> _Sections:
    params = report.params
    fields = params.to_dict() if isinstance(params, LWE) else params.fields()
    if isinstance(params, LWE):
        fields["m"] = params.m or "unbounded"
        for role, law in (("secret", params.secret), ("error", params.error)):
            log2_stddev = law.coordinate(params.n).log_stddev / math.log(2)
            stddev = f"{2**log2_stddev:.5g}" if log2_stddev < 64 else f"2^{log2_stddev:.2f}"
            fields[role] = re.sub(r"\d+\.\d{7,}", lambda x: format_value(float(x[0])), str(law))
            fields[f"{role} standard deviation"] = stddev
    sizes = dataclasses.asdict(report.sizes) if report.sizes else {}
    return {
        "Parameters": {name: format_value(value) for name, value in fields.items()},
        "Sizes, bytes": {name.replace("_", " "): str(size) for name, size in sizes.items()},
        "Core-SVP, primal attack": _attack_rows(report.core_svp.primal),
        "Core-SVP, dual attack": _attack_rows(report.core_svp.dual),
        **_attack_sections(report),
        "Static key": _static_key_rows(report.static_key),
        "Failure probability per exchange": {f.method: _probability(f) for f in _failures(report)},
    }


def _title(report: "Report") -> str:
    """A custom set's fields have rows of their own."""
    return f"custom {type(report.params).__name__}" if "(" in report.name else report.name


def _rows(reports: Sequence["Report"]) -> list[list[str]]:
    """A row with only one cell is a heading."""
    columns, rows = list(map(_sections, reports)), []
    for heading in dict.fromkeys(heading for column in columns for heading in column):
        sections = [column.get(heading, {}) for column in columns]
        labels = dict.fromkeys(label for section in sections for label in section)
        rows += [[heading]] if labels else []
        rows += [[label, *(section.get(label, "") for section in sections)] for label in labels]
    return rows


def _notes(reports: Sequence["Report"]) -> list[str]:
    remarks = [f"{_title(r)}: {remark}" for r in reports for remark in r.remarks()]
    users: dict[tuple[str, str], dict[str, None]] = {}
    for report in reports:
        for failure in _failures(report):
            users.setdefault((failure.method, failure.model), {})[_title(report)] = None
    models = []
    for (method, model), titles in users.items():
        ambiguous = sum(method == other for other, _ in users) > 1
        whose = f" ({', '.join(titles)})" * ambiguous
        models.append(f"{method[0].upper()}{method[1:]}{whose}: {model}.")
    citation = f"Computed by pqlattice {__version__}."
    return [*remarks, _CORE_SVP_MODEL, *_attack_notes(reports), *models, citation]


def _table(reports: Sequence["Report"], rows: list[list[str]], style: str) -> str:
    return tabulate(
        [row + [""] * (1 + len(reports) - len(row)) for row in rows],
        headers=["", *map(_title, reports)],
        tablefmt=style,
        colalign=["left"] + ["right"] * len(reports),
        disable_numparse=True,
        preserve_whitespace=True,
    )


def as_text(reports: Sequence["Report"]) -> str:
    rows = [["  " * (len(row) > 1) + row[0], *row[1:]] for row in _rows(reports)]
    notes = [textwrap.fill(note, 96, subsequent_indent="  ") for note in _notes(reports)]
    return "\n".join([_table(reports, rows, "simple"), "", *notes])


def as_html(reports: Sequence["Report"]) -> str:
    rows = [list(map(html.escape, row)) for row in _rows(reports)]
    rows = [row if len(row) > 1 else [f"<b>{row[0]}</b>"] for row in rows]
    notes = "<br>\n".join(map(html.escape, _notes(reports)))
    return f"{_table(reports, rows, 'unsafehtml')}\n<p><small>{notes}</small></p>"
