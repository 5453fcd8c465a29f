"""The probability that the two parties end with different keys."""

import contextlib
import math
from dataclasses import dataclass
from typing import Any, Literal

from ..errors import ParameterError, shown
from ..problems import AuthenticatedFailure, DecodingFailure, FailureModel
from . import decoding_failure
from . import reconciliation_failure as reconciliation
from .authenticated_failure import log_coefficient_failure
from .numerics import LN2, finite_or_none
from .subgaussian import SubgaussianProof
from .tails import OutOfRangeError


@dataclass(frozen=True)
class Failure:
    """A failure probability per exchange, as log2. It is -inf if failure is impossible.

    `kind` is "exact" if the error's law is computed without approximation and put through the
    decoding rule, under the assumptions in `model`. A "bound" is a proven upper limit.
    """

    log2: float
    kind: Literal["exact", "bound", "heuristic"]
    method: str
    model: str
    log2_per_unit: float | None = None

    def to_dict(self) -> dict[str, Any]:
        per_unit = None if self.log2_per_unit is None else finite_or_none(self.log2_per_unit)
        return {**vars(self), "log2": finite_or_none(self.log2), "log2_per_unit": per_unit}


def _exact(log_unit: float, units: int, model: str, unit_bits: int = 1) -> Failure:
    """Errors wrap around q, so at worst a unit is a blind guess."""
    log_unit = min(log_unit, math.log1p(-(0.5**unit_bits)))
    if log_unit < -60:
        log_any = log_unit + math.log(units)
    else:
        log_any = math.log(-math.expm1(units * math.log1p(-math.exp(log_unit))))
    return Failure(log_any / LN2, "exact", "true value", model, log_unit / LN2)


def _bound(log_exchange: float, method: str, model: str) -> Failure:
    return Failure(min(log_exchange / LN2, 0.0), "bound", method, model)


def _check(model: FailureModel) -> None:
    if not isinstance(model, FailureModel):
        raise ParameterError(f"Give a model, such as params.failure_model(), not {shown(model)}.")


def _decoding(model: DecodingFailure) -> Failure:
    log_unit, exact = decoding_failure.log_unit_failure(model)
    assumptions = "rounded values are uniform, and coefficients fail independently"
    if exact:
        description = f"exact error law and decoding rule; {assumptions}"
        return _exact(log_unit, model.units, description, model.unit_bits)
    return _bound(log_unit + math.log(model.units), "Chernoff bound", assumptions)


def _chernoff_cramer(proof: SubgaussianProof) -> Failure:
    description = "the papers' proof with this inequality and the best constants"
    return _bound(proof.best_chernoff_cramer(), "Chernoff-Cramér bound", description)


def failure_probability(model: FailureModel) -> Failure:
    """The true value. Past the limits in docs/estimators.md it is a bound, and `kind` says so.

    >>> from pqlattice.problems import ReconciliationFailure
    >>> failure = failure_probability(ReconciliationFailure(n=1024, q=12289, k=16))
    >>> round(failure.log2, 2), failure.kind
    (-112.24, 'exact')
    """
    if isinstance(model, DecodingFailure):
        return _decoding(model)
    if isinstance(model, AuthenticatedFailure):
        description = "exact moments up to order 512, with continuous Gaussians; union bound"
        log_any = log_coefficient_failure(model) + math.log(model.n)
        return _bound(log_any, "moment bound", description)
    _check(model)
    try:
        return _exact(
            reconciliation.log_bit_failure(model),
            model.n // model.dimension,
            "exact error law; the hint's residual is uniform, and key bits are independent",
        )
    except OutOfRangeError:
        return _chernoff_cramer(SubgaussianProof(model))


def failure_bounds(model: FailureModel) -> list[Failure]:
    """The upper bounds that can be proven for this model. A published proof comes first."""
    if isinstance(model, DecodingFailure | AuthenticatedFailure):
        return []
    _check(model)
    proof, bounds = SubgaussianProof(model), []
    if model.proof:
        description = "the paper's subgaussian proof, with the paper's constants"
        bounds.append(_bound(proof.with_constants(model.proof), "paper's bound", description))
    bounds.append(_chernoff_cramer(proof))
    bounds.append(_bound(proof.best_bernstein(), "Bernstein bound", bounds[-1].model))
    with contextlib.suppress(OutOfRangeError):
        log_bit = reconciliation.log_bit_beyond_tolerance(model)
        description = "exact error law against the norm that always reconciles; union bound"
        bounds.append(_bound(log_bit + math.log(proof.key_bits), "exact-law bound", description))
    return bounds
