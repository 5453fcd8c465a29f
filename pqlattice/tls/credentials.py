"""What a party proves itself with, and what its peer pins."""

import datetime
import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias, TypeVar

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from tlslite import X509, X509CertChain  # type: ignore[import-untyped]

from ..ake import StaticKey, StaticPublicKey, ake
from ..errors import FileError, FormatError, ParameterError, shown
from ..files import FilePath, read_small, write_new
from ..inputs import as_choice
from ..registry import name_of
from .suites import AKE15_SETS, SIGNATURES

_Pem = TypeVar("_Pem")
_Json = TypeVar("_Json")

_FILE_LIMIT = 2**21
_RSA_BITS = 3072  # as in the papers, and level with P-256
_NO_EXPIRY = datetime.datetime(9999, 12, 31, 23, 59, 59)  # RFC 5280, section 4.1.2.5


def fingerprint_of(der: bytes) -> str:
    return hashlib.sha256(der).hexdigest()


@dataclass(frozen=True, repr=False)
class Certificate:
    """An X.509 certificate to pin. The pin is its bytes: names, dates and issuers play no part."""

    der: bytes

    def __post_init__(self) -> None:
        key = self.public_key
        if not (
            (isinstance(key, rsa.RSAPublicKey) and 2048 <= key.key_size <= 8192)
            or (isinstance(key, ec.EllipticCurvePublicKey) and key.curve.name == "secp256r1")
        ):
            raise FormatError("The certificate's key must be P-256, or RSA of 2048 to 8192 bits.")
        if self.chain.x509List[0].certAlg != self.kind:
            raise FormatError("The certificate's RSA key must not be restricted to PSS.")

    @cached_property
    def chain(self) -> Any:
        """The certificate as tlslite-ng holds it."""
        parsed = X509()
        try:
            parsed.parseBinary(self.der)
        except (KeyError, SyntaxError):
            raise FormatError("The certificate uses an algorithm that tlslite-ng lacks.") from None
        return X509CertChain([parsed])

    @cached_property
    def public_key(self) -> object:
        try:
            return x509.load_der_x509_certificate(self.der).public_key()
        except (ValueError, TypeError, UnsupportedAlgorithm, x509.InvalidVersion):
            raise FormatError("The certificate is not one that X.509 can read.") from None

    @property
    def kind(self) -> str:
        return "rsa" if isinstance(self.public_key, rsa.RSAPublicKey) else "ecdsa"

    @property
    def fingerprint(self) -> str:
        """SHA-256 of the certificate, in hexadecimal."""
        return fingerprint_of(self.der)

    def __repr__(self) -> str:
        return f"<Certificate {self.kind} {self.fingerprint[:16]}>"

    def pem(self) -> bytes:
        return x509.load_der_x509_certificate(self.der).public_bytes(serialization.Encoding.PEM)

    def save(self, path: FilePath, overwrite: bool = False) -> None:
        write_new(path, self.pem(), private=False, overwrite=overwrite)

    @classmethod
    def load(cls, path: FilePath) -> "Certificate":
        """The first certificate in a PEM file."""
        return cls._from_pem(read_small(path, _FILE_LIMIT), path)

    @classmethod
    def _from_pem(cls, data: bytes, path: FilePath) -> "Certificate":
        try:
            certificate = x509.load_pem_x509_certificate(data)
        except (ValueError, x509.InvalidVersion):
            raise FileError(f"{path} holds no readable PEM certificate.") from None
        return cls(certificate.public_bytes(serialization.Encoding.DER))


