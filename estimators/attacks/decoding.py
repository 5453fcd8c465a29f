"""Reduce a lattice, then find the point nearest to each guess: bdd and the two primal hybrids."""

import math
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from ..numerics import Reals
from . import babai
from .branching import Found, Span, SpanTable, cost_of_point, least_cost
from .cost_models import BETAS, LOG_DELTAS, MAX_BETA, CostModel
from .embedding import Embedding
from .guessing import Guesses, repetitions

GREATEST_ETA = MAX_BETA - 1
_NONE = Span.at(0)


@cache
def unique_heights() -> SpanTable:
    """For each η, the mean height that the last η vectors need: at it, the Gaussian heuristic for
    them and the embedding coordinate equals the error's length. It tends to ln √(2πe)."""
    ranks = BETAS + 1
    log_gammas = np.array(list(map(math.lgamma, (ranks / 2 + 1).tolist())))
    return SpanTable((ranks / 2 * np.log(math.pi * ranks) - log_gammas) / np.maximum(BETAS, 1))


def _raised_eta(eta: Reals, lowest: Reals, log_delta: Reals, steps: int) -> Reals:
    """Approaches from below the least η at which a straight profile is high enough."""
    for _ in range(steps):
        needed = (unique_heights().least_from[eta.astype(np.intp)] - lowest) / log_delta + 1
        eta = np.minimum(np.maximum(eta, np.ceil(needed)), GREATEST_ETA)
    return eta


class Decoding:
    """Guess ζ coordinates with weight up to w, and reduce the lattice of the rest with BKZ-β.

    Each guess takes an SVP in the last η vectors and the nearest planes of the others. To meet in
    the middle takes only the planes, for the square root of the guesses.
    """

    def __init__(
        self, lattices: Embedding, model: CostModel, guessing: bool, meeting: bool
    ) -> None:
        self.lattices, self.model, self.guessing, self.meeting = lattices, model, guessing, meeting
        self.guesses = Guesses(lattices.guessed_law, lattices.guessable, meeting)
        self.names = ["beta", "d", *["weight", "zeta"] * guessing, *["eta"] * (not meeting)]

    def total(
        self, reduction: Reals, each: Reals, log_success: Reals, zeta: Span, weight: Span
    ) -> Reals:
        """The cost, given those of the reduction and of each guess."""
        success = np.exp(np.minimum(log_success, 0))
        if self.guessing:
            size, hit_probability = self.guesses.bounds(zeta, weight)
            each, success = each * size, success * hit_probability
        return (reduction + each) * repetitions(success)

    def solving(self, eta: Span, d: Span) -> Reals:
        """The cost of one guess, unless guesses meet in the middle."""
        rank = Span(eta.low + 1, eta.high + 1)
        return self.model.whole_svp(rank) + np.square(np.maximum(d.low - eta.high, 1.0))

    def bound(self, beta: Span, d: Span, *others: Span) -> Reals:
        """Under the geometric series assumption."""
        weight, zeta = others[:2] if self.guessing else (_NONE, _NONE)
        d, possible = self.lattices.dimensions(beta, d, zeta)
        possible &= weight.low <= zeta.high
        zeta = Span(np.minimum(np.maximum(zeta.low, weight.low), zeta.high), zeta.high)
        steepest, flattest = (LOG_DELTAS[end.astype(np.intp)] for end in beta)
        lowest = self.lattices.best_quality(d, zeta.high, flattest) + flattest
        if self.meeting:
            lifted, each = d, d.low * d.low
            sums = babai.along_line(lowest, 2 * steepest, d.low, 3)
            sums[babai.PLANE] += sums[babai.COLLISION] * (zeta.low > 0)
        else:
            high = np.minimum(others[-1].high, d.high)
            low = _raised_eta(others[-1].low, lowest, steepest, 2)
            needed = unique_heights().values[high.astype(np.intp)]
            possible &= (low <= high) & (lowest + (high - 1) * steepest >= needed)
            lifted = Span(np.maximum(d.low - high, 0), np.maximum(d.high - low, 0))
            each = self.solving(Span(low, high), d)
            sums = babai.along_line(lowest + 2 * steepest * high, 2 * steepest, lifted.low, 2)
        sphere = np.maximum(*(sums[babai.SPHERE] / (count + 2) for count in lifted))
        cost = self.total(
            self.model.reduction(beta, d), each, sums[babai.PLANE] + sphere, zeta, weight
        )
        return np.where(possible, cost, math.inf)

    def allows(self, at: Mapping[str, int]) -> bool:
        """Whether guesses can have this length and weight. If so, their tables now cover it."""
        self.guesses.limit_weight(at.get("weight", 0), self.model.ceiling)
        affordable = at.get("weight", 0) == self.guesses.greatest_weight
        return affordable and at.get("zeta", 0) <= self.lattices.guessable

    def cost_at(self, point: Sequence[int]) -> float:
        allowed = self.allows(dict(zip(self.names, point, strict=True)))
        return cost_of_point(self.bound, point) if allowed else math.inf

    def _guess(self, points: Reals, low: Reals, high: Reals) -> None:
        log_delta = LOG_DELTAS[points[0].astype(np.intp)]
        zeta = points[3] if self.guessing else 0
        peak = self.lattices.sensible_dimension(points[0], zeta, log_delta)
        points[1] = np.minimum(np.maximum(peak, low[1]), high[1])
        if not self.meeting:
            lowest = self.lattices.quality(points[1], zeta, log_delta) + log_delta
            points[-1] = _raised_eta(low[-1], lowest, log_delta, 3)

    def search(self, ceiling: float) -> Found:
        ranges = self.lattices.ranges(self.model, ceiling)
        if self.guessing:
            self.guesses.limit_weight(self.guesses.weight, ceiling)
            ranges += [
                (0, self.guesses.greatest_weight),
                (0, self.guesses.greatest_length(ceiling)),
            ]
        if not self.meeting:
            ranges += [(1, min(GREATEST_ETA, self.model.greatest_beta(ceiling)))]
        return least_cost(self.bound, ranges, self._guess, ceiling)
