"""Post-quantum TLS: make keys, run an echo server, connect to a server, or time the handshakes.

examples:
  python -m pqlattice.tls keygen ecdsa server
  python -m pqlattice.tls server --key server.key
  python -m pqlattice.tls client --pin server.pub --suite lwe-ecdsa --message hello
  python -m pqlattice.tls bench lwe-rsa rlwe-rsa ecdhe-rsa dhe-rsa
"""

import argparse
import dataclasses
import json
import logging
import os
import re
import sys
import textwrap
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NoReturn

from ..commands import Command
from ..errors import FileError
from ..files import read_small
from ..inputs import as_choice
from ..schemes.bcns import BCNS, N
from ..timing import processor
from ..version import __version__
from .benchmark import time_handshakes
from .client import connect
from .connection import Connection
from .credentials import new_key
from .errors import TLSError, TLSTimeoutError
from .server import LOOPBACK, Server, log
from .suites import AKE15_SETS, SIGNATURES, SUITES

_KINDS = (*SIGNATURES, *AKE15_SETS)


def _polynomial(path: str) -> BCNS:
    """The one list of 1024 numbers in a file of JSON, C or plain text."""
    text = read_small(path, 2**20).decode("utf-8-sig", errors="replace")
    lists = (re.findall(r"[^\s,;]+", part) for part in re.split(r"[][{}]", text))
    found = [items for items in lists if len(items) == N]
    if len(found) != 1:
        raise FileError(f"{path} must hold one list of {N} numbers, but has {len(found)}.")
    given: Any = found[0]
    return BCNS(a=given)


def _shared_options(arguments: argparse.Namespace) -> dict[str, Any]:
    bcns = None if arguments.bcns_a is None else _polynomial(arguments.bcns_a)
    return {"suites": arguments.suite, "bcns": bcns, "timeout": arguments.timeout}


def _keygen(arguments: argparse.Namespace) -> str:
    stem = (arguments.out or arguments.name).removesuffix(".key")
    private, public = f"{stem}.key", f"{stem}.pub"
    for path in (private, public):  # so that a refusal leaves no half of a pair
        if not arguments.overwrite and os.path.lexists(os.path.expanduser(path)):  # noqa: PTH111
            raise FileError(f"{path} exists. Choose another --out, or pass --overwrite.")
    key = new_key(as_choice(arguments.kind, "kind of key", _KINDS), arguments.name)
    key.save(private, overwrite=arguments.overwrite)
    key.public.save(public, overwrite=arguments.overwrite)
    return (
        f"Wrote {private}, which is secret, and {public} for peers to pin.\n"
        f"Fingerprint: {key.public.fingerprint}"
    )


def _echo(connection: Connection) -> None:
    try:
        with connection:
            while data := connection.recv():
                connection.sendall(data)
    except TLSError as error:
        log.warning("Lost a client. %s", error)


def _server(arguments: argparse.Namespace) -> NoReturn:
    logging.basicConfig(format="%(message)s", level=logging.INFO)
    with Server(
        arguments.key,
        clients=arguments.client,
        host=arguments.host,
        port=arguments.port,
        **_shared_options(arguments),
    ) as server:
        print("Listening on {} port {}.".format(*server.address), flush=True)
        log.info("Suites: %s.", ", ".join(map(str, server.suites)))
        while True:
            connection = server.accept()
            log.info("Accepted %s.", connection)
            threading.Thread(target=_echo, args=(connection,), daemon=True).start()


def _send_input(connection: Connection, message: str | None, failures: list[Exception]) -> None:
    try:
        if message is not None:
            connection.sendall(os.fsencode(message) + b"\n")
        else:  # not sys.stdin, whose lock this thread would hold while Python exits
            while data := os.read(0, 2**16):
                connection.sendall(data)
    except OSError as error:
        failures.append(error)
        connection.abort()
    with suppress(TLSError):
        connection.shutdown()


def _print_replies(connection: Connection, sender: threading.Thread) -> None:
    while True:
        still_typing = sender.is_alive()
        try:
            data = connection.recv()
        except TLSTimeoutError:
            if still_typing:
                continue
            raise
        if not data:
            return
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()


