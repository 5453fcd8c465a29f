"""The two passively secure layers beneath Saber's KEM."""

from collections.abc import Iterable
from os import urandom

from ..errors import ParameterError
from ..inputs import BytesLike, as_bytes
from ..registry import name_of, parameters
from ..schemes.fujisaki_okamoto import MESSAGE_SIZE
from ..schemes.saber import Saber, SaberEncryption, SaberKeyExchange
from ..symmetric import SEED_SIZE
from .batches import Batch, batch_coins, check_pairing, joined
from .core import KEM


def _saber(params: str | Saber) -> Saber:
    chosen = parameters(params)
    if not isinstance(chosen, Saber):
        raise ParameterError(f"{name_of(chosen)} is not a Saber set, such as 'saber'.")
    return chosen


class SaberKE(KEM):
    """The Diffie-Hellman-style exchange Saber.KE. Its secrets are single-use.

    >>> exchange = SaberKE("saber")
    >>> public_key, secret_key = exchange.keygen()
    >>> key, reply = exchange.encaps(public_key)
    >>> exchange.decaps(secret_key, reply) == key
    True
    """

    def __init__(self, params: str | Saber = "saber", backend: str = "auto") -> None:
        chosen = _saber(params)
        super().__init__(chosen, backend, SaberKeyExchange(chosen))

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return SaberKE, (self.params, self._requested_backend)


class SaberPKE:
    """The encryption Saber.PKE, for messages of 32 bytes.

    It resists only chosen plaintexts: whoever can learn how chosen ciphertexts decrypt can recover
    the secret key.

    >>> pke = SaberPKE("saber")
    >>> public_key, secret_key = pke.keygen()
    >>> pke.decrypt(secret_key, pke.encrypt(public_key, b"thirty-two bytes, not one fewer!"))
    b'thirty-two bytes, not one fewer!'
    """

    def __init__(self, params: str | Saber = "saber", backend: str = "auto") -> None:
        self.params = _saber(params)
        self._kem = KEM(self.params, backend, SaberEncryption(self.params))
        self.backend, self.sizes = self._kem.backend, self._kem.sizes
        self.keygen, self.keygen_batch = self._kem.keygen, self._kem.keygen_batch
        self.decrypt, self.decrypt_batch = self._kem.decaps, self._kem.decaps_batch

    def __repr__(self) -> str:
        return f"<SaberPKE {self.params} on {self.backend}>"

    def encrypt(self, public_key: BytesLike, message: BytesLike, coins: BytesLike = None) -> bytes:
        r = urandom(SEED_SIZE) if coins is None else as_bytes(coins, "coins", SEED_SIZE)
        return self._kem.encaps(public_key, as_bytes(message, "message", MESSAGE_SIZE) + r)[1]

    def encrypt_batch(
        self,
        public_keys: Iterable[BytesLike],
        messages: Iterable[BytesLike],
        coins: BytesLike = None,
    ) -> Batch:
        keys = Batch(
            joined(public_keys, "public key", self.sizes.public_key), self.sizes.public_key
        )
        texts = Batch(joined(messages, "message", MESSAGE_SIZE), MESSAGE_SIZE)
        check_pairing(len(texts), "messages", len(keys))
        seeds = Batch(batch_coins(coins, len(keys), SEED_SIZE), SEED_SIZE)
        return self._kem.encaps_batch(keys, map(bytes.__add__, texts, seeds))[1]
