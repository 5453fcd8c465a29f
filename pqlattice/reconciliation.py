"""NewHope's error reconciliation ("Post-quantum key exchange - a new hope", section 5).

The lattice is D̃_d = Z^d ∪ (g + Z^d) with g = (1/2, ..., 1/2), for d = 4 or 2. Its basis B is the
first d - 1 unit vectors and then g. A point is passed as x and a denominator, so that integers
stay exact; floats and fractions work too.
"""

from collections.abc import Sequence

from .errors import ParameterError, shown
from .inputs import as_integer

HINT_BITS = 2


def _check_dimension(x: Sequence[float]) -> None:
    if len(x) not in (2, 4):
        raise ParameterError(f"A point needs 2 or 4 coordinates, not {len(x)}.")


def _nearest_integers(x: Sequence[float], denominator: int) -> list[int]:
    try:
        return [int((2 * x_j + denominator) // (2 * denominator)) for x_j in x]
    except (ArithmeticError, TypeError, ValueError):
        raise ParameterError(f"{shown(x)} / {shown(denominator)} is not a finite point.") from None


def decode(x: Sequence[float], denominator: int = 1) -> int:
    """Algorithm 2: 0 if x/denominator is nearer to Z^d than to g + Z^d, and 1 otherwise.

    A tie gives 1, as in the authors' code.

    >>> decode([0.1, 0.9, 0.2, 0.0]), decode([0.4, 0.6, 0.5, 0.3])
    (0, 1)
    """
    _check_dimension(x)
    v = _nearest_integers(x, denominator)
    distance = sum(abs(x_j - denominator * v_j) for x_j, v_j in zip(x, v, strict=True))
    return int(4 * distance >= len(x) * denominator)


def cvp(x: Sequence[float], denominator: int = 1) -> list[int]:
    """Algorithm 1: the z for which Bz is a lattice point closest to x/denominator.

    >>> z = cvp([0.4, 0.6, 1.5, 0.3])
    >>> z, lattice_point(z)
    ([0, 0, 1, 1], [0.5, 0.5, 1.5, 0.5])
    """
    k = decode(x, denominator)
    *v, last = _nearest_integers([2 * x_j - k * denominator for x_j in x], 2 * denominator)
    return [*(v_j - last for v_j in v), k + 2 * last]


def _doubled_point(z: Sequence[int]) -> list[int]:
    return [*(2 * z_j + z[-1] for z_j in z[:-1]), z[-1]]


def lattice_point(z: Sequence[int]) -> list[float]:
    """Bz."""
    _check_dimension(z)
    return [coordinate / 2 for coordinate in _doubled_point(z)]


def _integers(values: Sequence[int], name: str, bound: int) -> list[int]:
    return [as_integer(value, name, 0, bound - 1) for value in values]


def help_rec(x: Sequence[int], b: int, q: int) -> list[int]:
    """The hint CVP(4(x + bg)/q) mod 4, for x in Z_q^d. The random bit b blurs the cells' edges.

    >>> help_rec([100, 6000, 9000, 12000], b=1, q=12289)
    [0, 2, 3, 0]
    """
    q, b = as_integer(q, "q", 2, 2**128), as_integer(b, "b", 0, 1)
    z = cvp([8 * x_j + 4 * b for x_j in _integers(x, "A coordinate", q)], 2 * q)
    return [z_j % 4 for z_j in z]


def rec(x: Sequence[int], r: Sequence[int], q: int) -> int:
    """The key bit 1 - Decode(x/q - Br/4).

    The paper has no "1 -". Every version of the authors' code has, and the keys follow the code.

    >>> nearby = [100, 6000, 9000, 12000], [900, 5000, 9900, 11000]
    >>> [rec(x, [0, 2, 3, 0], q=12289) for x in nearby]
    [1, 1]
    """
    q = as_integer(q, "q", 2, 2**128)
    if len(r) != len(x) or not len(x):
        raise ParameterError(f"The hint has {len(r)} values, but the point has {len(x)}.")
    x, centre = _integers(x, "A coordinate", q), _doubled_point(_integers(r, "A hint", 4))
    return 1 - decode([8 * x_j - q * c_j for x_j, c_j in zip(x, centre, strict=True)], 8 * q)


def help_rec_polynomial(v: Sequence[int], blur: Sequence[int], q: int) -> list[int]:
    """HelpRec for each bit of blur. Bit i has every len(blur)-th coefficient of v, from i on."""
    count, hints = len(blur), [0] * len(v)
    if len(v) not in (2 * count, 4 * count):
        raise ParameterError(f"{count} bits need 2 or 4 coefficients each, not {len(v)} in all.")
    for i, b in enumerate(blur):
        hints[i::count] = help_rec(v[i::count], b, q)
    return hints


def rec_polynomial(v: Sequence[int], hints: Sequence[int], q: int, dimension: int = 4) -> list[int]:
    """Rec for each key bit, with the coefficients grouped as in `help_rec_polynomial`."""
    count, rest = divmod(len(v), as_integer(dimension, "dimension", 2, 4))
    if rest:
        raise ParameterError(f"{len(v)} coefficients do not split into groups of {dimension}.")
    return [rec(v[i::count], hints[i::count], q) for i in range(count)]
