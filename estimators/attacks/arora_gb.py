"""The algebraic attack of "New algorithms for learning in presence of errors", with Gröbner bases
as in "Algebraic algorithms for LWE", after guessing some of the secret."""

import heapq
import math
from collections.abc import Iterator, Sequence
from functools import cache

from ...distributions import Binomial, GaussianShape
from .branching import Found
from .guessing import SUCCESS, Guesses, value_count
from .normal_forms import NormalForm

MAX_DEGREE = 1024
_PLENTY = 2**1100  # more equations than there are monomials within the ceiling


def hilbert_series(n: int, equations: Sequence[tuple[int, int]]) -> Iterator[int]:
    """The coefficients of ∏(1 - z^degree)^count / (1 - z)^n, from its logarithmic derivative.

    >>> series = hilbert_series(2, [(2, 3)])
    >>> [next(series) for _ in range(4)]
    [1, 2, 0, -2]
    """
    total, coefficient = 0, 1
    residue_sums = [[0] * degree for degree, _ in equations]
    for k in range(1, MAX_DEGREE + 2):
        yield coefficient
        total += coefficient
        scaled = n * total
        for (degree, count), sums in zip(equations, residue_sums, strict=True):
            sums[(k - 1) % degree] += coefficient
            scaled -= count * degree * sums[k % degree]
        coefficient = scaled // k


class AroraGB:
    """An error with `degree` possible values is a root of a polynomial of that degree. A Gaussian
    one is cut short, which allows only as many samples as probably all stay inside the cut."""

    names = ("degree", "zeta", "weight")

    def __init__(self, form: NormalForm) -> None:
        self.form, self.guesses = form, Guesses(form.secret, form.n)
        self.secret_degree = value_count(form.secret, 3)
        self.whole_degree = value_count(form.error, 0) if form.error.bounded else math.inf
        bell_shaped = isinstance(form.error, GaussianShape | Binomial)
        self.inverse_sigma = math.exp(-form.error.log_stddev) * (1 + 1e-12) * bell_shaped
        self.samples, self.linear_algebra = cache(self._samples), cache(self._linear_algebra)

    def _samples(self, degree: int) -> int:
        given = int(min(self.form.m, _PLENTY))
        if degree >= self.whole_degree:
            return given
        cut = degree // 2 * self.inverse_sigma
        if cut < 1:
            return 0
        log_outside = min(math.log(2 / math.pi) / 2 - math.log(cut) - cut * cut / 2, -1e-9)
        if log_outside < -700:
            return given
        return min(given, int(math.log(SUCCESS) / math.log1p(-math.exp(log_outside))))

    def _linear_algebra(self, n: int, degree: int, samples: int, ceiling: float) -> float:
        """The square of the number of monomials up to the degree of regularity."""
        equations = [(degree, samples)]
        equations += [(self.secret_degree, n)] * (self.secret_degree <= MAX_DEGREE)
        monomials, most = 1, math.sqrt(ceiling)
        for k, coefficient in enumerate(hilbert_series(n, equations) if samples else ()):
            if coefficient < 0:
                return float(monomials) ** 2
            if (monomials := monomials * (n + k + 1) // (k + 1)) > most:
                break
        return math.inf

    def _guessing(self, zeta: int) -> tuple[float, int]:
        costs = self.guesses.costs(zeta)
        return float(costs.min()), int(costs.argmin())

    def cost_at(self, point: Sequence[int]) -> float:
        degree, zeta, weight = point
        if not (1 <= degree <= MAX_DEGREE and weight <= zeta < self.form.n):
            return math.inf
        self.guesses.limit_weight(weight, 2.0**1000)
        if weight > self.guesses.greatest_weight:
            return math.inf
        solving = self.linear_algebra(self.form.n - zeta, degree, self.samples(degree), 2.0**1000)
        return float(self.guesses.costs(zeta)[0, weight]) * solving

    def note(self, point: Sequence[int]) -> str:
        degree, zeta, _ = point
        samples = min(self.samples(degree), math.comb(self.form.n - zeta + degree, degree))
        if zeta == self.form.n - 1:
            return "no better than trying every secret"
        return f"needs about 2^{math.log2(samples):.0f} samples"

    def search(self, ceiling: float) -> Found:
        """Best first, over ranges of degrees and of ζ. Fewer unknowns, a lower degree and more
        equations never raise the degree of regularity."""
        n, top = self.form.n, int(min(self.whole_degree, MAX_DEGREE))
        degrees, guessing = [], cache(self._guessing)
        for degree in filter(self.samples, (*range(3, top, 2), top)):
            degrees.append(degree)
            monomials = math.comb(n + degree, degree)
            if self.samples(degree) >= min(self.form.m, monomials + 1):
                break  # a higher degree allows no more equations, or needs none

        def entry(first: int, last: int, low: int, high: int) -> tuple[float, int, int, int, int]:
            cost = guessing(low)[0]
            if cost < ceiling:
                system = n - high, degrees[first], self.samples(degrees[last])
                cost *= self.linear_algebra(*system, ceiling)
            return cost, first, last, low, high

        if not degrees:
            return Found(ceiling, None)
        last, given = len(degrees) - 1, ceiling
        ceiling = min(ceiling, *(2 * entry(last, last, zeta, zeta)[0] for zeta in (0, n - 1)))
        boxes = [entry(0, last, 0, min(n - 1, self.guesses.greatest_length(ceiling)))]
        while boxes and boxes[0][0] < ceiling:
            cost, first, last, low, high = heapq.heappop(boxes)
            if first == last and low == high:
                return Found(cost, [degrees[first], low, guessing(low)[1]])
            if 4 * (last - first) > high - low:
                middle = (first + last) // 2
                halves = (first, middle, low, high), (middle + 1, last, low, high)
            else:
                middle = (low + high) // 2
                halves = (first, last, low, middle), (first, last, middle + 1, high)
            for half in halves:
                heapq.heappush(boxes, entry(*half))
        return Found(given, None)
