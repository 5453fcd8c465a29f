"""How far apart two laws are, and what that costs a security proof.

Each ratio P(x)/Q(x) is taken to 256 bits. What remains is a sum of positive terms, so doubles give
it to full relative accuracy, even when the laws differ only by 2^-100.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..distributions import Distribution, GaussianShape, distribution, precise
from ..errors import ParameterError
from ..inputs import as_integer, as_real
from .numerics import LN2, Reals, log_sum_exp, minimise

MAX_TERMS = 2**17
MAX_ORDER = 2**20
_REACH = 20  # deviations; the mass beyond is 2^-290


class _Comparison(NamedTuple):
    """P and Q where P is positive."""

    log_p: Reals
    log_ratio: Reals  # ln(P/Q); infinite where Q is 0
    q_elsewhere: float


@lru_cache(maxsize=4)
def _compare(p: Distribution, q: Distribution, low: int, high: int) -> _Comparison:
    if high - low >= MAX_TERMS:
        raise ParameterError(
            f"Comparing {p} with {q} takes more than {MAX_TERMS} terms, which is the limit."
        )
    mp = precise()
    pairs = [(p.probability(x), q.probability(x)) for x in range(low, high + 1)]
    pairs = [(p_x, q_x) for p_x, q_x in pairs if p_x]
    elsewhere = float(1 - mp.fsum(q_x for _, q_x in pairs))
    if q.bounded:  # the subtraction above would leave a table's own rounding
        inside = all(low <= x <= high for x in q.support) and len(pairs) == high - low + 1
        elsewhere = 0 if inside else elsewhere
    return _Comparison(
        np.array([float(mp.log(p_x)) for p_x, _ in pairs]),
        np.array([float(mp.log(p_x / q_x)) if q_x else math.inf for p_x, q_x in pairs]),
        elsewhere if elsewhere > 2.0**-240 else 0.0,
    )


def _window(p: Distribution, deviation: float | None = None, shift: float = 0) -> tuple[int, int]:
    """Where P, or a Gaussian term of this deviation and centre, is not negligible."""
    if isinstance(p, GaussianShape):
        reach = math.ceil(_REACH * max(p.sigma, deviation or 0) + shift) + 1
        return -reach, reach
    return p.support


def statistical_distance(p: Distribution | str, q: Distribution | str) -> float:
    """Half the sum of |P(x) - Q(x)|.

    >>> statistical_distance("binary", "uniform:0:3")
    0.5
    """
    narrow, wide = sorted(
        map(distribution, (p, q)), key=lambda law: _window(law)[1] - _window(law)[0]
    )
    log_p, log_ratio, _ = _compare(narrow, wide, *_window(narrow))
    return math.fsum(np.exp(log_p) * -np.expm1(-np.maximum(log_ratio, 0)))


def _excess(y: Reals) -> Reals:
    """e^y - 1 - y, without cancellation."""
    series = y**2 / 2 * (1 + y / 3 * (1 + y / 4 * (1 + y / 5 * (1 + y / 6))))
    return np.where(np.abs(y) < 1e-2, series, np.expm1(y) - y)


def _greatest_order(p: Distribution, q: Distribution) -> float:
    """R_a(P||Q) is infinite past this order because of P's tails."""
    if not isinstance(p, GaussianShape):
        return math.inf
    if not isinstance(q, GaussianShape):
        return 0
    return 1 / (1 - (q.sigma / p.sigma) ** 2) if p.sigma > q.sigma else math.inf


def _compare_for_order(p: Distribution, q: Distribution, order: float) -> _Comparison:
    """Between Gaussians the terms P^a/Q^(a-1) are Gaussian too, and rounding shifts them."""
    if not (isinstance(p, GaussianShape) and isinstance(q, GaussianShape)):
        return _compare(p, q, *_window(p))
    widening = 1 / (order - (order - 1) * (p.sigma / q.sigma) ** 2)
    return _compare(p, q, *_window(p, p.sigma * math.sqrt(widening), order * widening / 2))


