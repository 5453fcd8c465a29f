"""How often a value of Saber, ML-KEM, BCNS or the LWE exchange decodes wrongly."""

import functools
import math

import numpy as np

from ..distributions import Distribution
from ..problems import DecodingFailure, Products
from .convolution import convolve
from .numerics import Reals
from .tails import OutOfRangeError, Ramp, TableTerm, log_failure


def _arrays(law: Distribution) -> tuple[np.ndarray, Reals]:
    table = law.table()
    return np.arange(table.low, table.low + len(table.probabilities)), np.array(table.probabilities)


def _product_law(products: Products) -> tuple[np.ndarray, Reals]:
    x, p = _arrays(products.left)
    y, q = _arrays(functools.reduce(convolve, products.right))
    return np.outer(x, y).ravel(), np.outer(p, q).ravel()


def _term(values: np.ndarray, probabilities: Reals) -> TableTerm:
    low = int(values.min())
    with np.errstate(divide="ignore"):
        return TableTerm(low, np.log(np.bincount(values - low, probabilities)))


def _ramp(greatest_accepted: list[int], offset: int, divisor: int) -> Ramp:
    """P(x / divisor + u passes its limit), for u uniform on [-offset, offset)."""
    limits = np.array(greatest_accepted)[:, None]

    def between(x: Reals) -> Reals:
        passing = x / divisor + max(offset - 1, 0) - limits
        return np.asarray(np.clip(passing / (2 * offset or 1), 0, 1).mean(axis=0))

    first, last = (
        min(greatest_accepted) + 1 - max(offset - 1, 0),
        max(greatest_accepted) + 1 + offset,
    )
    return Ramp(divisor * first, divisor * last, between)


def _is_symmetric(model: DecodingFailure) -> bool:
    """A product is symmetric if one of its factors is."""
    laws = map(_arrays, (*(products.left for products in model.products), *model.addends))
    return all(x[0] == -x[-1] and (p == p[::-1]).all() for x, p in laws)


def log_unit_failure(model: DecodingFailure) -> tuple[float, bool]:
    """ln P, and whether it is exact. Otherwise it is a Chernoff bound."""
    d = model.divisor
    laws = [(*_product_law(products), products.copies) for products in model.products]
    laws += [(d * x, p, 1) for x, p in map(_arrays, model.addends)]
    tails: list[float] = []
    exact, upper_limits = True, None
    # In the mirror image the offset is uniform on (-offset, offset], which is 1 more.
    for sign, end, shift in ((1, 1, 0), (-1, 0, int(model.offset > 0))):
        limits = [sign * ends[end] - shift for ends in model.accepted]
        if limits == upper_limits and _is_symmetric(model):
            tails *= 2
            break
        terms = [(_term(sign * x, p), copies) for x, p, copies in laws]
        ramp, upper_limits = _ramp(limits, model.offset, d), limits
        try:
            tails.append(log_failure(terms, ramp, multiples_of=d))
        except OutOfRangeError as beyond:
            tails.append(beyond.log_bound)
            exact = False
    # Given that the products sum to a multiple of d, which one sum in d does.
    return float(np.logaddexp.reduce(tails)) + math.log(d), exact
