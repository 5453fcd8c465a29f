"""The primal attacks on profiles that are not straight.

Such a profile has to be computed for each lattice, and gives no bound for others. So these
searches descend from the optimum of the straight one.
"""

import itertools
import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from ..numerics import Reals
from . import babai
from .branching import Found, Span, cost_of_point
from .cost_models import LOG_DELTAS, MAX_BETA
from .decoding import GREATEST_ETA, Decoding, unique_heights
from .shapes import reduced_profile
from .usvp import UniqueSVP

_ETA_CHOICES = 64  # a longer SVP helps only while it costs less than the planes after it


def _descend(
    cost: Callable[..., float], start: Sequence[int], steps: Sequence[int], least_gain: float
) -> list[int]:
    """Move to the best neighbour while that gains enough, and otherwise halve the steps."""
    point, step = np.array(start), np.array(steps)
    moves = np.array(list(itertools.product((0, -1, 1), repeat=len(start))))
    while True:
        costs = [cost(*neighbour) for neighbour in (point + moves * step).tolist()]
        point = point + moves[np.argmin(costs)] * step
        if not min(costs) < costs[0] - least_gain:
            if (step == 1).all():
                return [int(x) for x in point]
            step = (step + 1) // 2


def _untouched(heights: Any, basis: Reals) -> Any:
    """Whether these are still the heights of the secret's unit vectors."""
    return np.abs(heights - basis[-1]) < 1e-9


def _unit_height(height: float) -> float:
    """The height at which the Gaussian heuristic counts a unit vector's multiples rightly.

    For a deviation below 1/2, a ball holds far more integer points than its volume suggests.
    """
    variance = math.exp(-2 * max(height, 0))
    if variance >= 0.25:
        return height
    entropy = -(1 - variance) * math.log1p(-variance) - variance * math.log(variance / 2)
    return math.log(2 * math.pi * math.e) / 2 - entropy


