"""Plots. Each draws on `ax`, or on a new figure, and returns the axes."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..distributions import Distribution, Sparse, distribution
from ..errors import ParameterError, shown
from ..estimators import CostModel, attack_cost, basis_profile
from ..estimators.attacks.cost_models import LEAST_BETA
from ..exporting import wrapped
from ..inputs import as_choice, as_integer
from ..problems import LWE, ReconciliationFailure, format_value
from ..registry import parameters, subject_named
from ..registry import problem as problem_of
from ..schemes.base import Parameters
from .error_laws import ErrorLaw
from .grids import Design, law_in
from .reduction import AttackRun
from .results import Results, Row
from .searching import Front
from .simulation import Simulation

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MARKERS = "os^Dv"
_MOST_CURVES = 20


def _axes(ax: "Axes | None", **labels: str) -> "Axes":
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(layout="constrained")[1]
    ax.set(**{name: _literal(text) for name, text in labels.items()})
    ax.grid(alpha=0.25)
    return ax


def _literal(text: object) -> str:
    """Matplotlib reads what lies between dollar signs as mathematics."""
    return str(text).replace("$", r"\$")


def plot_noise(*laws: Distribution | str, log: bool = False, ax: "Axes | None" = None) -> "Axes":
    """The probabilities of noise laws. With `log` their log2, which shows the tails."""
    chosen = list(map(distribution, laws))
    if not chosen:
        raise ParameterError("Give at least one law, such as 'binomial:16'.")
    tables = [law.table() for law in chosen]
    ax = _axes(ax, xlabel="value", ylabel="log₂ probability" if log else "probability")
    for i, (law, table) in enumerate(zip(chosen, tables, strict=True)):
        x, p = np.array(table.values()), np.array(table.probabilities)
        kept = p > p.max() * (2.0**-40 if log else 1e-4)
        marker = _MARKERS[i % len(_MARKERS)] if kept.sum() < 100 else None
        y = np.log2(p[kept]) if log else p[kept]
        label = f"{type(law).__name__}, σ = {law.stddev:.4g}"
        ax.plot(x[kept], y, marker=marker, markersize=4, fillstyle="none", lw=1, label=label)
    ax.locator_params(axis="x", integer=True)
    ax.legend(loc="lower center", fontsize="small")
    return ax


def plot_error_tail(subject: str | Parameters | Simulation, ax: "Axes | None" = None) -> "Axes":
    """How likely an error is to reach each size, and the size at which decoding fails.

    A simulation adds what it measured.
    """
    params = subject.params if isinstance(subject, Simulation) else parameters(subject)
    law = ErrorLaw.of(params)
    reach = min(1.1 * law.fatal, 200 * law.deviation)
    x = np.unique(np.linspace(0, reach, 40).round().astype(int))
    is_sum = isinstance(law.model, ReconciliationFailure)
    what = "sum of one key bit's errors" if is_sum else "error"
    ax = _axes(ax, xlabel=f"x, the size of the {what}", ylabel="log₂ P(size ≥ x)")
    ax.set_title(wrapped(_literal(subject_named(params)[0]), 56), fontsize="medium")
    ax.plot(x, [law.log2_tail(int(size)) for size in x], label="predicted, exact law")
    limits = ax.get_ylim()
    normal = np.array([math.erfc(size / law.deviation / math.sqrt(2)) for size in x])
    seen = normal > 0
    ax.plot(x[seen], np.log2(normal[seen]), ":", color="0.4", label="Gaussian, same variance")
    ax.set_ylim(limits)
    if isinstance(subject, Simulation):
        largest = np.abs(subject.errors.values).max()
        sizes = np.unique(np.linspace(0, largest, 30).round().astype(int))
        shares = np.log2([subject.errors.tail(size) for size in sizes[:-1]])
        label = f"measured, {subject.exchanges:,} exchanges"
        ax.plot(sizes[:-1], shares, "o", markersize=4, fillstyle="none", color="C1", label=label)
    if law.tolerated > reach:
        ax.plot([], [], " ", label=f"decoding tolerates {law.tolerated:,}")
    elif is_sum:
        ax.axvspan(law.tolerated, law.fatal, color="C3", alpha=0.15, label="the hint decides")
    else:
        ax.axvline(law.tolerated, color="C3", linestyle="--", label="decoding threshold")
    ax.legend(loc="lower left", fontsize="small")
    return ax


def plot_cost(
    subject: str | Design,
    attacks: Iterable[str] | str = ("usvp", "bdd", "dual"),
    *,
    cost_model: CostModel | str = "MATZOV",
    ax: "Axes | None" = None,
) -> "Axes":
    """Each attack's cost against the block size, with its other parameters held at their best.

    A curve starts where the attack starts to work.
    """
    problem = problem_of(subject)
    names = [attacks] if isinstance(attacks, str) else attacks
    bests = [attack_cost(problem, name, cost_model=cost_model) for name in names]
    if not (bests := [best for best in bests if best.beta]):
        raise ParameterError(f"None of these attacks has a block size for {problem}.")
    ylabel = f"log₂ cost in {bests[0].unit} ({bests[0].cost_model})"
    ax = _axes(ax, xlabel="block size β", ylabel=ylabel)
    for best in bests:
        least = best.parameters["beta"]
        betas = sorted({max(LEAST_BETA, round(least * x / 100)) for x in range(85, 116)} | {least})
        points = ({**best.parameters, "beta": beta} for beta in betas)
        costs = [attack_cost(problem, best.attack, cost_model=cost_model, at=at) for at in points]
        label = f"{best.attack}: {best.log2_cost:.1f} at β = {least}"
        [line] = ax.plot(betas, [cost.log2_cost for cost in costs], label=label)
        ax.plot(least, best.log2_cost, "o", color=line.get_color())
    ax.legend(fontsize="small")
    return ax


def plot_profile(
    subject: str | Design | AttackRun,
    beta: int | None = None,
    shape_models: Iterable[str] | str = ("GSA", "CN11"),
    ax: "Axes | None" = None,
) -> "Axes":
    """The primal attack's basis after BKZ-β. It succeeds if the profile passes above the cross.

    β is by default the predicted one, or for a real attack the last that did not succeed.
    """
    run = subject if isinstance(subject, AttackRun) else None
    problem = subject.problem if isinstance(subject, AttackRun) else problem_of(subject)
    best = attack_cost(problem, "usvp", cost_model="ADPS16")
    usual = max(run.profiles, default=None) if run else best.beta
    if usual is None:
        raise ParameterError(f"No block size leaves a profile to show for {problem}.")
    beta = usual if beta is None else as_integer(beta, "beta", 2, usual if run else 8192)
    d = len(run.profiles[beta]) if run else best.parameters["d"]
    ylabel = "log₂ Gram-Schmidt norm / σ"
    ax = _axes(ax, xlabel="index", ylabel=ylabel, title=f"After BKZ-{beta} in dimension {d}")
    for shape in [shape_models] if isinstance(shape_models, str) else shape_models:
        modelled = min(max(beta, LEAST_BETA), d)  # the models know no smaller block
        label = shape if modelled == beta else f"{shape} at β = {modelled}"
        ax.plot(basis_profile(problem, modelled, d, shape), linewidth=1.2, label=label)
    if run:
        ax.plot(run.profiles[beta], "k.", markersize=3, label="real BKZ")
    ax.plot(d - beta, math.log2(beta) / 2, "x", color="C3", label="the error's projection, √β")
    ax.legend(fontsize="small")
    return ax


def _varying(results: Results) -> list[str]:
    if not isinstance(results, Results) or not len(results):
        raise ParameterError(
            f"This plot needs the rows of a sweep or search, not {shown(results)}."
        )
    return [name for name in results.fields if len({str(row[name]) for row in results}) > 1]


def _label(results: Results, column: str) -> str:
    if column in results.fields:
        return column
    sizes = {name: f"{name.replace('_', ' ')}, bytes" for name in ("public_key", "ciphertext")}
    return {
        "security": f"security, bits ({results.model})",
        "log2_failure": "log₂ failure probability",
        "size": "public key + ciphertext, bytes",
        **sizes,
    }.get(column, column.replace("_", " "))


def _figures(rows: Iterable[Row], column: str) -> list[float]:
    """A missing or infinite figure leaves a gap."""
    values = [row[column] for row in rows]
    if not all(x is None or isinstance(x, int | float) for x in values):
        raise ParameterError(f"The column {column} does not hold numbers.")
    return [math.nan if x is None or math.isinf(x) else float(x) for x in values]


def _positions(values: Sequence[Any], name: str) -> tuple[list[Any], str]:
    """Numbers stand for themselves, laws for their deviations, and the rest are categories."""
    laws: list[Any] = [law_in(x) if isinstance(x, str) else x for x in values]
    if all(isinstance(x, int | float) and abs(x) < 1e300 for x in values):
        return list(map(float, values)), name
    if all(isinstance(x, Distribution) and not isinstance(x, Sparse) for x in laws):
        return [law.stddev for law in laws], f"deviation of the {name}"
    return [_literal(format_value(x)) for x in values], name


def _grouped(results: Results, names: Sequence[str]) -> Mapping[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for row in results:
        key = ", ".join(f"{name} = {format_value(row[name])}" for name in names)
        groups.setdefault(key, []).append(row)
    return groups


def plot_sweep(
    results: Results, x: str | None = None, y: str = "security", ax: "Axes | None" = None
) -> "Axes":
    """y against x, with a curve for each value of the other fields. x is by default the field
    with the most values."""
    varying = _varying(results)
    longest = max(varying or results.columns, key=lambda name: len(_grouped(results, [name])))
    x, y = (as_choice(name, "column", results.columns) for name in (x or longest, y))
    along = x if x in results.fields else longest
    curves = _grouped(results, [name for name in varying if name != along])
    if len(curves) > _MOST_CURVES:
        raise ParameterError(
            f"That is {len(curves)} curves, and the limit is {_MOST_CURVES}. Sweep fewer values, "
            "or use plot_heat_map."
        )
    for label, rows in curves.items():
        positions, name = (
            _positions([row[x] for row in rows], x) if x == along else (_figures(rows, x), x)
        )
        ax = _axes(ax, xlabel=_label(results, name), ylabel=_label(results, y))
        ax.plot(
            positions, _figures(rows, y), ".-" if len(rows) < 50 else "-", label=_literal(label)
        )
    ax = _axes(ax)
    if isinstance(positions[0], float) and 0 < 100 * min(positions) < max(positions):
        ax.set_xscale("log", base=2)
    elif all(isinstance(value, int) for value in results[x]):
        ax.locator_params(axis="x", integer=True)
    if len(curves) > 1:
        ax.legend(fontsize="small")
    return ax


def plot_heat_map(
    results: Results,
    x: str | None = None,
    y: str | None = None,
    value: str = "security",
    level: float | None = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """A sweep of two fields, with a line where `value` crosses `level`. Gaps have no figure."""
    varying = _varying(results)
    if len(varying) != 2:
        raise ParameterError(f"A heat map needs two fields that vary, not {len(varying)}.")
    x, y = (name and as_choice(name, "varying field", varying) for name in (x, y))
    x = x or next(name for name in varying if name != y)
    [y] = (name for name in varying if name != x)
    value = as_choice(value, "column", results.columns)
    columns, lines = ({v: i for i, v in enumerate(dict.fromkeys(results[name]))} for name in (x, y))
    cells = np.full((len(lines), len(columns)), math.nan)
    for row, figure in zip(results, _figures(results, value), strict=True):
        cells[lines[row[y]], columns[row[x]]] = figure
    ax = _axes(ax, xlabel=x, ylabel=y)
    ax.grid(visible=False)
    image = ax.imshow(cells, origin="lower", aspect="auto", interpolation="nearest")
    bar = ax.figure.colorbar(image, ax=ax, label=_literal(_label(results, value)))
    if level is not None and (cells < level).any() and (cells > level).any():
        bar.add_lines(ax.contour(cells, [level], colors="white", linewidths=1.5))
    for side, values in ((ax.xaxis, list(columns)), (ax.yaxis, list(lines))):
        ticks = range(0, len(values), -(-len(values) // 8))
        side.set_ticks(ticks, [_literal(format_value(values[i])) for i in ticks])
    return ax


def plot_pareto(
    front: Results, compare: Iterable[str | Parameters] | str = (), ax: "Axes | None" = None
) -> "Axes":
    """Security against size, coloured by failure. Sets to `compare` are rated in the same model."""
    from matplotlib.colors import SymLogNorm
    from matplotlib.ticker import FuncFormatter

    _varying(front)
    size = front.minimised if isinstance(front, Front) else "size"
    x, y = _figures(front, size), _figures(front, "security")
    bits = -np.array(_figures(front, "log2_failure"))
    if np.isnan(bits).all():
        raise ParameterError("This plot needs sets with sizes and failure probabilities.")
    bits = np.nan_to_num(bits, nan=np.nanmax(bits))
    ax = _axes(ax, xlabel=_label(front, size), ylabel=_label(front, "security"))
    dots = ax.scatter(x, y, 14, bits, norm=SymLogNorm(1, base=2), linewidths=0)
    ax.margins(0.08)
    ticks = FuncFormatter(lambda value, _: f"$2^{{-{value:g}}}$")
    ax.figure.colorbar(dots, ax=ax, label="failure probability", format=ticks)
    for subject in [compare] if isinstance(compare, str | Parameters | LWE) else compare:
        params = parameters(subject)
        sizes, security = params.sizes(), front.model.rate(params).bits
        at = Row({}, params, sizes.public_key, sizes.ciphertext)[size], security or math.nan
        ax.plot(*at, "*", color="C3", markersize=10)
        name = _literal(subject_named(params)[0])
        ax.annotate(name, at, (-6, 6), textcoords="offset points", ha="right", color="C3")
    return ax
