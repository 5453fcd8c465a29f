"""The lattice steps of "Authenticated key exchange from ideal lattices", as docs/ake15.md
reconstructs it. pqlattice.ake puts them in order, with the hashes."""

import dataclasses
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, NoReturn

from ..distributions import Gaussian, precise
from ..encoding import pack, packed_size, require_below, unpack
from ..errors import ParameterError
from ..inputs import as_real
from ..problems import LWE, AuthenticatedFailure, format_integer, require_power_of_two
from ..ring import Polynomial, Ring
from ..samplers.base import Method
from ..samplers.constant_time import ConstantTime
from ..samplers.sampler import method_for, native_sampler
from ..symmetric import SEED_SIZE, chacha20, shake128_fields
from .base import Parameters, Sizes

if TYPE_CHECKING:
    from .._native.ake import NativeSteps

LABEL = b"pqlattice AKE15 a"
MAX_MEAN_TRIES = 1000

_BASE_SIGMA = 1 / math.sqrt(2 * math.log(2))  # of the BLISS sampler; the paper's are multiples
_ALPHA = 4 * _BASE_SIGMA
_COIN_BITS = 126


@dataclass(frozen=True)
class AKESizes(Sizes):
    """The keys are static ones, and the ciphertext is the responder's reply (y, w)."""

    first_message: int


