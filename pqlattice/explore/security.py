"""One security figure for a problem, under a stated model."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from ..errors import ParameterError
from ..estimators import ATTACKS, COST_MODELS, CostModel, attack_cost, core_svp
from ..estimators.attacks import HYBRID_ATTACKS
from ..estimators.attacks.shapes import shape_model_named
from ..estimators.core_hardness import SIEVE_EXPONENTS
from ..inputs import as_choice, as_choices, as_real
from ..problems import LWE
from ..registry import problem as problem_of
from .grids import Design

SMALL_DEVIATION = 1.1
"""Up to here, guessing part of a secret can beat lattice reduction alone."""

_SIEVES = dict(zip(("classical", "quantum", "plausible"), SIEVE_EXPONENTS, strict=True))
_CORE_SVP = {f"core-svp-{sieve}": sieve for sieve in _SIEVES}
_CORE_ATTACKS = ("primal", "dual")
_QUICK = {"primal", "dual", "usvp"}
_OUTSIDE = "outside the model"
_BROKEN = "broken in practice: the least block size is enough"


class Rating(NamedTuple):
    """The cheapest attack. `bits` is None outside the model, which is no evidence of security."""

    bits: float | None
    attack: str | None = None
    block_size: int | None = None
    note: str = ""
    broken: bool = False

    def reaches(self, level: float) -> bool:
        return self.bits is not None and self.bits >= level and not self.broken


def as_level(security: float | str) -> float:
    return as_real(security, "security, in bits,", 1, 900)


@lru_cache
def _one_sieve(sieve: str) -> CostModel:
    return CostModel(f"core-svp-{sieve}", lambda beta: _SIEVES[sieve] * beta)


@dataclass(frozen=True)
class SecurityModel:
    """`attacks` always count, and `hybrids` count too for a small or sparse secret. With
    `only_bare`, that is not so for a scheme, whose core-SVP is then that of its report."""

    costs: str | CostModel
    attacks: tuple[str, ...]
    hybrids: tuple[str, ...]
    shape: str
    only_bare: bool = False

    @classmethod
    def of(
        cls,
        model: str | CostModel,
        attacks: Iterable[str] | str | None,
        shape_model: str,
        only_bare: bool = False,
    ) -> "SecurityModel":
        if not isinstance(model, CostModel):
            names = ["core-svp", *_CORE_SVP, *_SIEVES, *COST_MODELS]
            name = as_choice(model, "security model", names)
            sieve = "classical" if name == "core-svp" else name
            model = f"core-svp-{sieve}" if sieve in _SIEVES else name
        shape, is_core = shape_model_named(shape_model), model in _CORE_SVP
        if is_core and shape != "GSA":
            raise ParameterError(f"Core-SVP assumes GSA. For {shape}, try the model ADPS16.")
        if attacks is None:
            always, hybrids = (_CORE_ATTACKS, HYBRID_ATTACKS) if is_core else (ATTACKS, ())
            return cls(model, always, hybrids, shape, only_bare)
        known = (*_CORE_ATTACKS, *HYBRID_ATTACKS) if is_core else ATTACKS
        chosen = as_choices(attacks, f"{model} attack", known)
        if not chosen:
            raise ParameterError(f"Choose at least one attack from: {', '.join(known)}.")
        return cls(model, tuple(name for name in known if name in chosen), (), shape)

    def is_slow(self, designs: Iterable[Design]) -> bool:
        attacks = set(self.attacks).union(*(self._attacks_on(d, problem_of(d)) for d in designs))
        return not attacks <= _QUICK

    def __str__(self) -> str:
        """Short enough for a column or an axis."""
        usual = _CORE_ATTACKS if self.costs in _CORE_SVP else ATTACKS
        parts = [str(self.costs), *[self.shape] * (self.shape != "GSA")]
        return ", ".join(parts + ["+".join(self.attacks)] * (self.attacks != usual))

    def describe(self) -> str:
        attacks = ", ".join(self.attacks)
        if self.hybrids:
            attacks += f", and for a secret of deviation up to {SMALL_DEVIATION} the hybrids"
        elif not {*self.attacks} & {*HYBRID_ATTACKS}:
            attacks += "; no hybrids"
        if isinstance(self.costs, str) and self.costs in _CORE_SVP:
            exponent = _SIEVES[_CORE_SVP[self.costs]]
            cost = f"{self.costs}: one sieve costs 2^({exponent:.4f} * block size)"
        else:
            unit = (COST_MODELS[self.costs] if isinstance(self.costs, str) else self.costs).unit
            cost = f"{self.costs}, in {unit}, with the shape model {self.shape}"
        return f"Security is log2 of the cheapest attack ({attacks}) under {cost}."

    def _attacks_on(self, design: Design, problem: LWE) -> tuple[str, ...]:
        """The normal form makes a secret of the error, so the narrower of the two counts."""
        if not self.hybrids or (self.only_bare and design is not problem):
            return self.attacks
        laws = problem.secret.coordinate(problem.n), problem.error
        small = min(law.variance for law in laws) <= SMALL_DEVIATION**2
        return self.attacks + (self.hybrids if small else ())

    def _ratings(self, design: Design) -> Iterator[Rating]:
        problem = problem_of(design)
        for name in self._attacks_on(design, problem):
            yield _rating(problem, name, self.costs, self.shape)

    def at_most(self, design: Design) -> float:
        """An upper limit on the security, from the attacks that are quick to estimate."""
        problem, quick = problem_of(design), (name for name in self.attacks if name in _QUICK)
        ratings = (_rating(problem, name, self.costs, self.shape) for name in quick)
        return min((r.bits for r in ratings if r.bits is not None), default=math.inf)

    def falls_short(self, design: Design, level: float) -> bool:
        """Whether some attack is known to be too cheap. It stops at the first."""
        return any(_falls_short(rating, level) for rating in self._ratings(design))

    def loses_hybrids(self, weaker: Design, stronger: Design, level: float) -> bool:
        """Whether the stronger may reach the level only because the hybrids no longer count."""
        before, after = (self._attacks_on(d, problem_of(d)) for d in (weaker, stronger))
        return before != after and not replace(self, hybrids=()).falls_short(weaker, level)

    def rate(self, design: Design) -> Rating:
        ratings = list(self._ratings(design))
        known = [(rating.bits, rating) for rating in ratings if rating.bits is not None]
        if not known:
            return Rating(None, note=f"{_OUTSIDE}: no attack has an estimate")
        least = min(bits for bits, _ in known)
        # A hybrid that guesses nothing ties with the plain attack before it.
        best = next(rating for bits, rating in known if bits < least + 0.002)._replace(bits=least)
        if any(rating.broken for rating in ratings):
            return best._replace(note=_BROKEN, broken=True)
        # The other attacks are no evidence where the plainest one is beyond its model.
        for rating in (ratings[0], best):
            if rating.bits is None or _OUTSIDE in rating.note:
                known_cost = f"the cheapest estimate is 2^{least:.1f}, for {best.attack}"
                return Rating(None, note=f"{_OUTSIDE} of {rating.attack}; {known_cost}")
        return best


def _falls_short(rating: Rating, level: float) -> bool:
    return rating.bits is not None and not rating.reaches(level)


_core_svp = lru_cache(maxsize=1)(core_svp)


@lru_cache(maxsize=1024)  # neighbouring sets often differ only in what they compress
def _rating(problem: LWE, attack: str, costs: str | CostModel, shape: str) -> Rating:
    if isinstance(costs, str) and costs in _CORE_SVP:
        if attack in _CORE_ATTACKS:
            both = _core_svp(problem)
            found = getattr(both, attack)
            bits = getattr(found, _CORE_SVP[costs])
            return Rating(bits if bits < math.inf else None, attack, found.beta, "", both.broken)
        costs = _one_sieve(_CORE_SVP[costs])
    cost = attack_cost(problem, attack, cost_model=costs, shape_model=shape)
    bits = cost.log2_cost if cost.log2_cost < math.inf else None
    return Rating(bits, attack, cost.beta, cost.note, cost.broken)
