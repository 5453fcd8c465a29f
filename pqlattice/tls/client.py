"""Connecting to a server."""

import socket

from ..schemes.bcns import BCNS
from .connection import TIMEOUT, Connection, checked_address, checked_timeout
from .errors import TLSError, TLSTimeoutError
from .hooks import ClientEngine
from .policy import ClientPolicy, KeySource, PinSource
from .suites import SuiteNames


def connect(
    address: tuple[str, int],
    pin: PinSource,
    *,
    key: KeySource | None = None,
    suites: SuiteNames = None,
    bcns: BCNS | None = None,
    timeout: float = TIMEOUT,
) -> Connection:
    """Connect to the server that owns `pin`: a certificate, a static public key, or its file.

    AKE15 also needs the client's own static `key`. By default the suites are post-quantum, and
    exclude RLWE, whose polynomial a is in `bcns`. `timeout` is for the whole handshake, and then
    for each wait.
    """
    policy = ClientPolicy(pin, key, suites, bcns)
    (host, port), timeout = checked_address(address, 1), checked_timeout(timeout)
    try:
        sock = socket.create_connection((host, port), timeout)
    except (OSError, UnicodeError) as error:
        failure = TLSTimeoutError if isinstance(error, TimeoutError) else TLSError
        raise failure(f"Cannot connect to {host} port {port}: {error}.") from None
    return Connection(sock, ClientEngine(policy), timeout)
