"""The cumulative table of |x|, and Peikert's sampler, which searches it.

From "An efficient and parallel Gaussian sampler for lattices".
"""

import bisect
import math

from ..distributions import Precise, gaussian_weight, precise
from .base import SequentialMethod, Stream, limbs, signed

TAIL_CUT = 12.2
"""In deviations. The mass beyond is below 2^-110 for every σ."""

TAIL_MASS = 2.0**-110
_WORKING_BITS = 256


def greatest_magnitude(sigma: float) -> int:
    return math.ceil(TAIL_CUT * sigma)


def cumulative_table(sigma: Precise, entries: int, bits: int) -> list[int]:
    """floor(2^bits P(|x| <= i)) for each i below `entries`.

    From one weight to the next is a ratio that itself falls by a constant factor. The roundings
    add up to less than entries³ / 2^250.
    """
    mp = precise()
    sigma = mp.mpf(sigma)

    def fixed(x: Precise) -> int:
        return int(mp.ldexp(x, _WORKING_BITS))

    # Start just below, so that a probability a hair under a whole number is rounded down too.
    weight = total = fixed(1 / gaussian_weight(sigma)) - 4
    ratio, step = fixed(mp.exp(-1 / (2 * sigma**2))), fixed(mp.exp(-1 / sigma**2))
    table = []
    for _ in range(entries):
        table.append(min(total >> (_WORKING_BITS - bits), 2**bits - 1))
        weight, ratio = weight * ratio >> _WORKING_BITS, ratio * step >> _WORKING_BITS
        total += 2 * weight
    return table


class CumulativeTable(SequentialMethod):
    """|x| is the number of entries at or below a uniform u of 127 bits.

    Its top 31 bits nearly always decide, so the rest are drawn only on a tie.
    """

    name = "cdt"
    max_sigma = 1.6e5

    def __init__(self, sigma: float) -> None:
        self.table = [*cumulative_table(sigma, greatest_magnitude(sigma), 127), 2**127]
        self.tops = [entry >> 96 for entry in self.table]
        self.guide_bits = max(8, len(self.table).bit_length())
        self.distance = TAIL_MASS + len(self.table) * 2.0**-126

    def words(self) -> list[int]:
        return [self.guide_bits, *limbs(self.table, 2)]

    def indices(self) -> list[int]:
        """Where C starts its search for each value of the top bits, and then the tops."""
        starts = range(0, 2**31, 2 ** (31 - self.guide_bits))
        return [bisect.bisect_left(self.tops, start) for start in starts] + self.tops

    def draw(self, stream: Stream) -> int:
        top, sign = divmod(stream.half_word(), 2)
        magnitude = bisect.bisect_left(self.tops, top)
        if self.tops[magnitude] == top:
            u = top
            for _ in range(3):
                u = u << 32 | stream.half_word()
            magnitude = bisect.bisect_right(self.table, u)
        return signed(magnitude, sign)
