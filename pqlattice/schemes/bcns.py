"""Peikert's KEM with the parameters of "Post-quantum key exchange for the TLS protocol from the
ring learning with errors problem". docs/bcns.md gives the formats."""

import bisect
import hashlib
import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from .. import nussbaumer
from ..distributions import Gaussian, Table, precise
from ..encoding import pack, unpack
from ..errors import FormatError, ParameterError, shown
from ..inputs import as_integer
from ..problems import LWE, DecodingFailure, Products
from ..ring import Polynomial, Ring
from ..samplers.base import signed
from ..samplers.constant_time import GROUP, search_table
from ..samplers.cumulative import cumulative_table
from ..symmetric import SEED_SIZE, shake128, shake128_fields
from .base import Parameters, Scheme, Sizes

if TYPE_CHECKING:
    from .._native.engines import NativeEngine

N, Q = 1024, 2**32 - 1
SIGMA = 8 / math.sqrt(2 * math.pi)
LABEL = b"pqlattice BCNS a"

_TABLE_ENTRIES, _SAMPLE_SIZE = 52, 24
_GROUP_SIZE = GROUP // 8 + GROUP * _SAMPLE_SIZE
_NOISE_SIZE = N // GROUP * _GROUP_SIZE


@cache
def noise_table() -> list[int]:
    mp = precise()
    return cumulative_table(8 / mp.sqrt(2 * mp.pi), _TABLE_ENTRIES, 8 * _SAMPLE_SIZE)


