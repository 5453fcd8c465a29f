"""Chooses what runs a scheme: its Python reference, or C on one backend."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

from .._native import resolve_backend
from ..errors import BackendError, FormatError
from ..schemes.base import Scheme
from .batches import Batch, in_item

if TYPE_CHECKING:
    from .._native.engines import NativeEngine


class ReferenceEngine:
    """The reference, with batches as loops."""

    def __init__(self, scheme: Scheme) -> None:
        self.keygen, self.encaps, self.decaps = scheme.keygen, scheme.encaps, scheme.decaps

    @staticmethod
    def _loop(
        operation: Callable[..., Any], outputs: int, count: int, *inputs: memoryview
    ) -> list[memoryview]:
        columns = [Batch(data, len(data) // (count or 1)) for data in inputs]
        results = [bytearray() for _ in range(outputs)]
        for index in range(count):
            try:
                row = operation(*(column[index] for column in columns))
            except FormatError as error:
                raise in_item(index, error) from None
            for result, value in zip(results, row if outputs > 1 else [row], strict=True):
                result += value
        return [memoryview(result) for result in results]

    def keygen_batch(self, count: int, coins: memoryview) -> list[memoryview]:
        return self._loop(self.keygen, 2, count, coins)

    def encaps_batch(
        self, count: int, public_keys: memoryview, coins: memoryview
    ) -> list[memoryview]:
        return self._loop(self.encaps, 2, count, public_keys, coins)

    def decaps_batch(
        self, count: int, secret_keys: memoryview, ciphertexts: memoryview
    ) -> list[memoryview]:
        return self._loop(self.decaps, 1, count, secret_keys, ciphertexts)


Engine: TypeAlias = "ReferenceEngine | NativeEngine"


def choose_engine(scheme: Scheme, requested: str) -> tuple[str, Engine]:
    """The backend's name and its engine. Only "auto" may settle for the reference."""
    backend, limit = resolve_backend(requested), scheme.native_limit()
    if backend == "reference" or (limit and requested == "auto"):
        return "reference", ReferenceEngine(scheme)
    if limit:
        raise BackendError(f"The {backend} backend cannot run this set: {limit}. Try 'reference'.")
    return backend, scheme.native(backend)
