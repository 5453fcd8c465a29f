"""The constant-time sampler: a scanned table for small σ, and for large σ a convolution of such
samples. This reference is not itself constant-time.

If y has deviation σ_y and x has σ₀, then ky + x has σ = √(k²σ_y² + σ₀²). Its probabilities are the
discrete Gaussian's within a factor 1 ± 2 exp(-2π²τ²), where τ = σ₀σ_y/σ ("An efficient and parallel
Gaussian sampler for lattices").
"""

import bisect
import itertools
import math

from ..distributions import precise
from ..symmetric import chacha20
from .base import Method, signed
from .cumulative import TAIL_CUT, TAIL_MASS, cumulative_table, greatest_magnitude

GROUP = 64
"""Samples that are drawn together. Group g reads ChaCha20 with nonce g."""

PLANES = 15
"""Bytes for each small sample: a sign bit and then 119 bits."""

MAX_ENTRIES = 255
_LEAST_TAU = 1.945  # which makes a step's error 2^-106.7


def search_table(thresholds: list[int], planes: int) -> bytes:
    """A sorted table as C searches it: a binary tree in breadth-first order, one byte plane of 256
    nodes after another. Unused nodes hold the greatest value, which nothing exceeds.

    Each byte has its top bit flipped, because the comparisons are signed.
    """
    depth, greatest = len(thresholds).bit_length(), 256**planes - 1
    nodes = [greatest] * 256
    for rank, threshold in enumerate(thresholds, start=1):
        nodes[(2**depth + rank) // (rank & -rank) // 2] = threshold
    return bytes(node >> 8 * plane & 0xFF ^ 0x80 for plane in range(planes) for node in nodes)


def _variances(multipliers: list[int]) -> list[int]:
    """The variance before each step and after the last, in units of the small samples'."""
    return list(itertools.accumulate(multipliers, lambda v, k: k * k * v + 1, initial=1))


def _taus(sigma: float, multipliers: list[int]) -> list[float]:
    variances = _variances(multipliers)
    small = sigma / math.sqrt(variances[-1])
    return [small * math.sqrt(a / b) for a, b in itertools.pairwise(variances)]


def _multipliers(sigma: float) -> list[int]:
    """The fewest steps whose small σ fits the table, and then the least such σ."""
    for steps in itertools.count():
        for total in range(11 * steps, 2 * steps - 1, -1):
            # A first step has the least margin, so the smaller multipliers come first.
            multipliers = [(total + i) // steps for i in range(steps)]
            if sigma / math.sqrt(_variances(multipliers)[-1]) > MAX_ENTRIES / TAIL_CUT - 0.01:
                break
            if min(_taus(sigma, multipliers), default=math.inf) >= _LEAST_TAU:
                return multipliers
    raise AssertionError


class ConstantTime(Method):
    """Its position counts samples."""

    name = "constant-time"
    constant_time = True

    def __init__(self, sigma: float) -> None:
        self.multipliers = _multipliers(sigma)
        small = sigma / precise().sqrt(_variances(self.multipliers)[-1])
        sums = cumulative_table(small, greatest_magnitude(float(small)), 8 * PLANES - 1)
        # threshold < u exactly if sum <= u // 2, whatever the sign in the lowest bit of u.
        self.thresholds = [2 * entry - 1 for entry in sums]
        one_sample = TAIL_MASS + len(sums) * 2.0 ** (2 - 8 * PLANES)
        steps = (2.01 * math.exp(-2 * (math.pi * t) ** 2) for t in _taus(sigma, self.multipliers))
        self.distance = (len(self.multipliers) + 1) * one_sample + sum(steps)

    def words(self) -> list[int]:
        table = memoryview(search_table(self.thresholds, PLANES)).cast("Q")
        return [*table, len(self.thresholds).bit_length(), len(self.multipliers), *self.multipliers]

    def _small_samples(self, planes: bytes) -> list[int]:
        """Byte p of sample j's number is byte j of plane p, with its top bit flipped."""
        planes = bytes(byte ^ 0x80 for byte in planes)
        numbers = (int.from_bytes(planes[j::GROUP], "little") for j in range(GROUP))
        return [signed(bisect.bisect_left(self.thresholds, u), u) for u in numbers]

    def _group(self, key: bytes, number: int) -> list[int]:
        size, steps = PLANES * GROUP, len(self.multipliers)
        stream = chacha20(key, number.to_bytes(8, "little"), (steps + 1) * size)
        samples = [0] * GROUP
        for step, k in enumerate([0, *self.multipliers]):
            small = self._small_samples(stream[step * size : (step + 1) * size])
            samples = [k * y + x for y, x in zip(samples, small, strict=True)]
        return samples

    def sample(self, key: bytes, position: int, count: int) -> tuple[list[int], int]:
        first, skipped = divmod(position, GROUP)
        groups = range(first, -(-(position + count) // GROUP))
        samples = [x for number in groups for x in self._group(key, number)]
        return samples[skipped : skipped + count], position + count
