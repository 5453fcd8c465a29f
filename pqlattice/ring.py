"""Reference arithmetic in Z_q[X]/(X^n + 1). A polynomial is its list of coefficients from X^0."""

import itertools
import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TypeAlias

from .errors import ParameterError
from .problems import MAX_DIMENSION, Description, require_power_of_two

Polynomial: TypeAlias = list[int]

_WITNESSES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37)


def is_prime(q: int) -> bool:
    """Miller-Rabin, with bases that make it a proof below 2^78."""
    if q < 2 or any(q % base == 0 for base in _WITNESSES):
        return q in _WITNESSES
    twos = ((q - 1) & (1 - q)).bit_length() - 1
    odd = (q - 1) >> twos
    return all(
        pow(base, odd, q) == 1 or any(pow(base, odd << i, q) == q - 1 for i in range(twos))
        for base in _WITNESSES
    )


def nearest_ntt_prime(q: int, order: int) -> int:
    """The prime nearest to q that has roots of unity of this order.

    >>> nearest_ntt_prime(12000, 2048)
    12289
    """
    below = itertools.count(q - (q - 1) % order, -order)
    above = itertools.count(q + (1 - q) % order, order)
    candidates = [next(p for p in side if p < 2 or is_prime(p)) for side in (below, above)]
    return min((p for p in candidates if p >= 2), key=lambda p: abs(p - q))


@lru_cache(maxsize=32)
def _reversal(n: int) -> list[int]:
    return [int(f"{i:0{n.bit_length() - 1}b}"[::-1], 2) for i in range(n)]


def bit_reverse(values: Sequence[int]) -> list[int]:
    """Move each value to the position whose bits are its own, reversed.

    >>> bit_reverse(range(8))
    [0, 4, 2, 6, 1, 5, 3, 7]
    """
    require_power_of_two(len(values), "The length")
    return [values[i] for i in _reversal(len(values))]


