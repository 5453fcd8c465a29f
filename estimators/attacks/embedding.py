"""The lattices that an LWE problem offers.

Its m equations bind n + m small unknowns: the secret and the errors. An attacker may guess some,
and build a lattice from any d of the others, the narrowest first. For a secret wider than the
error that is the normal form. Each coordinate is scaled so that its unknown has deviation 1.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...distributions import Distribution
from ...problems import LWE
from ..numerics import Reals
from .branching import Span
from .cost_models import LEAST_BETA, LOG_DELTAS, CostModel

_PLENTY = 2.0**40  # more samples than any lattice can use


@dataclass(frozen=True)
class Embedding:
    """In the `normal_form` the narrow unknowns are the errors. Guesses come from `guessable`
    unknowns of one law, which are narrow ones if `guesses_narrow`."""

    n: int
    unknowns: float
    log_q: float
    narrow_count: float
    log_narrow: float
    log_wide: float
    normal_form: bool
    guessed_law: Distribution
    guessable: int
    guesses_narrow: bool

    def pieces(self, guessed: Any) -> list[tuple[float, Any]]:
        """ln(volume) in dimension d is the least a * d - b over these (a, b)."""
        equations = (self.n - guessed) * self.log_q
        narrow = self.narrow_count - guessed if self.guesses_narrow else self.narrow_count
        gain = self.log_wide - self.log_narrow
        if self.narrow_count >= _PLENTY or not gain:
            return [(self.log_q - self.log_narrow, equations)]
        mixed = (self.log_q - self.log_wide, equations - narrow * gain)
        if self.guesses_narrow and self.narrow_count <= self.n:
            return [mixed]
        return [mixed, (self.log_q - self.log_narrow, equations)]

    def quality(self, d: Any, guessed: Any, log_delta: Any) -> Any:
        """ln(volume^(1/d) / δ^d). Every attack wants it as large as it can be."""
        first, *others = (a - b / d for a, b in self.pieces(guessed))
        return (np.minimum(first, *others) if others else first) - d * log_delta

    def peak(self, guessed: Any, log_delta: Any) -> Any:
        """The real d at which the quality stops rising."""
        peaks = [np.sqrt(np.maximum(b, 0) / log_delta) for _, b in self.pieces(guessed)]
        if len(peaks) == 1:
            return peaks[0]
        knee = self.narrow_count - guessed * self.guesses_narrow
        return np.minimum(np.maximum(knee, peaks[0]), peaks[1])

    def dimensions(self, beta: Span, d: Span, guessed: Span) -> tuple[Span, Any]:
        """The dimensions that hold a block and use from one sample to all, and if there are any."""
        low = np.maximum(np.maximum(d.low, beta.low), self.n + 1 - guessed.high)
        high = np.minimum(d.high, self.unknowns - guessed.low)
        return Span(low, np.maximum(low, high)), low <= high

    def best_quality(self, d: Span, guessed: Any, log_delta: Any) -> Any:
        best = np.minimum(np.maximum(self.peak(guessed, log_delta), d.low), d.high)
        return self.quality(best, guessed, log_delta)

    def basis(self, d: int, guessed: int, embedded: bool = False) -> Reals:
        """ln of the norms before reduction: q-vectors, unit vectors, and perhaps the target."""
        narrow = self.narrow_count - guessed * self.guesses_narrow
        norms = np.full(d + embedded, -self.log_narrow)
        norms[: int(max(d - narrow, 0))] = -self.log_wide
        norms[: d - self.n + guessed] += self.log_q
        norms[d:] = 0
        return norms

    def sensible_dimension(self, beta: Any, guessed: Any, log_delta: Any) -> Any:
        """The whole d of best quality, which rises from d to d + 1 while d(d + 1) < peak²."""
        whole = np.ceil(np.sqrt(self.peak(guessed, log_delta) ** 2 + 0.25) - 0.5)
        best = np.maximum(whole, np.maximum(beta, self.n + 1 - guessed))
        return np.minimum(best, self.unknowns - guessed)

    @property
    def least_beta(self) -> int:
        return int(min(LEAST_BETA, self.unknowns))

    def ranges(self, model: CostModel, ceiling: float) -> list[tuple[float, float]]:
        """Those of β and d. No attack gains from a dimension of twice its peak."""
        beta = min(model.greatest_beta(ceiling), int(self.unknowns))
        d = 2 * max(int(self.peak(0, LOG_DELTAS[beta])), beta, self.n)
        return [(self.least_beta, beta), (self.least_beta, min(self.unknowns, d))]


def embeddings(problem: LWE) -> list[Embedding]:
    """The one that guesses the narrower unknowns, and if those are errors, the other too."""
    n, m, log_q = problem.n, min(problem.m or _PLENTY, _PLENTY), math.log(problem.q)
    secret, error = problem.secret.coordinate(n), problem.error
    log_secret, log_error = secret.log_stddev, error.log_stddev
    log_wide = max(log_secret, log_error)
    # Scaling a coordinate by more than q would gain nothing.
    widths = max(min(log_secret, log_error), log_wide - log_q), log_wide
    if log_secret <= log_error:
        return [Embedding(n, n + m, log_q, n, *widths, False, secret, n, True)]
    return [
        Embedding(n, n + m, log_q, m, *widths, True, error, int(min(m, n)), True),
        Embedding(n, n + m, log_q, m, *widths, True, secret, n, False),
    ]
