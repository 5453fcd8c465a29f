"""The schemes in C."""

from collections.abc import Iterable
from typing import Any, NamedTuple, NoReturn

from _pqlattice_native import ffi, lib

from . import NATIVE_BACKENDS, MalformedItemError
from .samplers import NativeSampler

_OK = lib.PQL_OK
_PUBLIC, _SECRET = False, True
_POINTERS = ffi.typeof("pql_prepared *[]")
_new, _unpack = ffi.new, ffi.unpack
_keygen, _encaps, _decaps = lib.pql_keygen, lib.pql_encaps, lib.pql_decaps
_encaps_prepared, _decaps_prepared = lib.pql_encaps_prepared, lib.pql_decaps_prepared


def _fail(status: int) -> NoReturn:
    raise MemoryError if status == lib.PQL_NO_MEMORY else MalformedItemError(status)


def _input(data: memoryview, size: int) -> Any:
    if data.nbytes != size:
        _fail(0)
    return ffi.from_buffer(data)


def owned(pointer: Any, release: Any) -> Any:
    """What C has allocated, to be released with its last reference."""
    if pointer == ffi.NULL:
        raise MemoryError
    return ffi.gc(pointer, release)


def _output(size: int, is_secret: bool) -> tuple[Any, memoryview]:
    """C writes every byte, so the memory is not cleared first."""
    memory = owned(lib.pql_borrow(size), lambda memory: lib.pql_give_back(memory, is_secret))
    return memory, memoryview(ffi.buffer(memory, size))


class NativeEngine:
    """One parameter set on one backend. Outputs are allocated per call, so threads may share it."""

    def __init__(self, context: Any, borrowed: object = None) -> None:
        if context == ffi.NULL:
            raise MemoryError("C could not build the context for a set within its limits")
        self._context = ffi.gc(context, lib.pql_kem_free)
        self._borrowed = borrowed  # what the context points to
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
        if len(public_key) != self._public_key_size:
            _fail(0)
        return self._encaps_one(_encaps, public_key, coins)

    def encaps_prepared(self, state: "_Prepared", coins: bytes) -> tuple[bytes, bytes]:
        return self._encaps_one(_encaps_prepared, state.alone, coins)

    def _encaps_one(self, function: Any, public_key: Any, coins: bytes) -> tuple[bytes, bytes]:
        if len(coins) != self._encaps_coins_size:
            _fail(0)
        key, ciphertext = _new(self._key), _new(self._ciphertext)
        status = function(self._context, 1, public_key, coins, key, ciphertext)
        if status != _OK:
            _fail(status)
        return _unpack(key, self._key_size), _unpack(ciphertext, self._ciphertext_size)

    def decaps(self, secret_key: bytes, ciphertext: bytes) -> bytes:
        if len(secret_key) != self._secret_key_size:
            _fail(0)
        return self._decaps_one(_decaps, secret_key, ciphertext)

    def decaps_prepared(self, state: "_Prepared", ciphertext: bytes) -> bytes:
        return self._decaps_one(_decaps_prepared, state.alone, ciphertext)

    def _decaps_one(self, function: Any, secret_key: Any, ciphertext: bytes) -> bytes:
        if len(ciphertext) != self._ciphertext_size:
            _fail(0)
        key = _new(self._key)
        status = function(self._context, 1, secret_key, ciphertext, key)
        if status != _OK:
            _fail(status)
        result: bytes = _unpack(key, self._key_size)
        return result

    def prepare(self, key: bytes, is_secret: bool) -> "_Prepared":
        if len(key) != (self._secret_key_size if is_secret else self._public_key_size):
            _fail(0)
        pointer = lib.pql_prepare(self._context, key, is_secret)
        if pointer == ffi.NULL:
            _fail(0)
        return _Prepared(ffi.gc(pointer, lib.pql_prepared_free), _new(_POINTERS, [pointer]), self)

    def _run(
        self, function: Any, count: int, inputs: list[Any], *kinds: tuple[int, bool]
    ) -> list[memoryview]:
        outputs = [_output(count * size, is_secret) for size, is_secret in kinds]
        status = function(self._context, count, *inputs, *(memory for memory, _ in outputs))
        if status != _OK:
            _fail(status)
        return [view for _, view in outputs]

    def keygen_batch(self, count: int, coins: memoryview) -> list[memoryview]:
        inputs = [_input(coins, count * self._keygen_coins_size)]
        return self._run(
            _keygen,
            count,
            inputs,
            (self._public_key_size, _PUBLIC),
            (self._secret_key_size, _SECRET),
        )

    def encaps_batch(
        self, count: int, public_keys: memoryview, coins: memoryview
    ) -> list[memoryview]:
        keys = _input(public_keys, count * self._public_key_size)
        return self._encaps_many(_encaps, count, keys, coins)

    def encaps_prepared_batch(
        self, states: list["_Prepared"], coins: memoryview
    ) -> list[memoryview]:
        return self._encaps_many(_encaps_prepared, len(states), _pointers(states), coins)

    def _encaps_many(
        self, function: Any, count: int, keys: Any, coins: memoryview
    ) -> list[memoryview]:
        inputs = [keys, _input(coins, count * self._encaps_coins_size)]
        return self._run(
            function, count, inputs, (self._key_size, _SECRET), (self._ciphertext_size, _PUBLIC)
        )

    def decaps_batch(
        self, count: int, secret_keys: memoryview, ciphertexts: memoryview
    ) -> list[memoryview]:
        keys = _input(secret_keys, count * self._secret_key_size)
        return self._decaps_many(_decaps, count, keys, ciphertexts)

    def decaps_prepared_batch(
        self, states: list["_Prepared"], ciphertexts: memoryview
    ) -> list[memoryview]:
        return self._decaps_many(_decaps_prepared, len(states), _pointers(states), ciphertexts)

    def _decaps_many(
        self, function: Any, count: int, keys: Any, ciphertexts: memoryview
    ) -> list[memoryview]:
        inputs = [keys, _input(ciphertexts, count * self._ciphertext_size)]
        return self._run(function, count, inputs, (self._key_size, _SECRET))

    def simulate(
        self, coins: Iterable[tuple[bytes, bytes]], bin_bits: int
    ) -> tuple[memoryview, int, int, int]:
        """Exchanges from each pair of joined coins. It returns a pql_tally, with its bins first."""
        bins = _new("uint64_t[]", lib.PQL_BINS)
        tally = _new("pql_tally *", {"bins": bins, "bin_bits": bin_bits})
        for keygen_coins, encaps_coins in coins:
            count = len(keygen_coins) // self._keygen_coins_size
            checked = _input(memoryview(encaps_coins), count * self._encaps_coins_size)
            status = lib.pql_simulate(self._context, count, keygen_coins, checked, tally)
            if status != _OK:
                _fail(status)
        counts = tally.failures, tally.wrong_units, tally.wrong_units_squared
        return memoryview(ffi.buffer(bins)), *counts


