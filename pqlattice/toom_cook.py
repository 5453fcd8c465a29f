"""Saber's polynomial multiplication: Toom-Cook-4 over Karatsuba over the schoolbook method.

It is Algorithm 6 of "Saber: Module-LWR based key exchange, CPA-secure encryption and CCA-secure
KEM". The products here are over the integers, where every division is exact.
"""

from collections.abc import Iterable
from typing import TypeAlias

from .errors import ParameterError
from .ring import Polynomial, Ring

_Term: TypeAlias = tuple[int, Polynomial]

SCHOOLBOOK_SIZE = 16


def _sum(*terms: _Term, over: int = 1) -> Polynomial:
    weights, polynomials = zip(*terms, strict=True)
    columns = zip(*polynomials, strict=True)
    return [sum(w * x for w, x in zip(weights, column, strict=True)) // over for column in columns]


def _at_power(coefficients: list[Polynomial], shift: int) -> Polynomial:
    """The sum of coefficients[j] * x^(j * shift)."""
    out = [0] * ((len(coefficients) + 1) * shift)
    for j, polynomial in enumerate(coefficients):
        for i, x in enumerate(polynomial):
            out[j * shift + i] += x
    return out


def karatsuba(a: Polynomial, b: Polynomial) -> Polynomial:
    """The 2n coefficients of the product of two polynomials with n each."""
    half, odd = divmod(len(a), 2)
    if odd or len(a) <= SCHOOLBOOK_SIZE:
        out = [0] * (2 * len(a))
        for i, a_i in enumerate(a):
            for j, b_j in enumerate(b):
                out[i + j] += a_i * b_j
        return out
    low, high = karatsuba(a[:half], b[:half]), karatsuba(a[half:], b[half:])
    both = karatsuba(*(_sum((1, f[:half]), (1, f[half:])) for f in (a, b)))
    return _at_power([low, _sum((1, both), (-1, low), (-1, high)), high], half)


def toom_cook_4(a: Polynomial, b: Polynomial) -> Polynomial:
    """The same, for n a multiple of 4.

    >>> toom_cook_4([1, 2, 0, 3], [5, 0, 0, 1])
    [5, 10, 0, 16, 2, 0, 3, 0]
    """
    size, rest = divmod(len(a), 4)
    if rest or not size or len(b) != len(a):
        raise ParameterError(f"The lengths {len(a)} and {len(b)} must be one multiple of 4.")

    def product_at(*weights: int) -> Polynomial:
        limbs = ([f[j * size : (j + 1) * size] for j in range(4)] for f in (a, b))
        return karatsuba(*(_sum(*zip(weights, f, strict=True)) for f in limbs))

    w1 = product_at(0, 0, 0, 1)  # y = ∞
    w2 = product_at(1, 2, 4, 8)  # y = 2
    w3 = product_at(1, 1, 1, 1)  # y = 1
    w4 = product_at(1, -1, 1, -1)  # y = -1
    w5 = product_at(8, 4, 2, 1)  # y = 1/2
    w6 = product_at(8, -4, 2, -1)  # y = -1/2
    w7 = product_at(1, 0, 0, 0)  # y = 0

    w2 = _sum((1, w2), (1, w5))
    w6 = _sum((1, w6), (-1, w5))
    w4 = _sum((1, w4), (-1, w3), over=2)
    w5 = _sum((1, w5), (-1, w1), (-64, w7))
    w3 = _sum((1, w3), (1, w4))
    w5 = _sum((2, w5), (1, w6))
    w2 = _sum((1, w2), (-65, w3))
    w3 = _sum((1, w3), (-1, w7), (-1, w1))
    w2 = _sum((1, w2), (45, w3))
    w5 = _sum((1, w5), (-8, w3), over=24)
    w6 = _sum((1, w6), (1, w2))
    w2 = _sum((1, w2), (16, w4), over=18)
    w3 = _sum((1, w3), (-1, w5))
    w4 = _sum((-1, w4), (-1, w2))
    w6 = _sum((30, w2), (-1, w6), over=60)
    w2 = _sum((1, w2), (-1, w6))
    return _at_power([w7, w6, w5, w4, w3, w2, w1], size)


def multiply(ring: Ring, f: Iterable[int], g: Iterable[int]) -> Polynomial:
    """The product in the ring, by Toom-Cook."""
    product = toom_cook_4(ring.reduce(f), ring.reduce(g))
    return ring.subtract(product[: ring.n], product[ring.n :])