def _log_renyi(comparison: _Comparison, order: float) -> float:
    log_p, log_ratio, q_elsewhere = comparison
    t = order - 1
    log_sum = log_sum_exp(log_p + t * log_ratio)
    if log_sum < 1e-3:
        # The sum is 1 + Σ P (excess(tL) + t excess(-L)) + t Q(P = 0), with L = ln(P/Q).
        usual = np.abs(log_ratio) * max(t, 1) < 600
        p, ratio = np.exp(log_p[usual]), log_ratio[usual]
        log_p, log_ratio = log_p[~usual], log_ratio[~usual]
        extreme = (
            np.exp(log_p + t * log_ratio) + t * np.exp(log_p - log_ratio) - order * np.exp(log_p)
        )
        terms = [*(p * (_excess(t * ratio) + t * _excess(-ratio))), *extreme, t * q_elsewhere]
        log_sum = math.log1p(math.fsum(terms))
    return log_sum / t


def _as_order(order: float) -> float:
    return as_real(order, "The order", 1 + 1e-6, MAX_ORDER)


def _log_divergence(p: Distribution, q: Distribution, order: float) -> float:
    if order >= _greatest_order(p, q):
        return math.inf
    return _log_renyi(_compare_for_order(p, q, order), order)


def renyi_divergence(p: Distribution | str, q: Distribution | str, order: float) -> float:
    """R_a(P||Q) = (Σ P(x)^a / Q(x)^(a-1))^(1/(a-1)), for an order a > 1.

    This is the multiplicative form that lattice papers use: it is 1 for equal laws.

    >>> round(renyi_divergence("binomial:16", "rounded-gaussian:sqrt(8)", order=9), 7)
    1.0006357
    """
    log_divergence = _log_divergence(distribution(p), distribution(q), _as_order(order))
    return math.exp(log_divergence) if log_divergence < 709 else math.inf


@dataclass(frozen=True)
class RenyiReduction:
    """An attack that succeeds with probability ε on P^samples succeeds on Q^samples with at least
    ε^(order/(order-1)) / 2^log2_factor. At ε = 2^-bits, that is 2^-(bits + loss_bits)."""

    order: float
    log2_factor: float
    loss_bits: float


def renyi_reduction(
    p: Distribution | str,
    q: Distribution | str,
    samples: int,
    bits: float = 128,
    order: float | None = None,
) -> RenyiReduction:
    """What a proof for noise Q loses if a search problem draws its samples from P instead.

    Without an order, it takes the one that loses least at this security level.

    >>> paper = renyi_reduction("binomial:16", "rounded-gaussian:sqrt(8)", 5 * 1024, order=9)
    >>> round(2**paper.log2_factor, 2), round(paper.loss_bits, 1)
    (25.89, 20.7)
    """
    real, ideal = distribution(p), distribution(q)
    samples, bits = as_integer(samples, "samples", 1, 2**256), as_real(bits, "bits", 0, 2**20)

    def reduction(a: float, log_divergence: float) -> RenyiReduction:
        log2_factor = samples * log_divergence / LN2
        return RenyiReduction(a, log2_factor, log2_factor + bits / (a - 1))

    if order is not None:
        return reduction(_as_order(order), _log_divergence(real, ideal, _as_order(order)))
    greatest = min(1 + 0.999 * (_greatest_order(real, ideal) - 1), MAX_ORDER)
    if greatest <= 1:
        return reduction(2, math.inf)

    # The loss is convex in 1/(a - 1). Double a - 1 until it rises, as the window may grow with a.
    def at(log_t: float) -> RenyiReduction:
        a = 1 + math.exp(log_t)
        return reduction(a, _log_renyi(comparison, a))

    top = min(2.0, greatest)
    while True:
        comparison = _compare_for_order(real, ideal, top)
        log_top = math.log(top - 1)
        if top == greatest or at(log_top).loss_bits >= at(log_top - 0.01).loss_bits:
            break
        top = min(1 + 8 * (top - 1), greatest)
    return at(minimise(lambda x: at(x).loss_bits, log_top - 20, log_top, steps=50)[1])
