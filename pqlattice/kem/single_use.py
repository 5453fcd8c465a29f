"""Secret keys that work once.

A passively secure exchange leaks its secret to whoever can watch it meet chosen ciphertexts, so
these objects refuse a second use, and refuse to be copied.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, NoReturn, overload

from ..errors import Error, FormatError, SecretReuseError
from ..schemes.base import Parameters
from .batches import in_item, listed


def _already_used() -> SecretReuseError:
    return SecretReuseError(
        "This secret key has been used. Reuse would let an attacker recover it, "
        "so call keygen for each exchange."
    )


class _Uncopyable:
    __slots__ = ()

    def __reduce_ex__(self, protocol: object) -> NoReturn:
        raise SecretReuseError(
            "A single-use secret cannot be copied or pickled. "
            "For an experiment, use secret.export() and kem.import_secret()."
        )


class SingleUseSecret(_Uncopyable):
    """A secret key that `decaps` consumes."""

    # The bytes are entry _index of a dict. dict.pop is atomic, so only one thread can take them.
    __slots__ = ("_index", "_params", "_unused")

    def __init__(self, params: Parameters, unused: "dict[int, bytes] | Vault", index: int) -> None:
        self._params, self._unused, self._index = params, unused, index

    @property
    def used(self) -> bool:
        return self._index not in self._unused

    def export(self) -> bytes:
        """The secret's bytes, for experiments. `KEM.import_secret` reads them."""
        try:
            return self._unused[self._index]
        except KeyError:
            raise _already_used() from None

    def __repr__(self) -> str:
        return f"<SingleUseSecret, {'used' if self.used else 'unused'}>"


def take(secret: object, params: Parameters) -> bytes:
    if not isinstance(secret, SingleUseSecret):
        raise FormatError(
            f"The secret key must be the SingleUseSecret that keygen returned, not "
            f"{type(secret).__name__}. For exported bytes, use kem.import_secret()."
        )
    if secret._params is not params and secret._params != params:
        raise FormatError(f"This secret key belongs to {secret._params}, not to {params}.")
    try:
        return secret._unused.pop(secret._index)
    except KeyError:
        raise _already_used() from None


def give_back(secret: SingleUseSecret, data: bytes) -> None:
    """After a refusal, the caller has learnt nothing that depends on the secret."""
    secret._unused[secret._index] = data


class Vault:
    """The secrets of a batch, in one buffer. It acts as the dict of a SingleUseSecret."""

    def __init__(self, params: Parameters, data: memoryview, size: int) -> None:
        self.params, self._data, self._size = params, data, size
        self._unused = dict.fromkeys(range(len(data) // size), True)

    def view(self, indices: range) -> memoryview:
        return self._data[indices.start * self._size : indices.stop * self._size]

    def claim(self, indices: range) -> int | None:
        """Take all of these secrets, or take none and return the position of a used one."""
        won = list(map(self._unused.pop, indices, itertools.repeat(False)))
        if all(won):
            return None
        self.release(itertools.compress(indices, won))
        return won.index(False)

    def release(self, indices: Iterable[int]) -> None:
        self._unused.update(dict.fromkeys(indices, True))

    def erase(self, indices: range) -> None:
        for start in range(0, len(indices), 32):
            secrets = self.view(indices[start : start + 32])
            secrets[:] = bytes(len(secrets))

    def __contains__(self, index: int) -> bool:
        return index in self._unused

    def __getitem__(self, index: int) -> bytes:
        data = self.view(range(index, index + 1)).tobytes()
        if index not in self._unused:  # checked last, as another thread may be erasing it
            raise KeyError(index)
        return data

    def __setitem__(self, index: int, data: bytes) -> None:
        self.view(range(index, index + 1))[:] = data
        self.release([index])

    def pop(self, index: int) -> bytes:
        del self._unused[index]
        secret = self.view(range(index, index + 1))
        data, secret[:] = secret.tobytes(), bytes(self._size)
        return data


class SingleUseSecrets(_Uncopyable, Sequence[SingleUseSecret]):
    """The secrets of a batch. Its items and slices are the same secrets, not copies."""

    __slots__ = ("_indices", "_vault")

    def __init__(self, vault: Vault, indices: range) -> None:
        self._vault, self._indices = vault, indices

    def __len__(self) -> int:
        return len(self._indices)

    @overload
    def __getitem__(self, index: int) -> SingleUseSecret: ...
    @overload
    def __getitem__(self, index: slice) -> "SingleUseSecrets": ...
    def __getitem__(self, index: int | slice) -> "SingleUseSecret | SingleUseSecrets":
        chosen = self._indices[index]
        if isinstance(chosen, range):
            return SingleUseSecrets(self._vault, chosen)
        return SingleUseSecret(self._vault.params, self._vault, chosen)

    def __repr__(self) -> str:
        return f"<{len(self)} SingleUseSecrets>"


@contextmanager
def _consuming_in_place(vault: Vault, indices: range) -> Iterator[memoryview]:
    if (position := vault.claim(indices)) is not None:
        raise in_item(position, _already_used())
    try:
        yield vault.view(indices)
    except BaseException:
        vault.release(indices)
        raise
    vault.erase(indices)


@contextmanager
def _consuming_one_by_one(secrets: list[Any], params: Parameters) -> Iterator[memoryview]:
    taken: list[bytes] = []
    try:
        for position, secret in enumerate(secrets):
            try:
                taken.append(take(secret, params))
            except Error as error:
                raise in_item(position, error) from None
        yield memoryview(b"".join(taken))
    except BaseException:
        for secret, data in zip(secrets, taken, strict=False):
            give_back(secret, data)
        raise


def consuming(secrets: Iterable[Any], params: Parameters) -> AbstractContextManager[memoryview]:
    """The joined bytes of a batch's secrets. All are consumed, or after an exception none."""
    if isinstance(secrets, SingleUseSecrets):
        vault, indices = secrets._vault, secrets._indices
        if indices.step == 1 and vault.params == params:
            return _consuming_in_place(vault, indices)
    return _consuming_one_by_one(listed(secrets, "secret key"), params)
