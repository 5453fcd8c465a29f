"""The law that each family's failure model predicts for its decoding error.

For NewHope the error is the sum of the parties' differences at one key bit's coefficients. For BCNS
it is one difference. Otherwise it is how far a value that the receiver is about to round lies from
where the sender meant it to be.
"""

import dataclasses
import math
from typing import NamedTuple

import numpy as np

from ..distributions import Distribution
from ..errors import ParameterError
from ..estimators.decoding_failure import log_unit_failure
from ..estimators.numerics import LN2
from ..estimators.reconciliation_failure import log_error_tail, tolerance
from ..estimators.tails import OutOfRangeError
from ..problems import DecodingFailure, ReconciliationFailure
from ..schemes.base import Parameters


def mean(law: Distribution) -> float:
    table = law.table()
    return float(np.average(table.values(), weights=table.probabilities))


def _mean_square(laws: tuple[Distribution, ...]) -> float:
    return sum(map(mean, laws)) ** 2 + float(sum(law.variance for law in laws))


class ErrorLaw(NamedTuple):
    """What the failure model predicts for one unit's error, before it wraps around q."""

    model: DecodingFailure | ReconciliationFailure

    @classmethod
    def of(cls, params: Parameters) -> "ErrorLaw":
        model = params.failure_model()
        if not isinstance(model, DecodingFailure | ReconciliationFailure):
            raise ParameterError(
                f"{type(params).__name__} has only a bound on its error, and cannot be simulated. "
                "Run it with pq.ake, or sweep it."
            )
        return cls(model)

    @property
    def units(self) -> int:
        m = self.model
        return m.units if isinstance(m, DecodingFailure) else m.n // m.dimension

    @property
    def tolerated(self) -> int:
        """An error up to this size always decodes. For NewHope that is so if all 2^r signed sums
        of a bit's coefficients are."""
        m = self.model
        if isinstance(m, DecodingFailure):
            return min(abs(end) for ends in m.accepted for end in ends)
        return tolerance(m)

    @property
    def fatal(self) -> int:
        """An error beyond this size fails. BCNS's model claims no such size, and never nears it."""
        m = self.model
        if isinstance(m, DecodingFailure):
            return max(abs(end) for ends in m.accepted for end in ends)
        return m.q * 5 * m.dimension // 16 + 1

    @property
    def deviation(self) -> float:
        m = self.model
        if isinstance(m, ReconciliationFailure):
            return math.sqrt(m.dimension * (m.n * m.k**2 + m.k) / 2)
        products = sum(p.copies * p.left.variance * _mean_square(p.right) for p in m.products)
        offset = max(4 * m.offset**2 - 1, 0) / 12
        return math.sqrt(products / m.divisor**2 + sum(a.variance for a in m.addends) + offset)

    def log2_tail(self, magnitude: int) -> float:
        """log2 P(|error| >= magnitude), or NaN past the limits of the exact computation."""
        m = self.model
        if magnitude < 1:
            return 0.0
        if isinstance(m, DecodingFailure):
            narrowed = dataclasses.replace(m, accepted=((1 - magnitude, magnitude - 1),))
            log_tail, exact = log_unit_failure(narrowed)
            return log_tail / LN2 if exact else math.nan
        try:
            return log_error_tail(m, magnitude) / LN2
        except OutOfRangeError:
            return math.nan
