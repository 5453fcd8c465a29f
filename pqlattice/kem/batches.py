"""Many byte strings of one length, in one buffer."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from os import urandom
from typing import Any, overload

from ..errors import FormatError, ParameterError
from ..inputs import BytesLike, as_bytes, byte_view

MAX_BATCH_COUNT = 2**24
MAX_BATCH_BYTES = 2**32
"""The most that one column of a batch, such as its ciphertexts, may hold."""


class Batch(Sequence[bytes]):
    """An immutable sequence of byte strings. bytes(batch) joins them."""

    __slots__ = ("_data", "item_size")

    def __init__(self, data: bytes | memoryview, item_size: int) -> None:
        self._data, self.item_size = memoryview(data).toreadonly(), item_size

    def __len__(self) -> int:
        return len(self._data) // self.item_size

    @overload
    def __getitem__(self, index: int) -> bytes: ...
    @overload
    def __getitem__(self, index: slice) -> "Batch": ...
    def __getitem__(self, index: int | slice) -> "bytes | Batch":
        size = self.item_size
        start = range(0, len(self._data), size)[index]
        if isinstance(start, range):
            return Batch(b"".join(self._data[i : i + size] for i in start), size)
        return self._data[start : start + size].tobytes()

    def __iter__(self) -> Iterator[bytes]:
        data, size = self._data, self.item_size
        return (data[i : i + size].tobytes() for i in range(0, len(data), size))

    def __bytes__(self) -> bytes:
        return self._data.tobytes()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        """One row of uint8 for each item. NumPy's own strings would drop trailing zeros."""
        import numpy as np

        rows = np.frombuffer(self._data, np.uint8).reshape(-1, self.item_size)
        return rows.astype(dtype or np.uint8, copy=bool(copy))

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Batch):
            return self.item_size == other.item_size and bytes(self) == bytes(other)
        return isinstance(other, list | tuple) and list(self) == list(other)

    def __reduce__(self) -> tuple[Any, ...]:
        return Batch, (bytes(self), self.item_size)

    def __repr__(self) -> str:
        return f"<Batch of {len(self)} items of {self.item_size} bytes>"


def check_count(count: int, item_size: int) -> None:
    if count > (limit := min(MAX_BATCH_BYTES // item_size, MAX_BATCH_COUNT)):
        raise ParameterError(
            f"A batch of {count} is too large: the limit for this set is {limit}, so that it "
            "stays within 2^24 items and 4 GiB of its longest item. Split it."
        )


def in_item(index: int, error: Exception) -> Exception:
    """The same error, naming the item of a batch that caused it."""
    return type(error)(f"Item {index} of the batch: {error}")


def listed(items: Iterable[Any], what: str) -> list[Any]:
    if not isinstance(items, Iterable) or isinstance(items, str | bytes | bytearray):
        raise FormatError(
            f"A batch needs a sequence with one {what} for each item, not {type(items).__name__}."
        )
    if len(every := list(itertools.islice(items, MAX_BATCH_COUNT + 1))) > MAX_BATCH_COUNT:
        raise ParameterError("A batch has at most 2^24 items. Split it.")
    return every


def joined(items: Iterable[BytesLike], what: str, size: int) -> memoryview:
    """One buffer, from a Batch, a sequence of buffers, or the rows of a uint8 array."""
    if isinstance(items, Batch) and items.item_size == size:
        return items._data
    if getattr(items, "shape", ())[1:] == (size,):
        return memoryview(byte_view(items, what).tobytes())
    checked = listed(items, what)
    check_count(len(checked), size)
    for index, item in enumerate(checked):
        if type(item) is not bytes or len(item) != size:
            try:
                checked[index] = as_bytes(item, what, size)
            except FormatError as error:
                raise in_item(index, error) from None
    return memoryview(b"".join(checked))


def check_pairing(given: int, what: str, count: int) -> None:
    if given != count:
        raise FormatError(f"The batch has {count} items, but {given} {what}.")


def batch_coins(coins: BytesLike, count: int, size: int) -> memoryview:
    """From the operating system, from one string for each item, or from all of them joined."""
    if coins is None:
        return memoryview(urandom(count * size))
    if isinstance(coins, bytes | bytearray) or getattr(coins, "ndim", None) == 1:
        return memoryview(as_bytes(coins, f"coins for {count} items", count * size))
    data = joined(coins, "string of coins", size)
    check_pairing(len(data) // size, "strings of coins", count)
    return data
