"""NewHope and JarJar, from "Post-quantum key exchange - a new hope" (Protocol 3).

docs/newhope.md gives the byte formats, and where the authors' code departs from the paper.
"""

import itertools
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..distributions import Binomial
from ..encoding import centred_binomial, pack, packed_size, require_below, unpack
from ..errors import FormatError, ParameterError
from ..problems import LWE, ProofConstants, ReconciliationFailure, require_narrower
from ..reconciliation import HINT_BITS, help_rec_polynomial, rec_polynomial
from ..ring import Polynomial, Ring, bit_reverse
from ..symmetric import SEED_SIZE, chacha20, sha3_256, shake128_fields
from .base import Parameters, Scheme, Sizes, sixteen_bit_limit

if TYPE_CHECKING:
    from .._native.engines import NativeEngine

MAX_RUNNABLE_K = 4096
_WORD_COEFFICIENT_BITS = 14  # in the 16-bit words of the 2015 encoding
_SEED_PIECES = 8 * SEED_SIZE // HINT_BITS
_BLUR_NONCE = bytes(7) + b"\x03"

# By (n, q, k, dimension). JarJar's proof assumes more tolerance than its decoder has.
_PUBLISHED_PROOFS = {
    (1024, 12289, 16, 4): ProofConstants(102500, tau=10.1, t=0.0055),  # 2016, Lemma D.3, Cor. D.4
    (1024, 12289, 8, 4): ProofConstants(114688, tau=13.1),  # 2015, Lemma 6 and Corollary 1
}


@dataclass(frozen=True)
class NewHope(Parameters):
    """Ring-LWE key exchange in Z_q[X]/(X^n + 1) with noise ψ_k.

    Each `dimension` coefficients, 4 or 2, give one key bit. `variant` names the revision whose
    seed handling, Parse and encoding are used: "usenix", "2016" or "2015".
    """

    n: int = 1024
    q: int = 12289
    k: int = 16
    dimension: int = 4
    variant: str = "usenix"

    def __post_init__(self) -> None:
        self._check_choice("variant", ("usenix", "2016", "2015"))
        model = ReconciliationFailure(self.n, self.q, self.k, self.dimension)  # checks them
        self.__dict__.update(n=model.n, q=model.q, k=model.k, dimension=model.dimension)
        require_narrower(Binomial(self.k), "noise", self.q)
        too_wide = self.coefficient_bits > _WORD_COEFFICIENT_BITS
        if self.variant == "2015" and (too_wide or self.n < _SEED_PIECES):
            raise ParameterError(
                "The 2015 encoding keeps the seed in the top two bits of 16-bit words, so it needs "
                f"n >= 128 and q <= 2^14, not n={self.n} and q={self.q}. Try variant='2016'."
            )

    @property
    def coefficient_bits(self) -> int:
        return (self.q - 1).bit_length()

    @property
    def key_bits(self) -> int:
        """How many reconciled bits are hashed into the shared key."""
        return self.n // self.dimension

    def sizes(self) -> Sizes:
        polynomial = packed_size(self.n, self.coefficient_bits)
        if self.variant == "2015":
            return Sizes(2 * self.n, polynomial, 2 * self.n, key=32)
        hints = packed_size(self.n, HINT_BITS)
        return Sizes(polynomial + SEED_SIZE, polynomial, polynomial + hints, key=32)

    def lwe(self) -> LWE:
        """u and v give 2n samples of the same secret."""
        return LWE(self.n, self.q, Binomial(self.k), Binomial(self.k), m=2 * self.n)

    def failure_model(self) -> ReconciliationFailure:
        numbers = self.n, self.q, self.k, self.dimension
        return ReconciliationFailure(*numbers, _PUBLISHED_PROOFS.get(numbers))

    def reference(self) -> "NewHopeScheme":
        return NewHopeScheme(self)

    def remarks(self) -> list[str]:
        if self.key_bits >= 256:
            return []
        return [f"The key is a hash of only n/dimension = {self.key_bits} bits."]


