"""Handshakes in memory: their bytes, and how each kind of bad input ends."""

import hashlib
import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tls_helpers import (
    ALERT,
    APPLICATION_DATA,
    CERTIFICATE,
    CLIENT_HELLO,
    CLIENT_KEY_EXCHANGE,
    HANDSHAKE,
    SERVER_HELLO,
    SERVER_KEY_EXCHANGE,
    editing,
    engines,
    flipping,
    key,
    plain_messages,
    record,
    records,
    shake,
    tls,
)

import pqlattice as pq

TLS13 = "x25519mlkem768-ecdsa"
SIGNED = ["lwe-ecdsa", "lwe-ecdhe-rsa", "rlwe-rsa", "rlwe-ecdhe-ecdsa"]
AKE = "ake15-3"
# The random value that marks a retry request: RFC 8446, section 4.1.3.
RETRY = hashlib.sha256(b"HelloRetryRequest").digest()


def sent_bodies(suite):
    outcome = shake(*engines(suite))
    assert outcome[:2] == (None, None)
    return dict(m for flight in outcome.flights for m in plain_messages(flight)[0])


def assert_refused(ends, relay, by, alert, words=""):
    """One end sends the alert, the other reports it, and neither can send data."""
    outcome = shake(*ends, relay)
    sender, receiver = outcome[:2] if by == "client" else outcome[1::-1]
    assert (sender.alert, sender.remote) == (alert, False)
    assert (receiver.alert, receiver.remote) == (alert, True)
    assert words in str(sender)
    assert not any(end.established or end.writable for end in ends)
    if (3, 4) not in (end.version for end in ends):  # TLS 1.3 also gives its handshake this type
        assert APPLICATION_DATA not in dict(records(b"".join(outcome.flights)))


def test_rlwe_messages_have_the_layout_of_the_bcns_authors():
    for suite, code, offer_size, answer_size in [
        ("rlwe-rsa", "d000", 4490, 4232),
        ("rlwe-ecdhe-rsa", "d002", 4559, 4298),
    ]:
        bodies = sent_bodies(suite)
        assert bodies[SERVER_HELLO][35:37].hex() == code
        assert 4 + len(bodies[SERVER_KEY_EXCHANGE]) == offer_size
        assert 4 + len(bodies[CLIENT_KEY_EXCHANGE]) == answer_size


def test_an_rlwe_share_is_big_endian_and_uses_the_given_polynomial():
    """With a = 0 the share is the noise itself, which is small in only one byte order."""
    zero = {"bcns": pq.BCNS(a=[0] * 1024)}
    flight = shake(*engines("rlwe-ecdsa", zero, zero)).flights[1]
    share = dict(plain_messages(flight)[0])[SERVER_KEY_EXCHANGE][2:4098]
    words = [int.from_bytes(share[i : i + 4]) for i in range(0, 4096, 4)]
    assert 0 < max(min(word, 2**32 - 1 - word) for word in words) <= 52


@pytest.mark.parametrize(("suite", "sizes"), [("lwe-ecdhe-ecdsa", (32, 17)), (TLS13, (32, 32))])
def test_a_hybrid_secret_joins_both_halves(suite, sizes):
    from pqlattice.tls.exchanges import Exchange, Reader

    first, second = (Exchange(tls.SUITES[suite], pq.BCNS(), None, None) for _ in range(2))
    second.read_offer(Reader(first.offer()))
    secret, answer = second.answer()
    assert first.finish(answer) == secret
    assert len(secret) == sum(sizes)


@pytest.mark.parametrize("suite", [*SIGNED, TLS13, "x25519mlkem768-rsa", "dhe-rsa"])
def test_a_wrong_certificate(suite):
    other = key(tls.SUITES[suite].key_kind, copy=1).public
    ends = engines(suite, {"pin": other})
    assert_refused(ends, bytes, "client", "bad_certificate", other.fingerprint[:16])


@pytest.mark.parametrize("suite", ["lwe-ecdsa", "lwe-rsa", TLS13, "x25519mlkem768-rsa"])
def test_the_right_certificate_without_its_key(suite, monkeypatch):
    from pqlattice.tls import adapters, hooks

    impostor = adapters.Signer(key(tls.SUITES[suite].key_kind, copy=1))
    monkeypatch.setattr(hooks, "Signer", lambda key: impostor)
    assert_refused(engines(suite), bytes, "client", "decrypt_error", "signature")


def test_no_certificate():
    relay = editing(CERTIFICATE, lambda body: bytes(3))
    assert_refused(engines("lwe-ecdsa"), relay, "client", "bad_certificate", "missing")


@pytest.mark.parametrize("suite", [AKE, "ake15-rs-1"])
@pytest.mark.parametrize("impostor", ["client", "server"])
def test_a_wrong_static_key(suite, impostor):
    wrong = key(suite, impostor, copy=1)
    changes = {impostor: {"key" if impostor == "client" else "keys": wrong}}
    assert_refused(engines(suite, **changes), bytes, "server", "bad_record_mac", "static key")


