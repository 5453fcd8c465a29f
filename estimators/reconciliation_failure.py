"""How often NewHope's reconciliation fails. Results are ln P for one key bit.

A key bit sees r coefficients d_i of es' - e's + e''. For each y in {±1}^r, <d_i, y> is a sum of
2n/r copies of the Z of `block_product`, plus one ψ_rk. ||d_i||_1 is the greatest of these.
"""

import numpy as np

from ..problems import ReconciliationFailure
from .block_product import BlockProduct, log_binomial
from .numerics import LN2, Reals
from .tails import OutOfRangeError, Ramp, TableTerm, log_failure, threshold


def tolerance(model: ReconciliationFailure) -> int:
    """The greatest ||d_i||_1 that always reconciles.

    Lemma C.3 of the 2016 paper needs less than 3q/4 - 2 in four dimensions. The cell in two has
    half that radius.
    """
    return -((8 - 3 * model.q) * model.dimension // 16) - 1


def _residual_ramp(model: ReconciliationFailure) -> Ramp:
    """P(x + W > rq/4). W is <y, what the hint leaves>, which is uniform on a cell of (q/4) D̃_r."""
    q = model.q

    def diamond(x: Reals) -> Reals:
        return (x - 3 * q / 8) / (q / 4)

    def cell24(x: Reals) -> Reals:
        """W = qt/2 has density proportional to (4/3)(1 - |t|)³ - 4(1/2 - |t|)³ on |t| <= 1/2."""
        u = 0.5 - np.abs(x - q) / (q / 2)
        tail = u * (1 / 3 + u * (1 + u * 4 / 3 * (1 - u)))
        return np.where(x < q, tail, 1 - tail)

    if model.dimension == 2:
        return Ramp(3 * q // 8 + 1, -(-5 * q // 8), diamond)
    return Ramp(3 * q // 4 + 1, -(-5 * q // 4), cell24)


def _log_bit_failure(model: ReconciliationFailure, ramp: Ramp) -> float:
    """Summed over the 2^r directions y."""
    k, r = model.k, model.dimension
    last_error = TableTerm(-r * k, log_binomial(r * k, range(-r * k, r * k + 1)))
    for points in (24, 64):  # the coarsest grid that is accurate is the quickest
        try:
            product = BlockProduct(k, r, points)
            return r * LN2 + log_failure([(last_error, 1), (product, 2 * model.n // r)], ramp)
        except OutOfRangeError:
            continue
    raise OutOfRangeError


def log_bit_failure(model: ReconciliationFailure) -> float:
    return _log_bit_failure(model, _residual_ramp(model))


def log_bit_beyond_tolerance(model: ReconciliationFailure) -> float:
    return _log_bit_failure(model, threshold(tolerance(model) + 1))


def log_error_tail(model: ReconciliationFailure, magnitude: int) -> float:
    """ln P(|<d_i, y>| >= magnitude) for one y, and a positive magnitude."""
    return _log_bit_failure(model, threshold(magnitude)) - (model.dimension - 1) * LN2
