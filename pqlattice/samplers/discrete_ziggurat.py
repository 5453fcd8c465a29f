"""The sampler of "Discrete ziggurat: a time-memory trade-off for sampling from a Gaussian
distribution over the integers". Its rectangles are fitted to each σ."""

import math
from typing import Any

from ..distributions import precise
from .base import SequentialMethod, Stream, limbs, signed
from .fixed_point import ONE, ScaledCurve, fraction, times

_RECTANGLES = 256
_TAIL_CUT = 13


def _stack(sigma: float, size: int, maths: Any) -> tuple[list[int], list[int]]:
    """From the bottom up, each rectangle's count of integers and the heights between them.

    A rectangle of this size reaches as far as the curve is above its floor.
    """
    widths, heights = [math.ceil(_TAIL_CUT * sigma) + 1], [0]
    for _ in range(_RECTANGLES):
        heights.append(heights[-1] + size // max(widths[-1], 1))
        if heights[-1] > ONE:
            widths.append(0)
        else:
            log_height = maths.log(maths.ldexp(heights[-1], -120))
            widths.append(int(sigma * maths.sqrt(-2 * log_height)) + 1)
    return widths, heights


class DiscreteZiggurat(SequentialMethod):
    name = "discrete-ziggurat"

    # The curve's error over 13σ + 2 columns gives 2^-112. A height of at least 2^-12 is rounded
    # by 2^-120, which changes its rectangle's size by a relative 2^-108.
    distance = 2.0**-107

    def __init__(self, sigma: float) -> None:
        self.curve = ScaledCurve(sigma)
        # The least size that reaches the top, to a part in a thousand. Floats find it quickly.
        size = int(1.25 * sigma * ONE / _RECTANGLES)
        for maths in (math, precise()):
            while (stack := _stack(sigma, size, maths))[1][-1] < ONE:
                size += size // 1000
        self.widths, self.heights = stack

    def words(self) -> list[int]:
        return [*self.curve.words(), *self.widths, *limbs(self.heights, 2)]

    def draw(self, stream: Stream) -> int:
        while True:
            word = stream.word()
            i, sign = word % _RECTANGLES, word >> 8 & 1
            if not self.widths[i]:  # wholly above the curve
                continue
            x = stream.below(self.widths[i])
            if not x and not sign:  # 0 has no second sign
                continue
            low, high = self.heights[i], self.heights[i + 1]
            if x < self.widths[i + 1] or low + times(fraction(stream), high - low) < self.curve(x):
                return signed(x, sign)
