"""How likely the nearest-plane algorithm is to remove an error, and to let guesses collide.

A height is ln of a Gram-Schmidt norm, in deviations of the error. Each probability is a product
over the heights, and for a straight profile its logarithm is an integral, which is tabulated.
"""

import math
from functools import cache

import numpy as np

from ..numerics import Reals

_LOWEST, HIGHEST, _STEPS = -24, 24, 256
"""Below, forty such heights give less than 2^-1000. Above, a height changes nothing."""

PLANE, SPHERE, COLLISION = range(3)


@cache
def _tables() -> tuple[Reals, Reals]:
    """Three terms at the middle of each step, and their integrals up to its start."""
    norm = np.exp(_LOWEST + (np.arange((HIGHEST - _LOWEST) * _STEPS + 1) + 0.5) / _STEPS)
    z, x = norm / 2, norm / math.sqrt(2)
    inside, erf_x = (np.array(list(map(math.erf, y.tolist()))) for y in (x / 2, x))
    # For an error uniform on a sphere in k dimensions, Edgeworth's series adds this over k + 2.
    sphere = np.exp(-z * z / 2) / math.sqrt(8 * math.pi) * (z**3 - 3 * z) / inside
    collision = erf_x + np.expm1(-x * x) / (x * math.sqrt(math.pi))
    terms = np.array([np.log(inside), sphere, np.log(collision)])
    return terms, -terms[:, ::-1].cumsum(axis=1)[:, ::-1] / _STEPS


def _positions(heights: Reals) -> Reals:
    return np.asarray((np.minimum(np.maximum(heights, _LOWEST), HIGHEST) - _LOWEST) * _STEPS)


def along_line(lowest: Reals, slope: Reals, count: Reals, kinds: int) -> list[Reals]:
    """The sums of the first `kinds` terms over `count` heights that rise from the lowest."""
    terms, integrals = _tables()
    start = lowest - slope / 2
    position = _positions(np.array([start, start + count * slope]))
    step = position.astype(np.intp)
    beyond = (position - step) / _STEPS
    ends = (integrals[kind][step] + beyond * terms[kind][step] for kind in range(kinds))
    sums = [(end[1] - end[0]) / slope for end in ends]
    sums[PLANE] -= 1e3 * (start < _LOWEST)
    return sums


def at_heights(heights: Reals) -> Reals:
    """Each term at each height."""
    terms, _ = _tables()
    middles = np.arange(terms.shape[1]) + 0.5
    return np.array([np.interp(_positions(heights), middles, term) for term in terms])
