"""The figures of both NewHope papers, other than core hardness and timings."""

import itertools
import math
import random
from collections.abc import Iterator

from .. import estimators
from ..distributions import Binomial, RoundedGaussian
from ..estimators.numerics import LN2, minimise
from ..estimators.reconciliation_failure import tolerance
from ..estimators.subgaussian import SubgaussianProof
from ..problems import ProofConstants
from ..reconciliation import cvp, decode, lattice_point
from ..registry import parameters
from ..ring import Ring
from ..schemes import bcns
from ..schemes.newhope import NewHope
from .cells import Entry, Log2, Ours, Results, Rounding
from .hardness import EXPONENTS_2016, dual_2016, ntru

_SIMULATED_BITS = 10_000
_JARJAR_PROOF = ProofConstants(36000, tau=9.5, t=0.006)  # from the authors' failure-512.py


def named(name: str) -> NewHope:
    params = parameters(name)
    assert isinstance(params, NewHope)
    return params


def true_failure(name: str) -> Log2:
    return Log2(estimators.failure_probability(parameters(name).failure_model()).log2)


def renyi(name: str, order: int, rounding: Rounding) -> Results:
    params = named(name)
    noise = Binomial(params.k)
    one = estimators.renyi_divergence(noise, RoundedGaussian(noise.stddev), order)
    return Results(
        {"one sample": Ours(one, rounding), "5n samples": Ours(one ** (5 * params.n), math.ceil)},
        [f"From the binomial with k = {params.k} to the rounded Gaussian of the same parameter."],
    )


def _proof_steps(params: NewHope) -> dict[str, Entry]:
    model = params.failure_model()
    proof, constants = SubgaussianProof(model), model.proof
    assert constants
    tail = proof.chernoff_cramer(constants.t) if constants.t else proof.bernstein
    every_y = tail(constants.norm_bound) / LN2
    log2_ys = params.dimension - (constants.t is None)  # 2015 takes y and -y together
    inner = constants.tau * math.sqrt(constants.norm_bound * params.k / 2)
    bounds: dict[str, float | Log2] = {
        "norm tail, one y": Log2(every_y - log2_ys),
        "norm tail, every y": Log2(every_y),
        "subgaussian tail": Log2(-(constants.tau**2) / 2 / LN2),
        "bound on the inner product": inner,
        "bound on the ℓ₁ norm": inner + params.dimension * params.k,
        "failure bound": Log2(estimators.failure_bounds(model)[0].log2),
    }
    return {label: Ours(value, math.ceil) for label, value in bounds.items()}


def _error_deviation(params: NewHope) -> float:
    variance = params.k / 2
    return math.sqrt(2 * params.n * variance**2 + variance)


def _bits_lost_in_2015(params: NewHope) -> float:
    """HelpRec(x) = CVP(4(x/q + bg)) - (0, 0, 0, 2b), with Algorithm 1's two cases put right."""
    generator, deviation, lost = random.Random(0), _error_deviation(params) / params.q, 0
    for _ in range(_SIMULATED_BITS):
        x, b = [generator.random() for _ in range(4)], generator.getrandbits(1)
        *hint, last = cvp([4 * x_j + 2 * b for x_j in x])
        centre = lattice_point([r % 4 for r in (*hint, last - 2 * b)])
        own = [x_j - c_j / 4 for x_j, c_j in zip(x, centre, strict=True)]
        lost += decode(own) != decode([generator.gauss(x_j, deviation) for x_j in own])
    return lost / _SIMULATED_BITS


def failure_2015() -> Results:
    params = named("newhope-2015")
    proof = SubgaussianProof(params.failure_model())
    t = 3 * params.q / 4 / (2 * _error_deviation(params))  # <d, y> has twice the deviation
    heuristic = math.log2(2 * 2**params.dimension * params.key_bits) - t**2 / 2 / LN2
    note = (
        "The figure fits a Gaussian tail, summed over both signs, 16 directions and 256 bits. "
        "The true law has heavier tails."
    )
    rows: dict[str, Entry] = {
        **_proof_steps(params),
        "Lemma 4: key bits lost with HelpRec as printed": _bits_lost_in_2015(params),
        "Lemma 6: mean": proof.mean,
        "Lemma 6: variance": proof.variance,
        "Lemma 6: maximum": proof.maximum,
        "Lemma 6: bound on the squared norm": 3.5 * proof.copies * proof.mean,
        "appendix A.1: heuristic failure": Ours(
            Log2(heuristic), round, true_failure("newhope-2015"), note
        ),
    }
    return Results(rows, [f"Bounds are rounded up. Lemma 4 is {_SIMULATED_BITS} simulated bits."])


