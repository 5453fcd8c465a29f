"""Reports side by side, as text or HTML."""

import dataclasses
import html
import math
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
            fields[f"{role} standard deviation"] = stddev
    sizes = dataclasses.asdict(report.sizes) if report.sizes else {}
    return {
        "Parameters": {name: format_value(value) for name, value in fields.items()},
        "Sizes, bytes": {name.replace("_", " "): str(size) for name, size in sizes.items()},
        "Core-SVP, primal attack": _attack_rows(report.core_svp.primal),
        "Core-SVP, dual attack": _attack_rows(report.core_svp.dual),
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
    return [*remarks, _CORE_SVP_MODEL, *models, f"Computed by pqlattice {__version__}."]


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