@dataclass(frozen=True)
class Ring(Description):
    """Z_q[X]/(X^n + 1), for a power of two n. Every result has its coefficients in [0, q).

    The NTT needs a prime q = 1 mod 2n/degree. With ζ as `root`, it lists the remainders modulo
    X^degree - ζ^(2i+1), by rising i or, if `bit_reversed`, in that order.

    >>> ring = Ring(n=4, q=17)
    >>> ring.root, ring.ntt([0, 1, 0, 0])
    (2, [2, 8, 15, 9])
    >>> ring.multiply([0, 1, 0, 0], [1, 0, 0, 1])  # X + X^4 = X - 1
    [16, 1, 0, 0]
    """

    n: int
    q: int
    degree: int = 1
    bit_reversed: bool = False

    def __post_init__(self) -> None:
        self._check_integer("degree", 1, 2)
        self._check_integer("n", 2 * self.degree, MAX_DIMENSION)
        self._check_integer("q", 2, 2**128)
        require_power_of_two(self.n, "n")

    def _listed(self, f: Iterable[int]) -> Polynomial:
        try:
            coefficients = list(map(operator.index, f))
        except TypeError:
            raise ParameterError("A polynomial must be a sequence of integers.") from None
        if (count := len(coefficients)) != self.n:
            raise ParameterError(f"A polynomial needs {self.n} coefficients, not {count}.")
        return coefficients

    def reduce(self, f: Iterable[int]) -> Polynomial:
        """f with its coefficients in [0, q). They may be integers of any type."""
        q = self.q
        return [x % q for x in self._listed(f)]

    def centre(self, f: Iterable[int]) -> Polynomial:
        """f with its coefficients in (-q/2, q/2]."""
        return [x - self.q if 2 * x > self.q else x for x in self.reduce(f)]

    def add(self, *terms: Iterable[int]) -> Polynomial:
        return self.reduce(map(sum, zip(*map(self._listed, terms), strict=True)))

    def subtract(self, f: Iterable[int], g: Iterable[int]) -> Polynomial:
        return self.reduce(map(operator.sub, self._listed(f), self._listed(g)))

    def multiply(self, f: Iterable[int], g: Iterable[int]) -> Polynomial:
        """The product for any q, by evaluating both at a power of two (Kronecker substitution)."""
        n, size = self.n, (self.n * self.q**2).bit_length() // 8 + 1
        x, y = (
            int.from_bytes(b"".join(c.to_bytes(size, "little") for c in self.reduce(h)), "little")
            for h in (f, g)
        )
        digits = (x * y).to_bytes(2 * n * size, "little")
        h = [int.from_bytes(digits[i : i + size], "little") for i in range(0, len(digits), size)]
        return self.subtract(h[:n], h[n:])

    @cached_property
    def root(self) -> int:
        """The least root of unity of order 2n/degree, which is the papers' choice."""
        q, order = self.q, 2 * self.n // self.degree
        if q % order != 1 or not is_prime(q):
            fault = f"{q} % {order} == {q % order}" if q % order != 1 else f"{q} is not prime"
            raise ParameterError(
                f"The NTT for n={self.n} needs a prime q with q % {order} == 1, but {fault}. "
                f"The nearest q that works is {nearest_ntt_prime(q, order)}."
            )
        non_square = next(x for x in itertools.count(2) if pow(x, q // 2, q) != 1)
        some_root = pow(non_square, q // order, q)
        return min(self._powers(some_root)[1::2])

    def _powers(self, root: int) -> list[int]:
        factors = itertools.repeat(root, 2 * self.n // self.degree - 1)
        return list(itertools.accumulate(factors, lambda x, y: x * y % self.q, initial=1))

    @cached_property
    def _zetas(self) -> list[int]:
        return bit_reverse(self._powers(self.root)[: self.n // self.degree])

    @cached_property
    def _gammas(self) -> list[int]:
        gammas = self._powers(self.root)[1::2]
        return bit_reverse(gammas) if self.bit_reversed else gammas

    def _reordered(self, f: Polynomial) -> Polynomial:
        """Between the butterflies' bit-reversed order and this ring's order."""
        if not self.bit_reversed:
            for j in range(self.degree):
                f[j :: self.degree] = bit_reverse(f[j :: self.degree])
        return f

    def ntt(self, polynomial: Iterable[int]) -> Polynomial:
        """Cooley-Tukey butterflies, as in FIPS 203, Algorithm 9."""
        f, n, q, zetas = self._listed(polynomial), self.n, self.q, self._zetas
        i, length = 1, n // 2
        while length >= self.degree:
            for start in range(0, n, 2 * length):
                zeta = zetas[i]
                i += 1
                for j in range(start, start + length):
                    k = j + length
                    u, t = f[j], zeta * f[k] % q
                    f[j], f[k] = u + t, u - t
            length //= 2
        return self._reordered([x % q for x in f])

    def inverse_ntt(self, f_hat: Iterable[int]) -> Polynomial:
        """Gentleman-Sande butterflies, as in FIPS 203, Algorithm 10."""
        f, n, q, zetas = self._reordered(self._listed(f_hat)), self.n, self.q, self._zetas
        i, length = len(zetas) - 1, self.degree
        while length < n:
            for start in range(0, n, 2 * length):
                zeta = zetas[i]
                i -= 1
                for j in range(start, start + length):
                    k = j + length
                    u, t = f[j], f[k]
                    f[j], f[k] = u + t, zeta * (t - u) % q
            length *= 2
        scale = pow(len(zetas), -1, q)
        return [x * scale % q for x in f]

    def multiply_ntt(self, f_hat: Iterable[int], g_hat: Iterable[int]) -> Polynomial:
        """The product of two transforms. For degree 2 it is FIPS 203, Algorithms 11 and 12."""
        f, g, q = self._listed(f_hat), self._listed(g_hat), self.q
        if self.degree == 1:
            return [x * y % q for x, y in zip(f, g, strict=True)]
        h = []
        for a0, a1, b0, b1, gamma in zip(
            f[::2], f[1::2], g[::2], g[1::2], self._gammas, strict=True
        ):
            h.append((a0 * b0 + a1 * b1 * gamma) % q)
            h.append((a0 * b1 + a1 * b0) % q)
        return h
