"""The figures of "Quantum-secure key exchange from LWE", other than timings."""

import math
import random

import numpy as np

from .. import estimators
from ..encoding import unpack
from ..estimators.numerics import LN2
from ..kem import KEM
from ..problems import DecodingFailure
from ..schemes.bcns import BCNS
from ..schemes.lwe_kex import LWEKex, rec
from .cells import Entry, Log2, Ours, Results

_SIMULATED_EXCHANGES = 20
_CUT_OFF = {(20, 0), (14, 4)}  # the (B, C) whose digits the paper cuts off and does not round
_FORMULA = (
    "The paper's figure is one Gaussian tail at the bound of Claim III.2{}. The true law has two "
    "heavier tails, though an error past that bound may still reconcile."
)

# RFC 4492: a 4-byte header, and a P-256 point after its length. The server adds 3 bytes that name
# the curve, and a signature after 4 bytes of algorithm and length.
_ECDHE_CLIENT = 4 + 1 + 65
_ECDHE_SERVER = _ECDHE_CLIENT + 3 + 4 + 1024 // 8


def _failure(model: DecodingFailure) -> Log2:
    return Log2(estimators.failure_probability(model).log2)


def _cell(extracted_bits: int, truncated_bits: int) -> Ours:
    """The paper's estimate is n̄m̄ · φ(z)/z, for z deviations to the bound of Claim III.2."""
    p = LWEKex(extracted_bits=extracted_bits, truncated_bits=truncated_bits)
    rounding_variance = 4**truncated_bits / 12 if truncated_bits else 0
    variance = p.sigma**2 * (2 * p.n * (p.sigma**2 + rounding_variance) + 1)
    z = 2 ** (p.log_q - extracted_bits - 2) / math.sqrt(variance)
    theirs = min(0.0, math.log2(p.entries / z / math.sqrt(2 * math.pi)) - z * z / 2 / LN2)
    truth = _failure(p.failure_model())
    rounding = math.trunc if (extracted_bits, truncated_bits) in _CUT_OFF else round
    note = _FORMULA.format(", of an error that leaves out N" * (truncated_bits > 0))
    return Ours(Log2(theirs), rounding, truth, note)


def _figure(rows: dict[str, list[Ours]]) -> Results:
    pairs = [(cell.value, cell.corrected) for row in rows.values() for cell in row]
    above = sum(isinstance(x, Log2) and isinstance(y, Log2) and y.log2 > x.log2 for x, y in pairs)
    remark = (
        f"These are not upper bounds: the true value is higher in {above} of {len(pairs)} cells."
    )
    return Results(rows, [remark])


def figure_4() -> Results:
    return _figure({f"B = {b}": [_cell(b, 0)] for b in range(16, 22)})


def figure_5() -> Results:
    return _figure({f"C = {c}": [_cell(b, c) for b in range(14, 19)] for c in range(4, 9)})


def _kibibytes(params: BCNS | LWEKex) -> list[float]:
    sizes = params.sizes()
    return [sizes.public_key / 1024, sizes.ciphertext / 1024]


def sizes() -> Results:
    server = Ours(_ECDHE_SERVER, note="The figure fits a signature by a 1024-bit RSA key.")
    return Results(
        {
            "ECDHE, bytes": [server, _ECDHE_CLIENT],
            "RLWE, KiB": _kibibytes(BCNS()),
            "LWE, KiB": _kibibytes(LWEKex(truncated_bits=0)),
            "LWE with truncation, KiB": _kibibytes(LWEKex()),
        }
    )


def _failure_without_factor(p: LWEKex) -> float:
    """Figure III's server takes the received B' as it is."""
    kem, generator, failed = KEM(p, "auto"), random.Random(0), 0
    for _ in range(_SIMULATED_EXCHANGES):
        public_key, secret = kem.keygen(generator.randbytes(32))
        key, ciphertext = kem.encaps(public_key, generator.randbytes(32))
        end = p.m_bar * p.n * p.sent_bits // 8
        received = np.reshape(unpack(ciphertext[:end], p.sent_bits), (p.m_bar, p.n))
        w = received @ np.frombuffer(secret.export(), "<i2").reshape(p.n_bar, p.n).T
        hints = np.array(unpack(ciphertext[end:], 1)[: p.entries])
        theirs = rec(w.ravel(), hints, p.log_q - p.extracted_bits, p.log_q)
        failed += theirs.tolist() != unpack(key, p.extracted_bits)[: p.entries]
    return failed / _SIMULATED_EXCHANGES


def text() -> Results:
    p = LWEKex()
    model, core_svp = p.failure_model(), estimators.core_svp(p.lwe()).primal.classical
    rows: dict[str, Entry] = {
        "classical security in bits": Ours(
            None,
            note="It comes from a 2015 version of the LWE estimator, whose cost model we do not "
            f"have. The more cautious core-SVP gives {core_svp:.1f}.",
        ),
        "ν of Theorem IV.1": 4 * p.entries,
        "saving by truncation": Ours(
            1 - p.sizes().public_key / LWEKex(truncated_bits=0).sizes().public_key, math.floor
        ),
        "failure without the server's factor 2^C": _failure_without_factor(p),
        # With floors the hint is constant, so the sender's value is anywhere in its cell.
        "failure with floors for roundings": _failure(model.replace(offset=2 * model.offset)),
        "failure with B for log₂ q − B": _failure(
            p.replace(extracted_bits=p.log_q - p.extracted_bits).failure_model()
        ),
    }

    def ratio(other: list[float], certificate: int) -> Ours:
        own = _kibibytes(p)
        theirs = [sum(round(x) or x for x in pair) + certificate for pair in (own, other)]
        right = (sum(own) + certificate) / (sum(other) + certificate)
        note = "The paper divides sizes that it has rounded to whole KiB."
        return Ours(theirs[0] / theirs[1], round, right, note)

    others = {"RLWE": _kibibytes(BCNS()), "ECDHE": [_ECDHE_SERVER / 1024, _ECDHE_CLIENT / 1024]}
    rows["bytes over RLWE's"] = ratio(others["RLWE"], 0)
    for label, other in others.items():
        rows |= {f"over {label}'s, {size} KiB certificate": ratio(other, size) for size in (3, 10)}
    remark = (
        "The last three rows read the protocol literally, at B = 15 and C = 6. "
        f"The first of them is {_SIMULATED_EXCHANGES} simulated exchanges."
    )
    return Results(rows, [remark])