class NewHopeScheme(Scheme):
    """With `a_seed`, every key pair uses the one polynomial a that this seed gives."""

    single_use = True

    def __init__(self, params: NewHope, a_seed: bytes | None = None) -> None:
        if params.n < 8 or params.k > MAX_RUNNABLE_K:
            raise ParameterError(
                f"NewHope runs with n >= 8 and k <= {MAX_RUNNABLE_K}, "
                f"not n={params.n} and k={params.k}."
            )
        self.params, self.a_seed = params, a_seed
        self.ring = Ring(params.n, params.q)
        self.root = self.ring.root
        self.sizes = params.sizes()
        self.keygen_coins_size = SEED_SIZE if a_seed else 2 * SEED_SIZE
        self.encaps_coins_size = SEED_SIZE
        self._cached_a = self.parse(a_seed) if a_seed else []

    def __reduce__(self) -> tuple[Any, ...]:
        return NewHopeScheme, (self.params, self.a_seed)

    def keygen(self, coins: bytes) -> tuple[bytes, bytes]:
        ring, noise_key = self.ring, coins[-SEED_SIZE:]
        if self.a_seed:
            seed = self.a_seed
        elif self.params.variant == "usenix":
            seed = sha3_256(coins[:SEED_SIZE])  # so as not to publish the generator's output
        else:
            seed = coins[:SEED_SIZE]
        s_hat, e_hat = self.noise_hat(noise_key, 0), self.noise_hat(noise_key, 1)
        b_hat = ring.add(ring.multiply_ntt(self._a_hat(seed), s_hat), e_hat)
        return self.encode_a(b_hat, seed), pack(s_hat, self.params.coefficient_bits)

    def encaps(self, public_key: bytes, coins: bytes) -> tuple[bytes, bytes]:
        ring, params = self.ring, self.params
        b_hat, seed = self.decode_a(public_key)
        t_hat, e_hat = self.noise_hat(coins, 0), self.noise_hat(coins, 1)
        u_hat = ring.add(ring.multiply_ntt(self._a_hat(seed), t_hat), e_hat)
        v = ring.add(ring.inverse_ntt(ring.multiply_ntt(b_hat, t_hat)), self.noise(coins, 2))
        blur = unpack(chacha20(coins, _BLUR_NONCE, packed_size(params.key_bits, 1)), 1)
        r = help_rec_polynomial(v, blur[: params.key_bits], params.q)
        return self._key(v, r), self.encode_b(u_hat, r)

    def decaps(self, secret_key: bytes, ciphertext: bytes) -> bytes:
        u_hat, r = self.decode_b(ciphertext)
        s_hat = unpack(secret_key, self.params.coefficient_bits)
        v = self.ring.inverse_ntt(self.ring.multiply_ntt(u_hat, s_hat))
        return self._key(v, r)

    def _key(self, v: Polynomial, r: list[int]) -> bytes:
        nu = rec_polynomial(v, r, self.params.q, self.params.dimension)
        return sha3_256(pack(nu, 1))

    def _a_hat(self, seed: bytes) -> Polynomial:
        return self._cached_a if seed == self.a_seed else self.parse(seed)

    def parse(self, seed: bytes) -> Polynomial:
        """Parse(SHAKE-128(seed)): a uniform polynomial, taken to be in the NTT domain already."""
        q, bits = self.params.q, self.params.coefficient_bits
        word_bits = 16 * -(-bits // 16)
        words = shake128_fields(seed, word_bits)
        if self.params.variant == "usenix":
            kept = (w % q for w in words if w < 2**word_bits // q * q)
        else:
            kept = (w % 2**bits for w in words if w % 2**bits < q)
        return list(itertools.islice(kept, self.params.n))

    def noise(self, key: bytes, number: int) -> Polynomial:
        """n samples of ψ_k, from the ChaCha20 stream with this number."""
        n, k = self.params.n, self.params.k
        return centred_binomial(chacha20(key, number.to_bytes(8, "little"), n * k // 4), k)

    def noise_hat(self, key: bytes, number: int) -> Polynomial:
        """The transform of noise whose samples count as bit-reversed (section 7.2)."""
        return self.ring.ntt(bit_reverse(self.noise(key, number)))

    def encode_a(self, b_hat: Polynomial, seed: bytes) -> bytes:
        return self._encode(b_hat, unpack(seed, HINT_BITS))

    def decode_a(self, public_key: bytes) -> tuple[Polynomial, bytes]:
        b_hat, pieces = self._decode(public_key, _SEED_PIECES, "public key")
        return b_hat, pack(pieces, HINT_BITS)

    def encode_b(self, u_hat: Polynomial, r: list[int]) -> bytes:
        return self._encode(u_hat, r)

    def decode_b(self, ciphertext: bytes) -> tuple[Polynomial, list[int]]:
        return self._decode(ciphertext, self.params.n, "ciphertext")

    def _encode(self, f: Polynomial, extras: list[int]) -> bytes:
        """A polynomial and some 2-bit values: after it, or in 2015 on top of its coefficients."""
        if self.params.variant == "2015":
            pairs = itertools.zip_longest(f, extras, fillvalue=0)
            return pack([x | extra << _WORD_COEFFICIENT_BITS for x, extra in pairs], 16)
        return pack(f, self.params.coefficient_bits) + pack(extras, HINT_BITS)

    def _decode(self, message: bytes, count: int, what: str) -> tuple[Polynomial, list[int]]:
        if self.params.variant == "2015":
            f = unpack(message, 16)
            extras = [word >> _WORD_COEFFICIENT_BITS for word in f[:count]]
            f[:count] = [word % 2**_WORD_COEFFICIENT_BITS for word in f[:count]]
        else:
            end = self.sizes.secret_key  # one packed polynomial
            f = unpack(message[:end], self.params.coefficient_bits)
            extras = unpack(message[end:], HINT_BITS)
        require_below(f, self.params.q, what)
        return f, extras

    def check_secret_key(self, secret_key: bytes) -> None:
        if max(unpack(secret_key, self.params.coefficient_bits)) >= self.params.q:
            raise FormatError(f"The secret key has a coefficient at or above q = {self.params.q}.")

    def native_limit(self) -> str | None:
        return sixteen_bit_limit(self.params.q)

    def native(self, backend: str) -> "NativeEngine":
        from .._native import engines

        p = self.params
        return engines.newhope(
            backend, p.n, p.q, self.root, p.k, p.dimension, p.variant, self.a_seed
        )
