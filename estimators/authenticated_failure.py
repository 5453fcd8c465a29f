"""How often AKE15 fails, bounded through the exact moments of its error.

At each of the n/2 complex roots of X^n + 1 the factors are independent complex Gaussians, given
the challenges. Products of four of them have no moment generating function, which rules out
Chernoff's bound, and a Gaussian model of them is hundreds of bits too optimistic.
"""

import math

import numpy as np

from ..problems import AuthenticatedFailure
from .numerics import Reals, log_factorials

_TERMS = 257
"""Moments go up to order 512, so the bound is loose below about 2^-370."""

_ORDERS: Reals = np.arange(_TERMS, dtype=float)


def _series_product(f: Reals, g: Reals) -> Reals:
    """Power series are the logarithms of their coefficients."""
    lags = np.subtract.outer(np.arange(_TERMS), np.arange(_TERMS))
    terms = np.where(lags >= 0, f + g[lags], -math.inf)
    top = terms.max(axis=1)
    return np.asarray(top + np.log(np.exp(terms - top[:, None]).sum(axis=1)))


def log_even_moments(model: AuthenticatedFailure) -> Reals:
    """ln E h^(2p) for each p, where h is a coefficient of (k_i - k_j)/2."""
    factorials = log_factorials(_TERMS - 1)
    log_beta2, log_challenge = 2 * math.log(model.beta), math.log(model.n * model.gamma**2)
    # The series is E exp(th) in powers of t². One root of a product of two polynomials with
    # variances u and v gives the factor 1/(1 - uvt²).
    if model.rejection:
        variance = _ORDERS * log_beta2
        noise = _ORDERS * (log_beta2 + 2 * math.log(model.gamma))
        root = _series_product(np.log(_ORDERS + 1) + 2 * variance, np.log(_ORDERS + 1) + noise)
    else:
        # The variance of sc + r at a root is β² + nα²γ²X, where X is exponential.
        shift = _ORDERS * (log_challenge + 2 * math.log(model.alpha))
        variance = factorials + _series_product(_ORDERS * log_beta2 - factorials, shift)
        noise = _ORDERS * (log_beta2 - math.log(model.n / 2)) - factorials
        root = _series_product(np.log(_ORDERS + 1) + 2 * variance, noise)
    for _ in range(model.n.bit_length() - 2):
        root = _series_product(root, root)
    return root + log_factorials(2 * _TERMS - 2)[::2]


def log_coefficient_failure(model: AuthenticatedFailure) -> float:
    """An error of 2h fails with probability at most (|h| - t)/2t, where t is just under q/8.

    That ramp lies below the multiple of h^(2p) that touches it.
    """
    orders = 2.0 * _ORDERS[1:]
    touching = orders * np.log1p(-1 / orders) - np.log(2 * (orders - 1))
    log_t = math.log(model.q // 4 - 1) - math.log(2)
    return float((log_even_moments(model)[1:] - orders * log_t + touching).min())
