"""The two messages of AKE15: party i initiates, and party j responds."""

import itertools
from os import urandom
from typing import Any, NamedTuple, NoReturn

from .._native import MalformedItemError, backend_name
from ..errors import FormatError, SecretReuseError
from ..inputs import BytesLike, as_bytes
from ..kem.core import explain
from ..samplers.sampler import method_name
from ..schemes.base import Parameters
from ..symmetric import SEED_SIZE, hash_fields
from .keys import StaticKey, StaticPublicKey, as_ake15
from .steps import choose_steps


class _Opening(NamedTuple):
    """What a party holds once its message is fixed."""

    message: bytes
    own_side: tuple[Any, Any, Any]
    peer_key: Any
    names: tuple[bytes, bytes]  # its own and then its peer's
    noise_seed: bytes


class PendingExchange:
    """The initiator's ephemeral secret, which `finish` consumes."""

    def __init__(self, ake: "AKE", opening: _Opening) -> None:
        self._owner, self._unused = ake._owner, [opening]

    def __reduce_ex__(self, protocol: object) -> NoReturn:
        raise SecretReuseError("A pending exchange works once, and cannot be copied or pickled.")

    def __repr__(self) -> str:
        return f"<PendingExchange, {'unused' if self._unused else 'used'}>"


class AKE:
    """AKE15 on one backend. It is immutable, and threads may share it.

    Authentication is implicit: with a wrong static key or an altered message, no call fails, but
    the two session keys differ. `coins` are 32 bytes, for reproducible runs.
    """

    def __init__(self, params: Parameters, backend: str, sampler: str) -> None:
        self.params, self.sampler = as_ake15(params), method_name(sampler)
        self.sizes, self._requested_backend = self.params.sizes(), backend_name(backend)
        chosen = choose_steps(self.params, self._requested_backend, self.sampler)
        self.backend, self._steps, self._reference = chosen
        self._owner = self.params, self.backend  # what decides the layout of an element

    def __reduce__(self) -> tuple[Any, ...]:
        return AKE, (self.params, self._requested_backend, self.sampler)

    def __repr__(self) -> str:
        return f"<AKE {self.params} on {self.backend}>"

    def keygen(self, identity: str, coins: BytesLike = None) -> StaticKey:
        seed = hash_fields(b"AKE15 static key", _coins(coins))
        return StaticKey(self.params, identity, seed, self._requested_backend)

    def initiate(
        self, own: StaticKey, peer: StaticPublicKey, coins: BytesLike = None
    ) -> tuple[bytes, PendingExchange]:
        """The first message x, and what `finish` needs."""
        opening = self._open(own, peer, coins)
        return opening.message, PendingExchange(self, opening)

    def respond(
        self, own: StaticKey, peer: StaticPublicKey, message: BytesLike, coins: BytesLike = None
    ) -> tuple[bytes, bytes]:
        """The session key, and the reply (y, w)."""
        x = as_bytes(message, "first message", self.sizes.first_message)
        received = self._receive(x, "first message")
        y, own_side, p, (j, i), seed = self._open(own, peer, coins, x)
        w, bits = self._steps.agree(own_side, (p, self._h1(i, j, x), received), seed, None)
        return _h2(i, j, x, y, w, bits), y + w

    def finish(self, pending: PendingExchange, reply: BytesLike) -> bytes:
        """The session key. `pending` is consumed, unless the reply is refused."""
        if not isinstance(pending, PendingExchange):
            raise FormatError("finish needs the PendingExchange that initiate returned.")
        if pending._owner != self._owner:
            raise FormatError("This exchange began with another parameter set or backend.")
        reply = as_bytes(reply, "reply", self.sizes.ciphertext)
        y, w = reply[: self.sizes.first_message], reply[self.sizes.first_message :]
        received = self._receive(y, "reply")
        try:
            x, own_side, p, (i, j), seed = pending._unused.pop()  # atomic, so one thread wins
        except IndexError:
            raise SecretReuseError(
                "This exchange is finished. Reuse would let an attacker recover the static key, "
                "so call initiate for each session."
            ) from None
        _, bits = self._steps.agree(own_side, (p, self._h1(j, i, y, x), received), seed, w)
        return _h2(i, j, x, y, w, bits)

    def _h1(self, *fields: bytes) -> Any:
        return self._steps.challenge(hash_fields(b"AKE15 H1", *fields))

    def _receive(self, message: bytes, what: str) -> Any:
        try:
            return self._steps.receive(message, what)
        except MalformedItemError:
            explain(self._reference.receive, message, what)

    def _check(
        self, key: object, kind: type[StaticKey] | type[StaticPublicKey], whose: str
    ) -> None:
        if not isinstance(key, kind):
            raise FormatError(f"{whose} key must be a {kind.__name__}, not {type(key).__name__}.")
        if key.params != self.params:
            raise FormatError(f"{whose} key belongs to {key.params}, not to {self.params}.")

    def _open(
        self, own: StaticKey, peer: StaticPublicKey, coins: BytesLike, *earlier: bytes
    ) -> _Opening:
        self._check(own, StaticKey, "Your own")
        self._check(peer, StaticPublicKey, "The peer's")
        steps, coins = self._steps, _coins(coins)
        if self._owner not in own.expanded:
            own.expanded[self._owner] = steps.commit(True, own.seed)[1]
        if self._owner not in peer.expanded:
            peer.expanded[self._owner] = self._receive(peer.data, "peer's public key")
        static, names = own.expanded[self._owner], (own.identity.encode(), peer.identity.encode())
        for attempt in itertools.count():
            number = attempt.to_bytes(4, "little")
            message, ephemeral = steps.commit(False, hash_fields(b"AKE15 r", coins, number))
            challenge = self._h1(*names, message, *earlier)
            if self.params.tau is None or steps.accepts(
                static, challenge, ephemeral, hash_fields(b"AKE15 accept", coins, number)
            ):
                break
        own_side, noise_seed = (static, challenge, ephemeral), hash_fields(b"AKE15 g", coins)
        return _Opening(message, own_side, peer.expanded[self._owner], names, noise_seed)


def _coins(coins: BytesLike) -> bytes:
    return urandom(SEED_SIZE) if coins is None else as_bytes(coins, "coins", SEED_SIZE)


def _h2(*fields: bytes) -> bytes:
    return hash_fields(b"AKE15 H2", *fields)
