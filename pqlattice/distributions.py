"""Noise laws on the integers, as immutable values."""

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property, lru_cache
from typing import Any, Self, TypeAlias

from .errors import ParameterError, shown
from .inputs import MAX_BITS, as_choice, as_integer, as_real

Precise: TypeAlias = Any
"""An mpmath number. It has 256 bits and cannot underflow."""

MAX_TABLE = 2**20
"""The most values that a law may have when it is tabulated."""

_MAX_INTEGER = 2**MAX_BITS
_SIGMA_RANGE = (1e-3, 1e300)


@cache
def precise() -> Any:
    """An mpmath context of our own, so that the user's precision stays as it is."""
    import mpmath

    context = mpmath.mp.clone()
    context.prec = 256
    return context


class Distribution(ABC):
    """A law on the integers. str() gives the text that `distribution` reads."""

    bounded = True

    @property
    @abstractmethod
    def support(self) -> tuple[int, int]:
        """The least and greatest value. A Gaussian's has all the mass that a double can hold."""

    @property
    @abstractmethod
    def variance(self) -> Fraction: ...

    @abstractmethod
    def probability(self, x: int) -> Precise: ...

    @property
    def stddev(self) -> float:
        return math.sqrt(self.variance)

    @property
    def log_stddev(self) -> float:
        """ln(stddev), which exists even when the deviation overflows a double."""
        numerator, denominator = self.variance.as_integer_ratio()
        return (math.log(numerator) - math.log(denominator)) / 2

    def coordinate(self, length: int) -> "Distribution":
        """The law of one coordinate of a vector of this length."""
        return self

    def values(self) -> range:
        low, high = self.support
        if high - low >= MAX_TABLE:
            raise ParameterError(
                f"{shown(str(self))} has too many values to tabulate; the limit is {MAX_TABLE}."
            )
        return range(low, high + 1)

    def table(self) -> "Table":
        """The law in double precision."""
        values = self.values()
        return Table(values.start, tuple(float(self.probability(x)) for x in values))


@dataclass(frozen=True)
class Binomial(Distribution):
    """The centred binomial ψ_k: k coins minus k coins, with variance k/2.

    >>> float(Binomial(2).probability(0))
    0.375
    """

    k: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "k", as_integer(self.k, "The binomial's k", 1, 2**32))

    def __str__(self) -> str:
        return f"binomial:{self.k}"

    @property
    def support(self) -> tuple[int, int]:
        return -self.k, self.k

    @property
    def variance(self) -> Fraction:
        return Fraction(self.k, 2)

    def probability(self, x: int) -> Precise:
        mp = precise()
        return mp.ldexp(mp.binomial(2 * self.k, self.k + x), -2 * self.k)

    def table(self) -> "Table":
        if self.k > 512:
            return super().table()
        # Exact integers are quicker while they are short, and spare a report the import of mpmath.
        return Table(
            -self.k, tuple(math.comb(2 * self.k, self.k + x) / 4**self.k for x in self.values())
        )


@dataclass(frozen=True)
class Uniform(Distribution):
    """Uniform on low, ..., high, both included."""

    low: int
    high: int

    def __post_init__(self) -> None:
        low = as_integer(self.low, "The least value", -_MAX_INTEGER, _MAX_INTEGER)
        high = as_integer(self.high, "The greatest value", low, _MAX_INTEGER)
        object.__setattr__(self, "low", low)
        object.__setattr__(self, "high", high)

    def __str__(self) -> str:
        return f"uniform:{self.low}:{self.high}"

    @property
    def support(self) -> tuple[int, int]:
        return self.low, self.high

    @property
    def variance(self) -> Fraction:
        return Fraction((self.high - self.low + 1) ** 2 - 1, 12)

    def probability(self, x: int) -> Precise:
        return precise().mpf(self.low <= x <= self.high) / (self.high - self.low + 1)

    def table(self) -> "Table":
        count = len(self.values())
        return Table(self.low, (1 / count,) * count)


