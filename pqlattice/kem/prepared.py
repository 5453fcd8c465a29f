"""Keys that keep their expanded matrix and their hash."""

from collections.abc import Iterable
from typing import Any


class PreparedKey(bytes):
    """A key's bytes, with the work that every use of them would repeat.

    It serves wherever the bytes do. Only the KEM that prepared it gains speed, and a pickle or
    copy of it is plain bytes.
    """

    owner: object = None  # the KEM's token for public keys or for secret keys
    state: Any

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return bytes, (bytes(self),)


def states_of(keys: Iterable[object], owner: object) -> list[Any] | None:
    """The keys' states, if this owner prepared them all."""
    if not isinstance(keys, list | tuple):
        return None
    states = [key.state for key in keys if type(key) is PreparedKey and key.owner is owner]
    return states if states and len(states) == len(keys) else None