class _Prepared(NamedTuple):
    pointer: Any
    alone: Any  # an array that holds only the pointer
    engine: NativeEngine  # keeps alive the context that C compares with the key's owner


def _pointers(states: list[_Prepared]) -> Any:
    return _new(_POINTERS, [state.pointer for state in states])


def ml_kem(
    backend: str, k: int, eta1: int, eta2: int, du: int, dv: int, q: int, root: int
) -> NativeEngine:
    index = NATIVE_BACKENDS.index(backend)
    return NativeEngine(lib.pql_ml_kem_new(index, k, eta1, eta2, du, dv, q, root))


def saber(
    backend: str, rank: int, log_q: int, log_p: int, log_t: int, mu: int, layer: str
) -> NativeEngine:
    index, code = NATIVE_BACKENDS.index(backend), getattr(lib, f"PQL_SABER_{layer.upper()}")
    return NativeEngine(lib.pql_saber_new(index, rank, log_q, log_p, log_t, mu, code))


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


def bcns(backend: str, a: list[int], tree: bytes) -> NativeEngine:
    tables = _new("uint32_t[1024]", a), _new("char[6144]", tree)
    return NativeEngine(lib.pql_bcns_new(NATIVE_BACKENDS.index(backend), *tables))


def lwe_kex(sampler: NativeSampler, numbers: tuple[int, ...], a: bytes) -> NativeEngine:
    """numbers are n, log_q, B, C, n_bar and m_bar."""
    matrix = _input(memoryview(a), 4 * numbers[0] ** 2)
    return NativeEngine(lib.pql_lwe_kex_new(sampler.pointer, *numbers, matrix), sampler)
