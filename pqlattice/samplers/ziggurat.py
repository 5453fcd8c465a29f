"""A ziggurat whose layers do not depend on σ, and whose output is the discrete Gaussian.

It follows the idea of "Fast discretized Gaussian sampling and post-quantum TLS ciphersuite", but
stretches the layers by σ + 2, so that they cover the whole staircase of the discrete law, and tests
a point's height against the weight of the integer that it rounds to.
"""

import math
from fractions import Fraction
from functools import cache

from ..distributions import Precise, precise
from .base import SequentialMethod, Stream, limbs, signed
from .fixed_point import REACH, ScaledCurve, fixed, fraction, times

LAYERS = 128
_TAIL_STEPS = 44


@cache
def layer_edges(exponential_tail: bool) -> tuple[list[Precise], list[Precise]]:
    """x_0 = 0 < ... < x_127 = r < x_128 and the heights ρ(x_i), for layers of equal area.

    The base layer includes the tail's envelope, as a further width of 1/r under an exponential
    or of 1/2 under our rectangles. r is what makes the top layer end at height 1.
    """
    mp = precise()

    def climb(r: Precise) -> tuple[list[Precise], list[Precise]]:
        xs, ys = [r + (1 / r if exponential_tail else 0.5), r], [mp.mpf(0), mp.exp(-(r**2) / 2)]
        area = xs[0] * ys[1]
        for _ in range(LAYERS - 1):
            ys.append(ys[-1] + area / xs[-1])
            xs.append(mp.sqrt(abs(2 * mp.log(ys[-1]))))
        return xs[::-1], ys[::-1]

    start = 3.4442864767613 if exponential_tail else 3.4612195598058
    xs, ys = climb(mp.findroot(lambda r: climb(r)[1][0] - 1, (start, start + 1e-12)))
    return [mp.mpf(0), *xs[1:]], [mp.mpf(1), *ys[1:]]


def _rounded(u: int, width: int, start: int = 0) -> int:
    """The integer nearest to start + u * width. u has 192 fraction bits, and the others 128."""
    return ((u * width >> 192) + start + 2**127) >> 128


class Ziggurat(SequentialMethod):
    """The tail is rectangles of width 1/4 and halving height, so no logarithm is needed."""

    name = "ziggurat"

    # The curve's error over 15σ + 1 columns gives 2^-112, the rounded heights 2^-111, and the
    # finite fractions and the tail cut less than 2^-120.
    distance = 2.0**-110

    def __init__(self, sigma: float) -> None:
        xs, ys = layer_edges(exponential_tail=False)
        stretch, r = precise().mpf(sigma) + 2, xs[LAYERS - 1]
        self.curve = ScaledCurve(sigma)
        self.greatest = math.floor(REACH * Fraction(sigma))
        self.widths = [fixed(stretch * x, 128) for x in xs[1:]]
        self.inside = [fixed(sigma * x, 0) for x in xs[:-1]]  # under the curve in all of a layer
        self.heights = [fixed(y) for y in ys]
        self.tail_share = fixed(r / xs[LAYERS], 192)
        self.tail_start, self.tail_step = fixed(stretch * r, 128), fixed(stretch / 4, 128)

    def _tail_starts(self) -> list[int]:
        return [self.tail_start + k * self.tail_step for k in range(_TAIL_STEPS)]

    def words(self) -> list[int]:
        return [
            *self.curve.words(),
            self.greatest,
            *self.inside,
            *limbs(self.heights, 2),
            *limbs([*self.widths, self.tail_share, self.tail_step, *self._tail_starts()], 3),
        ]

    def draw(self, stream: Stream) -> int:
        while True:
            word = stream.word()
            i, sign, top = word % LAYERS, word >> 7, word & ~0xFF
            # The 56 top bits of u are enough, unless the bits to come could change z.
            whole, part = divmod(self.widths[i] >> 64, 2**64)
            z, rest = divmod(top * whole + (top * part >> 64) + 2**63, 2**64)
            if rest + 256 * (whole + 1) + 2 < 2**64 and z <= self.inside[i]:
                return signed(z, sign)

            more = stream.words(2)
            u = (top | more & 0xFF) << 128 | more & ~0xFF
            z, halvings = _rounded(u, self.widths[i]), 0
            if z <= self.inside[i]:
                return signed(z, sign)
            if i == LAYERS - 1 and u >= self.tail_share:
                coins = stream.word() | 1 << _TAIL_STEPS
                halvings = (coins & -coins).bit_length() - 1
                if halvings == _TAIL_STEPS:
                    continue
                z = _rounded(stream.words(3), self.tail_step, self._tail_starts()[halvings])
            if z > self.greatest:
                continue
            low, high = self.heights[i + 1], self.heights[i]
            if (low + times(fraction(stream), high - low)) >> halvings < self.curve(z):
                return signed(z, sign)
