"""Laws of sums. Direct convolution adds only positive terms, so tails keep their relative accuracy
down to about 10^-300."""

import numpy as np

from .._native import resolve_backend
from ..distributions import Distribution, Table, distribution
from ..errors import ParameterError
from ..inputs import as_integer
from .numerics import Reals

MAX_PRODUCTS = 2**34
"""The most multiplications in one convolution."""


def convolve_arrays(a: Reals, b: Reals, backend: str = "auto") -> Reals:
    """out[t] is the sum of a[i] * b[t - i] in order of rising i, on every backend to the bit."""
    backend = resolve_backend(backend)
    if len(a) * len(b) > MAX_PRODUCTS:
        raise ParameterError(
            f"Convolving {len(a)} values with {len(b)} passes the limit of 2^34 products."
        )
    if backend != "reference":
        from .._native.kernels import Kernels

        return Kernels(backend).convolve(a, b)
    out = np.zeros(len(a) + len(b) - 1)
    for i, a_i in enumerate(a):
        out[i : i + len(b)] += a_i * b
    return out


def convolve(p: Distribution | str, q: Distribution | str, backend: str = "auto") -> Table:
    """The law of X + Y, for independent X and Y with laws p and q.

    >>> convolve("binary", "binary").probabilities
    (0.25, 0.5, 0.25)
    """
    x, y = distribution(p).table(), distribution(q).table()
    out = convolve_arrays(np.array(x.probabilities), np.array(y.probabilities), backend)
    return Table(x.low + y.low, tuple((out / out.sum()).tolist()))


def convolve_power(p: Distribution | str, copies: int, backend: str = "auto") -> Table:
    """The law of the sum of independent copies of p.

    >>> convolve_power("binomial:1", 2) == distribution("binomial:2").table()
    True
    """
    total = law = distribution(p).table()
    copies = as_integer(copies, "copies", 1, 2**32)
    # The last convolution squares half of the sum, of which a double holds 38 deviations a side.
    width = min(76 * law.stddev * (copies / 2) ** 0.5, len(law.probabilities) * copies / 2)
    if width**2 > MAX_PRODUCTS:
        raise ParameterError(f"The sum of {copies} copies passes the limit of 2^34 products.")
    for bit in f"{copies:b}"[1:]:
        total = convolve(total, total, backend)
        if bit == "1":
            total = convolve(total, law, backend)
    return total