@dataclass(frozen=True)
class GaussianShape(Distribution):
    """What the discrete and the rounded Gaussian share. sigma is a standard deviation."""

    sigma: float
    bounded = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "sigma", as_real(self.sigma, "The deviation", *_SIGMA_RANGE))

    @classmethod
    def from_width(cls, width: float | str) -> Self:
        """The Gaussian with weight exp(-πx²/width²)."""
        return cls(as_real(width, "The width", *_SIGMA_RANGE) / math.sqrt(2 * math.pi))

    @classmethod
    def from_alpha(cls, alpha: float | str, q: int) -> Self:
        """The Gaussian of width αq."""
        width = Fraction(as_real(alpha, "Alpha", 0, 1)) * q
        return cls.from_width(as_real(width, "The width αq", *_SIGMA_RANGE))

    @property
    def support(self) -> tuple[int, int]:
        reach = math.ceil(39 * self.sigma)  # exp(-39²/2) is below 2^-1074
        return -reach, reach


@lru_cache(maxsize=16)
def gaussian_weight(sigma: Precise) -> Precise:
    """The sum of exp(-x²/2σ²) over the integers."""
    mp = precise()
    sigma = mp.mpf(sigma)
    if sigma < 1:
        return mp.fsum(mp.exp(-((x / sigma) ** 2) / 2) for x in range(-20, 21))
    # Poisson summation
    dual = mp.fsum(mp.exp(-2 * (mp.pi * sigma * x) ** 2) for x in range(-4, 5))
    return sigma * mp.sqrt(2 * mp.pi) * dual


class Gaussian(GaussianShape):
    """The discrete Gaussian, with weight exp(-x²/2σ²). Estimates take σ as its deviation."""

    def __str__(self) -> str:
        return f"gaussian:{self.sigma!r}"

    @property
    def variance(self) -> Fraction:
        return Fraction(self.sigma) ** 2

    def probability(self, x: int) -> Precise:
        mp = precise()
        return mp.exp(-((mp.mpf(x) / self.sigma) ** 2) / 2) / gaussian_weight(self.sigma)


class RoundedGaussian(GaussianShape):
    """A normal variable of deviation σ, rounded to the nearest integer."""

    def __str__(self) -> str:
        return f"rounded-gaussian:{self.sigma!r}"

    @property
    def variance(self) -> Fraction:
        if self.sigma < 2:
            return self.table().variance
        return Fraction(self.sigma) ** 2 + Fraction(1, 12)  # within 2^-100

    def probability(self, x: int) -> Precise:
        return _normal_tail(self.sigma, abs(x)) - _normal_tail(self.sigma, abs(x) + 1)


@lru_cache(maxsize=2**16)  # a sum over both signs needs each value four times
def _normal_tail(sigma: float, x: int) -> Precise:
    """The probability of rounding to x or more."""
    mp = precise()
    return mp.erfc((2 * x - 1) / (mp.sqrt(8) * sigma)) / 2


@dataclass(frozen=True)
class Sparse(Distribution):
    """A vector with exactly `plus` ones and `minus` minus ones.

    Its coordinates have a law only once the length is known: see `coordinate`.
    """

    plus: int
    minus: int

    def __post_init__(self) -> None:
        for name in ("plus", "minus"):
            count = as_integer(getattr(self, name), f"The sparse law's {name}", 0, 2**32)
            object.__setattr__(self, name, count)

    def __str__(self) -> str:
        return f"sparse:{self.plus}:{self.minus}"

    def coordinate(self, length: int) -> Distribution:
        zeros = length - self.plus - self.minus
        if zeros < 0:
            raise ParameterError(f"{self} has more nonzero entries than its length, {length}.")
        return Table.from_weights({-1: self.minus, 0: zeros, 1: self.plus})

    def _needs_length(self) -> ParameterError:
        return ParameterError(f"{self} describes a whole vector. Use its .coordinate(length).")

    @property
    def support(self) -> tuple[int, int]:
        return -1, 1

    @property
    def variance(self) -> Fraction:
        raise self._needs_length()

    def probability(self, x: int) -> Precise:
        raise self._needs_length()


