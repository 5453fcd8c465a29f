"""AKE15's lattice steps in C."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any

from _pqlattice_native import ffi, lib

from . import MalformedItemError
from .engines import owned
from .samplers import NativeSampler

_LIMB_BITS, _SPARE_BITS = 26, 5  # as in csrc/wide_ring.h
_SEED = ffi.typeof("char[32]")


def _words(numbers: Iterable[int]) -> Any:
    return ffi.new("uint64_t[]", [word for x in numbers for word in divmod(x, 2**64)[::-1]])


def ring_numbers(n: int, q: int, root: int) -> list[int]:
    """The constants that pql_wide_ring_init takes."""
    r = 1 << _LIMB_BITS * max(2, -(-(q.bit_length() + _SPARE_BITS) // _LIMB_BITS))

    def progression(first: int, ratio: int, count: int) -> Iterable[int]:
        ratios = itertools.repeat(ratio, count - 1)
        return itertools.accumulate(ratios, lambda x, y: x * y % q, initial=first % q)

    twists = progression(r * pow(n, -1, q), pow(root, -1, q), n)
    return [q, r * r % q, *progression(r, root, 2 * n), *twists]


def _checked(status: int) -> int:
    if status == lib.PQL_NO_MEMORY:
        raise MemoryError
    return status


class NativeSteps:
    """Elements are opaque, and belong to steps for the same set on the same backend."""

    def __init__(
        self,
        samplers: list[NativeSampler],
        n: int,
        q: int,
        root: int,
        a: bytes,
        rejection: list[int],
    ) -> None:
        self._samplers, self._rejection = samplers, _words(rejection)  # C borrows these
        self._message_size, self._bits_size = len(a), n // 8
        pointers = (sampler.pointer for sampler in samplers)
        tables = _words(ring_numbers(n, q, root)), a, self._rejection, len(rejection) - 1
        self._context = owned(lib.pql_ake_new(*pointers, n, *tables), lib.pql_ake_free)

    def commit(self, is_static: bool, seed: bytes) -> tuple[bytes, Any]:
        message = ffi.new("char[]", self._message_size)
        secret = lib.pql_ake_commit(self._context, is_static, ffi.new(_SEED, seed), message)
        return ffi.unpack(message, self._message_size), owned(secret, lib.pql_element_free)

    def receive(self, message: bytes, what: str) -> Any:
        valid = ffi.new("bool *")
        if len(message) == self._message_size:
            pointer = lib.pql_ake_receive(self._context, message, valid)
            element = owned(pointer, lib.pql_element_free)
        if not valid[0]:
            raise MalformedItemError(0)
        return element

    def challenge(self, seed: bytes) -> Any:
        pointer = lib.pql_ake_challenge(self._context, ffi.new(_SEED, seed))
        return owned(pointer, lib.pql_element_free)

    def accepts(self, static: Any, challenge: Any, ephemeral: Any, seed: bytes) -> bool:
        elements = static, challenge, ephemeral
        return bool(_checked(lib.pql_ake_accepts(self._context, *elements, ffi.new(_SEED, seed))))

    def agree(
        self, own: Sequence[Any], peer: Sequence[Any], seed: bytes, hints: bytes | None
    ) -> tuple[bytes, bytes]:
        size = self._bits_size
        w, bits = ffi.new(f"char[{size}]", hints or b""), ffi.new("char[]", size)
        coins = ffi.new(_SEED, seed)
        _checked(lib.pql_ake_agree(self._context, own, peer, coins, hints is None, w, bits))
        return ffi.unpack(w, size), ffi.unpack(bits, size)
