"""Single C kernels on NumPy arrays, for the estimators and for comparison with the reference."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from _pqlattice_native import ffi, lib
from numpy.typing import ArrayLike, NDArray

from ..errors import ParameterError
from . import NATIVE_BACKENDS

Words: TypeAlias = NDArray[np.uint16]


def _require(condition: object) -> None:
    if not condition:
        raise ParameterError("A kernel's arguments have the wrong size or pass its limits.")


def _words(values: ArrayLike, size: int | None = None) -> Words:
    array = np.array(values, dtype=np.uint16).ravel()
    _require(size in (None, array.size))
    return array


def _call(function: Any, *arguments: Any) -> Any:
    types = {"H": "uint16_t[]", "B": "char[]", "d": "double[]"}
    return function(
        *(
            ffi.from_buffer(types[x.dtype.char], x) if isinstance(x, np.ndarray) else x
            for x in arguments
        )
    )


class Kernels:
    """The kernels of one backend. csrc/kernels.h gives their contracts."""

    def __init__(self, backend: str) -> None:
        self._backend = NATIVE_BACKENDS.index(backend)

    def _run(self, function: Any, *arguments: Any) -> None:
        _require(_call(function, self._backend, *arguments))

    def pack(self, values: ArrayLike, bits: int) -> bytes:
        words = _words(values)
        out = np.empty((words.size * bits + 7) // 8, np.uint8)
        self._run(lib.pql_pack, out, words, words.size, bits)
        return out.tobytes()

    def unpack(self, data: bytes, bits: int) -> Words:
        out = np.empty(8 * len(data) // bits, np.uint16)
        self._run(lib.pql_unpack, out, data, out.size, bits)
        return out

    def binomial(self, stream: bytes, k: int, q: int) -> Words:
        out = np.empty(4 * len(stream) // k, np.uint16)
        self._run(lib.pql_binomial, out, stream, out.size, k, q)
        return out

    def reconcile(
        self, v: ArrayLike, v_prime: ArrayLike, blur: ArrayLike, q: int, dimension: int
    ) -> tuple[Words, Words, Words]:
        """The hints for v, and the key bits that they give with v and with v_prime."""
        blur = _words(blur)
        n = blur.size * dimension
        hints, bits = np.empty(n, np.uint16), np.empty_like(blur)
        points = _words(v, n), _words(v_prime, n)
        self._run(lib.pql_reconcile, hints, bits, *points, blur, n, q, dimension)
        return hints, blur, bits

    def toom_cook(self, a: ArrayLike, b: ArrayLike) -> Words:
        """The products of any number of pairs of polynomials, modulo X^256 + 1 and 2^13."""
        a = _words(a)
        out = np.empty(a.size // 256 * 256, np.uint16)
        self._run(lib.pql_toom_cook, out, a, _words(b, out.size), a.size // 256)
        return out

    def chacha20(self, key: bytes, nonce: bytes, size: int) -> bytes:
        _require(len(key) == 32 and len(nonce) == 8)
        out = np.empty(size, np.uint8)
        self._run(lib.pql_chacha20, out, size, key, int.from_bytes(nonce, "little"))
        return out.tobytes()

    def shake128(self, jobs: Sequence[tuple[bytes, int]]) -> bytes:
        """The outputs of (message, output size) jobs, joined."""
        messages, sizes = [bytes(message) for message, _ in jobs], [size for _, size in jobs]
        out = np.empty(sum(sizes), np.uint8)
        lengths = list(map(len, messages))
        self._run(lib.pql_shake128, out, sizes, b"".join(messages), lengths, len(sizes))
        return out.tobytes()

    def convolve(self, a: ArrayLike, b: ArrayLike) -> NDArray[np.float64]:
        a, b = (np.ascontiguousarray(x, np.float64).ravel() for x in (a, b))
        out = np.empty(a.size + b.size - 1)
        self._run(lib.pql_convolve, out, a, a.size, b, b.size)
        return out


class RingKernels:
    """One backend's kernels for one ring. The NTT domain is in bit-reversed order."""

    def __init__(self, backend: str, n: int, q: int, root: int, degree: int) -> None:
        ring = lib.pql_ring_new(NATIVE_BACKENDS.index(backend), n, q, root, degree)
        _require(ring != ffi.NULL)
        self._ring, self._n = ffi.gc(ring, lib.pql_ring_free), n

    def _update(self, function: Any, f: ArrayLike) -> Words:
        f = _words(f, self._n)
        _call(function, self._ring, f)
        return f

    def ntt(self, f: ArrayLike) -> Words:
        return self._update(lib.pql_ring_ntt, f)

    def inverse_ntt(self, f: ArrayLike) -> Words:
        return self._update(lib.pql_ring_inverse_ntt, f)

    def reduce(self, f: ArrayLike) -> Words:
        return self._update(lib.pql_ring_reduce, f)

    def rescale(self, f: ArrayLike, bits: int, compress: bool) -> Words:
        f = _words(f, self._n)
        _require(_call(lib.pql_ring_rescale, self._ring, f, bits, compress))
        return f

    def bit_reverse(self, f: ArrayLike) -> Words:
        out = np.empty(self._n, np.uint16)
        _call(lib.pql_ring_bit_reverse, self._ring, out, _words(f, self._n))
        return out

    def dot(self, a: ArrayLike, b: ArrayLike) -> Words:
        a, out = _words(a), np.empty(self._n, np.uint16)
        b = _words(b, a.size)
        _require(_call(lib.pql_ring_dot, self._ring, out, a, b, a.size // self._n))
        return out


def simulate_bkz(profile: Any, minima: Any, shares: Any, settled: float) -> NDArray[np.float64]:
    """The block size is one less than the tables' length."""
    arrays = [np.array(values, np.float64).ravel() for values in (profile, minima, shares)]
    d, beta = len(arrays[0]), len(arrays[1]) - 1
    _require(2 <= beta <= d and len(arrays[2]) == beta + 1)
    heights, *tables = (ffi.from_buffer("double[]", values) for values in arrays)
    lib.pql_simulate_bkz(heights, d, beta, *tables, settled)
    return arrays[0]
