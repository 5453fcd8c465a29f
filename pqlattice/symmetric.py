"""The hashes and streams of the reference implementations."""

import hashlib
from collections.abc import Iterator

from .encoding import unpack

SEED_SIZE = 32


def sha3_256(data: bytes) -> bytes:
    return hashlib.sha3_256(data).digest()


def sha3_512(data: bytes) -> bytes:
    return hashlib.sha3_512(data).digest()


def hash_fields(*fields: bytes) -> bytes:
    """SHA-256 of the fields, each after its length in four little-endian bytes."""
    digest = hashlib.sha256()
    for field in fields:
        digest.update(len(field).to_bytes(4, "little"))
        digest.update(field)
    return digest.digest()


def shake256(data: bytes, size: int) -> bytes:
    return hashlib.shake_256(data).digest(size)


def shake128(data: bytes, size: int) -> bytes:
    return hashlib.shake_128(data).digest(size)


def shake128_fields(data: bytes, bits: int) -> Iterator[int]:
    """SHAKE-128's endless output, cut into fields. hashlib can only start again, so we double."""
    start, end = 0, 48 * bits
    while True:
        yield from unpack(shake128(data, end)[start:], bits)
        start, end = end, 2 * end


def chacha20(key: bytes, nonce: bytes, size: int) -> bytes:
    """The ChaCha20 key stream, with an 8-byte nonce and a block counter from 0."""
    from Crypto.Cipher import ChaCha20

    return ChaCha20.new(key=key, nonce=nonce).encrypt(bytes(size))
