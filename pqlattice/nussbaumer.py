"""Nussbaumer's multiplication modulo X^n + 1, which BCNS uses because its q has no NTT.

From "Fast polynomial transform algorithms for digital convolution". With n = mr and Z = X^m, a
polynomial is m polynomials in Z modulo Z^r + 1. There Z is a root of unity, so a Fourier transform
needs only rotations and additions.
"""

from collections.abc import Iterable

from .ring import Polynomial, Ring

_SCHOOLBOOK_SIZE = 32


def _rotated(f: Polynomial, steps: int) -> Polynomial:
    """f Z^steps modulo Z^len(f) + 1."""
    cycle = f + [-x for x in f]
    start = -steps % len(cycle)
    return (cycle + cycle)[start : start + len(f)]


def _sum(f: Polynomial, g: Polynomial) -> Polynomial:
    return [x + y for x, y in zip(f, g, strict=True)]


def _transform(rows: list[Polynomial], step: int) -> list[Polynomial]:
    """The Fourier transform with the root Z^step."""
    if len(rows) == 1:
        return rows
    even, odd = _transform(rows[::2], 2 * step), _transform(rows[1::2], 2 * step)
    half = len(even)
    return [_sum(even[k % half], _rotated(odd[k % half], k * step)) for k in range(2 * half)]


def _product(f: Polynomial, g: Polynomial) -> Polynomial:
    """Over the integers, where the division by 2m is exact."""
    n = len(f)
    if n <= _SCHOOLBOOK_SIZE:
        reversed_g = g[::-1] + [-x for x in g[::-1]]
        return [sum(map(int.__mul__, f, reversed_g[n - 1 - i :])) for i in range(n)]
    m = 1 << (n.bit_length() - 1) // 2
    r = n // m
    a, b = (_transform([h[i::m] for i in range(m)] + [[0] * r] * m, r // m) for h in (f, g))
    c = _transform(list(map(_product, a, b)), -(r // m))
    out = [0] * n
    for i in range(m):
        out[i::m] = [x // (2 * m) for x in _sum(c[i], _rotated(c[i + m], 1))]
    return out


def multiply(ring: Ring, f: Iterable[int], g: Iterable[int]) -> Polynomial:
    """The product in the ring.

    >>> ring = Ring(128, 2**32 - 1)
    >>> multiply(ring, range(128), range(-128, 0)) == ring.multiply(range(128), range(-128, 0))
    True
    """
    return ring.reduce(_product(ring.centre(f), ring.centre(g)))
