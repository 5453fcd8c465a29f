"""The plain-LWE exchange of "Quantum-secure key exchange from LWE".

The protocol does not work as printed. docs/lwe-kex.md says what differs, and gives the formats.
Matrices are NumPy arrays of uint32, which wrap modulo a multiple of q. Each secret vector is a row.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

from ..distributions import Gaussian, Table, Uniform
from ..encoding import pack, packed_size, unpack
from ..errors import FormatError, ParameterError, shown
from ..inputs import as_real
from ..problems import LWE, DecodingFailure, Products, require_narrower
from ..samplers.constant_time import ConstantTime
from ..samplers.cumulative import greatest_magnitude
from ..samplers.sampler import native_sampler
from ..symmetric import SEED_SIZE, chacha20, shake128
from .base import Parameters, Scheme, Sizes

if TYPE_CHECKING:
    from .._native.engines import NativeEngine

Matrix: TypeAlias = Any

MAX_RUNNABLE_N = 4096
_UNIFORM_NONCE = b"\xff" * 8  # the sampler's nonces count up from 0


@dataclass(frozen=True)
class LWEKex(Parameters):
    """LWE in dimension n modulo 2^log_q, with n_bar and m_bar secret vectors on the two sides.

    Each of the n_bar * m_bar shared values gives `extracted_bits` key bits (the paper's B). Sent
    values lose their `truncated_bits` low bits (its C). The matrix A is expanded from `label`.
    """

    n: int = 1024
    log_q: int = 32
    extracted_bits: int = 15
    truncated_bits: int = 6
    n_bar: int = 3
    m_bar: int = 3
    sigma: float = 8 / math.sqrt(2 * math.pi)
    label: str = "pqlattice LWE A"

    def __post_init__(self) -> None:
        self._check_integer("n", 1, 2**16)
        self._check_integer("log_q", 4, 32)
        self._check_integer("extracted_bits", 1, self.log_q - 2)
        self._check_integer("truncated_bits", 0, min(12, self.log_q - 2))
        self._check_integer("n_bar", 1, 256)
        self._check_integer("m_bar", 1, 256)
        object.__setattr__(self, "sigma", as_real(self.sigma, "sigma", 0.5, 20))
        require_narrower(Gaussian(self.sigma), "noise", 2**self.log_q)
        if not (isinstance(self.label, str) and self.label.isprintable()):
            raise ParameterError(f"label is {shown(self.label)}, but must be printable text.")

    @property
    def sent_bits(self) -> int:
        return self.log_q - self.truncated_bits

    @property
    def entries(self) -> int:
        return self.n_bar * self.m_bar

    def fields(self) -> dict[str, object]:
        fields = super().fields()
        if self.label == LWEKex.label:
            del fields["label"]
        return fields

    def sizes(self) -> Sizes:
        return Sizes(
            public_key=packed_size(self.n_bar * self.n, self.sent_bits),
            secret_key=2 * self.n_bar * self.n,
            ciphertext=packed_size(self.m_bar * self.n, self.sent_bits)
            + packed_size(self.entries, 1),
            key=packed_size(self.entries, self.extracted_bits),
        )

    def lwe(self) -> LWE:
        """The paper takes no security from the truncation, and nor do we."""
        noise = Gaussian(self.sigma)
        return LWE(self.n, 2**self.log_q, noise, noise, m=self.n + self.n_bar)

    def failure_model(self) -> DecodingFailure:
        """V - B'S = S'(E + rounding + N) - (E' + rounding)S + E''.

        rec moves its value by a quarter of a cell towards the middle of the sender's cell, which
        leaves the sender's own offset uniform over half a cell.
        """
        reach, half = greatest_magnitude(self.sigma), 2**self.truncated_bits // 2
        noise = Table.from_weights(
            {x: math.exp(-((x / self.sigma) ** 2) / 2) for x in range(-reach, reach + 1)}
        )
        rounding, added = (
            (Uniform(1 - half, half), Uniform(-half, half - 1)) if half else (Uniform(0, 0),) * 2
        )
        quarter = 2 ** (self.log_q - self.extracted_bits - 2)
        return DecodingFailure(
            products=(
                Products(noise, (noise, rounding, added), self.n),
                Products(noise, (noise, rounding), self.n),
            ),
            addends=(noise,),
            accepted=((-2 * quarter, 2 * quarter - 1),),
            units=self.entries,
            unit_bits=self.extracted_bits,
            offset=quarter,
        )

    def reference(self) -> "LWEKexScheme":
        return LWEKexScheme(self)

    def remarks(self) -> list[str]:
        bits = self.entries * self.extracted_bits
        return [f"The key is {bits} raw reconciled bits. Put it through a key derivation function."]


def round_off(v: Matrix, dropped: int, log_q: int) -> Matrix:
    """round(v / 2^dropped) mod q / 2^dropped. It gives both the key bits and the sent values."""
    return (v + (1 << dropped >> 1) & (2**log_q - 1)) >> dropped


def hint(v: Matrix, dropped: int) -> Matrix:
    """1 if v is at or above the multiple of 2^dropped that it rounds to."""
    return 1 - (v >> (dropped - 1) & 1)


def rec(w: Matrix, h: Matrix, dropped: int, log_q: int) -> Matrix:
    """The sender's key bits, for certain if |v - w| < 2^(dropped - 2).

    >>> v, w = 0b0101_1111, 0b0110_0110
    >>> round_off(v, 6, 8), round_off(w, 6, 8), rec(w, hint(v, 6), 6, 8)
    (1, 2, 1)
    """
    quarter = 1 << (dropped - 2)
    return round_off(w + quarter - 2 * quarter * h, dropped, log_q)


class LWEKexScheme(Scheme):
    single_use = True
    keygen_coins_size = encaps_coins_size = SEED_SIZE

    def __init__(self, params: LWEKex) -> None:
        if params.n > MAX_RUNNABLE_N:
            raise ParameterError(f"LWEKex runs with n <= {MAX_RUNNABLE_N}, not n={params.n}.")
        self.params, self.sizes, self.sampler = params, params.sizes(), ConstantTime(params.sigma)
        self._dropped = params.log_q - params.extracted_bits

    def __reduce__(self) -> tuple[Any, ...]:
        return LWEKexScheme, (self.params,)

    def _matrix_bytes(self) -> bytes:
        return shake128(self.params.label.encode(), 4 * self.params.n**2)

    @cached_property
    def a(self) -> Matrix:
        return _array(self._matrix_bytes(), "<u4", self.params.n)

    def _noise(self, coins: bytes, rows: int, extra: int = 0) -> tuple[Matrix, Matrix, list[int]]:
        """A secret, an error of the same shape, and so many more samples."""
        n = self.params.n
        samples, _ = self.sampler.sample(coins, 0, 2 * rows * n + extra)
        both = _matrix(samples[: 2 * rows * n], n)
        return both[:rows], both[rows:], samples[2 * rows * n :]

    def _send(self, b: Matrix) -> bytes:
        p = self.params
        return _packed(round_off(b, p.truncated_bits, p.log_q), p.sent_bits)

    def _receive(self, message: bytes, rows: int) -> Matrix:
        p = self.params
        return _matrix(unpack(message, p.sent_bits)[: rows * p.n], p.n) << p.truncated_bits

    def keygen(self, coins: bytes) -> tuple[bytes, bytes]:
        s, e, _ = self._noise(coins, self.params.n_bar)
        return self._send(s @ self.a.T + e), s.astype("<u2").tobytes()

    def encaps(self, public_key: bytes, coins: bytes) -> tuple[bytes, bytes]:
        p, step = self.params, 2**self.params.truncated_bits
        s, e, last_error = self._noise(coins, p.m_bar, p.entries)
        # N puts uniform bits back where B lost its own, which the proof of security needs.
        uniform = _array(chacha20(coins, _UNIFORM_NONCE, 2 * p.n_bar * p.n), "<u2", p.n)
        b = self._receive(public_key, p.n_bar) + uniform % step - step // 2
        v = s @ b.T + _matrix(last_error, p.n_bar)
        key = _packed(round_off(v, self._dropped, p.log_q), p.extracted_bits)
        return key, self._send(s @ self.a + e) + _packed(hint(v, self._dropped), 1)

    def decaps(self, secret_key: bytes, ciphertext: bytes) -> bytes:
        p = self.params
        end = packed_size(p.m_bar * p.n, p.sent_bits)
        w = self._receive(ciphertext[:end], p.m_bar) @ _array(secret_key, "<i2", p.n).T
        hints = _matrix(unpack(ciphertext[end:], 1)[: p.entries], p.n_bar)
        return _packed(rec(w, hints, self._dropped, p.log_q), p.extracted_bits)

    def check_secret_key(self, secret_key: bytes) -> None:
        greatest = greatest_magnitude(self.params.sigma)
        if any(greatest < x < 2**16 - greatest for x in unpack(secret_key, 16)):
            raise FormatError(f"The secret key has a coefficient beyond ±{greatest}.")

    def native_limit(self) -> str | None:
        return None

    def native(self, backend: str) -> "NativeEngine":
        from .._native import engines

        p = self.params
        numbers = p.n, p.log_q, p.extracted_bits, p.truncated_bits, p.n_bar, p.m_bar
        return engines.lwe_kex(native_sampler(self.sampler, backend), numbers, self._matrix_bytes())


def _array(data: bytes, kind: str, columns: int) -> Matrix:
    import numpy as np

    return np.frombuffer(data, kind).astype(np.uint32).reshape(-1, columns)


def _matrix(values: list[int], columns: int) -> Matrix:
    import numpy as np

    return np.array(values, np.int64).astype(np.uint32).reshape(-1, columns)


def _packed(matrix: Matrix, bits: int) -> bytes:
    return pack(matrix.ravel().tolist(), bits)
