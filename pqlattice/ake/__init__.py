"""Authenticated key exchange with static keys."""

from ..registry import parameters
from ..schemes.base import Parameters
from .exchange import AKE, PendingExchange
from .keys import StaticKey, StaticPublicKey

__all__ = ["AKE", "PendingExchange", "StaticKey", "StaticPublicKey", "ake"]


def ake(params: str | Parameters, backend: str = "auto", sampler: str = "auto") -> AKE:
    """A running AKE15. `sampler` draws the noise of deviation β; "auto" is constant-time.

    >>> exchange = ake("ake15-5")
    >>> alice, bob = exchange.keygen("alice"), exchange.keygen("bob")
    >>> message, pending = exchange.initiate(alice, bob.public)
    >>> key, reply = exchange.respond(bob, alice.public, message)
    >>> exchange.finish(pending, reply) == key
    True
    """
    return AKE(parameters(params), backend, sampler)
