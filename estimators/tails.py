"""Tails of sums of independent integer variables, to full relative accuracy at any depth.

Weighting each law by e^(θx) moves the sum's mean to where failures happen. There an FFT is
accurate, and the weight is undone in logarithms.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from .numerics import Complexes, Reals

MAX_CYCLE = 2**23


class OutOfRangeError(Exception):
    """The exact value cannot be had to full accuracy within the limits."""

    def __init__(self, log_bound: float = 0.0) -> None:
        self.log_bound = log_bound


class Tilted(NamedTuple):
    """A law weighted by e^(θx) and scaled to mass 1."""

    log_mgf: float  # ln E e^(θX) before the weighting
    mean: float
    variance: float
    reach: float  # how far from the mean it has any mass that matters
    add_to: Callable[[Complexes, int], None]  # adds so many copies to a sum, given by its rfft


class Term(Protocol):
    """The law of one summand."""

    @property
    def support(self) -> tuple[int, int]: ...

    def tilt(self, theta: float) -> Tilted: ...


class Ramp(NamedTuple):
    """P(failure | x). It is 0 below start, 1 from end on, and rises between them."""

    start: int
    end: int
    between: Callable[[Reals], Reals]

    def log_at(self, x: Reals) -> Reals:
        rising = self.between(np.clip(x, self.start, self.end))
        with np.errstate(divide="ignore"):
            return np.log(np.where(x < self.start, 0, np.where(x >= self.end, 1, rising)))


def threshold(least_failing: int) -> Ramp:
    return Ramp(least_failing, least_failing, np.ones_like)


class TableTerm:
    """A summand given by the logarithms of its probabilities, from the value `low` on."""

    def __init__(self, low: int, log_probabilities: Reals) -> None:
        self.support = low, low + len(log_probabilities) - 1
        self._values = np.arange(low, low + len(log_probabilities))
        self._logs = log_probabilities

    def tilt(self, theta: float) -> Tilted:
        logs = self._logs + theta * self._values
        top = float(logs.max())
        weights = np.exp(logs - top)
        total = float(weights.sum())
        weights /= total
        mean = float(weights @ self._values)
        deviations = self._values - mean

        def add_to(spectrum: Complexes, copies: int) -> None:
            cycle = 2 * len(spectrum) - 2
            one = np.fft.rfft(np.bincount(self._values % cycle, weights, cycle))
            matters = np.abs(one) > 1e-20 ** (1 / copies)
            spectrum *= np.power(one, copies, where=matters, out=np.zeros_like(one))

        reach = float(np.abs(deviations[weights > 1e-20]).max())
        return Tilted(top + math.log(total), mean, float(weights @ deviations**2), reach, add_to)


def _saddle_point(
    terms: Sequence[tuple[Term, int]], ramp: Ramp, high: int
) -> tuple[float, list[tuple[Tilted, int]]]:
    """A θ >= 0 that puts the sum's mean near the peak of e^(-θx) P(failure | x)."""
    span = max(0, min(ramp.end, high) - ramp.start)
    anchors = ramp.start + np.round(np.geomspace(1, span + 1, 400)) - 1
    log_ramp = ramp.log_at(anchors)
    theta, below, above = 0.0, 0.0, math.inf
    for _ in range(100):
        tilted = [(term.tilt(theta), copies) for term, copies in terms]
        mean = sum(one.mean * copies for one, copies in tilted)
        variance = sum(one.variance * copies for one, copies in tilted) + 1e-9
        scores = log_ramp - theta * anchors
        gap = float(anchors[scores.argmax()]) - mean
        on_peak = ramp.log_at(np.array([round(mean)], float))[0] - theta * round(mean)
        if gap**2 < variance / 4 or on_peak > scores.max() - 0.5 or (theta == 0 and gap < 0):
            break
        below, above = (theta, above) if gap > 0 else (below, theta)
        if above - below < 1e-6 * below:
            break
        # Newton's step, for the x at which a Gaussian of this mean and variance fails most.
        likeliest = anchors[(scores - (anchors - mean) ** 2 / (2 * variance)).argmax()]
        theta += min((float(likeliest) - mean) / variance, theta + 1)
        if not below < theta < above:
            theta = (below + above) / 2 if above < math.inf else 2 * below + variance**-0.5
    else:
        raise OutOfRangeError
    return theta, tilted


def log_failure(terms: Sequence[tuple[Term, int]], ramp: Ramp, multiples_of: int = 1) -> float:
    """ln E ramp(S), where S sums so many copies of each term. Only multiples count."""
    ramp = ramp._replace(start=-(-ramp.start // multiples_of) * multiples_of)
    low, high = (sum(term.support[end] * copies for term, copies in terms) for end in (0, 1))
    if ramp.start > high:
        return -math.inf
    theta, tilted = _saddle_point(terms, ramp, high)
    log_mgf = sum(one.log_mgf * copies for one, copies in tilted)
    beyond = OutOfRangeError(log_mgf - theta * ramp.start)  # Chernoff's bound

    deviation = math.sqrt(sum(one.variance * copies for one, copies in tilted))
    radius = math.ceil(8 * deviation + 2 * max(one.reach for one, _ in tilted)) + 8
    centre = round(sum(one.mean * copies for one, copies in tilted))
    first, last = max(low, centre - radius), min(high, centre + radius)
    cycle = 1 << (last - first + 1).bit_length()
    if cycle > MAX_CYCLE:
        raise beyond
    spectrum = np.ones(cycle // 2 + 1, complex)
    for one, copies in tilted:
        one.add_to(spectrum, copies)

    x = np.arange(max(first, ramp.start), last + 1)
    x = x[x % multiples_of == 0]
    log_weights = ramp.log_at(x.astype(float)) - theta * (x - centre)
    top = float(log_weights.max(initial=-math.inf))
    share = float(np.fft.irfft(spectrum, cycle)[x % cycle] @ np.exp(log_weights - top))
    if not share > 1e-8:  # the FFT's rounding would show
        raise beyond
    return float(log_mgf - theta * centre + top + math.log(share))
