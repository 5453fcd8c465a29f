"""The sampler of "Lattice signatures and bimodal Gaussians", for any σ.

There σ is a multiple k of σ₂ = 1/√(2 ln 2). Here k is rounded up, and one more trial makes up
the difference.
"""

from ..distributions import Precise, precise
from .base import SequentialMethod, Stream, limbs, signed

_GREATEST_X = 11
_BITS = 128


def _trial(stream: Stream, probability: int) -> bool:
    """True with probability / 2^128. The second word is drawn only on a tie."""
    high, low = divmod(probability, 2**64)
    word = stream.word()
    return word < high if word != high else stream.word() < low


def _binary_gaussian(stream: Stream) -> int:
    """x >= 0 with weight 2^(-x²): each step up needs a one and then 2x zeros."""
    x = 0
    while (word := stream.word()) & 1:
        x = x + 1 if x < _GREATEST_X and word >> 1 & (4**x - 1) == 0 else 0
    return x


class Bernoulli(SequentialMethod):
    """Proposes z = kx + y for a uniform y < k, and accepts with exp(-z²/2σ²) / 2^(-x²)."""

    name = "bernoulli"

    # A proposal meets at most 129 trials, each off by 2^-128, and over a quarter are accepted.
    distance = 2.0**-117

    def __init__(self, sigma: float) -> None:
        mp = precise()
        f = 2 * mp.mpf(sigma) ** 2
        self.k = int(mp.ceil(mp.sqrt(f * mp.ln2)))

        def probability(exponent: Precise) -> int:
            return min(int(mp.ldexp(mp.exp(-min(exponent, 99)), _BITS)), 2**_BITS - 1)

        self.by_x = [probability(x**2 * (self.k**2 / f - mp.ln2)) for x in range(_GREATEST_X + 1)]
        self.by_bit = [probability(2**i / f) for i in range(_BITS)]

    def words(self) -> list[int]:
        return [self.k, *limbs(self.by_x + self.by_bit, 2)]

    def draw(self, stream: Stream) -> int:
        while True:
            x = _binary_gaussian(stream)
            y = stream.below(self.k)
            excess = y * (y + 2 * self.k * x)
            ones = (i for i in reversed(range(excess.bit_length())) if excess >> i & 1)
            if _trial(stream, self.by_x[x]) and all(_trial(stream, self.by_bit[i]) for i in ones):
                z, sign = self.k * x + y, stream.word() & 1
                if z or sign:  # 0 has no second sign
                    return signed(z, sign)