@dataclass(frozen=True, repr=False)
class Table(Distribution):
    """Any finite law: probabilities[i] is the probability of low + i.

    >>> Table.from_weights({-1: 1, 0: 2, 1: 1}).probabilities
    (0.25, 0.5, 0.25)
    """

    low: int
    probabilities: tuple[float, ...]

    def __post_init__(self) -> None:
        low = as_integer(self.low, "The least value", -(2**53), 2**53)
        given = tuple(map(float, self.probabilities))
        if not (all(0 <= p <= 1 + 1e-9 for p in given) and abs(math.fsum(given) - 1) < 1e-9):
            raise ParameterError(
                "Probabilities must lie in [0, 1] and add up to 1. "
                "Table.from_weights scales any weights."
            )
        possible = [i for i, p in enumerate(given) if p]
        object.__setattr__(self, "low", low + possible[0])
        object.__setattr__(self, "probabilities", given[possible[0] : possible[-1] + 1])

    @classmethod
    def from_weights(cls, weights: Mapping[int, float]) -> "Table":
        """The law in which each value's probability is proportional to its weight."""
        checked = Counter[int]()
        for x, weight in weights.items():
            value = as_integer(x, "A value", -(2**53), 2**53)
            checked[value] += as_real(weight, "A weight", 0, 1e300)  # type: ignore[assignment]
        total = math.fsum(checked.values())
        if not total:
            raise ParameterError("At least one weight must be positive.")
        values = Uniform(min(checked), max(checked)).values()
        return cls(values.start, tuple(checked[x] / total for x in values))

    def __str__(self) -> str:
        return "table on [{}, {}]".format(*self.support)

    def __repr__(self) -> str:
        return f"<{self}>"

    @property
    def support(self) -> tuple[int, int]:
        return self.low, self.low + len(self.probabilities) - 1

    @cached_property
    def variance(self) -> Fraction:
        mean = math.fsum(i * p for i, p in enumerate(self.probabilities))
        return Fraction(math.fsum((i - mean) ** 2 * p for i, p in enumerate(self.probabilities)))

    def probability(self, x: int) -> Precise:
        inside = 0 <= x - self.low < len(self.probabilities)
        return precise().mpf(self.probabilities[x - self.low] if inside else 0)

    def table(self) -> "Table":
        return self


_SPELLINGS = {
    "gaussian": "gaussian:SIGMA",
    "gaussian-width": "gaussian-width:WIDTH",
    "gaussian-alpha": "gaussian-alpha:ALPHA",
    "rounded-gaussian": "rounded-gaussian:SIGMA",
    "binomial": "binomial:K",
    "uniform": "uniform:LOW:HIGH",
    "ternary": "ternary",
    "binary": "binary",
    "sparse": "sparse:PLUS:MINUS",
}


def distribution(law: Distribution | str, q: int | None = None) -> Distribution:
    """Read a law from text. `gaussian-alpha:α` and a bare `uniform` need the modulus q.

    >>> distribution("ternary"), distribution("Gaussian: 3.2")
    (Uniform(low=-1, high=1), Gaussian(sigma=3.2))
    """
    if isinstance(law, Distribution):
        return law
    if not isinstance(law, str) or not law.strip()[:1].isalpha():
        raise ParameterError(
            f"{shown(law)} does not name a distribution. Write gaussian:3.2 for a standard "
            "deviation, gaussian-width:8 for a width, or binomial:2, ternary and so on."
        )
    parts: list[Any] = law.split(":")
    kind = as_choice(parts[0], "distribution", _SPELLINGS)
    match kind, parts[1:]:
        case "gaussian", [sigma]:
            return Gaussian(sigma)
        case "gaussian-width", [width]:
            return Gaussian.from_width(width)
        case "gaussian-alpha", [alpha]:
            if q is None:
                raise ParameterError(f"{shown(law)} needs a modulus. Write gaussian:SIGMA here.")
            return Gaussian.from_alpha(alpha, q)
        case "rounded-gaussian", [sigma]:
            return RoundedGaussian(sigma)
        case "binomial", [k]:
            return Binomial(k)
        case "uniform", [low, high]:
            return Uniform(low, high)
        case "uniform", [] if q is not None:
            return Uniform(-(q // 2), (q - 1) // 2)
        case "ternary", []:
            return Uniform(-1, 1)
        case "binary", []:
            return Uniform(0, 1)
        case "sparse", [plus, minus]:
            return Sparse(plus, minus)
    raise ParameterError(f"{shown(law)} must have the form {_SPELLINGS[kind]}.")
