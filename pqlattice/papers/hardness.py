"""The core hardness tables, with the superseded models that only they use."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from .. import estimators
from ..distributions import Gaussian
from ..estimators import CoreSVPAttack
from ..estimators.core_hardness import LEAST_BETA, SIEVE_EXPONENTS
from ..estimators.numerics import LN2, Reals
from ..problems import LWE
from ..registry import parameters
from .cells import Entry, Ours, Results

EXPONENTS_2016 = (0.292, 0.262, 0.2075)
SABER_SETS = ("LightSaber", "Saber", "FireSaber")
ML_KEM_SETS = ("ML-KEM-512", "ML-KEM-768", "ML-KEM-1024")

_LIST_EXPONENT = 0.2075
_ADVANTAGE = "The paper takes a dual vector's advantage as exp(−πτ²), but it is exp(−2π²τ²). "


def _log_delta(b: int) -> float:
    return math.log(estimators.root_hermite_factor(b))


def _tau_squared(problem: LWE, b: int, d: Reals) -> Reals:
    """τ = ℓσ/q for a dual vector of length ℓ = δ^d · volume^(1/d)."""
    log_q, log_error = math.log(problem.q), problem.error.log_stddev
    log_volume = problem.n * (log_q + problem.secret.log_stddev - log_error)
    return np.exp(2 * (d * _log_delta(b) + log_volume / d + log_error - log_q))


def _least_block(problem: LWE, works: Callable[[int], bool]) -> int | None:
    return next(filter(works, range(LEAST_BETA, 2 * problem.n + 1)), None)


def _primal_2015(problem: LWE) -> int | None:
    d = 2 * problem.n + 1
    room = problem.n / d * math.log(problem.q) - problem.error.log_stddev
    return _least_block(problem, lambda b: math.log(b) / 2 <= (2 * b - d) * _log_delta(b) + room)


def _dual_2015(problem: LWE, bits: int, factor: float) -> int | None:
    """The least block that makes exp(-factor · τ²) at least 2^-bits."""
    d = np.array([2.0 * problem.n])
    return _least_block(problem, lambda b: factor * _tau_squared(problem, b, d)[0] <= bits * LN2)


def newhope_2015() -> Results:
    def costs(b: int | None) -> list[float | None]:
        return [b and c * b for c in (1, 0.268, _LIST_EXPONENT)]

    note = _ADVANTAGE + "Its figures also need ℓ = δ^d · √q, where it prints δ^(d/2)."
    rows: dict[str, list[Entry]] = {}
    for label, name in ("BCNS", "bcns"), ("NewHope", "newhope-2015"):
        problem = parameters(name).lwe()
        rows[f"{label} primal"] = [Ours(x or math.inf) for x in costs(_primal_2015(problem))]
        for advantage, bits in ("2^-128", 128), ("1/2", 1):
            theirs, right = (costs(_dual_2015(problem, bits, f)) for f in (math.pi, 2 * math.pi**2))
            rows[f"{label} dual, ε = {advantage}"] = [
                Ours(x or math.inf, round, y or math.inf, note)
                for x, y in zip(theirs, right, strict=True)
            ]
    remark = (
        "Costs are 0.268b and 0.2075b bits, on m = n samples. inf means that no block is enough."
    )
    return Results(rows, [remark])


def _dual(
    problem: LWE,
    sieve: Callable[[int], float],
    log2_advantage: Callable[[Reals, int], Reals],
    least_cost: Callable[[int], float],
) -> tuple[float, int, int]:
    """The cheapest cost, m and b, searching upwards until least_cost(b) passes the best so far."""
    m = np.arange(1.0, (problem.m or problem.n) + 1)
    best = math.inf, 0, 0
    for b in range(LEAST_BETA, 2 * problem.n):
        if least_cost(b) > best[0]:
            break
        vectors = -2 * log2_advantage(_tau_squared(problem, b, m + problem.n), b)
        costs = sieve(b) + np.maximum(vectors - _LIST_EXPONENT * b, 0)
        best = min(best, (float(costs.min()), int(m[costs.argmin()]), b))
    return best


def dual_2016(problem: LWE, c: float, stop_early: bool = True) -> tuple[float, int, int]:
    return _dual(
        problem,
        lambda b: c * b,
        lambda tau_squared, _: -math.pi * tau_squared / LN2,
        lambda b: c * b + stop_early * math.log2(max(problem.n - b, 1)),
    )


def ntru(q: int = 2048) -> LWE:
    return LWE(743, q, "ternary", "ternary", m=2 * 743)


def _problems_2016() -> dict[str, LWE]:
    schemes = {name: parameters(name).lwe() for name in ("BCNS", "JarJar", "NewHope")}
    return {**schemes, "NTRU": ntru()}


def _attacks(problem: LWE) -> Iterator[tuple[str, CoreSVPAttack]]:
    estimate = estimators.core_svp(problem)
    yield from (("primal", estimate.primal), ("dual", estimate.dual))


def _figures(attack: CoreSVPAttack) -> list[float]:
    return [attack.m or 0, attack.beta or 0, attack.classical, attack.quantum, attack.plausible]


def newhope_2016() -> Results:
    exponent = "The paper's quantum sieve costs 0.262b bits, and the authors' later one 0.265b."
    mistakes = _ADVANTAGE + (
        "Its figures also need a search that stops too early, once cb + log₂(n − b) passes the "
        "best cost so far."
    )
    rows: dict[str, list[Ours]] = {}
    for label, problem in _problems_2016().items():
        primal, dual = (_figures(attack) for _, attack in _attacks(problem))
        theirs = [*primal[:2], *(c * primal[1] for c in EXPONENTS_2016)]
        rows[f"{label} primal"] = [Ours(x, math.floor) for x in theirs]
        rows[f"{label} primal"][3] = Ours(theirs[3], math.floor, primal[3], exponent)
        searches = [dual_2016(problem, c) for c in EXPONENTS_2016]
        theirs = [*searches[1][1:], *(cost for cost, _, _ in searches)]
        rows[f"{label} dual"] = [
            Ours(x, math.floor, y, mistakes) for x, y in zip(theirs, dual, strict=True)
        ]
    return Results(rows, ["Costs are in bits, and rounded down. NTRU has q = 2048."])


def newhope_script() -> Results:
    rows = {
        f"{label} {kind}": [Ours(x, math.floor) for x in _figures(attack)]
        for label, problem in _problems_2016().items()
        for kind, attack in _attacks(problem)
    }
    return Results(rows, ["Costs are in bits, and rounded down. This is core_svp's default model."])


def _kyber_dual(problem: LWE, c: float) -> tuple[float, int, int]:
    return _dual(
        problem,
        lambda b: c * b,
        lambda tau_squared, b: -2 * math.pi**2 * tau_squared / math.exp(2 * _log_delta(b)) / LN2,
        lambda b: c * b,
    )


def ml_kem_script() -> Results:
    notes = {
        "primal": "The script clips the basis profile to [1, q], and core_svp by default does not.",
        "dual": "The figures fit a dual vector shorter than core_svp's by one factor of δ.",
    }
    rows = {}
    for name in ML_KEM_SETS:
        problem = parameters(name).lwe()
        searches = [_kyber_dual(problem, c) for c in SIEVE_EXPONENTS]
        theirs = {
            "primal": _figures(estimators.core_svp(problem, "clipped").primal)[1:],
            "dual": [searches[1][2], *(cost for cost, _, _ in searches)],
        }
        for kind, attack in _attacks(problem):
            pairs = zip(theirs[kind], _figures(attack)[1:], strict=True)
            rows[f"{name} {kind}"] = [Ours(x, math.floor, y, notes[kind]) for x, y in pairs]
    remark = "Costs are in bits, and rounded down. Corrected here means core_svp's default model."
    return Results(rows, [remark])


SABER_CONVENTION = (
    "The paper counts b sieves, and not one. Its figures fit a rounding error of variance 5.5, "
    "which is its mean square; the variance is 5.25."
)


def saber_costs(name: str, factor: int = 1) -> dict[str, list[Ours]]:
    """Classical and quantum bits of each attack, with ε = factor · exp(-2π²τ²)."""
    problem = parameters(name).lwe()
    mean = sum(problem.error.support) / 2
    theirs = problem.replace(error=Gaussian(math.sqrt(problem.error.variance + mean**2)))

    def cost(kind: str, c: float) -> float:
        def sieve(b: int) -> float:
            return c * b + math.log2(b)

        if kind == "primal":
            return sieve(estimators.core_svp(theirs).primal.beta or 1)
        return _dual(
            theirs, sieve, lambda t, _: math.log2(factor) - 2 * math.pi**2 * t / LN2, sieve
        )[0]

    return {
        kind: [
            Ours(cost(kind, c), math.floor, right, SABER_CONVENTION)
            for c, right in ((0.292, attack.classical), (0.265, attack.quantum))
        ]
        for kind, attack in _attacks(problem)
    }


def saber() -> Results:
    rows = {
        f"{name} {kind}": costs for name in SABER_SETS for kind, costs in saber_costs(name).items()
    }
    remark = (
        "Our copy of the paper has lost the classical column. The dual's figures lack the factor 4 "
        "that section 6.1 puts in its advantage."
    )
    return Results(rows, [remark])
