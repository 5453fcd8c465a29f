"""The Gaussian samplers in C."""

from array import array
from typing import TYPE_CHECKING

from _pqlattice_native import ffi, lib

from . import NATIVE_BACKENDS

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class NativeSampler:
    """C borrows the tables, which come from the method's own class and are trusted."""

    def __init__(self, backend: str, method: str, words: list[int], indices: list[int]) -> None:
        self._words = ffi.from_buffer("uint64_t[]", array("Q", words))
        self._indices = ffi.from_buffer("uint32_t[]", array("I", indices))
        code = getattr(lib, "PQL_" + method.upper().replace("-", "_"))
        fields = NATIVE_BACKENDS.index(backend), code, self._words, self._indices
        self.pointer = ffi.new("pql_sampler *", fields)

    def sample(self, key: bytes, position: int, count: int) -> "tuple[NDArray[np.int64], int]":
        import numpy as np

        out = np.empty(count, np.int64)
        memory = ffi.from_buffer("int64_t[]", out)
        lib.pql_prefault(memory, out.nbytes)
        return out, lib.pql_sample(self.pointer, ffi.new("char[32]", key), position, memory, count)
