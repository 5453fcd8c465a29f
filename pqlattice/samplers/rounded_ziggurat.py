"""A reproduction of Algorithm 1 of "Fast discretized Gaussian sampling and post-quantum TLS
ciphersuite". It rounds a continuous Gaussian, so it is NOT a discrete Gaussian sampler."""

from ..distributions import precise
from .base import SequentialMethod, Stream, limbs, signed
from .fixed_point import FRACTION_BITS, ONE, REACH, ScaledCurve, curve, fixed, fraction, times
from .ziggurat import LAYERS, layer_edges


def _negative_log2(u: int) -> int:
    """-log2(u) for 0 < u <= 1. Each squaring of the mantissa gives one more bit."""
    shift = FRACTION_BITS + 1 - u.bit_length()
    mantissa, result = u << shift, shift * ONE
    for bit in reversed(range(FRACTION_BITS)):
        mantissa = times(mantissa, mantissa)
        if mantissa >= 2 * ONE:
            mantissa >>= 1
            result -= 1 << bit
    return result


class RoundedZiggurat(SequentialMethod):
    name = "rounded-ziggurat"

    def __init__(self, sigma: float) -> None:
        xs, ys = layer_edges(exponential_tail=True)
        self.sigma = fixed(precise().mpf(sigma), 64)
        self.ktab = [fixed(xs[i] / xs[i + 1]) for i in range(LAYERS)]
        self.wtab, self.ytab = [fixed(x) for x in xs[1:]], [fixed(y) for y in ys]
        self.r, self.ln2_over_r = self.wtab[-2], fixed(precise().ln2 / xs[-2])
        # Rounding adds 1/12 to the variance, which gives 0.0202/σ² for large σ and up to
        # 0.0260/σ² for small. The 120-bit uniform adds the second term.
        self.distance = 0.027 / sigma**2 + sigma * 2.0**-116

    def words(self) -> list[int]:
        tables = [self.sigma, self.ln2_over_r, *self.ktab, *self.wtab, *self.ytab]
        return ScaledCurve(1).words() + limbs(tables, 2)

    def draw(self, stream: Stream) -> int:
        while True:
            j, low_byte = divmod(stream.words(2), 256)
            i, sign = low_byte % LAYERS, low_byte >> 7
            x = times(j, self.wtab[i])
            if j < self.ktab[i]:
                break
            if i < LAYERS - 1:
                y0, y1 = self.ytab[i], self.ytab[i + 1]
                if y1 + times(y0 - y1, fraction(stream)) < curve(x):
                    break
            else:
                # The paper's test, with the envelope exp(-r(x - r/2)) divided out.
                beyond = times(_negative_log2(ONE - fraction(stream)), self.ln2_over_r)
                x = self.r + beyond
                if beyond < REACH * ONE and fraction(stream) < curve(beyond):
                    break
        return signed((x * self.sigma + 2**183) >> 184, sign)
