"""Our key exchanges and cryptography's primitives, in the shapes that tlslite-ng calls.

Its own AES and signatures are Python: slow, and their timing depends on the key.
"""

import errno
from types import SimpleNamespace
from typing import Any

from cryptography.exceptions import InvalidSignature, InvalidTag
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, padding, utils
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from tlslite import messages  # type: ignore[import-untyped]
from tlslite.constants import ContentType, HandshakeType  # type: ignore[import-untyped]

from .credentials import Certificate, CertifiedKey
from .errors import TLSError
from .exchanges import Exchange, Reader


class Pipe:
    """Two buffers in place of a socket. tlslite-ng yields 0 when it finds the pipe empty."""

    def __init__(self) -> None:
        self.incoming, self.outgoing, self.ended = bytearray(), bytearray(), False

    def put(self, data: bytes) -> None:
        """What the peer sent. As from a socket, no bytes mean the end."""
        self.incoming += data
        self.ended = not data

    def take(self) -> bytes:
        data, self.outgoing = bytes(self.outgoing), bytearray()
        return data

    def recv(self, size: int) -> bytearray:
        if not self.incoming and not self.ended:
            raise BlockingIOError(errno.EAGAIN, "")
        data = self.incoming[:size]
        del self.incoming[:size]
        return data

    def send(self, data: bytes) -> int:
        self.outgoing += data
        return len(data)

    def flush(self) -> None:
        pass


class Cipher:
    name, implementation = "aes128gcm", "cryptography"
    isAEAD, isBlockCipher, nonceLength, tagLength = True, False, 12, 16

    def __init__(self, key: bytes, implementations: object) -> None:
        self._aead = AESGCM(bytes(key))

    def seal(self, nonce: bytes, plaintext: bytes, header: bytes) -> bytearray:
        return bytearray(self._aead.encrypt(nonce, plaintext, header))

    def open(self, nonce: bytes, ciphertext: bytes, header: bytes) -> bytearray | None:
        try:
            return bytearray(self._aead.decrypt(nonce, ciphertext, header))
        except InvalidTag:
            return None


def _scheme(kind: str, rsa_padding: object) -> tuple[Any, ...]:
    digest = utils.Prehashed(hashes.SHA256())
    if kind == "ecdsa":
        return (ec.ECDSA(digest),)
    if rsa_padding == "pss":
        return padding.PSS(padding.MGF1(hashes.SHA256()), padding.PSS.DIGEST_LENGTH), digest
    return padding.PKCS1v15(), digest


class Verifier:
    """Checks signatures of SHA-256 digests, which are the only ones that we offer."""

    curve_name = "NIST256p"
    public_key = private_key = SimpleNamespace(curve=SimpleNamespace(baselen=32))

    def __init__(self, certificate: Certificate) -> None:
        self.key_type = certificate.kind
        self._public: Any = certificate.public_key

    def verify(
        self, signature: bytes, digest: bytes, padding: object = None, *_: object, **__: object
    ) -> bool:
        try:
            self._public.verify(bytes(signature), bytes(digest), *_scheme(self.key_type, padding))
        except (InvalidSignature, ValueError):
            raise TLSError("The server's signature is wrong.", "decrypt_error") from None
        return True


class Signer(Verifier):
    def __init__(self, key: CertifiedKey) -> None:
        super().__init__(key.public)
        self._private: Any = key.private_key

    def sign(self, digest: bytes, padding: object = None, *_: object, **__: object) -> bytearray:
        return bytearray(self._private.sign(bytes(digest), *_scheme(self.key_type, padding)))


class Offer(messages.ServerKeyExchange):  # type: ignore[misc]
    """A ServerKeyExchange around any parameters. The base class signs and writes it."""

    def __init__(self, carrier: int, params: bytes) -> None:
        super().__init__(carrier, (3, 3))
        self._params = params

    def writeParams(self) -> bytearray:
        return bytearray(self._params)

    @classmethod
    def read(cls, carrier: int, body: bytes, exchange: Exchange, signed: bool) -> "Offer":
        reader = Reader(body)
        exchange.read_offer(reader)
        offer = cls(carrier, body[: reader.position])
        if signed:
            offer.hashAlg, offer.signAlg = reader.take(2)
            offer.signature = reader.vector(2)
        reader.end()
        return offer


class KeyExchange12:
    """A TLS 1.2 key exchange. The stock one that it replaces still signs the offer."""

    def __init__(self, exchange: Exchange, stock: Any) -> None:
        self._exchange, self._stock = exchange, stock

    def makeServerKeyExchange(self, signature_scheme: str | None = None) -> Offer:
        offer = Offer(self._stock.cipherSuite, self._exchange.offer())
        if signature_scheme:
            self._stock.signServerKeyExchange(offer, signature_scheme)
        return offer

    def processServerKeyExchange(self, public_key: object, offer: Offer) -> bytearray:
        secret, self._answer = self._exchange.answer()
        return bytearray(secret)

    def makeClientKeyExchange(self) -> Any:
        header = bytearray([HandshakeType.client_key_exchange]) + len(self._answer).to_bytes(3)
        return messages.Message(ContentType.handshake, header + self._answer)

    def processClientKeyExchange(self, body: bytes) -> bytearray:
        return bytearray(self._exchange.finish(body))


class KeyExchange13:
    """A TLS 1.3 key share. The exchange keeps its own secrets."""

    def __init__(self, exchange: Exchange) -> None:
        self._exchange = exchange

    def offer(self) -> bytearray:
        return bytearray(self._exchange.offer())

    def answer(self, share: bytes) -> tuple[bytearray, bytearray]:
        reader = Reader(share)
        self._exchange.read_offer(reader)
        reader.end()
        secret, answer = self._exchange.answer()
        return bytearray(secret), bytearray(answer)

    def calc_shared_key(self, private: None, share: bytes) -> bytearray:
        return bytearray(self._exchange.finish(share))
