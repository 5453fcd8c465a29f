"""All contact with the private hooks of tlslite-ng 0.8.2. No global table of it is changed.

In TLS 1.2 the library believes that it runs a stock *carrier* suite with the same cipher and
signature. Only the wire shows our code point. The transcript hash covers the bytes on the wire,
so Finished authenticates the real suite.

The library's methods are generators, which yield 0 or 1 to wait and then their result.
"""

import copy
from collections.abc import Generator, Iterator
from typing import Any, NoReturn, TypeAlias

from tlslite import (  # type: ignore[import-untyped]
    TLSConnection,
    constants,
    errors,
    extensions,
    messages,
)

from ..ake import StaticKey
from ..errors import shown
from .adapters import Cipher, KeyExchange12, KeyExchange13, Offer, Pipe, Signer, Verifier
from .credentials import Certificate, CertifiedKey, Pin, fingerprint_of
from .errors import TLSError, from_alert
from .exchanges import Exchange, Reader
from .policy import ClientPolicy, ServerPolicy
from .settings import TLS12, TLS13, Settings
from .suites import TLS13_CODE, Suite, names_of

Steps: TypeAlias = Iterator[Any]
Alerts, Content = constants.AlertDescription, constants.ContentType
Extension, Handshake = constants.ExtensionType, constants.HandshakeType

_RECORD_TYPES = Content.change_cipher_spec, Content.alert, Content.handshake
_HYBRID_GROUP = constants.GroupName.x25519mlkem768
_NO_RENEGOTIATION = constants.CipherSuite.TLS_EMPTY_RENEGOTIATION_INFO_SCSV
_IDENTITY_EXTENSION = 0xFF11  # private use
_CARRIERS = {"ecdsa": 0xC02B, "rsa": 0xC02F}
_ANONYMOUS_CARRIER = 0x00A6
# We negotiate none of these, and the library's server fails on them.
_IGNORED_EXTENSIONS = Extension.alpn, Extension.tack, Extension.cert_type
_ECDSA, _RSA_PKCS1, _RSA_PSS = (4, 3), (4, 1), (8, 4)  # each with SHA-256
_SIGNATURE_SCHEMES = {"ecdsa": {_ECDSA}, "rsa": {_RSA_PKCS1, _RSA_PSS}}
_ALERT_FOR = {
    errors.TLSIllegalParameterException: "illegal_parameter",
    errors.TLSDecryptionFailed: "decrypt_error",
    errors.TLSUnexpectedMessage: "unexpected_message",
}


def _carrier(suite: Suite) -> int:
    if suite.version == "1.3" or not suite.post_quantum:
        return suite.code
    return _CARRIERS.get(suite.key_kind, _ANONYMOUS_CARRIER)


def _result(steps: Steps) -> Generator[int, None, Any]:
    for step in steps:
        if type(step) is not int:
            return step
        yield step
    raise AssertionError("tlslite-ng gave no result")


