"""What lattice reduction costs. docs/attacks.md gives each formula with its source.

Costs here are plain doubles, not logarithms. One that overflows is past the searches' ceiling.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from ...errors import ParameterError, shown
from ...inputs import as_choice
from ..numerics import Reals
from .branching import Span, SpanTable

LEAST_BETA = 40
"""The formula for δ fails below this, and such blocks take seconds."""

MAX_BETA = 8192
MAX_LOG2_COST = 1000
LIST_EXPONENT = 0.2075
"""A sieve in dimension k ends with 2^(0.2075 k) short vectors."""

_LOG_DELTA_40 = math.log(1.01295)  # measured, in "Predicting lattice reduction"


def log_delta(beta: Any) -> Any:
    """ln δ of a BKZ-β basis, for β > 40."""
    return (np.log(math.pi * beta) / beta + np.log(beta / (2 * math.pi * math.e))) / (2 * beta - 2)


BETAS: Reals = np.arange(MAX_BETA + 1, dtype=float)
LOG_DELTAS: Reals = np.where(
    BETAS > LEAST_BETA, log_delta(np.maximum(BETAS, LEAST_BETA)), _LOG_DELTA_40
)


_CHARGED = np.maximum(np.arange(MAX_BETA + 1), LEAST_BETA)  # BKZ never costs less than BKZ-40


def one_call(room: Reals, d: Reals) -> Reals:
    return np.ones_like(d)


def same_dimension(beta: Reals, room: Reals) -> Reals:
    return beta


@dataclass(frozen=True)
class CostModel:
    """BKZ-β in dimension d costs calls(d - β, d) * 2^log2_svp(β), plus d³ if `with_lll`.

    Each function takes and gives NumPy arrays, and must not fall as an argument grows, though
    `log2_svp` may below β = 40. `log2_svp_with_room` replaces it when d > 1.5 β.

    The dual attacks take many short vectors from a sieve in dimension
    `sieve_dimension(β, d - β)`, which costs 2^log2_last_sieve more if that is given. With no
    sieve, each vector costs one run of LLL and is twice as long as the shortest.

    >>> CostModel("quantum walk", lambda beta: 0.257 * beta).unit
    'operations'
    """

    name: str
    log2_svp: Callable[[Reals], Reals]
    calls: Callable[[Reals, Reals], Reals] = one_call
    with_lll: bool = False
    unit: str = "operations"
    log2_svp_with_room: Callable[[Reals], Reals] | None = None
    sieve_dimension: Callable[[Reals, Reals], Reals] | None = same_dimension
    log2_last_sieve: Callable[[Reals], Reals] | None = None

    def __str__(self) -> str:
        return self.name

    def _tabulated(self, log2_cost: Callable[[Reals], Reals]) -> Reals:
        try:
            bits = np.broadcast_to(np.asarray(log2_cost(np.maximum(BETAS, 2)), float), BETAS.shape)
        except (TypeError, ValueError) as error:
            raise ParameterError(
                f"The cost model {shown(self.name)} must take an array of block sizes, so use "
                f"NumPy's functions in it: {error}"
            ) from error
        if not (np.isfinite(bits).all() and (np.diff(bits[LEAST_BETA:]) >= 0).all()):
            raise ParameterError(
                f"The cost model {shown(self.name)} must be finite from β = 2 to {MAX_BETA}, and "
                f"must not fall from β = {LEAST_BETA} on."
            )
        return np.asarray(np.exp2(np.clip(bits, 0, MAX_LOG2_COST + 1)))

    @cached_property
    def _svp(self) -> SpanTable:
        return SpanTable(self._tabulated(self.log2_svp)[_CHARGED])

    @cached_property
    def _svp_with_room(self) -> SpanTable | None:
        formula = self.log2_svp_with_room
        return formula and SpanTable(
            np.minimum(self._tabulated(formula)[_CHARGED], self._svp.values)
        )

    @cached_property
    def _cheapest_svp(self) -> Reals:
        return (self._svp_with_room or self._svp).values

    @cached_property
    def ceiling(self) -> float:
        """Searches end here. No block size past the tables could cost less."""
        return min(2.0**MAX_LOG2_COST, float(self._cheapest_svp[-1]))

    def greatest_beta(self, cost: float) -> int:
        """No larger block stays within this cost."""
        return LEAST_BETA + max(0, int(self._cheapest_svp[LEAST_BETA:].searchsorted(cost)) - 1)

    def reduction(self, beta: Span, d: Span) -> Reals:
        """The least cost of BKZ over these spans."""
        svp = self._svp.least(beta)
        if self._svp_with_room:
            svp = np.where(d.high > 1.5 * beta.low, self._svp_with_room.least(beta), svp)
        cost = svp * self.calls(np.maximum(d.low - beta.high, 0), d.low)
        return cost + d.low * d.low * d.low if self.with_lll else cost

    @cached_property
    def _whole_svp(self) -> SpanTable:
        calls = self.calls(np.zeros_like(BETAS), BETAS)
        return SpanTable(self._tabulated(self.log2_svp) * calls + self.with_lll * BETAS**3)

    def whole_svp(self, rank: Span) -> Reals:
        """The least cost of a block that is its whole lattice."""
        return self._whole_svp.least(rank)

    def short_vectors(self, beta: Span, d: Span, reduction: Reals, count: Reals) -> Reals:
        """The least cost of so many short vectors, given that of one reduction."""
        if self.sieve_dimension is None:
            return reduction + count * d.low * d.low * d.low
        largest = self.sieve_dimension(beta.high, np.maximum(d.high - beta.low, 0))
        runs = np.ceil(count * np.exp2(-LIST_EXPONENT * np.minimum(largest, 4800)))
        if self.log2_last_sieve:
            least = self.sieve_dimension(beta.low, np.maximum(d.low - beta.high, 0))
            reduction = reduction + np.exp2(self.log2_last_sieve(least))
        return np.maximum(runs, 1) * reduction

    @cached_property
    def log_stretch(self) -> SpanTable:
        """ln of how much longer those vectors are than the first of the reduced basis."""
        stretch = np.full_like(BETAS, math.log(4 / 3) / 2 if self.sieve_dimension else math.log(2))
        if self.sieve_dimension and self.log2_last_sieve:
            k = np.maximum(self.sieve_dimension(BETAS, BETAS), LEAST_BETA + 1)
            stretch += np.where(BETAS < LEAST_BETA, 0, (k - 1) * (log_delta(k) - LOG_DELTAS))
        return SpanTable(stretch)


def _linear(slope: float, offset: float, beta: Reals) -> Reals:
    return slope * beta + offset


def _eight_tours(room: Reals, d: Reals) -> Reals:
    return np.where(room > 0, 8 * d, 1)


def _chen_nguyen(beta: Reals) -> Reals:
    nodes = 0.27018877635019 * beta * np.log(beta) - 1.0192050451318417 * beta + 16.10253135200765
    return np.asarray(nodes + math.log2(100))


def _ablr(beta: Reals) -> Reals:
    return np.asarray(0.1839 * beta * np.log2(beta) - 1.077 * beta + 35.12)


def _ablr_with_room(beta: Reals) -> Reals:
    return np.where(beta > 97, 0.125 * beta * np.log2(beta) - 0.654 * beta + 31.84, _ablr(beta))


def _dimensions_for_free(beta: Reals) -> Reals:
    ratio = np.maximum(beta, 20) / (2 * math.pi * math.e)
    return np.where(beta < 20, 0, beta * math.log(4 / 3) / np.log(ratio))


_SIEVED = BETAS - np.floor(_dimensions_for_free(BETAS))


@dataclass(frozen=True)
class _GateCount:
    """One sieve in dimension k takes 2^(slope k + offset) gates, and all up to k take C times
    as many. Progressive BKZ pays C again for the smaller blocks."""

    slope: float
    offset: float

    @cached_property
    def overhead(self) -> float:
        return 1 / (1 - math.pow(2, -self.slope))

    def log2_sieve(self, k: Reals) -> Reals:
        return self.slope * k + (self.offset + math.log2(self.overhead))

    def log2_svp(self, beta: Reals) -> Reals:
        sieving = self.log2_sieve(beta - _dimensions_for_free(beta))
        return np.where(beta < 20, _chen_nguyen(beta) - math.log2(self.overhead), sieving)

    def calls(self, room: Reals, d: Reals) -> Reals:
        return self.overhead * np.maximum(room, 1)

    def sieved(self, beta: Reals, room: Reals) -> Reals:
        return _SIEVED[beta.astype(np.intp)]

    def as_costly(self, beta: Reals, room: Reals) -> Reals:
        """The dimension in which one sieve costs as much as the whole reduction."""
        more = np.floor(np.log2(np.maximum(self.overhead * room, 1)) / self.slope)
        return np.minimum(self.sieved(beta, room) + more, beta + room)


_KYBER = _GateCount(0.2988026130564745, 26.011121212891872)
_MATZOV = _GateCount(0.29613500308205365, 20.387885985467914)

COST_MODELS = {
    model.name: model
    for model in (
        CostModel(
            "MATZOV",
            _MATZOV.log2_svp,
            _MATZOV.calls,
            with_lll=True,
            unit="gates",
            sieve_dimension=_MATZOV.as_costly,
            log2_last_sieve=_MATZOV.log2_sieve,
        ),
        CostModel(
            "Kyber", _KYBER.log2_svp, _KYBER.calls, True, "gates", sieve_dimension=_KYBER.sieved
        ),
        CostModel("ADPS16", partial(_linear, 0.292, 0)),
        CostModel("ADPS16-quantum", partial(_linear, 0.265, 0)),
        CostModel("BDGL16", partial(_linear, 0.292, 16.4), _eight_tours, True, "cycles"),
        CostModel("CheNgu12", _chen_nguyen, _eight_tours, True, "cycles", sieve_dimension=None),
        CostModel("ABLR21", _ablr, _eight_tours, True, "cycles", _ablr_with_room, None),
    )
}


def cost_model_named(model: CostModel | str) -> CostModel:
    if isinstance(model, CostModel):
        return model
    name = as_choice(model, "cost model", [*COST_MODELS, "ADPS16-classical"])
    return COST_MODELS[name.removesuffix("-classical")]
