"""The failure proof of the NewHope papers (2015, section 4.3; 2016, appendix D).

Either ||v_y||² = Σ ||s_j y||² passes some B for some y in {±1}^r, which Bernstein's or the
Chernoff-Cramér inequality bounds, or each <v_y, e> is subgaussian with variance Bk/2.
Results are ln P for one exchange.
"""

import itertools
import math
from collections.abc import Callable

import numpy as np

from ..errors import ParameterError
from ..problems import ProofConstants, ReconciliationFailure
from .block_product import BlockProduct
from .numerics import LN2, minimise
from .reconciliation_failure import tolerance

_LARGEST_EXACT_K = 32


class SubgaussianProof:
    def __init__(self, model: ReconciliationFailure) -> None:
        self.k, self.r = k, r = model.k, model.dimension
        self.copies, self.key_bits = 2 * model.n // r, model.n // r
        self.room = tolerance(model) - r * k  # e'' takes its worst case

        # ||sy||² = sᵀQs. Its mean, variance and maximum are those of Lemma 6 of 2015.
        rotations = 1 - 2 * np.tri(r, k=-1)
        form = rotations @ rotations.T
        corners = k * np.array(list(itertools.product((-1, 1), repeat=r)))
        fourth_cumulant = -k / 4
        self.mean = float(k / 2 * form.trace())
        self.variance = float(k**2 / 2 * (form**2).sum() + fourth_cumulant * r**3)
        self.maximum = float(((corners @ form) * corners).sum(axis=1).max())

        self._scales = k * np.linalg.eigvalsh(form)
        self._block = BlockProduct(k, r, k) if k <= _LARGEST_EXACT_K else None

    def bernstein(self, norm_bound: float) -> float:
        """Some ||v_y||² passes the bound. y and -y give the same norm."""
        excess = max(norm_bound - self.copies * self.mean, 0)
        spread = self.copies * self.variance + (self.maximum - self.mean) * excess / 3
        return (self.r - 1) * LN2 - excess**2 / 2 / spread

    def chernoff_cramer(self, t: float) -> Callable[[float], float]:
        """The same, as a function of the bound."""
        if self._block:
            log_mgf = self._block.log_norm_mgf(t)
        elif t * self._scales.max() < 1:  # ψ_k is subgaussian, so the Gaussian's value is a bound
            log_mgf = -float(np.log1p(-t * self._scales).sum()) / 2
        else:
            log_mgf = math.inf
        return lambda norm_bound: self.r * LN2 + self.copies * log_mgf - t * norm_bound

    def _total(self, log_norm_tail: float, tau: float) -> float:
        log_inner_products = self.r * LN2 + math.log(self.key_bits) - tau**2 / 2
        return float(np.logaddexp(log_norm_tail, log_inner_products))

    def _greatest_tau(self, norm_bound: float) -> float:
        return max(self.room, 0) / math.sqrt(norm_bound * self.k / 2)

    def with_constants(self, constants: ProofConstants) -> float:
        if constants.tau > self._greatest_tau(constants.norm_bound):
            raise ParameterError(f"{constants} allows errors that reconciliation does not.")
        tail = self.bernstein if constants.t is None else self.chernoff_cramer(constants.t)
        return self._total(tail(constants.norm_bound), constants.tau)

    def _with_best_norm_bound(self, tail: Callable[[float], float]) -> float:
        if self.room >= self.copies * self.r**2 // 2 * self.k**2:  # the greatest <v_y, e>
            return -math.inf

        def total(log_bound: float) -> float:
            return self._total(tail(math.exp(log_bound)), self._greatest_tau(math.exp(log_bound)))

        low, high = math.log(self.copies * self.mean), math.log(self.copies * self.maximum)
        return minimise(total, low, high, steps=40)[0]

    def best_bernstein(self) -> float:
        return self._with_best_norm_bound(self.bernstein)

    def best_chernoff_cramer(self) -> float:
        greatest_t = (8 if self._block else 1) / self._scales.max()

        def total(root: float) -> float:
            return self._with_best_norm_bound(self.chernoff_cramer(greatest_t * root**2))

        return minimise(total, 0, 1, steps=18)[0]
