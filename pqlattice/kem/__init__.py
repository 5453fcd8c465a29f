"""Running a parameter set: the choice of backend, batches and single-use secrets."""

from ..registry import parameters
from ..schemes.base import Parameters
from .batches import Batch
from .core import KEM
from .prepared import PreparedKey
from .saber_layers import SaberKE, SaberPKE
from .single_use import SingleUseSecret, SingleUseSecrets

__all__ = [
    "KEM",
    "Batch",
    "PreparedKey",
    "SaberKE",
    "SaberPKE",
    "SingleUseSecret",
    "SingleUseSecrets",
    "kem",
]


def kem(params: str | Parameters, backend: str = "auto") -> KEM:
    """A running implementation of a named or custom set.

    "auto" takes the fastest backend that can run the set. A named backend never falls back.

    >>> newhope = kem("newhope")
    >>> public_key, secret_key = newhope.keygen()
    >>> key, ciphertext = newhope.encaps(public_key)
    >>> newhope.decaps(secret_key, ciphertext) == key
    True
    """
    return KEM(parameters(params), backend)
