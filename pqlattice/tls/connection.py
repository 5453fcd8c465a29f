"""An established connection, and the handshake over a socket that makes one."""

import socket
import threading
import time
from contextlib import suppress
from typing import Any, Self

from ..errors import ParameterError
from ..inputs import BytesLike, as_integer, as_real, byte_view
from .errors import TLSError, TLSTimeoutError
from .hooks import Engine

TIMEOUT = 10.0
HANDSHAKE_LIMIT = 2**18
"""Bytes that a peer may send before it is verified. The largest suite needs 65 000."""

_CHUNK = 2**16


def checked_timeout(seconds: object) -> float:
    return as_real(seconds, "The timeout", 0.001, 10**6)


def checked_address(address: Any, least_port: int) -> tuple[str, int]:
    if not (isinstance(address, tuple | list) and len(address) == 2 and type(address[0]) is str):
        raise ParameterError("The address must be a host and a port, such as ('127.0.0.1', 4433).")
    if not address[0].strip():  # which a socket would read as every interface
        raise ParameterError("The host is empty. Name one, such as 127.0.0.1.")
    return address[0].strip(), as_integer(address[1], "The port", least_port, 65535)


def _close(sock: socket.socket) -> None:
    with suppress(OSError), sock:
        # Closing with unread input resets the connection, and what we sent last may be lost.
        sock.setblocking(False)
        sock.shutdown(socket.SHUT_RDWR)  # wakes a thread that waits in recv
        sock.recv(HANDSHAKE_LIMIT)


def _received(sock: socket.socket) -> bytes:
    try:
        return sock.recv(_CHUNK)
    except ConnectionError:
        return b""


def _shake_hands(sock: socket.socket, engine: Engine, timeout: float) -> None:
    deadline, total = time.monotonic() + timeout, 0

    def flush() -> None:
        sock.settimeout(max(deadline - time.monotonic(), 1e-3))
        with suppress(ConnectionError):  # a peer that has gone may have left an alert to read
            sock.sendall(engine.pipe.take())

    try:
        for _ in engine.handshake():
            flush()
            if time.monotonic() > deadline:
                raise TimeoutError
            data = _received(sock)
            total += len(data)
            if total > HANDSHAKE_LIMIT:
                engine.refuse(TLSError("The peer's handshake is too long.", "illegal_parameter"))
            engine.pipe.put(data)
    except TLSError:
        with suppress(OSError):
            flush()
        raise
    flush()


class Connection:
    """A verified connection, from `connect` or `Server.accept`. Use it as a blocking socket.

    One thread may receive while another sends. `peer` is the pin that the other side proved, or
    None for a client under a suite that is not `mutual`.
    """

    def __init__(self, sock: socket.socket, engine: Engine, timeout: float) -> None:
        try:
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            _shake_hands(sock, engine, timeout)
            sock.settimeout(timeout)
        except BaseException as error:
            _close(sock)
            if isinstance(error, OSError) and not isinstance(error, TLSError):
                raise _translated(error, f"finish the handshake in {timeout:g} s") from None
            raise
        assert engine.suite
        self.suite, self.peer = engine.suite, engine.peer
        self._socket, self._engine = sock, engine
        self._failure: TLSError | None = None
        # The engine's lock is never held while the socket blocks, so two full buffers cannot jam.
        self._engine_lock, self._send_lock = threading.Lock(), threading.RLock()

    def __repr__(self) -> str:
        return f"<Connection {self.suite} with {self.peer or 'an anonymous client'}>"

    def settimeout(self, seconds: float | None) -> None:
        """The longest wait of `recv` and `sendall` for the peer. None waits for ever."""
        self._check()
        self._socket.settimeout(None if seconds is None else checked_timeout(seconds))

    def getpeername(self) -> Any:
        return self._socket.getpeername()

    def recv(self, size: int = _CHUNK) -> bytes:
        """From 1 to `size` bytes, or b"" once the peer has closed in order.

        A timeout loses nothing. A connection that is cut raises TLSError.
        """
        size = as_integer(size, "size", 1, 2**63)
        while True:
            self._check()
            try:
                with self._engine_lock:
                    data, must_reply = self._engine.receive(size), bool(self._engine.pipe.outgoing)
            except TLSError as error:
                self._fail(error)
                raise
            if must_reply:
                with suppress(OSError):
                    self._flush()
            if data is not None:
                return data
            try:
                arrived = _received(self._socket)
            except OSError as error:
                self._check()
                raise _translated(error, "send anything in time") from None
            with self._engine_lock:
                self._engine.pipe.put(arrived)

    def sendall(self, data: BytesLike) -> None:
        view = byte_view(data, "data")
        view = view.cast("B") if view.c_contiguous and view.nbytes else memoryview(view.tobytes())
        with self._send_lock:
            for start in range(0, len(view), _CHUNK):
                self._check()
                with self._engine_lock:
                    if not self._engine.writable:
                        raise TLSError("The connection is closed for sending.")
                    self._engine.write(view[start : start + _CHUNK])
                    records = self._engine.pipe.take()
                self._send(records)

    def send(self, data: BytesLike) -> int:
        """Send all of the data, and return its length."""
        self.sendall(data)
        return memoryview(data).nbytes

    def shutdown(self) -> None:
        """Tell the peer that we have sent everything. What it has sent can still be read."""
        self._check()
        with self._send_lock:
            with self._engine_lock:
                self._engine.say_goodbye()
            self._flush()

    def close(self) -> None:
        with suppress(TLSError):
            self.shutdown()
        self.abort()

    def abort(self) -> None:
        """Close, so that the peer gets an error and not a stream that looks complete."""
        self._failure = self._failure or TLSError("The connection is closed.")
        _close(self._socket)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        (self.abort if kind else self.close)()

    def _check(self) -> None:
        if self._failure:
            raise self._failure.with_traceback(None)

    def _flush(self) -> None:
        with self._send_lock:
            with self._engine_lock:
                records = self._engine.pipe.take()
            self._send(records)

    def _send(self, records: bytes) -> None:
        try:
            if records:
                self._socket.sendall(records)
        except BaseException as error:
            # Part of a record may have left, so nothing can follow it. Reading can go on.
            self._engine.silent = True
            if isinstance(error, OSError):
                raise _translated(error, "take our data in time") from None
            raise

    def _fail(self, error: TLSError) -> None:
        self._failure = error
        with suppress(OSError):
            self._flush()
        self.abort()


def _translated(error: OSError, task: str) -> TLSError:
    if isinstance(error, TimeoutError):
        return TLSTimeoutError(f"The peer did not {task}.")
    return TLSError(f"The connection broke: {error.strerror or error}.")