@dataclass(frozen=True)
class CertifiedKey:
    """A server's signing key, and the certificate for it that clients pin."""

    private_key: rsa.RSAPrivateKey | ec.EllipticCurvePrivateKey = field(repr=False)
    public: Certificate

    def __post_init__(self) -> None:
        if self.private_key.public_key() != self.public.public_key:
            raise FormatError("The certificate is not for this private key.")

    @classmethod
    def generate(cls, name: str, kind: str = "ecdsa") -> "CertifiedKey":
        """A new P-256 ("ecdsa") or RSA-3072 ("rsa") key, with a self-signed certificate."""
        if not (isinstance(name, str) and name.isprintable() and 0 < len(name.encode()) <= 64):
            raise ParameterError(f"The name is {shown(name)}, but must be 1 to 64 bytes of text.")
        key = (
            rsa.generate_private_key(65537, _RSA_BITS)
            if as_choice(kind, "kind of key", SIGNATURES) == "rsa"
            else ec.generate_private_key(ec.SECP256R1())
        )
        subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
        certificate = x509.CertificateBuilder(
            issuer_name=subject,
            subject_name=subject,
            public_key=key.public_key(),
            serial_number=x509.random_serial_number(),
            not_valid_before=datetime.datetime.now(datetime.UTC).replace(tzinfo=None)
            - datetime.timedelta(days=1),
            not_valid_after=_NO_EXPIRY,
        ).sign(key, hashes.SHA256())
        return cls(key, Certificate(certificate.public_bytes(serialization.Encoding.DER)))

    def save(self, path: FilePath, overwrite: bool = False) -> None:
        """Write the key and its certificate to one PEM file that only its owner can read."""
        pem = self.private_key.private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption(),
        )
        write_new(path, pem + self.public.pem(), private=True, overwrite=overwrite)

    @classmethod
    def load(cls, path: FilePath) -> "CertifiedKey":
        """From a PEM file that holds both the key and its certificate."""
        return cls._from_pem(read_small(path, _FILE_LIMIT), path)

    @classmethod
    def _from_pem(cls, data: bytes, path: FilePath) -> "CertifiedKey":
        try:
            key = serialization.load_pem_private_key(data, password=None)
        except (ValueError, TypeError, UnsupportedAlgorithm):
            raise FileError(f"{path} holds no readable, unencrypted private key.") from None
        if b"CERTIFICATE-----" not in data:
            raise FileError(f"{path} holds a key but no certificate. Append the certificate.")
        if not isinstance(key, rsa.RSAPrivateKey | ec.EllipticCurvePrivateKey):
            raise FileError(f"The key in {path} must be ECDSA or RSA.")
        return cls(key, Certificate._from_pem(data, path))


Key: TypeAlias = CertifiedKey | StaticKey
Pin: TypeAlias = Certificate | StaticPublicKey


def new_key(kind: str, name: str) -> Key:
    return CertifiedKey.generate(name, kind) if kind in SIGNATURES else ake(kind).keygen(name)


def kind_of(pin: Pin) -> str:
    """The `key_kind` of the suites that this key serves."""
    if isinstance(pin, Certificate):
        return pin.kind
    if (name := name_of(pin.params)) not in AKE15_SETS:
        raise ParameterError(f"Only the named AKE15 sets have a suite, and {name} is not one.")
    return name


def _from_file(
    path: FilePath,
    from_pem: Callable[[bytes, FilePath], _Pem],
    from_json: Callable[[bytes, FilePath], _Json],
) -> _Pem | _Json:
    """The file is read only once, as it may be a pipe."""
    data = read_small(path, _FILE_LIMIT)
    if b"{" in data[:8]:
        return from_json(data, path)
    if b"-----BEGIN" not in data:
        raise FileError(f"{path} is neither PEM text nor an AKE15 key. `keygen` writes both kinds.")
    return from_pem(data, path)


def load_key(key: Key | FilePath) -> Key:
    """The private key of either kind in a file. A key is returned as it is."""
    if isinstance(key, Key):
        return key
    if not isinstance(key, str | os.PathLike):
        raise ParameterError(
            f"A key must be a CertifiedKey, a StaticKey or a path, not {type(key).__name__}."
        )
    return _from_file(key, CertifiedKey._from_pem, StaticKey.from_json)


def load_pin(pin: Pin | FilePath) -> Pin:
    """The certificate or static public key in a file. Either is returned as it is."""
    if isinstance(pin, Pin):
        return pin
    if not isinstance(pin, str | os.PathLike):
        raise ParameterError(
            "The peer is always verified, so its pin must be a Certificate, a StaticPublicKey "
            f"or a path, not {type(pin).__name__}."
        )
    return _from_file(pin, Certificate._from_pem, StaticPublicKey.from_json)
