"""What each end will accept, checked before any socket is opened."""

from collections.abc import Iterable
from typing import Any

from ..ake import StaticPublicKey
from ..errors import ParameterError, shown
from ..files import FilePath
from ..schemes.bcns import BCNS
from .credentials import Key, Pin, kind_of, load_key, load_pin
from .suites import Suite, SuiteNames, usable_suites

KeySource = Key | FilePath
PinSource = Pin | FilePath


def _listed(value: Any) -> list[Any]:
    several = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    return list(value) if several else [value]


def checked_bcns(bcns: BCNS | None, suites: Iterable[Suite]) -> BCNS:
    if bcns is None:
        return BCNS()
    if not isinstance(bcns, BCNS):
        raise ParameterError(f"bcns is {shown(bcns)}, but must be a set such as BCNS(a=...).")
    if not any(suite.lattice == "bcns" for suite in suites):
        raise ParameterError("Only the RLWE suites use the polynomial a. Name one of them.")
    return bcns


class ClientPolicy:
    def __init__(
        self,
        pin: PinSource,
        key: KeySource | None = None,
        suites: SuiteNames = None,
        bcns: BCNS | None = None,
    ) -> None:
        self.pin = load_pin(pin)
        self.suites = usable_suites(suites, [kind_of(self.pin)])
        self.bcns = checked_bcns(bcns, self.suites)
        self.key = None if key is None else load_key(key)
        if not isinstance(self.pin, StaticPublicKey):
            if self.key is not None:
                raise ParameterError(
                    "Only the AKE15 suites use a client's key, and the pin is a certificate."
                )
        elif self.key is None or kind_of(self.key.public) != kind_of(self.pin):
            raise ParameterError(
                f"The server's key is of {kind_of(self.pin)}, which authenticates both sides. "
                "Give the client a static key of the same set."
            )


class ServerPolicy:
    def __init__(
        self,
        keys: KeySource | Iterable[KeySource],
        clients: PinSource | Iterable[PinSource] = (),
        suites: SuiteNames = None,
        bcns: BCNS | None = None,
    ) -> None:
        self.keys: dict[str, Key] = {}
        for key in map(load_key, _listed(keys)):
            kind = kind_of(key.public)
            if self.keys.setdefault(kind, key).public != key.public:
                raise ParameterError(f"The server has two {kind} keys, but can use only one.")
        if not self.keys:
            raise ParameterError("The server needs a key.")
        self.suites = usable_suites(suites, self.keys)
        self.bcns = checked_bcns(bcns, self.suites)

        self.clients: dict[tuple[str, bytes], StaticPublicKey] = {}
        """Each client's key, by its set and its encoded identity."""
        mutual = {suite.key_kind for suite in self.suites if suite.mutual}
        for client in map(load_pin, _listed(clients)):
            kind = kind_of(client)
            if not isinstance(client, StaticPublicKey) or kind not in mutual:
                raise ParameterError(
                    f"No suite of this server can check a client's {kind} key. "
                    "That takes AKE15 static keys of one set on both sides."
                )
            if self.clients.setdefault((kind, client.identity.encode()), client) != client:
                raise ParameterError(f"Two clients' keys are for {shown(client.identity)}.")
        if unserved := mutual - {kind for kind, _ in self.clients}:
            raise ParameterError(
                f"{min(unserved)} authenticates both sides. Give the server its clients' "
                "public keys."
            )
