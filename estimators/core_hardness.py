"""Core-SVP hardness ("Post-quantum key exchange - a new hope", section 6).

An attack costs one sieve in the dimension β of the BKZ blocks that it needs.
docs/estimators.md gives the formulas.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import ParameterError
from ..inputs import as_choice, as_integer
from ..problems import LWE, require_lwe
from .attacks.cost_models import log_delta
from .attacks.embedding import Embedding, embeddings
from .numerics import LN2, finite_or_none

SIEVE_EXPONENTS = tuple(math.log2(base) / 2 for base in (3 / 2, 13 / 9, 4 / 3))
"""Bits per dimension of the best classical, best quantum and best plausible sieve."""

LEAST_BETA = 50
"""The formula for δ fails below this, and such blocks take seconds."""

MAX_BETA = 2**20

_LIST_EXPONENT = SIEVE_EXPONENTS[2]  # a sieve yields 2^(0.2075 β) short vectors


def root_hermite_factor(beta: int) -> float:
    """δ of a BKZ-β basis, for β >= 40.

    >>> round(root_hermite_factor(967), 6)
    1.002096
    """
    return math.exp(log_delta(as_integer(beta, "beta", 40, MAX_BETA)))


@dataclass(frozen=True)
class CoreSVPAttack:
    """An attack with block size beta on m samples, and its cost in bits for each kind of sieve.

    Each cost is minimised on its own; beta and m belong to the quantum one, and m is the least
    that attains it. If no block size works they are None, and the costs are infinite.
    """

    beta: int | None
    m: int | None
    classical: float
    quantum: float
    plausible: float

    def to_dict(self) -> dict[str, Any]:
        costs = {"classical": self.classical, "quantum": self.quantum, "plausible": self.plausible}
        return {"beta": self.beta, "m": self.m} | {k: finite_or_none(v) for k, v in costs.items()}


_NO_ATTACK = CoreSVPAttack(None, None, math.inf, math.inf, math.inf)


@dataclass(frozen=True)
class CoreSVP:
    """Both attacks on one problem."""

    problem: LWE
    primal: CoreSVPAttack
    dual: CoreSVPAttack

    @property
    def broken(self) -> bool:
        """Whether the least block size is enough, so that the costs are only upper limits."""
        return min(self.primal.classical, self.dual.classical) <= SIEVE_EXPONENTS[0] * LEAST_BETA

    def to_dict(self) -> dict[str, Any]:
        attacks = {"primal": self.primal.to_dict(), "dual": self.dual.to_dict()}
        return {**attacks, "broken": self.broken, "problem": self.problem.to_dict()}


class _Clipped(Embedding):
    """Gram-Schmidt norms are kept between those of the unit vectors and the q-vectors.

    Then more samples never hurt. Heights are logarithms above the scaled unit vectors. The line
    of slope 2 ln δ that has the right volume meets the ceiling, the floor, both or neither.
    """

    @property
    def ceiling(self) -> float:
        return self.log_q - self.log_wide + self.log_narrow

    def quality(self, d: Any, guessed: Any, log_delta: Any) -> Any:
        n, m, slope, ceiling = self.n, d - self.n, 2 * log_delta, self.ceiling
        run = ceiling / slope  # from ceiling to floor
        below_ceiling, above_floor = np.sqrt(2 * n * run), np.sqrt(2 * m * run)
        height_at_end = np.select(
            [2 * np.minimum(n, m) >= run, below_ceiling <= np.minimum(d, run), above_floor <= d],
            [ceiling / 2 - slope * n, ceiling - slope * below_ceiling, slope * (above_floor - d)],
            ceiling * m / d - slope * d / 2,
        )
        return height_at_end - self.log_narrow

    def peak(self, guessed: Any, log_delta: Any) -> Any:
        return self.n + np.ceil(self.ceiling / (4 * log_delta))


def _clipped(problem: LWE, lattices: Embedding) -> _Clipped:
    clipped = _Clipped(**vars(lattices))
    if lattices.normal_form or clipped.ceiling <= 0:
        raise ParameterError(
            f"The clipped profile needs a secret no wider than the error, unlike {problem}."
        )
    return clipped


def _best_quality(lattices: Embedding, beta: Any, log_deltas: Any) -> Any:
    return lattices.quality(lattices.sensible_dimension(beta, 0, log_deltas), 0, log_deltas)


def _least_samples(lattices: Embedding, beta: int, needed: float) -> int:
    """The fewest samples that reach the needed quality, which some number does."""
    n, slope = lattices.n, float(log_delta(beta))
    dimensions = np.arange(max(n + 1, beta), lattices.sensible_dimension(beta, 0, slope) + 1)
    d = dimensions[(lattices.quality(dimensions, 0, slope) >= needed - 1e-12).argmax()]
    return int(min(d, lattices.narrow_count) if lattices.normal_form else d - n)


def core_svp(problem: LWE, profile: str = "line") -> CoreSVP:
    """The cheapest primal and dual attacks, over every block size and number of samples.

    The basis profile is a straight "line", or "clipped" to [1, q] as the Kyber authors have it.

    >>> primal = core_svp(LWE(1024, 12289, "binomial:16", "binomial:16", m=2048)).primal
    >>> primal.beta, primal.m, round(primal.quantum, 1)
    (967, 1100, 256.5)
    """
    require_lwe(problem, "core_svp")
    profile = as_choice(profile, "profile", ("line", "clipped"))
    lattices = embeddings(problem)[0]
    primal_lattices = _clipped(problem, lattices) if profile == "clipped" else lattices
    largest = int(min(lattices.unknowns, MAX_BETA))
    if largest < LEAST_BETA:  # one sieve solves the whole lattice
        whole = CoreSVPAttack(largest, problem.m, *(c * largest for c in SIEVE_EXPONENTS))
        return CoreSVP(problem, whole, whole)

    end = problem.n + 2 * LEAST_BETA
    while True:
        end = min(end, largest)
        beta = np.arange(LEAST_BETA, end + 1, dtype=float)
        log_deltas = log_delta(beta)
        quality = _best_quality(lattices, beta, log_deltas)
        # Primal: σ√β < δ^(2β-d-1) volume^(1/d).
        needed = np.log(beta) / 2 - (2 * beta - 1) * log_deltas
        succeeds = quality > needed
        if profile == "clipped":
            succeeds = _best_quality(primal_lattices, beta, log_deltas) > needed
            succeeds &= np.log(beta) / 2 < lattices.log_q - lattices.log_wide  # σ√β < q
        # Dual: τ = exp(-quality) gives the advantage ε = exp(-2π²τ²), which needs 1/ε² vectors.
        log2_vectors = 4 * math.pi**2 / LN2 * np.exp(np.minimum(-2 * quality, 600))
        log2_sieves = np.maximum(log2_vectors - _LIST_EXPONENT * beta, 0)
        if end == largest or (succeeds.any() and not log2_sieves.all()):
            break  # larger blocks only cost more
        end *= 2

    primal = dual = _NO_ATTACK
    if succeeds.any():
        i = int(succeeds.argmax())
        m = _least_samples(primal_lattices, LEAST_BETA + i, float(needed[i]))
        primal = CoreSVPAttack(LEAST_BETA + i, m, *(c * (LEAST_BETA + i) for c in SIEVE_EXPONENTS))
    costs = [c * beta + log2_sieves for c in SIEVE_EXPONENTS]
    i = int(costs[1].argmin())
    # Past this cost the advantage is below that of trying every secret and error.
    if costs[1][i] < 2 * problem.n * math.log2(problem.q) + SIEVE_EXPONENTS[0] * LEAST_BETA:
        one_sieve = -math.log(_LIST_EXPONENT * beta[i] * LN2 / (4 * math.pi**2)) / 2
        m = _least_samples(lattices, LEAST_BETA + i, min(one_sieve, float(quality[i])))
        dual = CoreSVPAttack(LEAST_BETA + i, m, *(float(cost.min()) for cost in costs))
    return CoreSVP(problem, primal, dual)
