"""What the Fujisaki-Okamoto transform proves: Theorems 5 and 6 of "Saber: Module-LWR based key
exchange, CPA-secure encryption and CCA-secure KEM", for 256-bit messages."""

import math
from dataclasses import dataclass

import numpy as np

from ..errors import ParameterError
from ..inputs import as_integer, as_real
from ..problems import DecodingFailure
from .failure import failure_probability


@dataclass(frozen=True)
class AdvantageBound:
    """The three terms of a bound on the IND-CCA advantage, as log2."""

    encryption: float
    failure: float
    guessing: float

    @property
    def log2(self) -> float:
        """Their sum. 0 means that the theorem proves nothing."""
        return min(0.0, float(np.logaddexp2.reduce([self.encryption, self.failure, self.guessing])))


@dataclass(frozen=True)
class CCABounds:
    """In the random oracle model (Theorem 5) and the quantum random oracle model (Theorem 6)."""

    classical: AdvantageBound
    quantum: AdvantageBound


def cca_bounds(
    model: DecodingFailure, g_queries: int | str, h_queries: int | str, log2_cpa_advantage: float
) -> CCABounds:
    """For an attacker with so many hash queries, and that IND-CPA advantage in the same time.

    >>> import pqlattice as pq
    >>> bounds = cca_bounds(pq.Saber().failure_model(), 2**64, 2**64, log2_cpa_advantage=-189)
    >>> round(bounds.classical.log2), round(bounds.quantum.log2)
    (-72, -2)
    """
    if not isinstance(model, DecodingFailure) or model.units * model.unit_bits != 256:
        raise ParameterError("The CCA bounds need the failure_model() of a Saber or ML-KEM set.")
    q_g = as_integer(g_queries, "g_queries", 1, 2**1024)
    q_h = as_integer(h_queries, "h_queries", 1, 2**1024)
    advantage = as_real(log2_cpa_advantage, "log2_cpa_advantage", -1e9, 0)
    delta, log2 = failure_probability(model).log2, math.log2
    return CCABounds(
        classical=AdvantageBound(
            encryption=log2(3) + advantage,
            failure=log2(q_g) + delta,
            guessing=log2(2 * q_g + q_h + 1) - 256,
        ),
        quantum=AdvantageBound(
            encryption=log2(2 * (q_g + q_h)) + advantage / 2,
            failure=log2(4 * q_g) + delta / 2,
            guessing=log2(2 * q_h) - 128,
        ),
    )