def failure_2016() -> Results:
    params = named("newhope-2016")
    truth = true_failure("newhope-2016").log2
    return Results(
        _proof_steps(params) | {"tolerance": tolerance(params.failure_model())},
        [f"Bounds are rounded up. The true failure probability is 2^{truth:.2f}."],
    )


def jarjar() -> Results:
    params = named("jarjar")
    model = params.failure_model()
    proof = SubgaussianProof(model)
    proof.room = int(3 * params.q / 4 / math.sqrt(2)) - params.dimension * params.k
    proven = estimators.failure_bounds(model)[0].log2
    note = (
        "The authors' proof assumes that errors of ℓ₁ norm 3q/(4√2) reconcile, but only 3q/8 does. "
        f"Their method then proves 2^{proven:.1f}. The corrected figure is the true value."
    )
    bound = Log2(proof.with_constants(_JARJAR_PROOF) / LN2)
    security = dual_2016(params.lwe(), EXPONENTS_2016[1])[0]
    corrected = estimators.core_svp(params.lwe()).dual.quantum
    return Results(
        {
            "quantum security in bits": Ours(security, math.floor, corrected),
            "failure bound": Ours(bound, math.ceil, true_failure("jarjar"), note),
        }
    )


def blurred_points(q: int) -> Iterator[tuple[int, int, int, int]]:
    """Each point of Z_q², and its key bit before and after (1/2, 1/2) is added."""
    for x, y in itertools.product(range(q), repeat=2):
        yield x, y, decode([x, y], q), decode([2 * x + 1, 2 * y + 1], 2 * q)


def blurring() -> Results:
    bits = [(before, after) for _, _, before, after in blurred_points(q=9)]
    counts = {bit: (bits.count((bit, bit)), bits.count((bit, 1 - bit))) for bit in (0, 1)}
    return Results({f"key bit {bit}": [sum(pair), *pair] for bit, pair in counts.items()})


def _bcns_chernoff_bound() -> Log2:
    """P(some |error| >= q/8) for unbounded Gaussians: E e^(t·es) <= 1/√(1 - u²), with u = tσ²."""
    variance = bcns.SIGMA**2

    def log_bound(u: float) -> float:
        return -bcns.N * math.log1p(-u * u) + (u * u / 2 - u * bcns.Q / 8) / variance

    return Log2(minimise(log_bound, 0, 1, steps=60)[0] / LN2 + math.log2(2 * bcns.N))


def _shared_text(params: NewHope, unit_note: str = "") -> dict[str, Entry]:
    q, radix = params.q, 2**18
    overflowing = 2**32 - q * (radix - 1)
    multiple = -overflowing * pow(q, -1, radix) % radix * q
    core_svp = estimators.core_svp(parameters("bcns").lwe()).primal.quantum
    shake = 2 * params.n * 2**params.coefficient_bits / q
    return {
        "BCNS: failure": Ours(
            _bcns_chernoff_bound(),
            None,
            note="The quoted bound holds, but is far from tight. Ours is Chernoff's, at q/8.",
        ),
        "BCNS: quantum security in bits": Ours(
            None,
            note="It is quoted from the BCNS paper, in a cost model that we do not have. "
            f"Core-SVP gives {core_svp:.1f}.",
        ),
        "inverse of ω": pow(Ring(params.n, q).root, -2, q),
        "mean SHAKE output in bytes": Ours(
            2 * params.n / (3 / 4),
            math.floor,
            shake,
            "The paper takes the share of words accepted as 3/4, and not q/2^14." + unit_note,
        ),
        "input that overflows Listing 1a": overflowing,
        "what Listing 1a returns for it": (overflowing + multiple) % 2**32 // radix,
        "its correct reduction": overflowing * pow(radix, -1, q) % q,
        "greatest input in the NTT": (2**15 - 1 + 3 * q) * (q - 1),
    }


def text_2015() -> Results:
    rows = _shared_text(named("newhope-2015"), " It also prints KB for bytes.")
    bits = max(bcns.noise_table()).bit_length() * bcns.N
    return Results(rows | {"BCNS: random bits for a polynomial": bits})


def text_2016() -> Results:
    params = named("newhope-2016")
    rows = _shared_text(params) | {
        "inverse of γ": pow(Ring(params.n, params.q).root, -1, params.q),
        "inverse of n": pow(params.n, -1, params.q),
        "first message in bytes": params.sizes().public_key,
        "second message in bytes": params.sizes().ciphertext,
        "quantum sieve in dimension 190, in bits": EXPONENTS_2016[1] * 190,
        "NTRU's primal b at the printed q = 2^12": estimators.core_svp(ntru(2**12)).primal.beta,
    }
    return Results(rows)
