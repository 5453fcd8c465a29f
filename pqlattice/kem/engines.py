"""Chooses what runs a scheme: its Python reference, or C on one backend."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from .._native import choose_backend
from ..errors import FormatError
from ..schemes.base import Scheme
from ..schemes.fujisaki_okamoto import FujisakiOkamoto
from .batches import Batch, in_item

if TYPE_CHECKING:
    from .._native.engines import NativeEngine


def _items(data: memoryview, count: int) -> Batch:
    return Batch(data, len(data) // count if count else 1)


def _loop(operation: Callable[..., Any], outputs: int, *columns: Sequence[Any]) -> list[memoryview]:
    results = [bytearray() for _ in range(outputs)]
    for index, inputs in enumerate(zip(*columns, strict=True)):
        try:
            row = operation(*inputs)
        except FormatError as error:
            raise in_item(index, error) from None
        for result, value in zip(results, row if outputs > 1 else [row], strict=True):
            result += value
    return [memoryview(result) for result in results]


class ReferenceEngine:
    """The reference, with batches as loops."""

    def __init__(self, scheme: Scheme) -> None:
        self.keygen, self.encaps, self.decaps = scheme.keygen, scheme.encaps, scheme.decaps
        if isinstance(scheme, FujisakiOkamoto):
            self._prepare_public, self._prepare_secret = (
                scheme.prepare_public,
                scheme.prepare_secret,
            )
            self.encaps_prepared = scheme.encaps_prepared
            self.decaps_prepared = scheme.decaps_prepared

    def prepare(self, key: bytes, is_secret: bool) -> Any:
        return self._prepare_secret(key) if is_secret else self._prepare_public(key)

    def keygen_batch(self, count: int, coins: memoryview) -> list[memoryview]:
        return _loop(self.keygen, 2, _items(coins, count))

    def encaps_batch(
        self, count: int, public_keys: memoryview, coins: memoryview
    ) -> list[memoryview]:
        return _loop(self.encaps, 2, _items(public_keys, count), _items(coins, count))

    def decaps_batch(
        self, count: int, secret_keys: memoryview, ciphertexts: memoryview
    ) -> list[memoryview]:
        return _loop(self.decaps, 1, _items(secret_keys, count), _items(ciphertexts, count))

    def encaps_prepared_batch(self, states: list[Any], coins: memoryview) -> list[memoryview]:
        return _loop(self.encaps_prepared, 2, states, _items(coins, len(states)))

    def decaps_prepared_batch(self, states: list[Any], ciphertexts: memoryview) -> list[memoryview]:
        return _loop(self.decaps_prepared, 1, states, _items(ciphertexts, len(states)))


Engine: TypeAlias = "ReferenceEngine | NativeEngine"


def choose_engine(scheme: Scheme, requested: str) -> tuple[str, Engine]:
    """The backend's name and its engine."""
    backend = choose_backend(requested, scheme.native_limit())
    return backend, ReferenceEngine(scheme) if backend == "reference" else scheme.native(backend)
