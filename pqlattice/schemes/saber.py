"""Saber's key exchange, encryption and KEM, in the byte format of its round-3 code.

From "Saber: Module-LWR based key exchange, CPA-secure encryption and CCA-secure KEM".
docs/saber.md lists where that format departs from the paper.
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeAlias

from ..distributions import Binomial, Uniform
from ..encoding import centred_binomial, pack, pack_all, packed_size, unpack, unpack_all
from ..errors import FormatError, ParameterError
from ..problems import LWE, DecodingFailure, Products
from ..ring import Polynomial, Ring
from ..symmetric import SEED_SIZE, sha3_256, shake128
from .base import Parameters, Scheme, Sizes
from .fujisaki_okamoto import (
    MAX_RUNNABLE_RANK,
    MESSAGE_SIZE,
    Encryption,
    FujisakiOkamoto,
    N,
    kem_sizes,
)

if TYPE_CHECKING:
    from .._native.engines import NativeEngine

Vector: TypeAlias = list[Polynomial]

_MAX_ROUNDED_BITS = 12
_NATIVE_PRODUCT_LIMIT = 61441 * (64513 // 2)  # what the primes of csrc/prime_pair.c can hold


@dataclass(frozen=True)
class Saber(Parameters):
    """Module-LWR from q = 2^log_q to p = 2^log_p, with secrets from mu coins (variance mu/4).

    A ciphertext keeps log_t bits for each message coefficient. The paper's ε_t is log_t - 1.
    """

    rank: int = 3
    log_q: int = 13
    log_p: int = 10
    log_t: int = 4
    mu: int = 8

    def __post_init__(self) -> None:
        self._check_integer("rank", 1, 256)
        self._check_integer("log_q", 3, 20)
        self._check_integer("log_p", 2, 19)
        self._check_integer("log_t", 1, 18)
        self._check_integer("mu", 2, 64)
        if not self.log_t < self.log_p < self.log_q <= self.log_p + _MAX_ROUNDED_BITS:
            raise ParameterError(
                f"Saber needs log_t < log_p < log_q <= log_p + {_MAX_ROUNDED_BITS}, "
                f"not log_t={self.log_t}, log_p={self.log_p} and log_q={self.log_q}."
            )
        if self.mu % 2 or self.mu >= 2**self.log_p:
            raise ParameterError(
                f"mu is {self.mu}, but must be even and below p = {2**self.log_p}."
            )

    def encryption_sizes(self) -> Sizes:
        vector, secret = (packed_size(self.rank * N, bits) for bits in (self.log_p, self.log_q))
        return Sizes(vector + SEED_SIZE, secret, vector + packed_size(N, self.log_t), key=32)

    def sizes(self) -> Sizes:
        return kem_sizes(self.encryption_sizes())

    def _rounding_error(self) -> Uniform:
        half = 2 ** (self.log_q - self.log_p - 1)
        return Uniform(1 - half, half)

    def lwe(self) -> LWE:
        """Rounding from q to p acts as a uniform error (section 6.1)."""
        n = self.rank * N
        return LWE(n, 2**self.log_q, Binomial(self.mu // 2), self._rounding_error(), m=n)

    def failure_model(self) -> DecodingFailure:
        """(q/p)(v - v') is e'ᵀs - eᵀs'. Decryption adds the bits of v' that were not sent."""
        half, quarter = 2 ** (self.log_p - self.log_t - 1), 2 ** (self.log_p - 2)
        noise = Products(Binomial(self.mu // 2), (self._rounding_error(),), 2 * self.rank * N)
        return DecodingFailure(
            products=(noise,),
            addends=(),
            accepted=((-quarter, quarter - 1),),
            units=N,
            offset=half,
            divisor=2 ** (self.log_q - self.log_p),
        )

    def reference(self) -> "SaberKEM":
        return SaberKEM(self)

    def remarks(self) -> list[str]:
        if self.log_q - self.log_p <= self.log_p - self.log_t:
            return []
        return [
            "The security proof (Theorem 3) needs log_q - log_p <= log_p - log_t, and the "
            "estimate leaves out what a ciphertext then reveals."
        ]


def bits(f: Polynomial, offset: int, i: int, j: int) -> Polynomial:
    """The paper's bits(f + offset, i, j): the j bits below bit i.

    >>> bits([0b101101], offset=0, i=5, j=3)
    [3]
    """
    return [(x + offset) % 2**i >> (i - j) for x in f]


class SaberCore(Encryption):
    """Saber.PKE (Algorithms 1 to 3), in steps that Saber.KE also uses."""

    keygen_coins_size = 2 * SEED_SIZE

    def __init__(self, params: Saber) -> None:
        if params.rank > MAX_RUNNABLE_RANK:
            raise ParameterError(
                f"Saber runs with rank <= {MAX_RUNNABLE_RANK}, not rank={params.rank}."
            )
        self.params, self.sizes = params, params.encryption_sizes()
        self.ring = Ring(N, 2**params.log_q)
        self.h1 = 2 ** (params.log_q - params.log_p - 1)  # and every entry of h
        self.h2 = 2 ** (params.log_p - 2) - 2 ** (params.log_p - params.log_t - 1)

    def matrix(self, seed: bytes) -> list[Vector]:
        l, log_q = self.params.rank, self.params.log_q
        entries = unpack_all(shake128(seed, packed_size(l * l * N, log_q)), log_q, N)
        return [entries[i * l : (i + 1) * l] for i in range(l)]

    def secret(self, seed: bytes) -> Vector:
        l, mu = self.params.rank, self.params.mu
        samples = centred_binomial(shake128(seed, packed_size(l * N, mu)), mu // 2)
        return [samples[i * N : (i + 1) * N] for i in range(l)]

    def dot(self, a: Vector, s: Vector) -> Polynomial:
        return self.ring.add(*map(self.ring.multiply, a, s))

    def _rounded_product(self, a: list[Vector], s: Vector) -> bytes:
        p = self.params
        return pack_all([bits(self.dot(row, s), self.h1, p.log_q, p.log_p) for row in a], p.log_p)

    def keygen(self, coins: bytes) -> tuple[bytes, bytes]:
        seed, s = shake128(coins[:SEED_SIZE], SEED_SIZE), self.secret(coins[SEED_SIZE:])
        transposed = [list(column) for column in zip(*self.matrix(seed), strict=True)]
        secret_key = pack_all(map(self.ring.reduce, s), self.params.log_q)
        return self._rounded_product(transposed, s) + seed, secret_key

    def expand_public(self, public_key: bytes) -> tuple[list[Vector], Vector]:
        b = unpack_all(public_key[:-SEED_SIZE], self.params.log_p, N)
        return self.matrix(public_key[-SEED_SIZE:]), b

    def expand_secret(self, secret_key: bytes) -> Vector:
        s = [self.ring.centre(f) for f in unpack_all(secret_key, self.params.log_q, N)]
        if max(abs(x) for f in s for x in f) > self.params.mu // 2:
            raise FormatError(
                f"The secret key has a coefficient beyond ±{self.params.mu // 2}. It is damaged, "
                "or was made for another parameter set."
            )
        return s

    def reply(self, public: tuple[list[Vector], Vector], coins: bytes) -> tuple[bytes, Polynomial]:
        """b', packed, and v' before h1 is added."""
        (a, b), s = public, self.secret(coins)
        return self._rounded_product(a, s), self.dot(b, s)

    def encrypt(self, public: tuple[list[Vector], Vector], message: bytes, coins: bytes) -> bytes:
        p = self.params
        b_prime, v_prime = self.reply(public, coins)
        masked = self.ring.subtract(v_prime, [m << (p.log_p - 1) for m in unpack(message, 1)])
        return b_prime + pack(bits(masked, self.h1, p.log_p, p.log_t), p.log_t)

    def decrypt(self, secret: Vector, ciphertext: bytes) -> bytes:
        """This also takes the key exchange's reply, which has one bit fewer per coefficient."""
        p, end = self.params, self.sizes.public_key - SEED_SIZE
        sent_bits = 8 * len(ciphertext[end:]) // N
        c = unpack(ciphertext[end:], sent_bits) if sent_bits else [0] * N
        v = self.dot(unpack_all(ciphertext[:end], p.log_p, N), secret)
        difference = self.ring.subtract(v, [x << (p.log_p - p.log_t) for x in c])
        return pack(bits(difference, self.h1 + self.h2, p.log_p, 1), 1)


class _SaberLayer(Scheme):
    layer: str
    core: SaberCore

    def __reduce__(self) -> tuple[type, tuple[Saber]]:
        return type(self), (self.core.params,)

    def native_limit(self) -> str | None:
        p = self.core.params
        if p.log_q > 16:
            return f"it needs log_q <= 16, and log_q is {p.log_q}"
        if (p.rank * N * p.mu // 2) << (p.log_q - 1) >= _NATIVE_PRODUCT_LIMIT:
            return f"it needs rank * mu * q <= {_NATIVE_PRODUCT_LIMIT // 64}"
        return None

    def native(self, backend: str) -> "NativeEngine":
        from .._native import engines

        p = self.core.params
        return engines.saber(backend, p.rank, p.log_q, p.log_p, p.log_t, p.mu, self.layer)


class SaberEncryption(_SaberLayer):
    """Saber.PKE in the shape of a KEM: the coins start with the message, which is the key."""

    layer = "pke"
    keygen_coins_size = SaberCore.keygen_coins_size
    encaps_coins_size = MESSAGE_SIZE + SEED_SIZE

    def __init__(self, params: Saber) -> None:
        self.core = SaberCore(params)
        self.sizes = self.core.sizes

    def keygen(self, coins: bytes) -> tuple[bytes, bytes]:
        return self.core.keygen(coins)

    def encaps(self, public_key: bytes, coins: bytes) -> tuple[bytes, bytes]:
        message, r = coins[:MESSAGE_SIZE], coins[MESSAGE_SIZE:]
        return message, self.core.encrypt(self.core.expand_public(public_key), message, r)

    def decaps(self, secret_key: bytes, ciphertext: bytes) -> bytes:
        return self.core.decrypt(self.core.expand_secret(secret_key), ciphertext)

    def check_secret_key(self, secret_key: bytes) -> None:
        self.core.expand_secret(secret_key)


class SaberKeyExchange(SaberEncryption):
    """Saber.KE (Protocol 2), with SHA3-256 as its key derivation."""

    layer = "ke"
    single_use = True
    encaps_coins_size = SEED_SIZE

    def __init__(self, params: Saber) -> None:
        super().__init__(params)
        self.sizes = replace(self.sizes, ciphertext=self.sizes.ciphertext - N // 8)

    def encaps(self, public_key: bytes, coins: bytes) -> tuple[bytes, bytes]:
        core, p = self.core, self.core.params
        b_prime, v_prime = core.reply(core.expand_public(public_key), coins)
        c = bits(v_prime, core.h1, p.log_p - 1, p.log_t - 1)
        k_prime = bits(v_prime, core.h1, p.log_p, 1)
        return sha3_256(pack(k_prime, 1)), b_prime + pack(c, p.log_t - 1)

    def decaps(self, secret_key: bytes, ciphertext: bytes) -> bytes:
        return sha3_256(super().decaps(secret_key, ciphertext))


class SaberKEM(_SaberLayer, FujisakiOkamoto):
    """Saber.KEM (Algorithms 4 and 5)."""

    layer = "kem"

    def __init__(self, params: Saber) -> None:
        self.core = SaberCore(params)
        super().__init__(self.core)

    def message(self, coins: bytes) -> bytes:
        return sha3_256(coins)

    def accepted(self, pre_key: bytes, ciphertext: bytes) -> bytes:
        return sha3_256(pre_key + sha3_256(ciphertext))

    def rejected(self, z: bytes, ciphertext: bytes) -> bytes:
        return self.accepted(z, ciphertext)