@dataclass(frozen=True, repr=False)
class BCNS(Parameters):
    """Ring-LWE with n = 1024, q = 2^32 - 1 and σ = 8/√(2π).

    `a` is the fixed public polynomial, from X^0 on. By default it is expanded from a public label.
    """

    a: tuple[int, ...] | None = None

    def __post_init__(self) -> None:
        if self.a is None:
            return
        given: Any = self.a
        if isinstance(given, str | bytes) or not isinstance(given, Iterable):
            raise ParameterError(f"a is {shown(given)}, but must be a sequence of {N} integers.")
        a = tuple(
            as_integer(x, "A coefficient of a", 0, Q - 1) for x in itertools.islice(given, N + 1)
        )
        if len(a) != N:
            raise ParameterError(f"a needs exactly {N} coefficients.")
        object.__setattr__(self, "a", a)

    def fields(self) -> dict[str, object]:
        digest = self.a and hashlib.sha256(pack(self.a, 32)).hexdigest()[:12]
        return {"n": N, "q": Q, "sigma": SIGMA, "a": f"sha256:{digest}" if digest else "default"}

    def __repr__(self) -> str:
        return f"BCNS(a=<{self.fields()['a']}>)" if self.a else "BCNS()"

    def sizes(self) -> Sizes:
        return Sizes(public_key=4 * N, secret_key=N, ciphertext=4 * N + N // 8, key=N // 8)

    def lwe(self) -> LWE:
        return LWE(N, Q, Gaussian(SIGMA), Gaussian(SIGMA), m=2 * N)

    def failure_model(self) -> DecodingFailure:
        """An error below q/8 - 2 always reconciles, and the table's noise cannot reach that."""
        sums = [-1, *noise_table()]
        steps = [up_to - below for below, up_to in itertools.pairwise([*sums, 2**192 - 1])]
        weights = {x: steps[abs(x)] * (1 if x else 2) for x in range(1 - len(steps), len(steps))}
        noise, safe = Table.from_weights(weights), Q // 8 - 2
        return DecodingFailure((Products(noise, (noise,), 2 * N),), (noise,), ((-safe, safe),), N)

    def reference(self) -> "BCNSScheme":
        return BCNSScheme(self)

    def remarks(self) -> list[str]:
        return [
            "The key is raw reconciled bits. Put it through a key derivation function.",
            f"No exchange fails, because the noise table ends at ±{_TABLE_ENTRIES}.",
        ]


def sample_noise(stream: bytes) -> Polynomial:
    """Each group is 8 bytes of signs and 64 numbers. A magnitude is how many entries are lower."""
    samples: list[int] = []
    for start in range(0, _NOISE_SIZE, _GROUP_SIZE):
        signs = unpack(stream[start : start + 8], 1)
        numbers = unpack(stream[start + 8 : start + _GROUP_SIZE], 8 * _SAMPLE_SIZE)
        samples += map(signed, (bisect.bisect_left(noise_table(), u) for u in numbers), signs)
    return samples


def dbl(v: int, bits: int) -> int:
    """Randomised doubling: 2v - e mod 2q, where two random bits make e = -1, 0, 0 or 1."""
    return (2 * v - (bits >> 1) + (bits & 1)) % (2 * Q)


def cross_round(doubled: int) -> int:
    """The hint: which half of its key bit's interval the doubled value lies in."""
    return 2 * doubled // Q % 2


def modular_round(doubled: int) -> int:
    """The key bit: whether the doubled value is nearer to q than to 0."""
    return (2 * doubled + Q) // (2 * Q) % 2


def rec(w: int, hint: int) -> int:
    """The key bit, from a value within q/8 of the sender's.

    >>> v = 2**30
    >>> [rec(v + 12345, cross_round(dbl(v, b))) == modular_round(dbl(v, b)) for b in range(4)]
    [True, True, True, True]
    """
    least = 2**29 if hint else 3 * 2**29
    return int(least <= w < least + 2**31)


class BCNSScheme(Scheme):
    single_use = True
    keygen_coins_size = encaps_coins_size = SEED_SIZE

    def __init__(self, params: BCNS) -> None:
        self.params, self.sizes, self.ring = params, params.sizes(), Ring(N, Q)
        expanded = itertools.islice((x for x in shake128_fields(LABEL, 32) if x < Q), N)
        self.a = list(params.a or expanded)

    def __reduce__(self) -> tuple[Any, ...]:
        return BCNSScheme, (self.params,)

    def _noisy_product(self, f: Polynomial, s: Polynomial, stream: bytes) -> Polynomial:
        return self.ring.add(nussbaumer.multiply(self.ring, f, s), sample_noise(stream))

    def _decode(self, message: bytes) -> Polynomial:
        """The authors' code may write 0 as 2^32 - 1, so every word is accepted."""
        return self.ring.reduce(unpack(message[: 4 * N], 32))

    def keygen(self, coins: bytes) -> tuple[bytes, bytes]:
        stream = shake128(coins, 2 * _NOISE_SIZE)
        s = sample_noise(stream)
        b = self._noisy_product(self.a, s, stream[_NOISE_SIZE:])
        return pack(b, 32), pack([x % 256 for x in s], 8)

    def encaps(self, public_key: bytes, coins: bytes) -> tuple[bytes, bytes]:
        stream = shake128(coins, 3 * _NOISE_SIZE + N // 4)
        s = sample_noise(stream)
        u = self._noisy_product(self.a, s, stream[_NOISE_SIZE:])
        v = self._noisy_product(self._decode(public_key), s, stream[2 * _NOISE_SIZE :])
        doubled = list(map(dbl, v, unpack(stream[3 * _NOISE_SIZE :], 2)))
        key, hints = list(map(modular_round, doubled)), list(map(cross_round, doubled))
        return pack(key, 1), pack(u, 32) + pack(hints, 1)

    def decaps(self, secret_key: bytes, ciphertext: bytes) -> bytes:
        s = memoryview(secret_key).cast("b")
        w = nussbaumer.multiply(self.ring, self._decode(ciphertext), s)
        return pack(list(map(rec, w, unpack(ciphertext[4 * N :], 1))), 1)

    def check_secret_key(self, secret_key: bytes) -> None:
        if max(map(abs, memoryview(secret_key).cast("b"))) > _TABLE_ENTRIES:
            raise FormatError(f"The secret key has a coefficient beyond ±{_TABLE_ENTRIES}.")

    def native_limit(self) -> str | None:
        return None

    def native(self, backend: str) -> "NativeEngine":
        from .._native import engines

        return engines.bcns(backend, self.a, search_table(noise_table(), _SAMPLE_SIZE))
