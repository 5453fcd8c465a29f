"""The Fujisaki-Okamoto transform with implicit rejection, which Saber and ML-KEM share."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from ..symmetric import SEED_SIZE, sha3_256, sha3_512
from .base import Scheme, Sizes

N = 256
"""The degree of both families' rings, and the bits in a message."""

MESSAGE_SIZE = HASH_SIZE = 32
MAX_RUNNABLE_RANK = 32


class Encryption(ABC):
    """A public-key encryption scheme for 32-byte messages, with 32 coins for each encryption."""

    sizes: Sizes
    keygen_coins_size: int

    @abstractmethod
    def keygen(self, coins: bytes) -> tuple[bytes, bytes]: ...

    @abstractmethod
    def expand_public(self, public_key: bytes) -> Any:
        """The matrix and the public vector."""

    @abstractmethod
    def expand_secret(self, secret_key: bytes) -> Any: ...

    @abstractmethod
    def encrypt(self, public: Any, message: bytes, coins: bytes) -> bytes: ...

    @abstractmethod
    def decrypt(self, secret: Any, ciphertext: bytes) -> bytes: ...


def kem_sizes(encryption: Sizes) -> Sizes:
    """A KEM's secret key is the encryption's, the public key, its hash, and z."""
    secret_key = encryption.secret_key + encryption.public_key + HASH_SIZE + SEED_SIZE
    return Sizes(encryption.public_key, secret_key, encryption.ciphertext, key=32)


class ExpandedKey(NamedTuple):
    public: Any
    public_key_hash: bytes
    secret: Any = None
    z: bytes = b""


class FujisakiOkamoto(Scheme):
    """FIPS 203's Algorithms 16 to 18 and the Saber paper's 4 and 5. They differ in three hooks."""

    encaps_coins_size = MESSAGE_SIZE

    def __init__(self, encryption: Encryption) -> None:
        self.encryption = encryption
        self.sizes = kem_sizes(encryption.sizes)
        self.keygen_coins_size = encryption.keygen_coins_size + SEED_SIZE

    @abstractmethod
    def message(self, coins: bytes) -> bytes: ...

    @abstractmethod
    def accepted(self, pre_key: bytes, ciphertext: bytes) -> bytes: ...

    @abstractmethod
    def rejected(self, z: bytes, ciphertext: bytes) -> bytes: ...

    def keygen(self, coins: bytes) -> tuple[bytes, bytes]:
        public_key, s = self.encryption.keygen(coins[:-SEED_SIZE])
        return public_key, s + public_key + sha3_256(public_key) + coins[-SEED_SIZE:]

    def split(self, secret_key: bytes) -> tuple[bytes, bytes, bytes, bytes]:
        """s, the public key, its hash, and z."""
        end = self.encryption.sizes.secret_key
        return secret_key[:end], secret_key[end:-64], secret_key[-64:-32], secret_key[-32:]

    def prepare_public(self, public_key: bytes) -> ExpandedKey:
        return ExpandedKey(self.encryption.expand_public(public_key), sha3_256(public_key))

    def prepare_secret(self, secret_key: bytes) -> ExpandedKey:
        s, public_key, h, z = self.split(secret_key)
        secret = self.encryption.expand_secret(s)
        return ExpandedKey(self.encryption.expand_public(public_key), h, secret, z)

    def _encrypt(self, key: ExpandedKey, m: bytes) -> tuple[bytes, bytes]:
        digest = sha3_512(m + key.public_key_hash)
        pre_key, r = digest[:32], digest[32:]
        return pre_key, self.encryption.encrypt(key.public, m, r)

    def encaps_prepared(self, key: ExpandedKey, coins: bytes) -> tuple[bytes, bytes]:
        pre_key, ciphertext = self._encrypt(key, self.message(coins))
        return self.accepted(pre_key, ciphertext), ciphertext

    def decaps_prepared(self, key: ExpandedKey, ciphertext: bytes) -> bytes:
        pre_key, again = self._encrypt(key, self.encryption.decrypt(key.secret, ciphertext))
        if again != ciphertext:
            return self.rejected(key.z, ciphertext)
        return self.accepted(pre_key, ciphertext)

    def encaps(self, public_key: bytes, coins: bytes) -> tuple[bytes, bytes]:
        return self.encaps_prepared(self.prepare_public(public_key), coins)

    def decaps(self, secret_key: bytes, ciphertext: bytes) -> bytes:
        return self.decaps_prepared(self.prepare_secret(secret_key), ciphertext)

    def check_secret_key(self, secret_key: bytes) -> None:
        self.prepare_secret(secret_key)
