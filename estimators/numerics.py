"""Small numerical tools. SciPy has them, but takes longer to import than a report takes to make."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Reals: TypeAlias = NDArray[np.float64]
Complexes: TypeAlias = NDArray[np.complex128]

LN2 = math.log(2)


def log_sum_exp(logs: Reals) -> float:
    top = float(logs.max(initial=-math.inf))
    return top + math.log(np.exp(logs - top).sum()) if math.isfinite(top) else top


@lru_cache(maxsize=4)
def log_factorials(greatest: int) -> Reals:
    return np.concatenate([[0], np.log(np.arange(1, greatest + 1)).cumsum()])


def minimise(
    function: Callable[[float], float], low: float, high: float, steps: int
) -> tuple[float, float]:
    """Golden-section search of a unimodal function: its least value, and where it is."""
    ratio = (math.sqrt(5) - 1) / 2
    inner = high - ratio * (high - low)
    best = function(inner)
    for _ in range(steps):
        probe = low + ratio * (high - low)
        value = function(probe)
        if value < best:
            low, inner, best = inner, probe, value
        else:
            low, high = probe, low
    return best, inner


def finite_or_none(x: float) -> float | None:
    """JSON has no infinity."""
    return x if math.isfinite(x) else None
