"""The figures of the Saber paper, other than security and timings, and ML-KEM's failure."""

import math
import random
from dataclasses import replace

from .. import estimators, toom_cook
from ..encoding import packed_size
from ..kem import SaberKE, SaberPKE
from ..registry import parameters
from ..ring import Ring
from ..schemes.fujisaki_okamoto import N
from ..schemes.ml_kem import MLKEM
from ..schemes.saber import Saber
from .cells import Entry, Log2, Ours, Results
from .hardness import ML_KEM_SETS, SABER_SETS, saber_costs
from .newhope import true_failure

_EXCHANGES, _PRODUCTS = 16, 8


def table_1() -> Results:
    rows: dict[str, list[Entry]] = {}
    for name in SABER_SETS:
        sizes = parameters(name).sizes()
        failure = Ours(true_failure(name), math.ceil)
        rows[name] = [failure, sizes.public_key, sizes.secret_key, sizes.ciphertext]
    return Results(rows)


def table_3() -> Results:
    security = {
        "NewHope": Ours(estimators.core_svp(parameters("newhope").lwe()).dual.quantum, math.floor),
        "Saber": saber_costs("saber")["dual"][1],
    }
    rows: dict[str, list[Entry]] = {}
    for name, bits in security.items():
        sizes = parameters(name).sizes()
        rows[name] = [bits, sizes.secret_key, sizes.public_key, sizes.ciphertext]
    remark = "The table's Kyber is an earlier scheme than ML-KEM, with other parameters and sizes."
    return Results(rows, [remark])


def _failures(name: str, generator: random.Random) -> int:
    """Of the key exchange and of the encryption, which use the paper's constants."""
    exchange, encryption, failed = SaberKE(name), SaberPKE(name), 0
    for _ in range(_EXCHANGES):
        public_key, secret = exchange.keygen(generator.randbytes(64))
        key, reply = exchange.encaps(public_key, generator.randbytes(32))
        failed += exchange.decaps(secret, reply) != key
        public_key, secret = encryption.keygen(generator.randbytes(64))
        ciphertext = encryption.encrypt(public_key, key, generator.randbytes(32))
        failed += encryption.decrypt(secret, ciphertext) != key
    return failed


def _schoolbook_products(length: int) -> int:
    return 1 if length <= toom_cook.SCHOOLBOOK_SIZE else 3 * _schoolbook_products(length // 2)


def text() -> Results:
    params, generator = Saber(), random.Random(0)
    problem, ring = params.lwe(), Ring(N, 2**params.log_q)
    factors = [[generator.choices(range(ring.q), k=N) for _ in "fg"] for _ in range(_PRODUCTS)]
    rows: dict[str, Entry] = {
        "variance of the secret, over μ": float(problem.secret.variance / params.mu),
        "chance of the zero secret": Ours(
            Log2(problem.n * math.log2(problem.secret.probability(0))), math.ceil
        ),
        "FireSaber's quantum dual with the factor 4 in ε": replace(
            saber_costs("firesaber", factor=4)["dual"][1], corrected=None
        ),
        "failures with the printed h, h₁ and h₂": sum(_failures(n, generator) for n in SABER_SETS),
        "wrong products of Algorithm 6": sum(
            toom_cook.multiply(ring, f, g) != ring.multiply(f, g) for f, g in factors
        ),
        "bytes of the matrix A": packed_size(params.rank**2 * N, params.log_q),
        "schoolbook products in Karatsuba": _schoolbook_products(N),
        "schoolbook products in Toom-Cook": (2 * 4 - 1) * _schoolbook_products(N // 4),
    }
    remark = (
        f"The paper says that its algorithms work. We run {_EXCHANGES} exchanges and encryptions "
        f"for each set, and {_PRODUCTS} products."
    )
    return Results(rows, [remark])


def ml_kem_failure() -> Results:
    note = "The script accepts an error of 832 for both message bits, and the decoder only for 0."
    rows = {}
    for name in ML_KEM_SETS:
        params = parameters(name)
        assert isinstance(params, MLKEM)
        model = params.failure_model().replace(accepted=((-(params.q // 4), params.q // 4),))
        theirs = Log2(estimators.failure_probability(model).log2)
        rows[name] = Ours(theirs, round, true_failure(name), note)
    return Results(rows)
