"""The law of Z = <e, sy>, for e and s from ψ_k in Z[X]/(X^r + 1) and y in {±1}^r.

Every y gives the same law, so take y = (1, ..., 1) and c = sy. For r = 4, with u = s0 - s3 and
a = s1 + s2, the coordinates are u - a, u + a, u + (s1 - s2) and a + (s0 + s3). For any even f,

    E Π f(c_j) = Σ f(u - a) f(u + a) G(u, a) G(a, u), summed over u and a, where
    G(u, a) = Σ P(s1) P(a - s1) f(u - a + 2 s1), summed over s1.

That takes k³ steps instead of k⁴. For r = 2 it holds with u = s0, a = s1 and G(u, a) = P(u).
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from .numerics import LN2, Complexes, Reals, log_sum_exp
from .tails import OutOfRangeError, Tilted

_NEGLIGIBLE = 1e-8


def log_binomial(k: int, values: range) -> Reals:
    """ln P(x) under ψ_k."""
    whole = math.lgamma(2 * k + 1) - 2 * k * LN2
    return np.array([whole - math.lgamma(k + x + 1) - math.lgamma(k - x + 1) for x in values])


class _Expectation(NamedTuple):
    log_value: float
    outer: Reals  # [u, a]: the share of the sum, for u, a >= 0
    inner: Reals  # [u, a, s1]: the share of G(u, a)


class BlockProduct:
    """Z as a summand for `tails`.

    For k above `points`, s runs over that many values on each side of 0, half a deviation apart.
    By Poisson summation that loses under e^-70 while the summand is as smooth as the binomial,
    which it is unless the tilt drives s to the edge; `tilt` checks.
    """

    def __init__(self, k: int, dimension: int, points: int) -> None:
        self.k, self.dimension = k, dimension
        most = dimension**2 // 2 * k**2
        self.support = -most, most
        self.complete = k <= points
        self._step = step = 1 if self.complete else max(1, int(math.sqrt(k / 2) / 2))
        reach = min(points, k // step)
        log_p = log_binomial(k, range(-reach * step, reach * step + 1, step)) + math.log(step)

        size = reach * dimension // 2 + 1  # the values of |u| and |a|, in steps
        u, a = np.ogrid[:size, :size]
        self._sum, self._difference = u + a, np.abs(u - a)
        self._log_signs = LN2 * ((u > 0).astype(float) + (a > 0))
        self.c = step * np.arange(dimension * reach + 1.0)
        s1 = np.arange(-reach, reach + 1)
        if dimension == 4:
            s2 = a[..., None] - s1
            self._log_prior = np.where(
                s2 <= reach, log_p + log_p[np.minimum(s2, reach) + reach], -np.inf
            )
            self._inner_c = np.minimum(np.abs((u - a)[..., None] + 2 * s1), 4 * reach)
            self._on_edge = (np.abs(s1) == reach) | (s2 == reach)
        else:
            self._log_prior = log_p[reach + u][..., None]
            self._inner_c = np.zeros((size, size, 1), int)  # f(0) = 1
            self._on_edge = (u == reach)[..., None]

    def _expect(self, log_f: Reals) -> _Expectation:
        inner = self._log_prior + log_f[self._inner_c]
        top = inner.max(axis=2, keepdims=True)
        inner = np.exp(inner - top)
        total = inner.sum(axis=2, keepdims=True)
        log_g = (top + np.log(total))[..., 0]
        outer = self._log_signs + log_f[self._sum] + log_f[self._difference] + log_g + log_g.T
        log_value = log_sum_exp(outer)
        return _Expectation(log_value, np.exp(outer - log_value), inner / total)

    def log_norm_mgf(self, t: float) -> float:
        """ln E exp(t ||sy||²)."""
        return self._expect(t * self.c**2).log_value

    def tilt(self, theta: float) -> Tilted:
        # E exp(zZ) = E Π cosh(z c_j / 2)^(2k), because e_j is a sum of 2k values ±1/2.
        half = theta * self.c / 2
        log_mgf, outer, inner = self._expect(2 * self.k * (np.logaddexp(half, -half) - LN2))
        exact = self.complete or (outer * (inner * self._on_edge).sum(axis=2)).sum() < _NEGLIGIBLE

        u, a = np.nonzero(np.maximum(outer, outer.T) > 1e-22)
        mirror = np.lexsort((u, a))  # the position of (a, u)
        cells = np.arange(len(u))[:, None] * len(self.c) + self._inner_c[u, a]
        by_c = np.bincount(cells.ravel(), inner[u, a].ravel(), len(u) * len(self.c))
        by_c = by_c.reshape(len(u), len(self.c))

        def characteristic(omega: Reals) -> Complexes:
            angle = np.outer(self.c, omega) / 2
            f = (np.cos(angle) + 1j * np.tanh(half)[:, None] * np.sin(angle)) ** (2 * self.k)
            g = (by_c @ f.view(float)).view(complex)
            return np.asarray(outer[u, a] @ (f[u + a] * f[np.abs(u - a)] * g * g[mirror]))

        def add_to(spectrum: Complexes, copies: int) -> None:
            if not exact:
                raise OutOfRangeError
            self._multiply(spectrum, lambda omega: characteristic(-omega) ** copies)

        # The cumulants, from ln E exp(iωZ) = iω mean - ω² variance / 2 + ... at a small ω.
        omega = 0.1 / (self.k * self.c[-1])
        cumulants = complex(np.log(characteristic(np.array([omega]))[0]))
        variance = max(-2 * cumulants.real / omega**2, 0)
        reach = 16 * math.sqrt(variance) + self.k
        return Tilted(log_mgf, cumulants.imag / omega, variance, reach, add_to)

    def _multiply(self, spectrum: Complexes, transform: Callable[[Any], Complexes]) -> None:
        """Work from frequency 0 until nothing is left.

        A law near the multiples of some d has a second peak at 2π/d, and then every frequency
        is needed. Such a law has s near ±k, so the grid is complete.
        """
        unit = math.pi / (len(spectrum) - 1)
        peaks = 2 * math.pi / np.arange(2, 2 * len(self.c) if self.complete else 2)
        at_peaks = spectrum[np.round(peaks / unit).astype(int)]
        live, periodic = np.flatnonzero(np.abs(spectrum) > _NEGLIGIBLE / 100), False
        for start in range(0, len(live), 64):
            chunk = live[start : start + 64]
            spectrum[chunk] *= transform(unit * chunk)
            reached = unit * chunk[-1]
            if not periodic and np.abs(spectrum[chunk[-8:]]).max() < _NEGLIGIBLE:
                ahead = (peaks > reached) & (np.abs(at_peaks) > 1e-6)
                periodic = bool((np.abs(at_peaks[ahead] * transform(peaks[ahead])) > 1e-6).any())
                if not periodic:
                    spectrum[chunk[-1] + 1 :] = 0
                    return
            if not self.complete and reached * self._step * math.sqrt(self.k) > 2:
                raise OutOfRangeError  # the grid cannot follow this frequency
