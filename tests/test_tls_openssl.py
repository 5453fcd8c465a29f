"""X25519MLKEM768 against OpenSSL 3.5 or later, found in $PQLATTICE_OPENSSL or on PATH."""

import os
import re
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from tls_helpers import child, key, tls


@pytest.fixture(scope="module")
def openssl():
    named = os.environ.get("PQLATTICE_OPENSSL")
    program = shutil.which(named or "openssl")
    version = subprocess.check_output([program, "version"], text=True) if program else ""
    found = re.match(r"OpenSSL (\d+)\.(\d+)", version)
    if not found or tuple(map(int, found.groups())) < (3, 5):
        assert not named, f"PQLATTICE_OPENSSL is {named}, which is not OpenSSL 3.5 or later"
        pytest.skip("no OpenSSL 3.5 or later is on PATH, and PQLATTICE_OPENSSL is not set")
    return program


@contextmanager
def reversing_server(openssl, folder, kind, groups):
    key(kind).save(folder / "key")
    options = "-accept", "127.0.0.1:0", "-cert", folder / "key", "-groups", groups, "-rev"
    with child(openssl, "s_server", *options) as process:
        line = next(line for line in process.stdout if line.startswith(b"ACCEPT"))
        yield "127.0.0.1", int(line.rpartition(b":")[2])


def their_client(openssl, folder, kind, server, groups):
    key(kind).public.save(folder / "pin")
    address = "{}:{}".format(*server.address)
    options = "-groups", groups, "-CAfile", folder / "pin", "-verify_return_error", "-quiet"
    return child(openssl, "s_client", "-connect", address, "-alpn", "h2", *options)


@pytest.mark.parametrize("kind", ["ecdsa", "rsa"])
def test_our_client(openssl, tmp_path, kind):
    with (
        reversing_server(openssl, tmp_path, kind, "X25519MLKEM768") as address,
        tls.connect(address, key(kind).public) as client,
    ):
        client.sendall(b"lattice\n")
        assert (client.suite.name, client.recv(100)) == (f"x25519mlkem768-{kind}", b"ecittal\n")


@pytest.mark.parametrize(
    ("kind", "groups"),
    [("ecdsa", "X25519MLKEM768"), ("rsa", "X25519MLKEM768"), ("ecdsa", "X25519:X25519MLKEM768")],
    ids=["ecdsa", "rsa", "after a retry request"],
)
def test_our_server(openssl, tmp_path, kind, groups):
    with (
        tls.Server(key(kind)) as server,
        their_client(openssl, tmp_path, kind, server, groups) as process,
    ):
        process.stdin.write(b"ping\n")
        process.stdin.flush()
        with server.accept(20) as peer:
            assert (peer.suite.name, peer.recv(100)) == (f"x25519mlkem768-{kind}", b"ping\n")
            peer.sendall(b"pong\n")
        assert process.communicate(timeout=20)[0] == b"pong\n"


@pytest.mark.parametrize("groups", ["P-256", "X25519"])
def test_neither_side_falls_back_to_a_classical_group(openssl, tmp_path, groups):
    with reversing_server(openssl, tmp_path, "ecdsa", groups) as address:
        with pytest.raises(tls.TLSError) as caught:
            tls.connect(address, key("ecdsa").public)
        assert caught.value.alert == "handshake_failure"
    with (
        tls.Server(key("ecdsa")) as server,
        their_client(openssl, tmp_path, "ecdsa", server, groups) as process,
    ):
        assert b"alert handshake failure" in process.communicate(timeout=20)[1]