@dataclass(frozen=True)
class AKE15(Parameters):
    """Deviations are `alpha` for static keys, `gamma` for H1 and `beta` for ephemeral keys.

    Without `tau`, β floods the static key. With it, rejection sampling hides the key, and takes
    M = exp(12/τ + 1/2τ²) tries. No field has a default, because no set is a safe choice for all.
    """

    n: int
    q: int
    alpha: float
    gamma: float
    beta: float
    tau: float | None = None

    def __post_init__(self) -> None:
        self._check_integer("n", 8, 2**15)
        self._check_integer("q", 3, 2**128)
        require_power_of_two(self.n, "n")
        for name, most in (("alpha", 1024), ("gamma", 1024), ("beta", 1e17)):
            sigma = as_real(getattr(self, name), name, 0.5, most)
            object.__setattr__(self, name, sigma)
            if 64 * sigma > self.q:
                raise ParameterError(
                    f"{name} is {sigma:g}, but must be below q/64, and q is "
                    f"{format_integer(self.q)}. (In Python, 2^64 is 66: write 2**64 or '2^64'.)"
                )
        flooding = str(self.tau).strip().lower() == "none"
        object.__setattr__(self, "tau", None if flooding else as_real(self.tau, "tau", 1, 1e6))

    @property
    def log_tries(self) -> float:
        """ln M."""
        return 12 / self.tau + 1 / (2 * self.tau**2) if self.tau else 0.0

    @property
    def shift_norm(self) -> float:
        """The root mean square of ||v||, where v = (sc, ec) is what β has to hide."""
        return math.sqrt(2) * self.n * self.alpha * self.gamma

    def log2_leak(self) -> float:
        """log2 of how far one session's z = v + (r, f) is from χ_β, for v of typical length.

        It is the mass by which χ_β exceeds M times the shifted law. For M = 1 that is their
        statistical distance, and otherwise it bounds the distance of an accepted z.

        >>> round(SETS["ake15-4"].log2_leak())
        -31
        """
        mp = precise()
        shift = mp.mpf(self.shift_norm) / self.beta
        crossing = self.log_tries / shift
        exceeding = mp.ncdf(shift / 2 - crossing)
        return float(mp.log(exceeding - mp.exp(self.log_tries) * mp.ncdf(-shift / 2 - crossing), 2))

    def sizes(self) -> AKESizes:
        element = packed_size(self.n, self.q.bit_length())
        return AKESizes(element, SEED_SIZE, element + self.n // 8, 32, first_message=element)

    def lwe(self) -> LWE:
        """The static key, which has the least noise."""
        return LWE(self.n, self.q, Gaussian(self.alpha), Gaussian(self.alpha), m=self.n)

    def failure_model(self) -> AuthenticatedFailure:
        return AuthenticatedFailure(
            self.n, self.q, self.alpha, self.gamma, self.beta, rejection=self.tau is not None
        )

    def reference(self) -> NoReturn:
        raise ParameterError("AKE15 has static keys and is no KEM. Run it with pq.ake.")

    def fields(self) -> dict[str, object]:
        return {k: v for k, v in dataclasses.asdict(self).items() if v is not None}

    def static_key_figures(self) -> dict[str, float | str | None]:
        return {
            "claimed_bits": _CLAIMED_BITS.get(self),
            "beta_over_shift": self.beta / self.shift_norm,
            "log2_leak": self.log2_leak(),
        }

    def remarks(self) -> list[str]:
        remarks = [
            "The protocol is a reconstruction, and the security figures are the static key's."
        ]
        if self.log2_leak() > -2:
            remarks.append("The static key is not hidden: one session's noise barely masks it.")
        return remarks


def _flooding(n: int, q: int, gamma_multiple: int, log_ratio: int) -> AKE15:
    return AKE15(n, q, _ALPHA, gamma_multiple * _BASE_SIGMA, 2**log_ratio * _ALPHA)


def _rejecting(n: int, q: int, tau: int) -> AKE15:
    return AKE15(n, q, _ALPHA, _ALPHA, tau * _ALPHA * _ALPHA * n / 2, tau)


SETS = {
    "ake15-1": _flooding(1024, 2**40 - 34815, 120, 8),
    "ake15-2": _flooding(2048, 2**78 - 24575, 190, 27),
    "ake15-3": _flooding(2048, 2**63 - 278527, 190, 19),
    "ake15-4": _flooding(4096, 2**125 - 262143, 302, 50),
    "ake15-5": _flooding(4096, 2**97 - 90111, 302, 36),
    "ake15-6": _flooding(4096, 2**81 - 204799, 302, 28),
    "ake15-rs-1": _rejecting(1024, 2**45 - 28671, 12),
    "ake15-rs-2": _rejecting(1024, 2**47 - 14335, 24),
    "ake15-rs-3": _rejecting(2048, 2**47 - 81919, 12),
    "ake15-rs-4": _rejecting(2048, 2**50 - 16383, 36),
}
"""Each q is the greatest prime of the published length that has an NTT."""

# Table 3 of "Fast discretized Gaussian sampling and post-quantum TLS ciphersuite", and section 8
# of the first NewHope paper, which gives only ranges.
_LABELS = ("80", "80", "128", "128", "192", "256", "75-80", "75-80", "210-230", "210-230")
_CLAIMED_BITS = dict(zip(SETS.values(), _LABELS, strict=True))


def cha(v: int, q: int) -> int:
    """The hint: whether v, in [0, q), lies outside the middle half [-q/4, q/4].

    >>> [cha(v, 17) for v in (4, 5, 12, 13)]
    [0, 1, 1, 0]
    """
    return int(q // 4 < v < q - q // 4)


def mod2(v: int, w: int, q: int) -> int:
    """The key bit: the parity of the centred representative of v + w(q - 1)/2.

    >>> mod2(7, cha(7, 17), 17) == mod2(7 + 4, cha(7, 17), 17)
    True
    """
    shifted = (v + w * (q // 2)) % q
    return (shifted - q * (shifted > q // 2)) % 2


class Element(NamedTuple):
    """The NTT of a polynomial. A secret one also has the samples (r, f) that it came from."""

    transform: Polynomial
    samples: Sequence[int] = ()


class Steps:
    """A party's side is three elements: its static key, its challenge and its ephemeral key."""

    def __init__(self, params: AKE15, sampler: str) -> None:
        self.params, self.ring = params, Ring(params.n, params.q, bit_reversed=True)
        self.root, self.bits = self.ring.root, params.q.bit_length()
        # Both ends must agree on H1, and a stored seed must always give the same key.
        self.alpha, self.gamma = ConstantTime(params.alpha), ConstantTime(params.gamma)
        self.beta = method_for(sampler, params.beta)
        uniform = (x for x in shake128_fields(LABEL, self.bits) if x < params.q)
        self.a = list(itertools.islice(uniform, params.n))
        self.handicap, self.digit_odds = self._rejection_tables() if params.tau else (0, [])

    def _rejection_tables(self) -> tuple[int, list[int]]:
        """For P(G >= k) = exp(-k/2β²), the binary digits of G are independent, with these odds."""
        params, mp = self.params, precise()
        if math.exp(params.log_tries) > MAX_MEAN_TRIES * (1 - 2 ** params.log2_leak()):
            raise ParameterError(
                f"Rejection sampling would take over {MAX_MEAN_TRIES} tries. Raise tau or beta."
            )
        if params.beta > 2**40:
            raise ParameterError("Rejection sampling needs beta <= 2^40.")
        scale = 2 * mp.mpf(params.beta) ** 2
        odds = (int(2**_COIN_BITS / (1 + mp.exp(2**j / scale))) for j in itertools.count())
        tau = mp.mpf(params.tau)
        return int(mp.ceil(scale * (12 / tau + 1 / (2 * tau**2)))), list(
            itertools.takewhile(bool, odds)
        )

    def _times(self, f_hat: Polynomial, g: Sequence[int]) -> Polynomial:
        return self.ring.inverse_ntt(self.ring.multiply_ntt(f_hat, self.ring.ntt(g)))

    def _sample(self, method: Method, seed: bytes, polynomials: int) -> list[int]:
        return method.sample(seed, 0, polynomials * self.params.n)[0]

    def commit(self, is_static: bool, seed: bytes) -> tuple[bytes, Element]:
        """The message ar + 2f, and its secret."""
        samples = self._sample(self.alpha if is_static else self.beta, seed, 2)
        r_hat, f = self.ring.ntt(samples[: self.params.n]), samples[self.params.n :]
        x = self.ring.add(self._times(r_hat, self.a), f, f)
        return pack(x, self.bits), Element(r_hat, samples)

    def receive(self, message: bytes, what: str) -> Element:
        x = unpack(message, self.bits)
        require_below(x, self.params.q, what)
        return Element(self.ring.ntt(x))

    def challenge(self, seed: bytes) -> Element:
        """H1 after its hash: the first invertible element of χ_γ that the seed gives."""
        position = 0
        while True:
            c, position = self.gamma.sample(seed, position, self.params.n)
            if all(c_hat := self.ring.ntt(c)):
                return Element(c_hat)

    def accepts(self, static: Element, challenge: Element, ephemeral: Element, seed: bytes) -> bool:
        """True with probability min(1, exp((||v||² - 2<z, v>)/2β²)/M), where z = v + (r, f)."""
        n = self.params.n
        s, e = static.samples[:n], static.samples[n:]
        v = [x for f in (s, e) for x in self.ring.centre(self._times(challenge.transform, f))]
        needed = sum(x * (x + 2 * r) for x, r in zip(v, ephemeral.samples, strict=True))
        coins = unpack(chacha20(seed, bytes(8), 16 * len(self.digit_odds)), 128)
        digits = (u >> 128 - _COIN_BITS < p for u, p in zip(coins, self.digit_odds, strict=True))
        return sum(digit << j for j, digit in enumerate(digits)) >= needed + self.handicap

    def agree(
        self, own: Sequence[Element], peer: Sequence[Element], seed: bytes, hints: bytes | None
    ) -> tuple[bytes, bytes]:
        """w and Mod2(k, w), for k = (pc + x)(sd + r) + 2g, or + 2cg with rejection sampling."""
        ring, q = self.ring, self.params.q
        (s, d, r), (p, c, x) = ([element.transform for element in side] for side in (own, peer))
        g = self._sample(self.beta, seed, 1)
        if self.params.tau:
            g = self._times(c, g)
        theirs, ours = ring.add(ring.multiply_ntt(p, c), x), ring.add(ring.multiply_ntt(s, d), r)
        k = ring.add(ring.inverse_ntt(ring.multiply_ntt(theirs, ours)), g, g)
        w = [cha(v, q) for v in k] if hints is None else unpack(hints, 1)
        return pack(w, 1), pack([mod2(v, hint, q) for v, hint in zip(k, w, strict=True)], 1)

    def native_limit(self) -> str | None:
        within = 64 <= self.params.n <= 8192 and self.bits <= 125
        return None if within else "it needs n from 64 to 8192, and q < 2^125"

    def native(self, backend: str) -> "NativeSteps":
        from .._native.ake import NativeSteps

        samplers = [native_sampler(m, backend) for m in (self.alpha, self.beta, self.gamma)]
        rejection = [self.handicap, *self.digit_odds]
        ring = self.params.n, self.params.q, self.root
        return NativeSteps(samplers, *ring, pack(self.a, self.bits), rejection)
