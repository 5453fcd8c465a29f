"""Times whole handshakes."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

from ..inputs import as_real
from ..timing import interleaved
from .credentials import new_key
from .hooks import ClientEngine, Engine, ServerEngine
from .policy import ClientPolicy, ServerPolicy
from .suites import SUITES, Suite, SuiteNames, named_suites


@dataclass(frozen=True)
class HandshakeCost:
    """Median milliseconds of one handshake, and the bytes of the records that each end sends."""

    suite: str
    client_ms: float
    server_ms: float
    lattice_ms: float
    """The part of both ends' time that is lattice arithmetic, sampling and hashing."""
    client_bytes: int
    server_bytes: int

    @property
    def total_ms(self) -> float:
        return self.client_ms + self.server_ms

    @property
    def total_bytes(self) -> int:
        return self.client_bytes + self.server_bytes


class _Milliseconds(NamedTuple):
    client: float
    server: float
    lattice: float


def flights(client: Engine, server: Engine) -> Iterator[tuple[Engine, bytes]]:
    """Run a handshake in turns. The caller delivers each flight to the other end."""
    steps = {client: client.handshake(), server: server.handshake()}
    while steps:
        for end in list(steps):
            if next(steps[end], None) is None:
                del steps[end]
            yield end, end.pipe.take()


def _handshake(
    client_policy: ClientPolicy, server_policy: ServerPolicy, sizes: list[int]
) -> _Milliseconds:
    """The bytes that each end sends go into `sizes`."""
    seconds, sizes[:] = [0.0, 0.0], [0, 0]
    start = time.perf_counter()
    ends = ClientEngine(client_policy), ServerEngine(server_policy)
    for sender, flight in flights(*ends):
        side = ends.index(sender)
        if flight:
            ends[1 - side].pipe.put(flight)
        sizes[side] += len(flight)
        previous, start = start, time.perf_counter()
        seconds[side] += start - previous
    lattice = sum(end.exchange.lattice_seconds for end in ends if end.exchange)
    return _Milliseconds(*(1e3 * value for value in (*seconds, lattice)))


def time_handshakes(suites: SuiteNames = None, seconds: float = 3) -> dict[str, HandshakeCost]:
    """The cost of each named suite, or of all, by name. The suites take turns for `seconds`.

    Both ends run in this thread and pass their bytes in memory, so no network or scheduler is
    timed. Keys are new: P-256, RSA-3072 or AKE15. ECDSA lengths vary by a few bytes.
    """
    chosen = list(SUITES.values()) if suites is None else named_suites(suites)
    seconds = as_real(seconds, "seconds", 0, 3600)
    key_for = cache(new_key)
    sizes: dict[Suite, list[int]] = {suite: [] for suite in chosen}
    trials: dict[Suite, Callable[[], _Milliseconds]] = {}
    for suite in chosen:
        key = key_for(suite.key_kind, "server.example")
        own = key_for(suite.key_kind, "client.example") if suite.mutual else None
        client = ClientPolicy(key.public, own, suite)
        server = ServerPolicy(key, own.public if own else (), suite)
        trials[suite] = partial(_handshake, client, server, sizes[suite])
        trials[suite]()  # builds the tables, as a server does once
    return {
        suite.name: HandshakeCost(suite.name, *times, sizes[suite][0], sizes[suite][1])
        for suite, times in interleaved(trials, seconds).items()
    }
