"""Figures 1 to 3 of the 2016 NewHope paper, drawn from what the library's reconciliation does."""

import itertools
from typing import TYPE_CHECKING, Any

import numpy as np

from ..reconciliation import HINT_BITS, cvp, decode, lattice_point
from .newhope import blurred_points

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_GREY, _RED, _BLUE = "0.85", "#c1121f", "#1d4e89"
_CORNERS = np.array([(0.5, 0), (0, 0.5), (-0.5, 0), (0, -0.5)])  # of the Voronoi cell of 0


def _axes(title: str, low: float, high: float) -> "tuple[Figure, Axes]":
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5, 5.5), layout="constrained")
    axes = figure.add_subplot(title=title, xlim=(low, high), ylim=(low, high), aspect="equal")
    axes.set_xticks([0, 0.5, 1], ["0", "1/2", "1"])
    axes.set_yticks([0, 0.5, 1], ["0", "1/2", "1"])
    return figure, axes


def _cell(axes: "Axes", centre: Any, scale: float, colour: str) -> None:
    axes.fill(*(centre + scale * _CORNERS).T, facecolor=colour, edgecolor="0.3", linewidth=0.7)


def _cells(axes: "Axes") -> list[list[float]]:
    """The cells that meet the unit square, grey where the key bit is 1. Returns their centres."""
    probes = itertools.product((0.1, 0.5, 0.9), repeat=2)
    centres = [lattice_point(z) for z in sorted({tuple(cvp(x)) for x in probes})]
    for centre in centres:
        _cell(axes, centre, 1, _GREY if decode(centre) else "white")
    axes.plot([0, 1, 1, 0, 0], [0, 0, 1, 1, 0], "--", color="0.3", linewidth=1)
    return centres


def _with_legend(figure: "Figure") -> "Figure":
    figure.legend(loc="outside lower center", ncols=2, frameon=False, fontsize="small")
    return figure


def voronoi_cells() -> "Figure":
    figure, axes = _axes(r"The lattice $\tilde{D}_2$ and its Voronoi cells", -0.6, 1.6)
    centres = _cells(axes)
    for bit, colour in enumerate(("black", _RED)):
        points = [centre for centre in centres if decode(centre) == bit]
        axes.scatter(*np.transpose(points), color=colour, zorder=3, label=f"key bit {bit}")
    for x, y in centres:
        label = f"({x:g}, {y:g})".replace("0.5", "½")
        offset = 0, 8 if y else -15
        axes.annotate(label, (x, y), offset, textcoords="offset points", ha="center")
    return _with_legend(figure)


def sub_cells() -> "Figure":
    """As in the paper's sketch. HelpRec's own cells are shifted, to centre one on the point."""
    figure, axes = _axes("The cell of (½, ½), split by a 2-bit hint", -0.05, 1.05)
    steps, middle = 2**HINT_BITS, np.array([0.5, 0.5])
    sides = np.array([lattice_point([0, 1]), lattice_point([1, -1])])
    indices = np.array(list(itertools.product(range(steps), repeat=2))) - (steps - 1) / 2
    centres = middle + indices @ sides / steps
    for centre in centres:
        _cell(axes, centre, 1 / steps, _GREY)
    for centre in centres[[1, 7, 8, 14]]:
        arrow = {"arrowstyle": "->", "color": _BLUE, "shrinkA": 0, "shrinkB": 4}
        axes.annotate("", (0.5, 0.5), tuple(centre), arrowprops=arrow)
    x, y = centres.T
    axes.scatter(x, y, 14, _BLUE, zorder=3, label=f"centres of the {len(centres)} sub-cells")
    axes.scatter(*middle, color=_RED, zorder=3, label="lattice point")
    return _with_legend(figure)


def blurring(q: int = 9) -> "Figure":
    figure, axes = _axes(f"Blurring the edges, for $q$ = {q}", -0.08, 1.08)
    _cells(axes)
    x, y, before, after = np.transpose(list(blurred_points(q)))
    for bit, colour in enumerate(("black", _RED)):
        here, moved = before == bit, (before == bit) & (after != bit)
        label = f"key bit {bit}: {here.sum()} points, {moved.sum()} move"
        axes.scatter(x[here] / q, y[here] / q, 18, colour, zorder=3, label=label)
        for start in zip(x[moved] / q, y[moved] / q, strict=True):
            end = start[0] + 1 / (2 * q), start[1] + 1 / (2 * q)
            arrow = {"arrowstyle": "->", "color": colour, "shrinkA": 0, "shrinkB": 0}
            axes.annotate("", end, start, arrowprops=arrow)
    return _with_legend(figure)
