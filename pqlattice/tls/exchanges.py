"""Each key exchange and its wire format. docs/tls.md gives the layouts.

One side makes an offer, the other answers it, and the first finishes. In TLS 1.2 the server offers
and in TLS 1.3 the client does. An exchange joins the messages and secrets of its parts.
"""

import time
from abc import ABC, abstractmethod
from array import array
from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar

from cryptography.hazmat.primitives.asymmetric import ec, x25519
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from ..ake import StaticKey, StaticPublicKey, ake
from ..errors import FormatError, shown
from ..kem import kem
from ..schemes.bcns import BCNS
from .errors import TLSError
from .suites import Suite

_Result = TypeVar("_Result")
_NAMED_P256 = b"\x03\x00\x17"  # RFC 8422, section 5.4

# Expanding the LWE matrix costs more than ten handshakes.
_kem, _ake = lru_cache(maxsize=16)(kem), lru_cache(maxsize=16)(ake)


class Reader:
    """The fields of one message, in order."""

    def __init__(self, data: bytes) -> None:
        self._data, self.position = bytes(data), 0

    def take(self, size: int) -> bytes:
        start, self.position = self.position, self.position + size
        if self.position > len(self._data):
            raise TLSError("The peer's handshake message is cut short.", "decode_error")
        return self._data[start : self.position]

    def vector(self, length_size: int) -> bytes:
        return self.take(int.from_bytes(self.take(length_size)))

    def end(self) -> None:
        if self.position != len(self._data):
            raise TLSError("The peer's handshake message is too long.", "decode_error")


def _vector(data: bytes, length_size: int) -> bytes:
    return len(data).to_bytes(length_size) + data


class Part(ABC):
    """Reading is apart from computing, so that a signature is checked before any secret is used."""

    lattice_seconds = 0.0
    _received: bytes

    @abstractmethod
    def offer(self) -> bytes: ...

    @abstractmethod
    def read_offer(self, reader: Reader) -> None: ...

    @abstractmethod
    def answer(self) -> tuple[bytes, bytes]:
        """The secret and the message."""

    def read_answer(self, reader: Reader) -> None:
        self.read_offer(reader)

    @abstractmethod
    def finish(self) -> bytes: ...

    def _lattice(self, step: Callable[..., _Result], *arguments: Any) -> _Result:
        start = time.perf_counter()
        try:
            return step(*arguments)
        except FormatError as error:
            raise TLSError(f"The peer's share is invalid. {error}", "illegal_parameter") from None
        finally:
            self.lattice_seconds += time.perf_counter() - start


class _Curve(Part):
    @abstractmethod
    def _new_point(self) -> bytes: ...

    @abstractmethod
    def _shared(self) -> bytes: ...

    def offer(self) -> bytes:
        return self._new_point()

    def answer(self) -> tuple[bytes, bytes]:
        point = self._new_point()
        return self.finish(), point

    def finish(self) -> bytes:
        try:
            return self._shared()
        except ValueError:
            raise TLSError("The peer's curve point is invalid.", "illegal_parameter") from None


class _P256(_Curve):
    def _new_point(self) -> bytes:
        self._key = ec.generate_private_key(ec.SECP256R1())
        point = self._key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        return _vector(point, 1)

    def _shared(self) -> bytes:
        peer = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), self._received)
        return self._key.exchange(ec.ECDH(), peer)

    def offer(self) -> bytes:
        return _NAMED_P256 + self._new_point()

    def read_offer(self, reader: Reader) -> None:
        if reader.take(len(_NAMED_P256)) != _NAMED_P256:
            raise TLSError("The server chose a curve other than P-256.", "illegal_parameter")
        self.read_answer(reader)

    def read_answer(self, reader: Reader) -> None:
        self._received = reader.vector(1)


class _X25519(_Curve):
    def _new_point(self) -> bytes:
        self._key = x25519.X25519PrivateKey.generate()
        return self._key.public_key().public_bytes_raw()

    def _shared(self) -> bytes:
        return self._key.exchange(x25519.X25519PublicKey.from_public_bytes(self._received))

    def read_offer(self, reader: Reader) -> None:
        self._received = reader.take(32)


