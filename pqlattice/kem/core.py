"""The running implementation of a parameter set."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from os import urandom
from typing import Any, NoReturn

from .._native import MalformedItemError, backend_name
from ..errors import FormatError, ParameterError
from ..inputs import BytesLike, as_bytes, as_integer
from ..schemes.base import Parameters, Scheme
from ..schemes.fujisaki_okamoto import FujisakiOkamoto
from ..schemes.newhope import NewHope, NewHopeScheme
from ..symmetric import SEED_SIZE
from .batches import Batch, batch_coins, check_count, check_pairing, in_item, joined
from .engines import choose_engine
from .prepared import PreparedKey, states_of
from .single_use import SingleUseSecret, SingleUseSecrets, Vault, consuming, give_back, take


def explain(operation: Callable[..., object], *inputs: object) -> NoReturn:
    """C says only that an input is malformed. The reference raises the error that says how."""
    try:
        operation(*inputs)
    except FormatError as error:
        raise error from None
    raise AssertionError("C refused an input that the reference accepts")


class KEM:
    """Key encapsulation on one backend. It is immutable, and threads may share it.

    `coins` are the random bytes that an operation consumes, for reproducible runs. By default
    they come from the operating system.
    """

    def __init__(self, params: Parameters, backend: str, scheme: Scheme | None = None) -> None:
        self.params = params
        self._scheme = scheme or params.reference()
        self._requested_backend = backend_name(backend)
        self.backend, self._engine = choose_engine(self._scheme, self._requested_backend)
        self.sizes = self._scheme.sizes
        self.keygen_coins_size = self._scheme.keygen_coins_size
        self.encaps_coins_size = self._scheme.encaps_coins_size
        self.single_use = self._scheme.single_use
        self._public_owner, self._secret_owner = object(), object()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.params, self._requested_backend, self._scheme)

    def __repr__(self) -> str:
        return f"<KEM {self.params} on {self.backend}>"

    def keygen(self, coins: BytesLike = None) -> tuple[bytes, Any]:
        """The public key, and the secret key: a SingleUseSecret if `single_use`, else bytes."""
        size = self.keygen_coins_size
        pair = self._engine.keygen(
            urandom(size) if coins is None else as_bytes(coins, "coins", size)
        )
        if self.single_use:
            return pair[0], SingleUseSecret(self.params, {0: pair[1]}, 0)
        return pair

    def encaps(self, public_key: BytesLike, coins: BytesLike = None) -> tuple[bytes, bytes]:
        """The shared key, and the ciphertext that gives it to the owner of the public key."""
        size = self.encaps_coins_size
        coins = urandom(size) if coins is None else as_bytes(coins, "coins", size)
        if type(public_key) is PreparedKey and public_key.owner is self._public_owner:
            return self._engine.encaps_prepared(public_key.state, coins)
        public_key = as_bytes(public_key, "public key", self.sizes.public_key)
        try:
            return self._engine.encaps(public_key, coins)
        except MalformedItemError:
            explain(self._scheme.encaps, public_key, coins)

    def decaps(self, secret_key: Any, ciphertext: BytesLike) -> bytes:
        """The shared key. A single-use secret is consumed, unless the ciphertext is refused."""
        ciphertext = as_bytes(ciphertext, "ciphertext", self.sizes.ciphertext)
        if self.single_use:
            secret = take(secret_key, self.params)
        elif type(secret_key) is PreparedKey and secret_key.owner is self._secret_owner:
            return self._engine.decaps_prepared(secret_key.state, ciphertext)
        else:
            secret = as_bytes(secret_key, "secret key", self.sizes.secret_key)
        try:
            try:
                return self._engine.decaps(secret, ciphertext)
            except MalformedItemError:
                explain(self._scheme.decaps, secret, ciphertext)
        except FormatError:
            if self.single_use:
                give_back(secret_key, secret)
            raise

    def keygen_batch(self, count: int, coins: BytesLike = None) -> tuple[Batch, Sequence[Any]]:
        """`count` key pairs. coins is one string for each, or all of them joined."""
        count = as_integer(count, "count", 0, 2**32)
        coins = self._batch_coins(coins, count, self.keygen_coins_size)
        public_keys, secret_keys = self._engine.keygen_batch(count, coins)
        return Batch(public_keys, self.sizes.public_key), (
            SingleUseSecrets(Vault(self.params, secret_keys, self.sizes.secret_key), range(count))
            if self.single_use
            else Batch(secret_keys, self.sizes.secret_key)
        )

    def encaps_batch(
        self, public_keys: Iterable[BytesLike], coins: BytesLike = None
    ) -> tuple[Batch, Batch]:
        """One shared key and one ciphertext for each public key."""
        if states := states_of(public_keys, self._public_owner):
            coins = self._batch_coins(coins, len(states), self.encaps_coins_size)
            keys, ciphertexts = self._engine.encaps_prepared_batch(states, coins)
        else:
            data = joined(public_keys, "public key", self.sizes.public_key)
            count = len(data) // self.sizes.public_key
            coins = self._batch_coins(coins, count, self.encaps_coins_size)
            keys, ciphertexts = _run(
                self._engine.encaps_batch, self._scheme.encaps, count, data, coins
            )
        return Batch(keys, self.sizes.key), Batch(ciphertexts, self.sizes.ciphertext)

    def decaps_batch(self, secret_keys: Iterable[Any], ciphertexts: Iterable[BytesLike]) -> Batch:
        """One shared key for each pair. If the call raises, no secret is consumed."""
        data = joined(ciphertexts, "ciphertext", self.sizes.ciphertext)
        count = len(data) // self.sizes.ciphertext
        if states := states_of(secret_keys, self._secret_owner):
            check_pairing(len(states), "secret keys", count)
            return Batch(self._engine.decaps_prepared_batch(states, data)[0], self.sizes.key)
        with (
            consuming(secret_keys, self.params)
            if self.single_use
            else nullcontext(joined(secret_keys, "secret key", self.sizes.secret_key))
        ) as secrets:
            check_pairing(len(secrets) // self.sizes.secret_key, "secret keys", count)
            [keys] = _run(self._engine.decaps_batch, self._scheme.decaps, count, secrets, data)
        return Batch(keys, self.sizes.key)

    def _batch_coins(self, coins: BytesLike, count: int, size: int) -> memoryview:
        sizes = self.sizes
        check_count(count, max(size, sizes.public_key, sizes.secret_key, sizes.ciphertext))
        return batch_coins(coins, count, size)

    def prepare_public_key(self, public_key: BytesLike) -> PreparedKey:
        """The same key, checked and expanded once. For Saber's KEM and ML-KEM."""
        return self._prepare(public_key, False)

    def prepare_secret_key(self, secret_key: BytesLike) -> PreparedKey:
        """The same for a secret key."""
        return self._prepare(secret_key, True)

    def _prepare(self, key: BytesLike, is_secret: bool) -> PreparedKey:
        scheme = self._scheme
        if not isinstance(scheme, FujisakiOkamoto):
            raise ParameterError(
                "Only Saber's KEM and ML-KEM have keys to prepare. Others use each key once."
            )
        if is_secret:
            key = as_bytes(key, "secret key", self.sizes.secret_key)
        else:
            key = as_bytes(key, "public key", self.sizes.public_key)
        prepared = PreparedKey(key)
        prepared.owner = self._secret_owner if is_secret else self._public_owner
        try:
            prepared.state = self._engine.prepare(key, is_secret)
        except MalformedItemError:
            explain(scheme.prepare_secret if is_secret else scheme.prepare_public, key)
        return prepared

    def import_secret(self, exported: BytesLike) -> Any:
        """A secret key from exported bytes. Each import allows one more use, so it is unsafe."""
        secret_key = as_bytes(exported, "secret key", self.sizes.secret_key)
        self._scheme.check_secret_key(secret_key)
        return SingleUseSecret(self.params, {0: secret_key}, 0) if self.single_use else secret_key

    def reuse_a(self, seed: BytesLike = None) -> "KEM":
        """NewHope with one cached polynomial a, from a 32-byte seed that is random by default.

        Its keygen takes 32 coins. Its messages work with any KEM for the same set.
        """
        if not isinstance(self.params, NewHope):
            raise ParameterError(f"Only NewHope has a polynomial a to reuse, not {self.params}.")
        seed = urandom(SEED_SIZE) if seed is None else as_bytes(seed, "seed", SEED_SIZE)
        return KEM(self.params, self._requested_backend, NewHopeScheme(self.params, seed))


def _run(
    batch: Callable[..., list[memoryview]],
    reference: Callable[..., object],
    count: int,
    *inputs: memoryview,
) -> list[memoryview]:
    try:
        return batch(count, *inputs)
    except MalformedItemError as malformed:
        index = malformed.index
    try:
        explain(reference, *(Batch(data, len(data) // count)[index] for data in inputs))
    except FormatError as error:
        raise in_item(index, error) from None
