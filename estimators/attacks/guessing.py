"""Guessing ζ coordinates of a secret, and repeating an attack until it succeeds."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from ...distributions import Binomial, Distribution, GaussianShape, Uniform
from ..numerics import LN2, Reals, log_factorials
from .branching import Span
from .cost_models import MAX_LOG2_COST

SUCCESS = 0.99
_LOG_SCALE = MAX_LOG2_COST * LN2  # a search space is kept over e^this, as it may reach its square


def repetitions(probability: Reals) -> Reals:
    """How many tries succeed with probability 0.99."""
    log_miss = np.log1p(-np.minimum(probability, 0.995))
    return np.asarray(np.ceil(math.log(1 - SUCCESS) / np.minimum(log_miss, -1e-305)))


def distinguishing_samples(variance: Reals) -> Reals:
    """How many samples a majority vote needs, with noise of this variance in units of q²."""
    advantage_squared = np.exp(-np.minimum(4 * math.pi**2 * variance, 700))
    votes = 2 * math.log(2 - 2 * SUCCESS) / np.log1p(-np.minimum(advantage_squared, SUCCESS**2))
    return np.where(advantage_squared > SUCCESS**2, 1, np.ceil(votes))


def value_count(law: Distribution, deviations: float) -> int:
    """How many values a law has. A Gaussian is cut at so many deviations."""
    if isinstance(law, GaussianShape):
        return 2 * math.ceil(deviations * law.sigma) + 1
    return law.support[1] - law.support[0] + 1


@lru_cache(maxsize=64)
def _greatest_probability(law: Distribution) -> float:
    if isinstance(law, Uniform):
        return 1 / (law.high - law.low + 1)
    if isinstance(law, Binomial):
        return math.exp(math.lgamma(2 * law.k + 1) - 2 * math.lgamma(law.k + 1) - 2 * law.k * LN2)
    if isinstance(law, GaussianShape) and law.sigma >= 1:
        return 1 / (math.sqrt(2 * math.pi) * law.sigma)
    return max(law.table().probabilities)


class Guesses:
    """The vectors of length ζ that differ from the likeliest value in at most w places.

    The secret is taken to differ from it in exactly as many places as it does on average.
    """

    def __init__(self, law: Distribution, length: int, square_root: bool = False) -> None:
        self.length, self._power = length, 0.5 if square_root else 1.0
        self.weight = round(length * (1 - _greatest_probability(law)))
        self._log_base = math.log(value_count(law, 4) - 1)
        self.limit_weight(self.weight, 2.0**MAX_LOG2_COST)

    def limit_weight(self, weight: int, cost: float) -> None:
        """Weight w has at least (base + 1)^w vectors, so higher ones would pass this cost."""
        affordable = math.log(cost) / self._power / np.logaddexp(self._log_base, 0)
        self.greatest_weight = min(weight, int(affordable))
        self._rows = np.full(self.length + 1, -1)
        self._tables = np.empty((2, 64, self.greatest_weight + 1))
        self._used = 0

    def _add_rows(self, zetas: np.ndarray) -> None:
        n, h, log_factorial = self.length, self.weight, log_factorials(self.length)
        zeta, w = zetas[:, None], np.arange(self.greatest_weight + 1)

        def log_choose(a: np.ndarray | int, b: np.ndarray | int) -> Reals:
            valid = (b >= 0) & (b <= a)
            b = b * valid
            return np.where(valid, log_factorial[a] - log_factorial[b] - log_factorial[a - b], -1e9)

        placements = log_choose(zeta, w)
        scaled = np.exp(placements + (w * self._log_base - _LOG_SCALE)).cumsum(axis=1)
        sizes = scaled**self._power * math.exp(_LOG_SCALE * self._power)
        log_hits = placements + log_choose(n - zeta, h - w) - log_choose(n, h)
        end = self._used + len(zetas)
        if end > self._tables.shape[1]:
            self._tables = np.concatenate([self._tables, np.empty((2, end, len(w)))], axis=1)
        self._tables[:, self._used : end] = sizes, np.exp(log_hits).cumsum(axis=1)
        self._rows[zetas], self._used = np.arange(self._used, end), end

    def bounds(self, zeta: Span, weight: Span) -> tuple[Reals, Reals]:
        """The least number of guesses, or its square root, and the best chance of a hit."""
        zetas = zeta.low.astype(np.intp)
        if (missing := zetas[self._rows[zetas] < 0]).size:
            self._add_rows(np.array(list(set(missing.tolist()))))
        rows, (least, greatest) = self._rows[zetas], (end.astype(np.intp) for end in weight)
        return self._tables[0, rows, least], self._tables[1, rows, greatest]

    def costs(self, zetas: ArrayLike) -> Reals:
        """The guesses in all repetitions, with a row for each ζ and column for each w."""
        weights = Span.at(np.arange(self.greatest_weight + 1))
        sizes, hit_probabilities = self.bounds(Span.at(np.reshape(zetas, (-1, 1))), weights)
        return sizes * repetitions(hit_probabilities)

    def greatest_length(self, cost: float) -> int:
        """No longer guess stays within this cost."""
        lengths = np.minimum(2 ** np.arange(self.length.bit_length() + 1), self.length)
        return int(lengths[self.costs(lengths).min(axis=1) > cost].min(initial=self.length))
