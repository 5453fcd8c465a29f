"""Branch and bound over boxes of integers, many boxes at a time.

An attack writes its cost once, as a lower bound over spans of its parameters that is exact when
each span is one value. So the search proves its result, and cannot stop in a local minimum.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..numerics import Reals

TOLERANCE = 2**0.001
"""No choice of parameters beats a search's result by more than this factor."""

_ROUND_SIZE = 384  # below about this many boxes, NumPy's overhead outweighs its work
_MAX_ROUND_SIZE = 4096
_OVERSHOOT = 16  # how far past the best cost a rise in a bound still counts
_OFFSET = 8  # spans are divided geometrically, after this shift away from zero


class Span(NamedTuple):
    """For each box, the least and the greatest value of one parameter."""

    low: Reals
    high: Reals

    @classmethod
    def at(cls, values: ArrayLike) -> "Span":
        return cls(*[np.atleast_1d(np.asarray(values, float))] * 2)


class SpanTable:
    """A function of an integer that mostly rises."""

    def __init__(self, values: Reals) -> None:
        self.values, self.least_from = values, np.minimum.accumulate(values[::-1])[::-1]

    def least(self, span: Span) -> Reals:
        low = span.low.astype(np.intp)
        return np.where(span.low < span.high, self.least_from[low], self.values[low])


Bound: TypeAlias = Callable[..., Reals]
"""Takes one Span for each parameter, and gives infinity for a box with no valid point."""

Guess: TypeAlias = Callable[[Reals, Reals, Reals], None]
"""Given the corners of boxes, moves their middles towards where the cost may be least."""


class Found(NamedTuple):
    """The least cost below a ceiling and its parameters, or else the ceiling and None."""

    cost: float
    point: list[int] | None


def _cut(low: Reals, high: Reals, fractions: Reals | float) -> Reals:
    start = low + _OFFSET
    return np.asarray(np.rint(start * ((high + (1 + _OFFSET)) / start) ** fractions) - _OFFSET)


def _divided(boxes: Reals, axes: np.ndarray, parts: int) -> Reals:
    """Boxes are indexed by parameter, by end and then by box."""
    ends = boxes[axes, :, np.arange(len(axes))]
    cuts = _cut(ends[:, :1], ends[:, 1:], np.arange(parts + 1) / parts)
    parents, part = np.nonzero(cuts[:, :-1] < cuts[:, 1:])
    children, axes, each = boxes[:, :, parents], axes[parents], np.arange(len(parents))
    children[axes, 0, each] = cuts[parents, part]
    children[axes, 1, each] = cuts[parents, part + 1] - 1
    return children


def least_cost(
    bound: Bound, ranges: Sequence[tuple[float, float]], guess: Guess, ceiling: float
) -> Found:
    best, where, count = ceiling, None, len(ranges)
    if any(low > high for low, high in ranges):
        return Found(best, where)
    fixed = np.tri(count + 1, count, -1, dtype=bool).T[:, None, :, None]
    most_parts = 96 if count <= 3 else 32
    whole = np.array(ranges, float)[:, :, None]
    waiting = [_divided(whole, np.zeros(1, int), most_parts) if count <= 3 else whole]
    while waiting:
        boxes = waiting.pop()
        if boxes.shape[2] * count > 2 * _ROUND_SIZE:  # then it pays to discard most of them first
            bounds = bound(*map(Span._make, boxes))
            promising = np.flatnonzero(bounds * TOLERANCE < best)
            if len(promising) > _MAX_ROUND_SIZE:
                promising, later = np.array_split(promising[bounds[promising].argsort()], 2)
                waiting.append(boxes[:, :, later])
            if not len(promising):
                continue
            boxes = boxes[:, :, promising]
        low, high = boxes[:, 0], boxes[:, 1]
        points = np.minimum(_cut(low, high, 0.5), high)
        guess(points, low, high)
        points = np.minimum(np.maximum(points, low), high)
        # Fixing the parameters one after another shows which of them loosens a bound most.
        probes = np.where(fixed, points[:, None, None], boxes[:, :, None])
        costs = bound(*map(Span._make, probes.reshape(count, 2, -1))).reshape(count + 1, -1)
        if costs[-1, i := costs[-1].argmin()] < best:
            best, where = float(costs[-1, i]), [int(x) for x in points[:, i]]
        if (unsettled := np.nonzero(costs[0] < best / TOLERANCE)[0]).size:
            steps = np.minimum(costs[:, unsettled], best * _OVERSHOOT)
            parts = min(max(4, _ROUND_SIZE // len(unsettled)), most_parts)
            axes = (steps[1:] / steps[:-1]).argmax(axis=0)
            waiting.append(_divided(boxes[:, :, unsettled], axes, parts))
    return Found(best, where)


def cost_of_point(bound: Bound, point: Sequence[int]) -> float:
    return float(bound(*map(Span.at, point))[0])
