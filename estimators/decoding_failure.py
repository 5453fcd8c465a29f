"""How often a bit of Saber or ML-KEM decodes wrongly."""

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


def _ramp(greatest_accepted: list[int]) -> Ramp:
    limits = np.sort(greatest_accepted)
    return Ramp(
        int(limits[0]) + 1, int(limits[-1]) + 1, lambda x: np.searchsorted(limits, x) / len(limits)
    )


def log_bit_failure(model: DecodingFailure) -> tuple[float, bool]:
    """ln P, and whether it is exact. Otherwise it is a Chernoff bound."""
    d = model.divisor
    laws = [(*_product_law(products), products.copies) for products in model.products]
    laws += [(d * x, p, 1) for x, p in map(_arrays, model.addends)]
    tails, exact = [], True
    for sign, end in ((1, 1), (-1, 0)):
        terms = [(_term(sign * x, p), copies) for x, p, copies in laws]
        ramp = _ramp([sign * d * accepted[end] for accepted in model.accepted])
        try:
            tails.append(log_failure(terms, ramp, multiples_of=d))
        except OutOfRangeError as beyond:
            tails.append(beyond.log_bound)
            exact = False
    # Given that the products sum to a multiple of d, which one sum in d does.
    return float(np.logaddexp.reduce(tails)) + math.log(d), exact
