"""ML-KEM, from FIPS 203, with its parameters free. docs/ml-kem.md says what a changed q changes."""

import itertools
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeAlias

from ..distributions import Binomial, Distribution, Table
from ..encoding import centred_binomial, pack_all, packed_size, require_below, unpack, unpack_all
from ..errors import FormatError, ParameterError
from ..problems import LWE, DecodingFailure, Products, require_narrower
from ..ring import Polynomial, Ring
from ..symmetric import SEED_SIZE, sha3_256, sha3_512, shake128_fields, shake256
from .base import Parameters, Sizes, sixteen_bit_limit
from .fujisaki_okamoto import (
    MAX_RUNNABLE_RANK,
    Encryption,
    ExpandedKey,
    FujisakiOkamoto,
    N,
    kem_sizes,
)

if TYPE_CHECKING:
    from .._native.engines import NativeEngine

Vector: TypeAlias = list[Polynomial]


def compress(f: Polynomial, d: int, q: int) -> Polynomial:
    """round(2^d x / q) mod 2^d (equation 4.7).

    >>> compress([832, 833, 2496, 2497], d=1, q=3329)
    [0, 1, 1, 0]
    """
    return [((x << d) + q // 2) // q % 2**d for x in f]


def decompress(f: Polynomial, d: int, q: int) -> Polynomial:
    """round(q y / 2^d) (equation 4.8)."""
    return [(q * y + 2 ** (d - 1)) >> d for y in f]


@lru_cache(maxsize=64)
def compression_error(d: int, q: int) -> Table:
    """The law of Decompress(Compress(x)) - x, for a uniform x."""
    restored = decompress(compress(list(range(q)), d, q), d, q)
    return Table.from_weights(
        Counter((y - x + q // 2) % q - q // 2 for x, y in enumerate(restored))
    )


@dataclass(frozen=True)
class MLKEM(Parameters):
    """Module-LWE of rank k with noise ψ_eta1 and ψ_eta2. Ciphertexts keep du and dv bits."""

    k: int = 3
    eta1: int = 2
    eta2: int = 2
    du: int = 10
    dv: int = 4
    q: int = 3329

    def __post_init__(self) -> None:
        self._check_integer("k", 1, 256)
        self._check_integer("q", 5, 2**18)
        for name in ("eta1", "eta2"):
            self._check_integer(name, 1, 64)
            require_narrower(Binomial(getattr(self, name)), "noise", self.q)
        for name in ("du", "dv"):
            self._check_integer(name, 1, self.coefficient_bits)

    @property
    def coefficient_bits(self) -> int:
        return (self.q - 1).bit_length()

    def encryption_sizes(self) -> Sizes:
        vector = packed_size(self.k * N, self.coefficient_bits)
        return Sizes(vector + SEED_SIZE, vector, packed_size(N, self.k * self.du + self.dv), key=32)

    def sizes(self) -> Sizes:
        return kem_sizes(self.encryption_sizes())

    def lwe(self) -> LWE:
        """The narrower of the key's error and the ciphertext's, with the ciphertext's samples.

        The ciphertext's error includes its compression, as in the Kyber specification.
        """
        from ..estimators import convolve

        rounding = compression_error(max(self.du, self.dv), self.q)
        error: Distribution = Binomial(self.eta1)
        if Binomial(self.eta2).variance + rounding.variance < error.variance:
            error = convolve(Binomial(self.eta2), rounding)
        return LWE(self.k * N, self.q, Binomial(self.eta1), error, m=(self.k + 1) * N)

    def failure_model(self) -> DecodingFailure:
        """The error is eᵀy - sᵀ(e1 + u's compression) + e2 + v's compression."""
        q, key_noise, noise = self.q, Binomial(self.eta1), Binomial(self.eta2)
        least_one = -(-(q - q // 2) // 2)  # Compress_1 gives 1 from here to greatest_one
        greatest_one = (2 * q - q // 2 - 1) // 2
        [one] = decompress([1], 1, q)
        return DecodingFailure(
            products=(
                Products(key_noise, (key_noise,), self.k * N),
                Products(key_noise, (noise, compression_error(self.du, q)), self.k * N),
            ),
            addends=(noise, compression_error(self.dv, q)),
            accepted=((greatest_one + 1 - q, least_one - 1), (least_one - one, greatest_one - one)),
            units=N,
        )

    def reference(self) -> "MLKEMScheme":
        return MLKEMScheme(self)


class KPKE(Encryption):
    """K-PKE (section 5)."""

    keygen_coins_size = SEED_SIZE

    def __init__(self, params: MLKEM) -> None:
        self.params, self.sizes = params, params.encryption_sizes()
        self.ring = Ring(N, params.q, degree=2, bit_reversed=True)

    def sample_ntt(self, seed: bytes) -> Polynomial:
        """Algorithm 7. A field has 12 bits, or the next even number that holds q."""
        q, bits = self.params.q, self.params.coefficient_bits
        fields, mask = shake128_fields(seed, max(12, bits + bits % 2)), 2**bits - 1
        return list(itertools.islice((x & mask for x in fields if x & mask < q), N))

    def matrix(self, rho: bytes) -> list[Vector]:
        indices = range(self.params.k)
        return [[self.sample_ntt(rho + bytes([j, i])) for j in indices] for i in indices]

    def noise(self, eta: int, seed: bytes, first: int, count: int) -> Vector:
        """SamplePolyCBD(PRF(seed, N)) for `count` values of N (Algorithm 8)."""
        streams = (shake256(seed + bytes([first + i]), 64 * eta) for i in range(count))
        return [centred_binomial(stream, eta) for stream in streams]

    def dot(self, a_hat: Vector, b_hat: Vector) -> Polynomial:
        return self.ring.add(*map(self.ring.multiply_ntt, a_hat, b_hat))

    def keygen(self, coins: bytes) -> tuple[bytes, bytes]:
        """Algorithm 13."""
        ring, k, eta1 = self.ring, self.params.k, self.params.eta1
        digest = sha3_512(coins + bytes([k]))
        rho, sigma = digest[:32], digest[32:]
        s_hat = [ring.ntt(s) for s in self.noise(eta1, sigma, 0, k)]
        e_hat = [ring.ntt(e) for e in self.noise(eta1, sigma, k, k)]
        a_hat = self.matrix(rho)
        t_hat = [ring.add(self.dot(a_hat[i], s_hat), e_hat[i]) for i in range(k)]
        bits = self.params.coefficient_bits
        return pack_all(t_hat, bits) + rho, pack_all(s_hat, bits)

    def expand_public(self, public_key: bytes) -> tuple[list[Vector], Vector]:
        return self.matrix(public_key[-SEED_SIZE:]), self.expand_secret(public_key[:-SEED_SIZE])

    def expand_secret(self, secret_key: bytes) -> Vector:
        """ByteDecode, which reduces modulo q (Algorithm 6)."""
        return [
            self.ring.reduce(f) for f in unpack_all(secret_key, self.params.coefficient_bits, N)
        ]

    def encrypt(self, public: tuple[list[Vector], Vector], message: bytes, coins: bytes) -> bytes:
        """Algorithm 14."""
        ring, p, (a_hat, t_hat) = self.ring, self.params, public
        y_hat = [ring.ntt(y) for y in self.noise(p.eta1, coins, 0, p.k)]
        *e1, e2 = self.noise(p.eta2, coins, p.k, p.k + 1)
        columns = [[row[j] for row in a_hat] for j in range(p.k)]
        u = [ring.add(ring.inverse_ntt(self.dot(columns[j], y_hat)), e1[j]) for j in range(p.k)]
        mu = decompress(unpack(message, 1), 1, p.q)
        v = ring.add(ring.inverse_ntt(self.dot(t_hat, y_hat)), e2, mu)
        c1 = pack_all([compress(f, p.du, p.q) for f in u], p.du)
        return c1 + pack_all([compress(v, p.dv, p.q)], p.dv)

    def decrypt(self, secret: Vector, ciphertext: bytes) -> bytes:
        """Algorithm 15."""
        ring, p = self.ring, self.params
        end = packed_size(p.k * N, p.du)
        u = [decompress(f, p.du, p.q) for f in unpack_all(ciphertext[:end], p.du, N)]
        v = decompress(unpack(ciphertext[end:], p.dv), p.dv, p.q)
        w = ring.subtract(v, ring.inverse_ntt(self.dot(secret, [ring.ntt(f) for f in u])))
        return pack_all([compress(w, 1, p.q)], 1)


class MLKEMScheme(FujisakiOkamoto):
    def __init__(self, params: MLKEM) -> None:
        if params.k > MAX_RUNNABLE_RANK:
            raise ParameterError(f"ML-KEM runs with k <= {MAX_RUNNABLE_RANK}, not k={params.k}.")
        encryption = KPKE(params)
        super().__init__(encryption)
        self.params, self.root = params, encryption.ring.root

    def __reduce__(self) -> tuple[Any, ...]:
        return MLKEMScheme, (self.params,)

    def message(self, coins: bytes) -> bytes:
        return coins

    def accepted(self, pre_key: bytes, ciphertext: bytes) -> bytes:
        return pre_key

    def rejected(self, z: bytes, ciphertext: bytes) -> bytes:
        return shake256(z + ciphertext, 32)

    def prepare_public(self, public_key: bytes) -> ExpandedKey:
        """With the modulus check of section 7.2."""
        t_hat = unpack(public_key[:-SEED_SIZE], self.params.coefficient_bits)
        require_below(t_hat, self.params.q, "public key")
        return super().prepare_public(public_key)

    def prepare_secret(self, secret_key: bytes) -> ExpandedKey:
        """With the hash check of section 7.3."""
        _, public_key, h, _ = self.split(secret_key)
        if sha3_256(public_key) != h:
            raise FormatError(
                "The secret key is damaged: its copy of the public key does not have the hash "
                "stored beside it."
            )
        return super().prepare_secret(secret_key)

    def native_limit(self) -> str | None:
        return sixteen_bit_limit(self.params.q)

    def native(self, backend: str) -> "NativeEngine":
        from .._native import engines

        p = self.params
        return engines.ml_kem(backend, p.k, p.eta1, p.eta2, p.du, p.dv, p.q, self.root)
