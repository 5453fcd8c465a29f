"""Attacks with short vectors of the dual lattice. They depend on no shape model."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from ..numerics import LN2, Reals
from .branching import Found, Span, SpanTable, cost_of_point, least_cost
from .cost_models import BETAS, LOG_DELTAS, CostModel
from .embedding import Embedding
from .guessing import distinguishing_samples

_NONE = Span.at(0)
_GREATEST_P = 2**20


class Dual:
    """Each short vector gives one sample with small noise, and a majority tells it from uniform."""

    names = ("beta", "d")

    def __init__(self, lattices: Embedding, model: CostModel) -> None:
        self.lattices, self.model = lattices, model

    def bound(self, beta: Span, d: Span) -> Reals:
        d, possible = self.lattices.dimensions(beta, d, _NONE)
        quality = self.lattices.best_quality(d, 0, LOG_DELTAS[beta.high.astype(np.intp)])
        count = distinguishing_samples(np.exp(2 * (self.model.log_stretch.least(beta) - quality)))
        reduction = self.model.reduction(beta, d)
        cost = np.where(count > 1, self.model.short_vectors(beta, d, reduction, count), reduction)
        return np.where(possible, cost + count, math.inf)

    def cost_at(self, point: Sequence[int]) -> float:
        return cost_of_point(self.bound, point)

    def _guess(self, points: Reals, low: Reals, high: Reals) -> None:
        log_delta = LOG_DELTAS[points[0].astype(np.intp)]
        points[1] = self.lattices.sensible_dimension(points[0], 0, log_delta)

    def search(self, ceiling: float) -> Found:
        ranges = self.lattices.ranges(self.model, ceiling)
        return least_cost(self.bound, ranges, self._guess, ceiling)


@cache
def _log_sieve_stretch() -> SpanTable:
    beta = np.maximum(BETAS, 1)
    return SpanTable(np.log(4 / 3 * beta / (2 * math.pi * math.e)) / 2 - beta * LOG_DELTAS)


class DualHybrid:
    """Guess ζ coordinates and cover t more with an FFT modulo p: Theorem 7.6 of MATZOV's "Report
    on the security of LWE". The secret's entropy is taken to be a Gaussian's."""

    names = ("beta", "d", "p", "zeta", "t")

    def __init__(self, lattices: Embedding, model: CostModel) -> None:
        self.lattices, self.model = lattices, model
        log_sigma = min(lattices.guessed_law.log_stddev, 150)
        self.spread = x = math.pi**2 * math.exp(2 * log_sigma)
        entropy = 0.5 + log_sigma + math.log(2 * math.pi) / 2 - math.log(math.tanh(x))
        self.entropy_bits = entropy / LN2
        self.log_base = LN2 + 8 * x * math.exp(-2 * x) * math.tanh(x) - 0.5 + entropy
        self.overhead = -1 / math.expm1(-(math.pi**2) / (2 * x))

    def bound(self, beta: Span, d: Span, p: Span, zeta: Span, t: Span) -> Reals:
        lattices = self.lattices
        removed = Span(zeta.low + t.low, np.minimum(zeta.high + t.high, lattices.guessable))
        d, possible = lattices.dimensions(beta, d, removed)
        quality = lattices.best_quality(d, removed.high, LOG_DELTAS[beta.high.astype(np.intp)])
        variance = np.exp(2 * (_log_sieve_stretch().least(beta) - quality))
        log_p = np.log(p.low)
        # The theorem adds bits to nats here, and its users' figures depend on that.
        candidates = zeta.low * self.entropy_bits + t.low * log_p + LN2
        noise = 4 * math.pi**2 * variance + t.low * (self.spread / 3) / (p.high * p.high)
        count = np.exp(noise) * candidates
        each = 1024 * t.low * np.exp((t.low + 1) * log_p) + 640 * count
        cost = self.model.short_vectors(beta, d, self.model.reduction(beta, d), count)
        cost = cost + self.overhead * np.exp(zeta.low * self.log_base) * each
        return np.where(possible & (removed.low <= removed.high), cost, math.inf)

    def cost_at(self, point: Sequence[int]) -> float:
        return cost_of_point(self.bound, point)

    def _guess(self, points: Reals, low: Reals, high: Reals) -> None:
        log_delta = LOG_DELTAS[points[0].astype(np.intp)]
        points[2] = np.where(points[4], points[2], low[2])  # without an FFT, p means nothing
        removed = np.minimum(points[3] + points[4], self.lattices.guessable)
        points[1] = self.lattices.sensible_dimension(points[0], removed, log_delta)

    def search(self, ceiling: float) -> Found:
        most, log_ceiling = self.lattices.guessable, math.log(ceiling)
        ranges = self.lattices.ranges(self.model, ceiling)
        ranges += [(2, round(math.exp(min(self.lattices.log_q, math.log(_GREATEST_P)))))]
        ranges += [(0, min(most, log_ceiling // step)) for step in (self.log_base, LN2)]
        return least_cost(self.bound, ranges, self._guess, ceiling)
