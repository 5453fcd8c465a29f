"""Keys, in-memory handshakes and child processes for the TLS tests."""

import socket
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

import pytest

tls = pytest.importorskip(
    "pqlattice.tls", reason='the TLS suites need: pip install ".[tls]"', exc_type=ImportError
)
from pqlattice.tls.credentials import new_key  # noqa: E402
from pqlattice.tls.hooks import ClientEngine, ServerEngine  # noqa: E402
from pqlattice.tls.policy import ClientPolicy, ServerPolicy  # noqa: E402

COMMAND = [sys.executable, "-m", "pqlattice.tls"]
ALERT, HANDSHAKE, APPLICATION_DATA = 21, 22, 23
CLIENT_HELLO, SERVER_HELLO, CERTIFICATE, SERVER_KEY_EXCHANGE, CLIENT_KEY_EXCHANGE = 1, 2, 11, 12, 16


@cache
def _key(kind, name, copy):
    return new_key(kind, name)


def key(kind, name="server", copy=0):
    """The same key each time. Another copy is another key with the same name."""
    return _key(kind, name, copy)


def client_options(suite):
    kind = tls.SUITES[suite].key_kind
    own = key(kind, "client") if tls.SUITES[suite].mutual else None
    return {"pin": key(kind).public, "key": own, "suites": suite}


def server_options(suite):
    own = client_options(suite)["key"]
    clients = [own.public] if own else []
    return {"keys": key(tls.SUITES[suite].key_kind), "clients": clients, "suites": suite}


def engines(suite, client=(), server=()):
    return (
        ClientEngine(ClientPolicy(**client_options(suite) | dict(client))),
        ServerEngine(ServerPolicy(**server_options(suite) | dict(server))),
    )


def record(kind, body):
    chunks = [body[i : i + 2**14] for i in range(0, len(body), 2**14)] or [b""]
    return b"".join(bytes([kind, 3, 3]) + len(chunk).to_bytes(2) + chunk for chunk in chunks)


def message(kind, body):
    return bytes([kind]) + len(body).to_bytes(3) + body


def split(data, header_size, length_size):
    """The type and body of each record, or of each handshake message."""
    while data:
        end = header_size + int.from_bytes(data[header_size - length_size : header_size])
        yield data[0], data[header_size:end]
        data = data[end:]


def records(data):
    return list(split(data, 5, 2))


def plain_messages(flight):
    """The handshake messages that open a flight, and the bytes that follow their records."""
    joined = b""
    for kind, body in records(flight):
        if kind != HANDSHAKE:
            break
        joined, flight = joined + body, flight[5 + len(body) :]
    return list(split(joined, 4, 3)), flight


def editing(kind, change):
    """A relay that changes the body of one kind of handshake message, and mends its length."""

    def relay(flight):
        messages, rest = plain_messages(flight)
        edited = (message(k, change(body) if k == kind else body) for k, body in messages)
        return b"".join(record(HANDSHAKE, data) for data in edited) + rest

    return relay


def flipping(position):
    def change(body):
        changed = bytearray(body)
        changed[position] ^= 0x40
        return bytes(changed)

    return change


class Outcome(NamedTuple):
    client: Exception | None
    server: Exception | None
    flights: list[bytes]


def shake(client, server, relay=bytes):
    """A handshake in memory. When both ends wait for ever, both are hung up on."""
    peers = {client: server, server: client}
    steps = {end: end.handshake() for end in peers}
    errors, flights = dict.fromkeys(peers), []
    while steps:
        sent = len(flights)
        for end in list(steps):
            try:
                next(steps[end])
            except StopIteration:
                del steps[end]
            except tls.TLSError as error:
                errors[end] = error
                del steps[end]
            if flight := end.pipe.take():
                flights.append(flight)
                peers[end].pipe.put(relay(flight))
        if len(flights) == sent:
            for end in steps:
                end.pipe.put(b"")
    return Outcome(errors[client], errors[server], flights)


@contextmanager
def child(*command, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(list(map(str, command)), **pipes | options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def echo_server(*arguments):
    """The `server` command in its own process. Yields its address."""
    with child(*COMMAND, "server", "--port", 0, *arguments, stderr=subprocess.DEVNULL) as process:
        _, _, host, _, port = process.stdout.readline().decode().split()
        yield host, int(port.rstrip("."))


@contextmanager
def connected(suite, **options):
    """Both ends of a connection over loopback."""
    with (
        tls.Server(**server_options(suite)) as server,
        tls.connect(server.address, **client_options(suite), **options) as client,
        server.accept(10) as peer,
    ):
        yield client, peer


def read_all(connection):
    return b"".join(iter(lambda: connection.recv(2**16), b""))


def raw_socket(server):
    return socket.create_connection(server.address, timeout=10)
