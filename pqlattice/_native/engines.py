"""The schemes in C."""

from typing import Any, NoReturn

from _pqlattice_native import ffi, lib

from . import NATIVE_BACKENDS, MalformedItemError

_OK = lib.PQL_OK
_new, _unpack, _pointer = ffi.new, ffi.unpack, ffi.from_buffer
_uncleared = ffi.new_allocator(should_clear_after_alloc=False)
_keygen, _encaps, _decaps = lib.pql_keygen, lib.pql_encaps, lib.pql_decaps


def _fail(status: int) -> NoReturn:
    raise MemoryError if status == lib.PQL_NO_MEMORY else MalformedItemError(status)


def _output(size: int) -> tuple[Any, memoryview]:
    """C writes every byte, so the memory is not cleared first."""
    memory = _uncleared("char[]", size)
    lib.pql_prefault(memory, size)
    return memory, memoryview(ffi.buffer(memory))


class NativeEngine:
    """One parameter set on one backend. Outputs are allocated per call, so threads may share it."""

    def __init__(self, context: Any) -> None:
        if context == ffi.NULL:
            raise MemoryError("C could not build the context for a set within its limits")
        self._context = ffi.gc(context, lib.pql_kem_free)
        sizes = lib.pql_kem_sizes(context)
        self._keygen_coins_size, self._encaps_coins_size = sizes.keygen_coins, sizes.encaps_coins
        self._public_key_size, self._secret_key_size = sizes.public_key, sizes.secret_key
        self._ciphertext_size, self._key_size = sizes.ciphertext, sizes.key
        self._public_key, self._secret_key, self._ciphertext, self._key = (
            ffi.typeof(f"char[{size}]")
            for size in (sizes.public_key, sizes.secret_key, sizes.ciphertext, sizes.key)
        )

    def keygen(self, coins: bytes) -> tuple[bytes, bytes]:
        if len(coins) != self._keygen_coins_size:
            _fail(0)
        public_key, secret_key = _new(self._public_key), _new(self._secret_key)
        status = _keygen(self._context, 1, coins, public_key, secret_key)
        if status != _OK:
            _fail(status)
        return _unpack(public_key, self._public_key_size), _unpack(
            secret_key, self._secret_key_size
        )

    def encaps(self, public_key: bytes, coins: bytes) -> tuple[bytes, bytes]:
        if len(public_key) != self._public_key_size or len(coins) != self._encaps_coins_size:
            _fail(0)
        key, ciphertext = _new(self._key), _new(self._ciphertext)
        status = _encaps(self._context, 1, public_key, coins, key, ciphertext)
        if status != _OK:
            _fail(status)
        return _unpack(key, self._key_size), _unpack(ciphertext, self._ciphertext_size)

    def decaps(self, secret_key: bytes, ciphertext: bytes) -> bytes:
        if len(secret_key) != self._secret_key_size or len(ciphertext) != self._ciphertext_size:
            _fail(0)
        key = _new(self._key)
        status = _decaps(self._context, 1, secret_key, ciphertext, key)
        if status != _OK:
            _fail(status)
        result: bytes = _unpack(key, self._key_size)
        return result

    def _run(
        self, function: Any, count: int, inputs: list[tuple[memoryview, int]], *output_sizes: int
    ) -> list[memoryview]:
        if any(data.nbytes != count * size for data, size in inputs):
            _fail(0)
        outputs = [_output(count * size) for size in output_sizes]
        pointers = [_pointer(data) for data, _ in inputs] + [memory for memory, _ in outputs]
        status = function(self._context, count, *pointers)
        if status != _OK:
            _fail(status)
        return [view for _, view in outputs]

    def keygen_batch(self, count: int, coins: memoryview) -> list[memoryview]:
        inputs = [(coins, self._keygen_coins_size)]
        return self._run(_keygen, count, inputs, self._public_key_size, self._secret_key_size)

    def encaps_batch(
        self, count: int, public_keys: memoryview, coins: memoryview
    ) -> list[memoryview]:
        inputs = [(public_keys, self._public_key_size), (coins, self._encaps_coins_size)]
        return self._run(_encaps, count, inputs, self._key_size, self._ciphertext_size)

    def decaps_batch(
        self, count: int, secret_keys: memoryview, ciphertexts: memoryview
    ) -> list[memoryview]:
        inputs = [(secret_keys, self._secret_key_size), (ciphertexts, self._ciphertext_size)]
        return self._run(_decaps, count, inputs, self._key_size)


def newhope(
    backend: str,
    n: int,
    q: int,
    root: int,
    k: int,
    dimension: int,
    variant: str,
    seed: bytes | None,
) -> NativeEngine:
    code = getattr(lib, f"PQL_NEWHOPE_{variant.upper()}")
    cached_seed = ffi.NULL if seed is None else _new("char[32]", seed)
    index = NATIVE_BACKENDS.index(backend)
    return NativeEngine(lib.pql_newhope_new(index, n, q, root, k, dimension, code, cached_seed))
