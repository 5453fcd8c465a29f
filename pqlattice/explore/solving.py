"""The least dimension, the greatest modulus or the least noise that reaches a security level."""

import bisect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from ..distributions import Binomial, Distribution, GaussianShape, Uniform
from ..errors import ParameterError
from ..estimators import CostModel
from ..inputs import MAX_BITS, as_choice, as_integer, as_real
from ..problems import LWE, MAX_DIMENSION, format_value
from ..registry import design_of
from ..ring import is_prime
from ..schemes.ake15 import AKE15
from ..schemes.lwe_kex import LWEKex
from ..schemes.ml_kem import MLKEM
from ..schemes.newhope import NewHope
from ..schemes.saber import Saber
from .grids import Design, Maker, axis
from .results import Results, failure_of, row_of
from .security import SecurityModel, as_level
from .workers import progress_bar

_MODULUS_BITS = 20  # a larger q is solved to this many leading bits
_MAX_CANDIDATES = 10**6


class _Ladder(NamedTuple):
    """Rung i, for i below `length`, has the value `value(i)`, which rises with i."""

    length: int
    value: Callable[[int], Any]


def _listed(values: Sequence[Any]) -> _Ladder:
    return _Ladder(len(values), values.__getitem__)


def _powers_of_two(most: int) -> _Ladder:
    return _Ladder(most, lambda i: 2 << i)


