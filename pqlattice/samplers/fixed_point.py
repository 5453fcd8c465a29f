"""The Gaussian curve in integers. Numbers have 120 fraction bits, and products are truncated."""

import math
from fractions import Fraction
from functools import cache

from ..distributions import Precise, precise
from .base import Stream, limbs

FRACTION_BITS = 120
ONE = 1 << FRACTION_BITS
REACH = 15
"""In deviations. The curve is defined up to here, where its square still fits."""


def fixed(x: Precise, bits: int = FRACTION_BITS) -> int:
    return int(precise().floor(precise().ldexp(x, bits)))


def times(a: int, b: int) -> int:
    return a * b >> FRACTION_BITS


def fraction(stream: Stream) -> int:
    """Uniform in [0, 1)."""
    return stream.words(2) >> 8


@cache
def _tables() -> tuple[list[int], list[int], list[int]]:
    mp = precise()
    return (
        [fixed(mp.exp(-j)) for j in range(128)],
        [fixed(mp.exp(mp.mpf(-j) / 64)) for j in range(64)],
        [ONE // math.factorial(j) for j in range(15)],
    )


def curve(x: int) -> int:
    """exp(-x²/2), within 2^-116: a table for the exponent's whole part, another for its next six
    bits, and Taylor's series for the rest."""
    whole, sixty_fourths, inverse_factorials = _tables()
    t = times(x, x) >> 1
    rest, series = t % (ONE // 64), 0
    for coefficient in reversed(inverse_factorials):
        series = coefficient - times(series, rest)
    return times(times(whole[t // ONE], sixty_fourths[t // (ONE // 64) % 64]), series)


class ScaledCurve:
    """exp(-z²/2σ²) at the integers z up to REACH deviations."""

    def __init__(self, sigma: float) -> None:
        self.inverse_sigma = math.floor(2**184 / Fraction(sigma))

    def __call__(self, z: int) -> int:
        return curve(z * self.inverse_sigma >> 64)

    def words(self) -> list[int]:
        return limbs([self.inverse_sigma], 3) + limbs((x for t in _tables() for x in t), 2)