class Engine(TLSConnection):  # type: ignore[misc]
    """One end of a connection, over a pipe. Its steps raise only TLSError."""

    _EXCHANGE_MESSAGE: int
    _readBuffer: bytes
    version: tuple[int, int]

    def __init__(self) -> None:
        self.pipe = Pipe()
        super().__init__(self.pipe)
        self.sock = self._recordLayer._recordSocket.sock = self.pipe
        self._recordLayer._getCipherSettings = lambda suite: (16, 4, Cipher)
        self.suite: Suite | None = None
        self.peer: Pin | None = None
        self.exchange: Exchange | None = None
        self.established = False
        self._pushed_back: Any = None
        self._reading: Steps | None = None
        self.silent = False
        """Set once nothing more may be sent."""

    def handshake(self) -> Steps:
        yield from self._explained(self._handshake())
        self.established = True

    def receive(self, size: int) -> bytes | None:
        """Up to `size` bytes, b"" if the peer has closed in order, or None if the pipe is empty."""
        while not self._readBuffer and not self.closed:
            self._reading = self._reading or self._explained(self.readAsync(0))
            if type(next(self._reading, None)) is int:
                return None
            self._reading = None
        data, self._readBuffer = self._readBuffer[:size], self._readBuffer[size:]
        return bytes(data)

    def say_goodbye(self) -> None:
        self._send_alert(Alerts.close_notify, constants.AlertLevel.warning)

    @property
    def writable(self) -> bool:
        return not (self.closed or self.silent)

    def refuse(self, error: Exception) -> NoReturn:
        """Send the alert that answers this error, and end the connection."""
        if isinstance(error, TLSError):
            alert, reason = str(error.alert), str(error)
        elif isinstance(error, errors.TLSAbruptCloseError):
            alert, reason = "decode_error", "The peer hung up early, so its data may be cut short."
        else:  # on a malformed message the library fails with any built-in exception
            alert, reason = _ALERT_FOR.get(type(error), "decode_error"), ""
        self._send_alert(getattr(Alerts, alert), constants.AlertLevel.fatal)
        self._shutdown(False)
        raise self._failure(alert, reason) from error

    def _failure(self, alert: str, reason: str = "", remote: bool = False) -> TLSError:
        return from_alert(alert, reason, remote, None if self.established else self.suite)

    def _handshake(self) -> Steps:
        raise NotImplementedError

    def _send_alert(self, description: int, level: int) -> None:
        if self.version < TLS12:  # as the peer chose it, and SSL 2 has no alerts
            self.version = TLS12
        for _ in self._sendMsg(messages.Alert().create(description, level)):
            pass

    def _explained(self, steps: Steps) -> Steps:
        try:
            yield from steps
        except errors.TLSAlert as alert:
            name, remote = Alerts.toStr(alert.description), type(alert) is errors.TLSRemoteAlert
            raise self._failure(name, remote=remote) from alert
        except Exception as error:
            self.refuse(error)

    def _shutdown(self, resumable: bool) -> None:
        """The stock method drops the keys, which an alert may yet need."""
        self.closed = True

    def _sendMsg(self, message: Any, *arguments: Any, **options: Any) -> Steps:
        if self.silent:
            return iter(())
        self.silent = message.contentType == Content.alert and (
            message.description != Alerts.no_renegotiation
        )
        if isinstance(message, messages.HelloMessage):
            message = self._on_the_wire(copy.copy(message))
        steps: Steps = super()._sendMsg(message, *arguments, **options)
        return steps

    def _on_the_wire(self, hello: Any) -> Any:
        raise NotImplementedError

    def _getNextRecordFromSocket(self) -> Steps:
        while not self.pipe.incoming and not self.pipe.ended:
            yield 0
        # The library reads any unknown type as SSL 2. In TLS 1.3 it also takes an unprotected
        # close_notify before the first data, with which anyone could fake an empty stream.
        plain = () if self.established and self.version == TLS13 else _RECORD_TYPES
        if self.pipe.incoming and self.pipe.incoming[0] not in (*plain, Content.application_data):
            raise TLSError("The peer sent something that is not TLS.", "unexpected_message")
        yield from super()._getNextRecordFromSocket()

    def _getNextRecord(self) -> Steps:
        record, self._pushed_back = self._pushed_back, None
        steps: Steps = iter([record]) if record else super()._getNextRecord()
        return steps

    def _getMsg(self, content: Any, expected: Any = None, *arguments: Any) -> Steps:
        if self.exchange and expected == self._EXCHANGE_MESSAGE:
            header, parser = record = yield from _result(self._getNextRecord())
            if header.type == Content.handshake and parser.bytes[0] == expected:
                self._handshake_hash.update(parser.bytes)
                yield self._exchange_message(bytes(parser.bytes[4:]))
                return
            self._pushed_back = record  # the library answers alerts and stray messages
        yield from super()._getMsg(content, expected, *arguments)

    def _exchange_message(self, body: bytes) -> Any:
        return body

    def _in_place_of(self, stock: Any) -> Any:
        return KeyExchange12(self.exchange, stock) if self.exchange else stock

    def _getKEX(self, group: int, version: object) -> KeyExchange13:
        assert self.exchange
        return KeyExchange13(self.exchange)


