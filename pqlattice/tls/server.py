"""Listening for clients."""

import logging
import socket
import threading
import time
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from typing import Self

from ..schemes.bcns import BCNS
from .connection import TIMEOUT, Connection, checked_address, checked_timeout
from .errors import TLSError, TLSTimeoutError
from .hooks import ServerEngine
from .policy import KeySource, PinSource, ServerPolicy
from .suites import SuiteNames

LOOPBACK = "127.0.0.1"
BACKLOG = 128
"""The most handshakes under way, and the most connections that wait for `accept`."""

log = logging.getLogger(__package__)


def _interrupt(sock: socket.socket) -> None:
    with suppress(OSError):
        sock.shutdown(socket.SHUT_RDWR)


class Server:
    """A listening socket whose `accept` returns only verified connections.

    `keys` are the server's keys or their files, at most one of each kind. `clients` are the static
    public keys that AKE15 lets in. Port 0 takes a free one, which `address` then shows. The other
    arguments are those of `connect`.

    Each handshake has its own thread. One that fails is a warning of the logger "pqlattice.tls".
    """

    def __init__(
        self,
        keys: KeySource | Iterable[KeySource],
        *,
        clients: PinSource | Iterable[PinSource] = (),
        host: str = LOOPBACK,
        port: int = 0,
        suites: SuiteNames = None,
        bcns: BCNS | None = None,
        timeout: float = TIMEOUT,
    ) -> None:
        self._policy = ServerPolicy(keys, clients, suites, bcns)
        self.suites = tuple(self._policy.suites)
        (host, port), self._timeout = checked_address((host, port), 0), checked_timeout(timeout)
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            self._listener = socket.create_server((host, port), family=family)
        except (OSError, TypeError) as error:  # a host that IDNA cannot encode is a TypeError
            raise TLSError(f"Cannot listen on {host} port {port}: {error}.") from None
        self.address: tuple[str, int] = self._listener.getsockname()[:2]
        self._changed = threading.Condition()
        self._shaking: dict[socket.socket, None] = {}  # oldest first
        self._ready: deque[Connection] = deque()
        self._closed = False
        threading.Thread(target=self._listen, daemon=True).start()

    def accept(self, timeout: float | None = None) -> Connection:
        """The next client that has finished its handshake."""
        timeout = None if timeout is None else checked_timeout(timeout)
        with self._changed:
            if not self._changed.wait_for(lambda: self._ready or self._closed, timeout):
                raise TLSTimeoutError(f"No client connected in {timeout:g} s.")
            if self._closed:
                raise TLSError("The server is closed.")
            return self._ready.popleft()

    def close(self) -> None:
        """Stop listening. Connections that `accept` has returned stay open."""
        with self._changed:
            self._closed = True
            for sock in (self._listener, *self._shaking):
                _interrupt(sock)
            while self._ready:
                self._ready.pop().abort()
            self._changed.notify_all()
        self._listener.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _listen(self) -> None:
        while not self._closed:
            try:
                sock, address = self._listener.accept()
            except OSError as error:
                if not self._closed:  # out of descriptors, say, until a connection ends
                    log.warning("Cannot accept a client: %s.", error)
                    time.sleep(0.1)
                continue
            with self._changed:
                # Turning away the newest would let silent clients keep everyone else out.
                if len(self._shaking) >= BACKLOG:
                    oldest = next(iter(self._shaking))
                    del self._shaking[oldest]
                    _interrupt(oldest)
                self._shaking[sock] = None
            threading.Thread(target=self._shake_hands, args=(sock, address), daemon=True).start()

    def _shake_hands(self, sock: socket.socket, address: tuple[str, int]) -> None:
        connection, problem = None, "Too many clients are waiting."
        try:
            connection = Connection(sock, ServerEngine(self._policy), self._timeout)
        except TLSError as error:
            problem = str(error)
        with self._changed:
            if sock not in self._shaking:
                problem = "It was the slowest of too many handshakes."
            elif connection and not self._closed and len(self._ready) < BACKLOG:
                del self._shaking[sock]
                self._ready.append(connection)
                self._changed.notify()
                return
            self._shaking.pop(sock, None)
        if connection:
            connection.abort()
        if not self._closed:
            log.warning("Refused %s port %d. %s", *address[:2], problem)