class _BareKEM(Part):
    """A public key and a ciphertext, with no lengths."""

    def __init__(self, params: str | BCNS) -> None:
        self._kem = _kem(params)

    def _write(self, message: bytes) -> bytes:
        return message

    def _read(self, reader: Reader, size: int) -> bytes:
        return reader.take(size)

    def offer(self) -> bytes:
        public_key, self._secret = self._lattice(self._kem.keygen)
        return self._write(public_key)

    def read_offer(self, reader: Reader) -> None:
        self._received = self._read(reader, self._kem.sizes.public_key)

    def answer(self) -> tuple[bytes, bytes]:
        key, ciphertext = self._lattice(self._kem.encaps, self._received)
        return key, self._write(ciphertext)

    def read_answer(self, reader: Reader) -> None:
        self._received = self._read(reader, self._kem.sizes.ciphertext)

    def finish(self) -> bytes:
        return self._lattice(self._kem.decaps, self._secret, self._received)


class _LWE(_BareKEM):
    """The sent values and then any hints, each after a 16-bit length.

    In both sets a ciphertext's values are as long as a public key.
    """

    def _reordered(self, values: bytes) -> bytes:
        return values

    def _write(self, message: bytes) -> bytes:
        size = self._kem.sizes.public_key
        fields = self._reordered(message[:size]), message[size:]
        return b"".join(_vector(field, 2) for field in fields if field)

    def _read(self, reader: Reader, size: int) -> bytes:
        values = reader.vector(2)
        hints = reader.vector(2) if size > self._kem.sizes.public_key else b""
        if len(values) != self._kem.sizes.public_key or len(values + hints) != size:
            raise TLSError("The peer's lattice share has the wrong length.", "decode_error")
        return self._reordered(values) + hints


class _RLWE(_LWE):
    def _reordered(self, values: bytes) -> bytes:
        """The KEM's words are little-endian, and the BCNS authors send them big-endian."""
        words = array("I", values)
        words.byteswap()
        return words.tobytes()


class _AKE15(Part):
    """Each side sends its identity and its message, after 24-bit lengths."""

    def __init__(self, key: StaticKey, peer: StaticPublicKey) -> None:
        self._ake, self._key, self._peer = _ake(key.params), key, peer

    def _write(self, message: bytes) -> bytes:
        return _vector(self._key.identity.encode(), 3) + _vector(message, 3)

    def offer(self) -> bytes:
        message, self._pending = self._lattice(self._ake.initiate, self._key, self._peer)
        return self._write(message)

    def read_offer(self, reader: Reader) -> None:
        identity, self._received = reader.vector(3), reader.vector(3)
        if identity != self._peer.identity.encode():
            raise TLSError(
                f"The peer calls itself {shown(identity.decode(errors='replace'))}, "
                f"but its pinned key is for {shown(self._peer.identity)}.",
                "unknown_psk_identity",
            )

    def answer(self) -> tuple[bytes, bytes]:
        key, reply = self._lattice(self._ake.respond, self._key, self._peer, self._received)
        return key, self._write(reply)

    def finish(self) -> bytes:
        return self._lattice(self._ake.finish, self._pending, self._received)


class Exchange:
    """One run of a suite's key exchange. Only AKE15 uses the key and the peer."""

    def __init__(self, suite: Suite, bcns: BCNS, key: object, peer: object) -> None:
        self._parts: list[Part] = [_P256()] if suite.classical == "ecdhe" else []
        if isinstance(key, StaticKey) and isinstance(peer, StaticPublicKey):
            self._parts.append(_AKE15(key, peer))
        elif suite.lattice == "ml-kem-768":
            self._parts += [_BareKEM(suite.lattice), _X25519()]
        elif suite.lattice:
            self._parts.append(_RLWE(bcns) if suite.lattice == "bcns" else _LWE(suite.lattice))

    @property
    def lattice_seconds(self) -> float:
        return sum(part.lattice_seconds for part in self._parts)

    def offer(self) -> bytes:
        return b"".join(part.offer() for part in self._parts)

    def read_offer(self, reader: Reader) -> None:
        for part in self._parts:
            part.read_offer(reader)

    def answer(self) -> tuple[bytes, bytes]:
        secrets, messages = zip(*(part.answer() for part in self._parts), strict=True)
        return b"".join(secrets), b"".join(messages)

    def finish(self, answer: bytes) -> bytes:
        reader = Reader(answer)
        for part in self._parts:
            part.read_answer(reader)
        reader.end()
        return b"".join(part.finish() for part in self._parts)