def test_an_unknown_identity():
    stranger = key(AKE, "stranger")
    ends = engines(AKE, client={"key": stranger})
    assert_refused(ends, bytes, "server", "unknown_psk_identity", "strang")
    ends = engines(AKE, server={"keys": stranger})
    assert_refused(ends, bytes, "client", "unknown_psk_identity", "strang")


def test_different_polynomials():
    ends = engines("rlwe-ecdsa", {"bcns": pq.BCNS(a=range(0, 2**32, 2**22))})
    assert_refused(ends, bytes, "server", "bad_record_mac", "polynomial a")


@pytest.mark.parametrize(
    ("offered", "served"),
    [
        *itertools.permutations(["lwe-ecdsa", TLS13, "ecdhe-ecdsa", AKE], 2),
        ("lwe-rsa", "lwe-ecdsa"),
        ("x25519mlkem768-rsa", TLS13),
    ],
)
def test_no_common_suite(offered, served):
    ends = engines(offered)[0], engines(served)[1]
    assert_refused(ends, bytes, "server", "handshake_failure", served)


def test_the_defaults_are_post_quantum_and_meet_any_such_server():
    for served in [TLS13, "lwe-ecdsa", "lwe-ecdhe-ecdsa"]:
        for side in ("client", "server"):
            ends = engines(served, **{side: {"suites": None}})
            assert shake(*ends)[:2] == (None, None)
            assert ends[0].suite.name == ends[1].suite.name == served
    for served in ["ecdhe-ecdsa", "rlwe-ecdsa"]:
        for side in ("client", "server"):
            ends = engines(served, **{side: {"suites": None}})
            assert_refused(ends, bytes, "server", "handshake_failure")


@pytest.mark.parametrize("code", ["c02b", "00a6", "00ff", "1302"])
def test_a_server_cannot_choose_a_carrier_or_any_other_suite(code):
    relay = editing(SERVER_HELLO, lambda body: body[:35] + bytes.fromhex(code) + body[37:])
    assert_refused(engines("lwe-ecdsa"), relay, "client", "illegal_parameter", code)


def test_a_server_cannot_retry_with_a_classical_group():
    ask_for_p256 = bytes.fromhex("000c 002b00020304 003300020017")
    relay = editing(SERVER_HELLO, lambda body: body[:2] + RETRY + body[34:70] + ask_for_p256)
    ends = engines(TLS13, {"suites": None})
    assert_refused(ends, relay, "client", "handshake_failure", "post-quantum")


def test_removing_the_hybrid_from_the_offer_is_noticed():
    both = {"suites": ["lwe-ecdhe-ecdsa", "lwe-ecdsa"]}
    relay = editing(CLIENT_HELLO, lambda b: b[:34] + b[34:].replace(b"\xff\x04", b"\xff\x02", 1))
    assert_refused(engines("lwe-ecdsa", both, both), relay, "server", "bad_record_mac")


@pytest.mark.parametrize("suite", [*SIGNED, AKE])
@pytest.mark.parametrize("change", [lambda b: b[:-1], lambda b: b[:9], lambda b: b + b"\0"])
@pytest.mark.parametrize(
    ("kind", "reader"), [(SERVER_KEY_EXCHANGE, "client"), (CLIENT_KEY_EXCHANGE, "server")]
)
def test_a_key_exchange_of_the_wrong_length(suite, change, kind, reader):
    assert_refused(engines(suite), editing(kind, change), reader, "decode_error")


@pytest.mark.parametrize("suite", ["lwe-ecdsa", TLS13, AKE])
@pytest.mark.parametrize(("kind", "reader"), [(CLIENT_HELLO, "server"), (SERVER_HELLO, "client")])
def test_a_truncated_hello(suite, kind, reader):
    assert_refused(engines(suite), editing(kind, lambda body: body[:-3]), reader, "decode_error")


@pytest.mark.parametrize(
    ("suite", "kind", "position", "by", "alert"),
    [
        *((s, SERVER_KEY_EXCHANGE, 1000, "client", "decrypt_error") for s in SIGNED),
        *((s, CLIENT_KEY_EXCHANGE, 1000, "server", "bad_record_mac") for s in [*SIGNED, AKE]),
        (AKE, SERVER_KEY_EXCHANGE, 1000, "server", "bad_record_mac"),
        ("lwe-ecdhe-ecdsa", SERVER_KEY_EXCHANGE, 2, "client", "illegal_parameter"),
        ("lwe-ecdhe-ecdsa", CLIENT_KEY_EXCHANGE, 10, "server", "illegal_parameter"),
        (TLS13, SERVER_HELLO, 500, "client", "bad_record_mac"),
        (TLS13, CLIENT_HELLO, 10, "client", "bad_record_mac"),
    ],
)
def test_an_altered_message(suite, kind, position, by, alert):
    assert_refused(engines(suite), editing(kind, flipping(position)), by, alert)


def test_an_ml_kem_key_out_of_range():
    relay = editing(CLIENT_HELLO, lambda body: body[:500] + b"\xff" * 6 + body[506:])
    assert_refused(engines(TLS13), relay, "server", "illegal_parameter", "share is invalid")


