"""Two attacks that "Post-quantum key exchange - a new hope" warns of."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..encoding import pack, unpack
from ..errors import FormatError, ParameterError, shown
from ..inputs import BytesLike, as_bytes
from ..kem import kem
from ..reconciliation import HINT_BITS, cvp, lattice_point, rec_polynomial
from ..registry import parameters
from ..ring import Polynomial, Ring
from ..schemes import bcns
from ..schemes.newhope import NewHope, NewHopeScheme
from ..symmetric import SEED_SIZE, sha3_256
from .simulation import as_seed

_RING = Ring(bcns.N, bcns.Q)
_P = 211  # above 4 * 52, so that s + e is known once it is known modulo p
_ONE = [1] + [0] * (bcns.N - 1)


def _inverse(f: Polynomial, q: int) -> Polynomial:
    """f(X) f(-X) is a polynomial in X², so inverting it is a problem of half the size.

    Raises ValueError if f has no inverse.
    """
    if len(f) == 2:
        scale = pow(f[0] ** 2 + f[1] ** 2, -1, q)
        return [f[0] * scale % q, -f[1] * scale % q]
    ring, mirrored = Ring(len(f), q), [-x if i % 2 else x for i, x in enumerate(f)]
    spread = [0] * len(f)
    spread[::2] = _inverse(ring.multiply(f, mirrored)[::2], q)
    return ring.multiply(mirrored, spread)


class Backdoor:
    """A dishonest authority's BCNS, whose a is g/f for small f and g that are 1 modulo p.

    >>> backdoor = Backdoor(seed=1)
    >>> public_key, _ = kem(backdoor.params).keygen()
    >>> key, ciphertext = kem(backdoor.params).encaps(public_key)
    >>> backdoor.shared_key(public_key, ciphertext) == key
    True
    """

    def __init__(self, seed: int | None = None) -> None:
        rng = np.random.default_rng(as_seed(seed))
        while True:
            self.f, self.g = (_RING.add(_ONE, _P * rng.integers(-1, 2, bcns.N)) for _ in range(2))
            try:
                a = _RING.multiply(self.g, _inverse(self.f, bcns.Q))
                self._unmask = _inverse(_RING.subtract(a, _ONE), bcns.Q)
            except ValueError:
                continue
            self.params = bcns.BCNS(tuple(a))
            return

    def secret(self, public_key: BytesLike) -> Polynomial:
        """s from b = as + e. bf = gs + fe is small, and is s + e modulo p."""
        b = unpack(as_bytes(public_key, "public key", self.params.sizes().public_key), 32)
        s_plus_e = [(x + _P // 2) % _P - _P // 2 for x in _RING.centre(_RING.multiply(b, self.f))]
        s = _RING.centre(_RING.multiply(_RING.subtract(b, s_plus_e), self._unmask))
        if max(map(abs, s)) > _P // 4:
            raise FormatError("This public key was not made with the backdoored a.")
        return s

    def shared_key(self, public_key: BytesLike, ciphertext: BytesLike) -> bytes:
        """The key of an exchange, from its two messages alone."""
        victim, secret = kem(self.params), pack([x % 256 for x in self.secret(public_key)], 8)
        return victim.decaps(victim.import_secret(secret), ciphertext)


@dataclass(frozen=True, repr=False)
class StolenSecret:
    """The secret s' of a NewHope responder. `estimates` has the guess after each query."""

    scheme: NewHopeScheme
    estimates: list[Polynomial]

    @property
    def secret(self) -> Polynomial:
        return self.estimates[-1]

    def shared_key(self, public_key: BytesLike, ciphertext: BytesLike) -> bytes:
        """The key of any exchange in which the responder used this secret."""
        scheme, p = self.scheme, self.scheme.params
        b_hat, _ = scheme.decode_a(as_bytes(public_key, "public key", scheme.sizes.public_key))
        _, hints = scheme.decode_b(as_bytes(ciphertext, "ciphertext", scheme.sizes.ciphertext))
        v = scheme.ring.multiply(scheme.ring.inverse_ntt(b_hat), self.secret)
        return sha3_256(pack(rec_polynomial(v, hints, p.q, p.dimension), 1))

    def __repr__(self) -> str:
        return f"<A secret of {len(self.secret)} coefficients, from {len(self.estimates)} queries>"


def steal_reused_secret(params: str | NewHope, respond: Callable[[bytes], bytes]) -> StolenSecret:
    """Attack a responder that keeps its secret. `respond` turns a public key into its ciphertext.

    The public key b = c makes v = cs' + e'', and the hints give each group of v's coefficients to
    within a quarter of a cell, modulo the lattice. A small c leaves no doubt about the lattice
    point, and the estimate that it gives settles the point for a c that is twice as large.

    >>> server, coins = kem("newhope"), bytes(32)
    >>> steal_reused_secret("newhope", lambda public_key: server.encaps(public_key, coins)[1])
    <A secret of 1024 coefficients, from 7 queries>
    """
    p = parameters(params)
    if not isinstance(p, NewHope) or p.q < 64 * (p.k + 1):
        raise ParameterError(f"This attack needs NewHope with q >= 64(k + 1), not {shown(params)}.")
    scheme, estimates = p.reference(), []
    s, c = np.zeros((p.key_bits, p.dimension)), p.q // (8 * p.k)
    while c < 2 * p.q / 3:  # past q/3, the error is below a half
        ciphertext = respond(scheme.encode_a([c] * p.n, bytes(SEED_SIZE)))
        _, hints = scheme.decode_b(as_bytes(ciphertext, "ciphertext", scheme.sizes.ciphertext))
        for i, group in enumerate(s):
            seen = np.array(lattice_point(hints[i :: p.key_bits])) / 2**HINT_BITS
            surprise = seen - c * group / p.q
            group += (surprise - lattice_point(cvp(surprise.tolist()))) * p.q / c
        estimates.append(np.rint(s.T.ravel()).astype(int).tolist())
        c *= 2
    return StolenSecret(scheme, estimates)