class ClientEngine(Engine):
    _EXCHANGE_MESSAGE = Handshake.server_key_exchange

    def __init__(self, policy: ClientPolicy) -> None:
        super().__init__()
        self._policy = policy

    def _handshake(self) -> Steps:
        policy = self._policy
        signed = isinstance(policy.pin, Certificate)
        start = self.handshakeClientCert if signed else self.handshakeClientAnonymous
        yield from start(settings=Settings(policy.suites), async_=True)
        if not signed:
            self.peer = policy.pin  # only the owner of that key could have made Finished
        if self.peer is None:
            raise TLSError("The server showed no certificate.", "bad_certificate")

    def _start_exchange(self, suite: Suite) -> None:
        policy = self._policy
        stock = suite.classical == "dhe"
        self.exchange = None if stock else Exchange(suite, policy.bcns, policy.key, policy.pin)

    def _genKeyShareEntry(self, group: int, version: object) -> Any:
        self._start_exchange(next(s for s in self._policy.suites if s.version == "1.3"))
        share = self._getKEX(group, version).offer()
        return extensions.KeyShareEntry().create(group, share, None)

    def _on_the_wire(self, hello: Any) -> Any:
        hello.cipher_suites = [*(suite.code for suite in self._policy.suites), _NO_RENEGOTIATION]
        if isinstance(key := self._policy.key, StaticKey):
            identity = extensions.TLSExtension().create(_IDENTITY_EXTENSION, key.identity.encode())
            hello.extensions = [*hello.extensions, identity]
        self._solicited = {extension.extType for extension in hello.extensions}
        self._solicited |= {Extension.renegotiation_info, Extension.cookie}
        return hello

    def _getMsg(self, content: Any, expected: Any = None, *arguments: Any) -> Steps:
        message = yield from _result(super()._getMsg(content, expected, *arguments))
        if isinstance(message, messages.ServerHello):
            self._accept(message)
        elif isinstance(message, messages.CertificateVerify):
            assert self.suite
            allowed = _SIGNATURE_SCHEMES[self.suite.key_kind] - {_RSA_PKCS1}  # RFC 8446, 4.4.3
            if message.signatureAlgorithm not in allowed:
                raise TLSError("The server's signature is of the wrong kind.", "illegal_parameter")
        yield message

    def _failure(self, alert: str, reason: str = "", remote: bool = False) -> TLSError:
        if remote and not self.suite and alert in ("handshake_failure", "protocol_version"):
            offered = ", ".join(map(str, self._policy.suites))
            reason = f"No suite is in common. The server refused {offered}."
        return super()._failure(alert, reason, remote)

    def _accept(self, hello: Any) -> None:
        suite = next((s for s in self._policy.suites if s.code == hello.cipher_suite), None)
        if suite is None or (self.suite and suite != self.suite):
            raise TLSError(
                f"The server chose suite {hello.cipher_suite:#06x}, which we did not offer.",
                "illegal_parameter",
            )
        if any(extension.extType not in self._solicited for extension in hello.extensions or ()):
            raise TLSError("The server sent an extension unasked.", "unsupported_extension")
        self.suite = suite
        if suite.version == "1.2":
            # The library would follow this extension into TLS 1.3, even in a retry request.
            if hello.getExtension(Extension.supported_versions):
                raise TLSError("The server's version and suite disagree.", "illegal_parameter")
            self._start_exchange(suite)
            hello.cipher_suite = _carrier(suite)
        elif hasattr(hello.getExtension(Extension.key_share), "selected_group"):
            # P-256 is offered for the TLS 1.2 suites, so a server may ask to retry with it.
            raise TLSError(
                "The server asked for another group than X25519MLKEM768, which would not be "
                "post-quantum.",
                "handshake_failure",
            )

    def _exchange_message(self, body: bytes) -> Offer:
        assert self.suite
        assert self.exchange
        return Offer.read(_carrier(self.suite), body, self.exchange, not self.suite.mutual)

    def _getNextRecord(self) -> Steps:
        header, parser = record = yield from _result(super()._getNextRecord())
        if header.type == Content.handshake and parser.bytes[0] == Handshake.certificate:
            self._compare_with_pin(Reader(parser.bytes[4:]))
        yield record

    def _compare_with_pin(self, message: Reader) -> None:
        """This comes before the library parses the certificate, so it never reads a stranger's."""
        pin = self._policy.pin
        if self.version == TLS13:
            message.vector(1)
        chain = message.vector(3)
        der = chain and Reader(chain).vector(3)
        if isinstance(pin, Certificate) and der != pin.der:
            seen = f"has fingerprint {fingerprint_of(der)[:16]}" if der else "is missing"
            raise TLSError(
                f"The server's certificate {seen}, but the pinned one has {pin.fingerprint[:16]}.",
                "bad_certificate",
            )

    def _clientGetKeyFromChain(self, message: Any, settings: object, tack: None = None) -> Steps:
        """The signature is checked with the pinned key, whatever the message holds."""
        pin = self.peer = self._policy.pin
        assert isinstance(pin, Certificate)
        yield Verifier(pin), pin.chain, None

    def _clientKeyExchange(self, *arguments: Any) -> Steps:
        yield from super()._clientKeyExchange(*arguments[:-1], self._in_place_of(arguments[-1]))


