"""The combinatorial attack of "Coded-BKW: solving LWE using lattice codes"."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from ...distributions import Binomial, GaussianShape
from ..numerics import LN2, Reals
from .branching import Found
from .guessing import distinguishing_samples
from .normal_forms import NormalForm

MAX_TESTED = 2048
_SPARE_BITS = 40  # guessing may cost this much more than a larger table, and still be tried


class CodedBKW:
    """Tables of q^b/2 samples cancel b coordinates in each of t1 steps, and more in each of t2
    coded steps. An FFT tests `tested` more, and the rest are guessed. If samples run short, each
    is a signed sum of `summands` of them."""

    names = ("b", "t1", "t2", "tested", "summands")

    def __init__(self, form: NormalForm) -> None:
        self.n, self.m, self.log_q = form.n, form.m, math.log(form.q)
        self.log_secret, self.log_error = form.secret.log_stddev, form.error.log_stddev
        low, high = form.secret.support
        log_width = math.log(high - low)
        if isinstance(form.secret, GaussianShape | Binomial):
            log_width = min(log_width, math.log(6) + self.log_secret)
        log_width = float(np.logaddexp(log_width, 0))
        self.log_guesses = float(np.logaddexp(LN2 + log_width, 0))
        self.reach = math.exp(min(max(log_width - (LN2 + self.log_error) / 2, -600), 10))

    def _log_samples(self, summands: int) -> float:
        if summands == 1 and self.m == math.inf:
            return math.inf
        m = int(min(self.m, 2**256))
        return math.log(math.comb(m, summands) * 2**summands or 1) - LN2 * (summands == 1)

    def _lengths(self, b: int, tested: Any, steps: int) -> Reals:
        """How many coordinates each coded step can cancel, for the same coding noise in all."""
        rate = (b - 1) / tested + np.arange(1, steps + 1) * (LN2 / 2 / self.log_q)
        return np.asarray(np.floor(b / rate + 1e-9))

    def _cost(self, b: int, t1: Any, t2: Any, tested: Any, sums: Any, summands: int) -> Reals:
        """sums has those of N, iN and i²N over the coded steps i, which have lengths N."""
        n, table, (coded, first, second) = self.n, math.expm1(b * self.log_q) / 2, sums
        guessed = np.maximum(n - t1 * b - coded - tested, 0)
        added = (t1 + t2) * LN2 + 2 * (self.log_error - self.log_q) + math.log(summands)
        coding = 2 * (self.log_secret - self.log_q * (b - 1) / tested)
        final = distinguishing_samples(np.exp(added) + np.exp(coding) * (coded + tested) / 12)
        samples = (t1 + t2) * table + final
        steps, squares = t1 * (t1 + 1) / 2, t1 * (t1 + 1) * (2 * t1 + 1) / 6
        width = np.maximum(n, t1 * b) + 1  # the last plain step may have fewer than b left
        plain = samples * (width * t1 - b * steps) - table * (width * steps - b * squares)
        pairs, rest = t2 * (t2 - 1) / 2, guessed + tested
        per_final = (t2 + 5) * coded - first + rest * t2 + 4 * tested
        per_table = 4 * first + pairs * (rest + coded) - (second - 3 * first) / 2 - coded
        transform = (2 * table + 1) * (b * self.log_q / LN2 + 1)
        guessing = np.exp(guessed * self.log_guesses) * (final * guessed + transform)
        cost = plain + final * per_final + table * per_table + guessing
        cost = cost / math.erf(self.reach / summands**0.25) ** guessed
        possible = (np.log(samples) <= self._log_samples(summands)) & ((t1 - 1) * b < n)
        return np.where(possible & (cost < math.inf), cost, math.inf)

    @staticmethod
    def _sums(lengths: Reals) -> Reals:
        """Over the first 0, 1, 2, ... steps."""
        lengths = np.concatenate([np.zeros_like(lengths[..., :1]), lengths], axis=-1)
        step = np.arange(lengths.shape[-1])
        return np.array([lengths, lengths * step, lengths * step**2]).cumsum(axis=-1)

    def cost_at(self, point: Sequence[int]) -> float:
        b, t1, t2, tested, summands = point
        if min(b - 1, t1 + t2, tested, summands) < 1 or b * self.log_q > 700 or t2 > 2**16:
            return math.inf
        sums = self._sums(self._lengths(b, tested, t2 + 1))[:, t2]
        return float(self._cost(b, t1, t2, tested, sums, summands))

    def note(self, point: Sequence[int]) -> str:
        b, t1, t2, _, summands = point
        if summands > 1:
            return "makes its samples from sums of the given ones"
        return f"needs about 2^{math.log2(t1 + t2) + b * self.log_q / LN2 - 1:.0f} samples"

    def _best_for(self, b: int, ceiling: float) -> Found:
        best = Found(ceiling, None)
        # Past these, the added noise or the coding noise alone needs over e^700 samples.
        most_steps = max(1, int(2 * (self.log_q - self.log_error) / LN2 + 5))
        tested = np.arange(1.0, min(self.n, MAX_TESTED) + 1)
        coding = 2 * (self.log_secret - self.log_q * (b - 1) / tested) + np.log(tested / 12)
        tested = tested[coding < math.log(math.log(ceiling) / (4 * math.pi**2))]
        lengths = self._lengths(b, tested[:, None], most_steps)
        # A step is plain if coding would cancel no more. Testing more than is left only hurts.
        left = self.n - tested[:, None] - np.maximum(lengths, b).cumsum(axis=1)
        needed = np.vstack([np.ones(most_steps, bool), left[:-1] > 0])[: len(left)]
        affordable = (self.log_q + _SPARE_BITS * LN2) / self.log_guesses
        rows, last_step = np.nonzero(needed & (left <= affordable))
        used, rows = np.unique(rows, return_inverse=True)
        tested, lengths = tested[used][rows], lengths[used]
        t2 = np.minimum((lengths > b).sum(axis=1)[rows], last_step + 1)
        t1, sums = last_step + 1.0 - t2, self._sums(lengths)[:, rows, t2]
        for summands in range(1, int(min(self.m, 1024)) + 1) if len(rows) else ():
            log_samples = self._log_samples(summands)
            if log_samples > b * self.log_q - LN2:
                costs = self._cost(b, t1, t2, tested, sums, summands)
                if costs[i := costs.argmin()] < best.cost:
                    point = [b, int(t1[i]), int(t2[i]), int(tested[i]), summands]
                    best = Found(float(costs[i]), point)
            if log_samples > min(math.log(best.cost), b * self.log_q + _SPARE_BITS * LN2):
                break
        return best

    def search(self, ceiling: float) -> Found:
        """The cost falls steeply with b until the tables dominate it, and then rises."""
        log_tables = min(math.log(ceiling), self._log_samples(int(min(2 * self.m / 3 + 1, 1024))))
        sizes = range(2, int(min((log_tables + LN2) / self.log_q, self.n + 1)) + 1)
        spare = _SPARE_BITS * LN2

        @cache
        def dominated(b: int) -> Found:
            """The best for this b, if its tables make up most of the cost."""
            return self._best_for(b, math.exp(min(b * self.log_q + spare, 709)))

        # The largest tables may fail for want of samples, so the bisection stays below them.
        safe = sizes[: max(0, len(sizes) - math.ceil(spare / self.log_q))]
        turn = bisect_left(safe, True, key=lambda b: bool(dominated(b).point))
        best = Found(ceiling, None)
        for b in sizes[turn:]:
            if b * self.log_q - LN2 > math.log(best.cost):
                break
            found = dominated(b) if dominated(b).point else self._best_for(b, best.cost)
            best = found if found.cost < best.cost else best
        for b in reversed(sizes[:turn]):
            if not (found := self._best_for(b, best.cost)).point:
                break
            best = found
        return best
