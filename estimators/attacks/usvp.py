"""The primal attack: embed the error as an unusually short vector, and let BKZ find it."""

import math
from collections.abc import Sequence

import numpy as np

from ..numerics import Reals
from .branching import Found, Span, cost_of_point
from .cost_models import BETAS, LOG_DELTAS, CostModel
from .embedding import Embedding


class UniqueSVP:
    """It succeeds when √β <= δ^(2β - d - 1) volume^(1/d). d counts the embedding coordinate."""

    names = ("beta", "d")

    def __init__(self, lattices: Embedding, model: CostModel) -> None:
        self.lattices, self.model = lattices, model

    def _successful(self, beta: Reals) -> Span:
        """Times d, the condition is a quadratic in d for each piece of the volume."""
        log_delta = LOG_DELTAS[beta.astype(np.intp)]
        slack = (2 * beta - 1) * log_delta - np.log(beta) / 2
        low, high = np.maximum(beta, self.lattices.n + 2), self.lattices.unknowns + 1
        for a, b in self.lattices.pieces(0):
            middle = (a + slack) / (2 * log_delta)
            square = middle * middle - (a + b) / log_delta
            radius = np.sqrt(np.abs(square)) * np.sign(square)
            low = np.maximum(low, np.ceil(middle - radius))
            high = np.minimum(high, np.floor(middle + radius))
        return Span(low, np.asarray(high))

    def cost_at(self, point: Sequence[int]) -> float:
        low, high = self._successful(np.array(point[:1], float))
        return cost_of_point(self.model.reduction, point) if low <= point[1] <= high else math.inf

    def search(self, ceiling: float) -> Found:
        beta = BETAS[self.lattices.least_beta : self.model.greatest_beta(ceiling) + 1]
        low, high = self._successful(beta)
        beta, low, high = (x[low <= high] for x in (beta, low, high))
        if self.model.log2_svp_with_room:
            roomy = np.minimum(np.maximum(np.floor(1.5 * beta) + 1, low), high)
            beta, low = np.tile(beta, 2), np.concatenate([low, roomy])
        costs = self.model.reduction(Span.at(beta), Span.at(low))
        if not (costs < ceiling).any():
            return Found(ceiling, None)
        best = costs.argmin()
        return Found(float(costs[best]), [int(beta[best]), int(low[best])])