@pytest.mark.parametrize("data", [b"GET / HTTP/1.1\r\n\r\n", b"\x80\x2e\x01\x03\x03"])
def test_another_protocol(data):
    def relay(flight):
        return data if flight[0] == HANDSHAKE else flight

    assert_refused(engines("lwe-ecdsa"), relay, "server", "unexpected_message", "not TLS")


def with_extension(end, number, data):
    """Make one end put this extension in its hello, in place of any of the same type."""
    from tlslite.extensions import TLSExtension

    on_the_wire = end._on_the_wire

    def changed(hello):
        others = [extension for extension in hello.extensions if extension.extType != number]
        hello.extensions = [*others, TLSExtension().create(number, data)]
        return on_the_wire(hello)

    end._on_the_wire = changed


@pytest.mark.parametrize("suite", ["lwe-ecdsa", TLS13])
@pytest.mark.parametrize(
    ("number", "data"), [(16, b"\0\3\2h2"), (0xF300, b""), (9, b"")], ids=["alpn", "tack", "type"]
)
def test_the_server_ignores_extensions_that_it_does_not_negotiate(suite, number, data):
    client, server = engines(suite)
    with_extension(client, number, data)
    assert shake(client, server)[:2] == (None, None)


@pytest.mark.parametrize(
    ("number", "data", "alert"),
    [
        (41, b"\0\0", "unsupported_extension"),  # a pre-shared key, which skips the certificate
        (16, b"\0\3\2h2", "unsupported_extension"),  # an application protocol
        (51, b"", "decode_error"),  # an empty key share
    ],
)
def test_extensions_that_a_server_may_not_send(number, data, alert):
    ends = engines(TLS13)
    with_extension(ends[1], number, data)
    assert_refused(ends, bytes, "client", alert)


def test_a_retry_request_with_a_certificate_type():
    cert_type = bytes.fromhex("0006 000900020101")
    relay = editing(SERVER_HELLO, lambda body: body[:2] + RETRY + body[34:38] + cert_type)
    assert_refused(engines("rlwe-rsa"), relay, "client", "decode_error")


@pytest.mark.parametrize("number", [43, 11], ids=["versions", "point formats"])
def test_an_empty_extension_from_the_client(number):
    ends = engines("lwe-ecdsa", {"suites": None})
    with_extension(ends[0], number, b"")
    assert_refused(ends, bytes, "server", "decode_error")


@pytest.mark.parametrize("scheme", [(4, 1), (4, 3), (0, 1)], ids=["pkcs1", "ecdsa", "no hash"])
def test_a_signature_of_the_wrong_kind(scheme, monkeypatch):
    from tlslite.messages import CertificateVerify

    create = CertificateVerify.create
    monkeypatch.setattr(CertificateVerify, "create", lambda m, data, _: create(m, data, scheme))
    assert_refused(engines("x25519mlkem768-rsa"), bytes, "client", "illegal_parameter", "kind")


def test_a_certificate_of_an_unknown_algorithm():
    ecdsa_with_sha256, unknown = map(bytes.fromhex, ["2a8648ce3d040302", "2a8648ce3d04037f"])
    relay = editing(CERTIFICATE, lambda body: body.replace(ecdsa_with_sha256, unknown))
    assert_refused(engines("lwe-ecdsa"), relay, "client", "bad_certificate")
    with pytest.raises(pq.FormatError, match="algorithm"):
        tls.Certificate(key("ecdsa").public.der.replace(ecdsa_with_sha256, unknown))


@pytest.mark.parametrize("suite", ["lwe-ecdsa", TLS13])
def test_a_forged_goodbye_is_not_an_empty_stream(suite):
    for end in range(2):
        ends = engines(suite)
        assert shake(*ends)[:2] == (None, None)
        ends[end].pipe.put(record(ALERT, b"\x01\x00"))
        with pytest.raises(tls.TLSError):
            ends[end].receive(1)


@given(st.sampled_from(["lwe-ecdhe-ecdsa", TLS13, "ake15-1"]), st.integers(0, 1), st.data())
def test_no_change_to_a_hello_goes_unnoticed(suite, side, data):
    position = data.draw(st.integers(0, 2**16))
    relay = editing(1 + side, lambda body: flipping(position % len(body))(body))
    outcome = shake(*engines(suite), relay)
    assert outcome.client
    assert outcome.server


def test_the_benchmark_counts_the_bytes_on_the_wire():
    costs = tls.time_handshakes(["LWE_RSA", "dhe-rsa", "ake15-1"], seconds=0)
    assert list(costs) == ["lwe-rsa", "dhe-rsa", "ake15-1"]
    flights = shake(*engines("lwe-rsa")).flights
    assert costs["lwe-rsa"].client_bytes == len(b"".join(flights[::2]))
    assert 5120 + 5248 < costs["ake15-1"].total_bytes < 5120 + 5248 + 500
    assert costs["dhe-rsa"].lattice_ms == 0 < costs["lwe-rsa"].lattice_ms