def _modulus(i: int) -> int:
    """Every integer from 2 on that has at most `_MODULUS_BITS` significant bits."""
    half = 1 << _MODULUS_BITS - 1
    shift = max(0, (i + 2) // half - 1)
    return (i + 2 - shift * half) << shift


def _deviation(i: int) -> float:
    """Every number from 0.1 on that has four significant digits."""
    exponent, digits = divmod(i, 9000)
    return float(f"{1000 + digits}e{exponent - 4}")


def _ntt_primes(order: int, bits: int) -> _Ladder:
    """Several rungs share a prime: the greatest that is 1 modulo `order` and not above theirs."""

    def prime(i: int) -> int:
        return next((q for q in range(_modulus(i) * order + 1, 1, -order) if is_prime(q)), 1)

    return _Ladder(max(bits - _MODULUS_BITS + 2, 2) << _MODULUS_BITS - 1, prime)


_MODULI = _Ladder(MAX_BITS - _MODULUS_BITS << _MODULUS_BITS - 1, _modulus)
_DEVIATIONS = _Ladder(9000 * 300, _deviation)


class _Unknown(NamedTuple):
    """What is solved for. `changes` gives the fields for a value, with any that move along."""

    name: str
    ladder: _Ladder
    current: Any
    changes: Callable[[Any], dict[str, Any]]
    greatest: bool = False


def _field(design: Design, name: str, ladder: _Ladder, greatest: bool = False) -> _Unknown:
    return _Unknown(name, ladder, getattr(design, name), lambda value: {name: value}, greatest)


def _noise_of(problem: LWE) -> _Unknown:
    """The error keeps its kind. A secret with the same law moves with it."""
    law, roles = problem.error, ["error", *["secret"] * (problem.secret == problem.error)]

    def unknown(name: str, ladder: _Ladder, at: Any, to: Callable[[Any], Distribution]) -> _Unknown:
        return _Unknown(name, ladder, at, lambda value: dict.fromkeys(roles, to(value)))

    if isinstance(law, GaussianShape):
        return unknown("sigma", _DEVIATIONS, law.sigma, type(law))
    if isinstance(law, Binomial):
        return unknown("k", _listed(range(1, 2**32)), law.k, Binomial)
    if isinstance(law, Uniform):
        count, odd = law.high - law.low + 1, (law.high - law.low + 1) % 2
        halves = _Ladder(_MODULI.length, lambda i: _modulus(i - 1) if i else 1)
        return unknown("bound", halves, count // 2, lambda b: Uniform(-b, b - 1 + odd))
    raise ParameterError(f"Only Gaussian, binomial and uniform noise can be scaled, not {law}.")


def _unknowns(d: Design) -> dict[str, Callable[[], _Unknown]]:
    """By name. n, q and noise stand for the family's own fields."""
    counts = _listed(range(1, MAX_DIMENSION + 1))

    def field(name: str, ladder: _Ladder = counts) -> Callable[[], _Unknown]:
        return lambda: _field(d, name, ladder, greatest=name in ("q", "log_q"))

    def linked(name: str, changes: Callable[[Any], dict[str, Any]]) -> Callable[[], _Unknown]:
        return lambda: field(name)()._replace(changes=changes)

    match d:
        case LWE():
            log_q = _Unknown("log_q", counts, d.q.bit_length(), lambda x: {"log_q": x}, True)
            n, q, noise = field("n"), field("q", _MODULI), lambda: _noise_of(d)
            return {"n": n, "q": q, "log_q": lambda: log_q, "noise": noise, "error": noise}
        case NewHope() | AKE15():
            n, q = field("n", _powers_of_two(18)), field("q", _ntt_primes(2 * d.n, 128))
            noise = field("k") if isinstance(d, NewHope) else field("alpha", _DEVIATIONS)
        case Saber():  # p moves with q, or the rounding would become coarser
            n, noise = field("rank"), field("mu", _listed(range(2, 66, 2)))
            q = linked("log_q", lambda x: {"log_q": x, "log_p": x - d.log_q + d.log_p})
        case MLKEM():
            n, q = field("k"), field("q", _ntt_primes(256, 18))
            noise = linked("eta1", lambda x: {"eta1": x, "eta2": x if d.eta1 == d.eta2 else d.eta2})
        case LWEKex():
            n, q, noise = field("n"), field("log_q"), field("sigma", _DEVIATIONS)
        case _:
            raise ParameterError(f"{type(d).__name__} has no field to solve for. Try its .lwe().")
    return {"n": n, "q": q, "noise": noise} | {make().name: make for make in (n, q, noise)}


@dataclass(frozen=True, repr=False)
class Solution(Results):
    """A table of one row."""

    @property
    def value(self) -> Any:
        return self.rows[0][self.fields[0]]

    @property
    def params(self) -> Any:
        """The set or problem with that value."""
        return self.rows[0].params

    @property
    def security(self) -> float | None:
        return self.rows[0].security


def _first_enough(too_weak: Callable[[int], bool], start: int, length: int) -> int:
    """Doubling steps from `start`, and then bisection. Far rungs can be slow to estimate."""
    direction, step, near = 1 if too_weak(start) else -1, 1, start
    while 0 <= (far := near + direction * step) < length and too_weak(far) == (direction > 0):
        near, step = far, 2 * step
    low, high = sorted((near, max(-1, min(far, length))))
    return bisect.bisect_left(range(length), True, low + 1, high, key=lambda i: not too_weak(i))


def solve(
    subject: str | Design,
    unknown: str,
    security: float | str,
    *,
    model: str | CostModel = "core-svp",
    attacks: Iterable[str] | str | None = None,
    shape_model: str = "GSA",
    among: Iterable[Any] | str | None = None,
    progress: bool = True,
) -> Solution:
    """The least "n", the greatest "q" or "log_q", or the least "noise" that gives so many bits.

    The other fields stay as they are. `among` limits the answer to some values.

    >>> solve("newhope", "noise", 240, model="quantum").params
    NewHope(n=1024, q=12289, k=10, dimension=4, variant='usenix')
    """
    design, level = design_of(subject), as_level(security)
    maker, rater = Maker(design), SecurityModel.of(model, attacks, shape_model)
    choices = _unknowns(design)
    name, ladder, current, changes, greatest = choices[as_choice(unknown, "unknown", choices)]()
    candidates = None
    if among is not None:
        given = axis(name, among, _MAX_CANDIDATES)
        if given[_MAX_CANDIDATES:]:
            raise ParameterError(f"among has more than {_MAX_CANDIDATES:,} values. Leave it out.")
        candidates = sorted(
            as_real(x, name, 1e-3, 1e300)
            if isinstance(current, float)
            else as_integer(x, name, 1, 2**MAX_BITS)
            for x in given
        )
        ladder = _listed(candidates)
    last = ladder.length - 1

    def value(rung: int) -> Any:
        """Security rises with the rung."""
        return ladder.value(last - rung if greatest else rung)

    start = _first_enough(lambda i: bool(ladder.value(i) < current), 0, last)
    start = last - start if greatest else start

    def design_at(rung: int) -> Design | None:
        try:
            return maker(changes(value(rung))) if 0 <= rung <= last else None
        except ParameterError:
            return None

    with progress_bar(None, "estimates", progress) as bar:

        @cache
        def too_weak(rung: int) -> bool:
            """Past the valid values, or outside the model, the search turns back."""
            bar.update()
            at = design_at(rung)
            if at is None:
                return bool(value(rung) > current if greatest else value(rung) < current)
            return rater.falls_short(at, level)

        rung = _first_enough(too_weak, start, ladder.length)

    found, weaker = design_at(rung), design_at(rung - 1)
    if found and weaker and rater.loses_hybrids(weaker, found, level):
        every = (*rater.attacks, *rater.hybrids)
        return solve(
            design, unknown, level, model=model, attacks=every, among=candidates, progress=progress
        )
    goal = f"{level:g} bits under {rater}"
    if found is None or not rater.rate(found).reaches(level):
        cause = (
            "" if found is None else f" {name} = {format_value(value(rung))} is outside the model."
        )
        if weaker is not None and (bits := rater.rate(weaker).bits) is not None:
            cause = f" {name} = {format_value(value(rung - 1))} gives {bits:.1f}.{cause}"
        raise ParameterError(f"No valid {name} reaches {goal}.{cause} Change another field.")
    moved = {k: v for k, v in changes(value(rung)).items() if v != getattr(design, k, None)}
    point = {name: value(rung)} | moved
    remarks = [f"The design is {found}."]
    if weaker is None:
        remarks.append(f"The limit on {name} decides this answer, and not the security level.")
    title = f"The {'greatest' if greatest else 'least'} {name} for {goal}"
    row = row_of(point, found, rater, failure_of(found))
    return Solution(title, tuple(point), [row], rater, remarks=tuple(remarks))
