"""Connections over loopback, and the checks before them."""

import os
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import pytest
from tls_helpers import (
    ALERT,
    HANDSHAKE,
    client_options,
    connected,
    engines,
    key,
    raw_socket,
    read_all,
    record,
    server_options,
    tls,
)

import pqlattice as pq

BOTH_VERSIONS = ["lwe-ecdsa", "x25519mlkem768-ecdsa"]


@pytest.fixture
def server():
    with tls.Server(**server_options("lwe-ecdsa")) as server:
        yield server


def assert_serves(server):
    with tls.connect(server.address, key("ecdsa").public) as client, server.accept(10) as peer:
        client.sendall(b"still here")
        assert peer.recv(100) == b"still here"


def test_each_side_knows_whom_it_verified():
    with connected("ake15-3") as (client, peer):
        assert (client.peer.identity, peer.peer.identity) == ("server", "client")
    with connected("lwe-rsa") as (client, peer):
        assert (client.peer, peer.peer) == (key("rsa").public, None)


@pytest.mark.parametrize("suite", BOTH_VERSIONS)
def test_it_acts_like_a_socket(suite):
    with connected(suite) as (client, peer):
        assert client.getpeername()[0] == "127.0.0.1"
        peer.settimeout(0.01)
        with pytest.raises(TimeoutError):
            peer.recv(1)
        peer.settimeout(10)
        assert [client.send(b""), client.send(bytearray(b"ab"))] == [0, 2]
        client.sendall(np.arange(8, dtype=np.uint8).reshape(2, 4)[:, ::2])
        with pytest.raises(pq.FormatError, match="must be bytes"):
            client.sendall("text")
        assert peer.recv(1) == b"a"
        peer.sendall(b"last words")
        client.shutdown()
        with pytest.raises(tls.TLSError, match="closed for sending"):
            client.sendall(b"more")
        assert read_all(peer) == b"b\0\2\4\6"
        assert read_all(client) == b"last words"
        assert client.recv(1) == b""
    with pytest.raises(tls.TLSError, match="closed"):
        client.recv(1)


def test_both_directions_can_be_full_at_once():
    data = os.urandom(2**20) * 12
    with connected("lwe-ecdsa") as (client, peer), ThreadPoolExecutor() as pool:
        pool.submit(lambda: (client.sendall(data), client.shutdown()))
        echoed = pool.submit(read_all, client)
        while chunk := peer.recv(2**16):
            peer.sendall(chunk)
        assert echoed.result() == data


@pytest.mark.parametrize("suite", BOTH_VERSIONS)
def test_an_exception_does_not_pass_for_the_end_of_the_data(suite):
    with connected(suite) as (client, peer):
        client.sendall(b"half")
        with pytest.raises(KeyError), client:
            raise KeyError
        assert peer.recv(10) == b"half"
        for _ in range(2):
            with pytest.raises(tls.TLSError, match="cut short"):
                peer.recv(10)


@pytest.mark.parametrize("suite", BOTH_VERSIONS)
def test_a_forged_record(suite):
    with connected(suite) as (client, peer):
        client._socket.sendall(record(23, bytes(40)))
        for end in (peer, client):
            with pytest.raises(tls.TLSError) as caught:
                end.recv(10)
            assert (caught.value.alert, caught.value.remote) == ("bad_record_mac", end is client)


def test_the_server_listens_only_on_loopback(server):
    assert server.address[0] == "127.0.0.1"
    with pytest.raises(pq.ParameterError, match="host is empty"):
        tls.Server(key("ecdsa"), host="")
    with pytest.raises(tls.TLSError, match="Cannot listen"):
        tls.Server(key("ecdsa"), port=server.address[1])


def test_refused_clients_are_logged_and_others_are_served(server, caplog):
    for options, alert in [
        ({"pin": key("ecdsa", copy=1).public}, "bad_certificate"),
        (client_options("ecdhe-ecdsa"), "handshake_failure"),
    ]:
        with pytest.raises(tls.TLSError) as caught:
            tls.connect(server.address, **options)
        assert caught.value.alert == alert
        assert_serves(server)
    assert "The client offers ecdhe-ecdsa, and the server has lwe-ecdsa" in caplog.text
    with pytest.raises(tls.TLSTimeoutError):
        server.accept(0.01)


