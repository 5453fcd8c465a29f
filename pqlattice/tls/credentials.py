"""What a party proves itself with, and what its peer pins."""

import datetime
import hashlib
from dataclasses import dataclass, field
from functools import cached_property

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from ..errors import FormatError, ParameterError, shown
from ..inputs import as_choice
from .suites import SIGNATURES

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