def _client(arguments: argparse.Namespace) -> NoReturn:
    address, failures = (arguments.host, arguments.port), list[Exception]()
    with connect(address, arguments.pin, key=arguments.key, **_shared_options(arguments)) as peer:
        print(f"Connected with {peer.suite} to {peer.peer}.", file=sys.stderr, flush=True)
        sender = threading.Thread(
            target=_send_input, args=(peer, arguments.message, failures), daemon=True
        )
        sender.start()
        try:
            _print_replies(peer, sender)
        finally:
            if failures:
                raise TLSError(f"Not all of the input was sent. {failures[0]}")
    sys.exit(0)  # standard output holds the server's bytes and nothing else


def _bench(arguments: argparse.Namespace) -> str:
    costs = time_handshakes(arguments.suites or None, arguments.seconds).values()
    if arguments.json:
        rows = [
            dataclasses.asdict(c) | {"total_ms": c.total_ms, "total_bytes": c.total_bytes}
            for c in costs
        ]
        return json.dumps(rows, indent=2)
    from tabulate import tabulate

    columns = {
        "suite": [c.suite for c in costs],
        "ms": [c.total_ms for c in costs],
        "client": [c.client_ms for c in costs],
        "server": [c.server_ms for c in costs],
        "lattice": [c.lattice_ms for c in costs],
        "share": [c.lattice_ms / c.total_ms for c in costs],
        "bytes": [c.total_bytes for c in costs],
        "from client": [c.client_bytes for c in costs],
        "from server": [c.server_bytes for c in costs],
    }
    return (
        tabulate(columns, headers="keys", floatfmt=("", *[".2f"] * 4, ".0%"))
        + "\n\nMedians for one handshake, with both ends in one thread and no network."
        + f"\npqlattice {__version__} on {processor()}."
    )


def _add_keygen_options(command: Command) -> None:
    command.add_argument("kind", metavar="KIND", help=", ".join(_KINDS))
    command.add_argument("name", metavar="NAME", help="the key's identity")
    command.add_argument(
        "--out", metavar="STEM", help="write STEM.key and STEM.pub (default: NAME)"
    )
    command.add_argument("--overwrite", action="store_true", help="replace files that exist")


def _add_connection_options(command: Command) -> None:
    add = command.add_argument
    add("--host", default=LOOPBACK, help="default: %(default)s")
    add("--port", default="4433", help="default: %(default)s")
    add("--suite", action="append", help="allow only this suite; may be repeated")
    add("--bcns-a", metavar="FILE", help=f"the {N} coefficients of the RLWE suites' polynomial a")
    add("--timeout", default="30", help="seconds to wait for the peer (default: %(default)s)")


def _add_server_options(command: Command) -> None:
    add = command.add_argument
    add("--key", action="append", required=True, help="a private key's file; may be repeated")
    add("--client", action="append", default=[], help="an AKE15 client's .pub; may be repeated")
    _add_connection_options(command)


def _add_client_options(command: Command) -> None:
    add = command.add_argument
    add("--pin", required=True, help="the server's certificate or static public key")
    add("--key", help="the client's static key, for AKE15")
    add("--message", help="send this line instead of standard input")
    _add_connection_options(command)


def _add_bench_options(command: Command) -> None:
    command.add_argument("suites", nargs="*", metavar="SUITE", help="default: all")
    command.add_argument("--seconds", default="3", help="time to spend (default: %(default)s)")
    command.add_argument("--json", action="store_true", help="print JSON instead of a table")


_COMMANDS = {
    "keygen": ("Write a private key, and the file that peers pin.", _add_keygen_options, _keygen),
    "server": ("Send each client's data back to it.", _add_server_options, _server),
    "client": ("Send standard input, and print what arrives.", _add_client_options, _client),
    "bench": ("Time each suite's handshake, and count its bytes.", _add_bench_options, _bench),
}


def main(argv: Sequence[str] | None = None) -> None:
    argv = sys.argv[1:] if argv is None else argv
    suites = textwrap.fill(f"suites: {', '.join(SUITES)}", break_on_hyphens=False)
    chooser = Command("tls", __doc__, suites)
    chooser.add_argument("command", choices=_COMMANDS, help="each has its own --help")
    name = chooser.parse_args(argv[:1]).command
    description, add_options, output = _COMMANDS[name]
    command = Command(f"tls {name}", description, suites)
    add_options(command)
    command.run(argv[1:], output)


if __name__ == "__main__":
    main()