def test_a_hello_that_stops_midway(server):
    client, _ = engines("lwe-ecdsa")
    next(client.handshake())
    with raw_socket(server) as sock:
        sock.sendall(client.pipe.take()[:-10])
        sock.shutdown(socket.SHUT_WR)
        assert sock.recv(100) == record(ALERT, bytes([2, 50]))  # decode_error
    assert_serves(server)


def test_an_endless_hello(server):
    with raw_socket(server) as sock:
        sock.sendall(record(HANDSHAKE, b"\x01\xff\xff\xff" + bytes(2**18)))
        assert sock.recv(100) == record(ALERT, bytes([2, 47]))  # illegal_parameter
    assert_serves(server)


def test_silent_clients_block_nobody(monkeypatch):
    monkeypatch.setattr("pqlattice.tls.server.BACKLOG", 4)
    with tls.Server(key("ecdsa"), timeout=1000) as server, ExitStack() as stack:
        silent = [stack.enter_context(raw_socket(server)) for _ in range(6)]
        assert_serves(server)
        assert silent[0].recv(1) == b""


@pytest.mark.parametrize("drip", [b"", b"\x16"])
def test_a_silent_or_slow_client_times_out(drip):
    with tls.Server(key("ecdsa"), timeout=0.1) as server, raw_socket(server) as sock:
        sock.settimeout(0.02)
        for _ in range(500):  # the record that the drops announce has 5654 bytes
            try:
                sock.sendall(drip)
                assert sock.recv(1) == b""
                break
            except TimeoutError:
                continue
            except ConnectionError:
                break
        else:
            pytest.fail("the server kept waiting")


def test_a_silent_or_absent_server():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        with pytest.raises(tls.TLSError, match="Cannot connect"):
            tls.connect(listener.getsockname(), key("ecdsa").public)
        listener.listen()
        with pytest.raises(tls.TLSTimeoutError, match="handshake"):
            tls.connect(listener.getsockname(), key("ecdsa").public, timeout=0.05)


def test_closing_the_server_ends_a_wait(server):
    threading.Timer(0.02, server.close).start()
    with pytest.raises(tls.TLSError, match="closed"):
        server.accept(10)


@pytest.mark.parametrize("pin", [None, False, True, [], b"", ""])
def test_no_value_turns_verification_off(server, pin):
    with pytest.raises(pq.Error) as caught:
        tls.connect(server.address, pin)
    assert not isinstance(caught.value, tls.TLSError)


@pytest.mark.parametrize(
    ("suite", "changes", "words"),
    [
        ("lwe-ecdsa", {"suites": "lwe-ecdsa,ecdhe-ecdsa"}, "fall back"),
        ("lwe-ecdsa", {"suites": []}, "at least one"),
        ("lwe-ecdsa", {"suites": "lwe-ecdas"}, "Did you mean 'lwe-ecdsa'"),
        ("lwe-ecdsa", {"suites": "lwe-rsa"}, "an rsa key"),
        ("lwe-ecdsa", {"bcns": pq.BCNS()}, "Only the RLWE"),
        ("lwe-ecdsa", {"timeout": 0}, "timeout"),
        ("rlwe-ecdsa", {"bcns": [1] * 1024}, "BCNS"),
    ],
)
def test_options_that_neither_side_takes(server, suite, changes, words):
    with pytest.raises(pq.ParameterError, match=words):
        tls.connect(server.address, **client_options(suite) | changes)
    with pytest.raises(pq.ParameterError, match=words):
        tls.Server(**server_options(suite) | changes)


def test_keys_that_do_not_fit_together(server):
    static, client, signing = key("ake15-3"), key("ake15-3", "client"), key("ecdsa")
    for pin, own, words in [
        (static.public, None, "same set"),
        (static.public, key("ake15-1"), "same set"),
        (signing.public, client, "Only the AKE15"),
        (signing, None, "not CertifiedKey"),
    ]:
        with pytest.raises(pq.ParameterError, match=words):
            tls.connect(server.address, pin, key=own)
    for keys, clients, words in [
        ([], [], "needs a key"),
        (static, [], "clients' public keys"),
        (signing, client.public, "No suite"),
        (signing, signing.public, "No suite"),
        ([signing, static], client.public, "would let in"),
        ([signing, key("ecdsa", copy=1)], [], "two ecdsa keys"),
        (static, [client.public, key("ake15-3", "client", 1).public], "Two clients"),
    ]:
        with pytest.raises(pq.ParameterError, match=words):
            tls.Server(keys, clients=clients)