class ServerEngine(Engine):
    _EXCHANGE_MESSAGE = Handshake.client_key_exchange

    def __init__(self, policy: ServerPolicy) -> None:
        super().__init__()
        self._policy = policy
        self._hello: Any = None

    def _handshake(self) -> Steps:
        """The library needs its settings and key first, so we read the hello and then replay it."""
        super()._handshakeStart(client=False)
        self.version = TLS12
        hello = yield from _result(self._getMsg(Content.handshake, Handshake.client_hello))
        self.suite = suite = self._choose(hello)
        key = self._policy.keys[suite.key_kind]
        credentials: dict[str, Any] = {"anon": True}
        if isinstance(key, CertifiedKey):
            credentials = {"certChain": key.public.chain, "privateKey": Signer(key)}
        else:
            self.peer = self._client_named_in(hello, suite)
        if suite.classical != "dhe":
            self.exchange = Exchange(suite, self._policy.bcns, key, self.peer)
        if suite.version == "1.2":
            renegotiation = {_NO_RENEGOTIATION}.intersection(hello.cipher_suites)
            hello.cipher_suites = [_carrier(suite), *renegotiation]
        self._hello = hello
        yield from self.handshakeServerAsync(settings=Settings([suite]), **credentials)

    def _choose(self, hello: Any) -> Suite:
        def listed(extension: int, field: str) -> list[Any]:
            return getattr(hello.getExtension(extension), field, None) or []

        schemes = set(listed(Extension.signature_algorithms, "sigalgs"))
        hybrid = TLS13 in listed(Extension.supported_versions, "versions") and (
            _HYBRID_GROUP in listed(Extension.supported_groups, "groups")
        )
        for suite in self._policy.suites:
            if (
                suite.code in hello.cipher_suites
                and (hybrid or suite.version == "1.2")
                and (suite.mutual or schemes & _SIGNATURE_SCHEMES[suite.key_kind])
            ):
                return suite
        offered = [code for code in hello.cipher_suites if hybrid or code != TLS13_CODE]
        raise TLSError(
            f"No suite is in common. The client offers {names_of(offered)}, and the server has "
            f"{', '.join(map(str, self._policy.suites))}.",
            "handshake_failure",
        )

    def _client_named_in(self, hello: Any, suite: Suite) -> Pin:
        extension = hello.getExtension(_IDENTITY_EXTENSION)
        if extension is None:
            raise TLSError("The client gave no identity.", "missing_extension")
        identity = bytes(extension.extData)
        if client := self._policy.clients.get((suite.key_kind, identity)):
            return client
        raise TLSError(
            f"No {suite} key is pinned for the client {shown(identity.decode(errors='replace'))}.",
            "unknown_psk_identity",
        )

    def _handshakeStart(self, client: bool) -> None:
        """It has run, and would now clear the transcript."""

    def _getMsg(self, *arguments: Any) -> Steps:
        hello, self._hello = self._hello, None
        message = hello or (yield from _result(super()._getMsg(*arguments)))
        if isinstance(message, messages.ClientHello):
            for extension in _IGNORED_EXTENSIONS:
                message._removeExt(extension)
        yield message

    def _on_the_wire(self, hello: Any) -> Any:
        assert self.suite
        hello.cipher_suite = self.suite.code
        return hello

    def _KEMEncaps(self, group: int, share: bytes) -> tuple[bytearray, Any]:
        secret, answer = self._getKEX(group, TLS13).answer(share)
        return secret, extensions.KeyShareEntry().create(group, answer, None)

    def _serverCertKeyExchange(self, *arguments: Any) -> Steps:
        exchange = self._in_place_of(arguments[4])
        yield from super()._serverCertKeyExchange(*arguments[:4], exchange, *arguments[5:])

    def _serverAnonKeyExchange(self, hello: Any, stock: Any, carrier: int) -> Steps:
        yield from super()._serverAnonKeyExchange(hello, self._in_place_of(stock), carrier)