class ShapedUniqueSVP:
    """It succeeds when the β-th norm from the end passes √β, and reduction has reached it."""

    names = UniqueSVP.names

    def __init__(self, straight: UniqueSVP, shape: str) -> None:
        self.straight, self.shape = straight, shape
        self.lattices, self.model = straight.lattices, straight.model
        self.margin = cache(self._margin)

    def profile(self, beta: int, d: int) -> Reals:
        return reduced_profile(self.lattices.basis(d - 1, 0, embedded=True), beta, self.shape)

    def _margin(self, beta: int, d: int) -> float:
        if not max(beta, self.lattices.n + 2) <= d <= self.lattices.unknowns + 1:
            return -math.inf
        profile = self.profile(beta, d)
        if _untouched(profile[-beta], self.lattices.basis(d - 1, 0)):
            return -math.inf
        return float(profile[-beta]) - math.log(beta) / 2

    def cost_at(self, point: Sequence[int]) -> float:
        return cost_of_point(self.model.reduction, point) if self.margin(*point) >= 0 else math.inf

    def _successful_dimension(self, beta: int) -> int | None:
        d = int(self.lattices.sensible_dimension(beta, 0, LOG_DELTAS[beta])) + 1
        if self.margin(beta, d) < 0:
            [d] = _descend(lambda d: -self.margin(beta, d), [d], [d // 16 + 1], 0)
        return d if self.margin(beta, d) >= 0 else None

    def search(self, ceiling: float) -> Found:
        start = self.straight.search(self.model.ceiling).point
        if not start:
            return Found(ceiling, None)
        least, most = max(self.lattices.least_beta, start[0] * 3 // 4), start[0] * 3 // 2 + 20
        betas = range(least, min(most, MAX_BETA, int(self.lattices.unknowns)) + 1)
        first = bisect_left(betas, True, key=lambda b: self._successful_dimension(b) is not None)
        best = Found(ceiling, None)
        for beta in betas[first:]:
            low, high = max(beta, self.lattices.n + 2), self._successful_dimension(beta)
            if (
                self.model.reduction(Span.at(beta), Span(*np.array([[low], [math.inf]])))
                > best.cost
            ):
                break
            if high:
                ds = range(low, high + 1)
                d = ds[bisect_left(ds, 0.0, key=partial(self.margin, beta))]
                cost = self.cost_at([beta, d])
                best = Found(cost, [beta, d]) if cost < best.cost else best
        return best


class ShapedDecoding:
    def __init__(self, straight: Decoding, shape: str) -> None:
        self.straight, self.shape, self.names = straight, shape, straight.names
        self.lattices, self.model = straight.lattices, straight.model

    def best_on(
        self, beta: int, d: int, zeta: int, weights: Reals, eta: int | None = None
    ) -> Found:
        """The cheapest of these weights on one lattice, with the best η unless one is given."""
        straight, lattices = self.straight, self.lattices
        sizes = Span.at(beta), Span.at(d)
        fits = lattices.least_beta <= beta <= MAX_BETA and 0 <= zeta <= lattices.guessable
        if not (fits and lattices.dimensions(*sizes, Span.at(zeta))[1][0]):
            return Found(math.inf, None)
        basis = lattices.basis(d, zeta)
        rising = reduced_profile(basis, beta, self.shape, dual=True)[::-1]
        rising = rising[: max(GREATEST_ETA, int((rising < babai.HIGHEST).sum()))]
        rising = np.where(_untouched(rising, basis), _unit_height(basis[-1]), rising)
        if straight.meeting:
            etas, each = np.zeros(1, np.intp), np.array([float(d * d)])
        else:
            ranks = np.arange(1, min(d, GREATEST_ETA) + 1)
            too_low = rising[: len(ranks)].cumsum() / ranks < unique_heights().values[ranks]
            enough = ranks[ranks[too_low].max(initial=0) :]
            etas = enough[:_ETA_CHOICES] if eta is None else enough[enough == eta]
            if not len(etas):
                return Found(math.inf, None)
            each = straight.solving(Span.at(etas), sizes[1])
        terms = np.pad(babai.at_heights(rising), ((0, 0), (0, 1)))
        plane, sphere, collision = terms[:, ::-1].cumsum(axis=1)[:, ::-1][:, etas]
        log_success = plane + sphere / (d - etas + 2) + collision * (straight.meeting and zeta > 0)
        reduction, column = self.model.reduction(*sizes), Span.at(weights[:, None])
        costs = straight.total(reduction, each, log_success, Span.at(zeta), column)
        weight, i = divmod(int(costs.argmin()), len(etas))
        at = {"beta": beta, "d": d, "zeta": zeta, "weight": weights[weight], "eta": etas[i]}
        return Found(float(costs.min()), [int(at[name]) for name in self.names])

    def cost_at(self, point: Sequence[int]) -> float:
        at = {"zeta": 0, "weight": 0, "eta": 0} | dict(zip(self.names, point, strict=True))
        if not self.straight.allows(at):
            return math.inf
        weights = Span.at(at["weight"]).low
        return self.best_on(at["beta"], at["d"], at["zeta"], weights, at["eta"]).cost

    def search(self, ceiling: float) -> Found:
        found = self.straight.search(self.model.ceiling)
        if not found.point:
            return Found(ceiling, None)
        start = dict(zip(self.names, found.point, strict=True))
        reach = start.get("weight", 0) * 2 + 8 if self.straight.guessing else 0
        weights = np.arange(min(reach, self.straight.guesses.greatest_weight) + 1.0)

        @cache
        def evaluate(beta: int, samples: int, zeta: int = 0) -> Found:
            d = int(min(self.lattices.n - zeta + samples, self.lattices.unknowns - zeta))
            return self.best_on(beta, d, zeta, weights)

        zeta = start.get("zeta", 0)
        point = [start["beta"], start["d"] + zeta - self.lattices.n, zeta]
        point = point if self.straight.guessing else point[:2]
        while evaluate(*point).cost == math.inf and point[0] < MAX_BETA:
            point[:2] = [x + x // 16 + 1 for x in point[:2]]
        steps = [x // 8 + 4 for x in point]
        best = evaluate(*_descend(lambda *p: math.log2(evaluate(*p).cost), point, steps, 0.002))
        return best if best.cost < ceiling else Found(ceiling, None)
