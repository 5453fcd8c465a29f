"""Everything that can be said about one parameter set or LWE problem."""

import dataclasses
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from . import estimators, rendering
from .distributions import Sparse
from .problems import LWE
from .registry import problem, subject_named
from .schemes.base import Parameters, Sizes
from .version import __version__


def _cheapest(attacks: Mapping[str, estimators.AttackCost]) -> estimators.AttackCost | None:
    """A hybrid that ties with a plainer attack before it, within the searches' tolerance, loses."""
    possible = [attack for attack in attacks.values() if attack.parameters]
    least = min((attack.log2_cost for attack in possible), default=0)
    return next((attack for attack in possible if attack.log2_cost < least + 0.002), None)


@dataclass(frozen=True, repr=False)
class Report:
    """Prints as a table and renders in Jupyter. A bare problem has no sizes and no failure."""

    name: str
    params: Parameters | LWE
    sizes: Sizes | None
    core_svp: estimators.CoreSVP
    attacks: Mapping[str, estimators.AttackCost]
    failure: estimators.Failure | None
    failure_bounds: tuple[estimators.Failure, ...]

    @property
    def cheapest(self) -> estimators.AttackCost | None:
        return _cheapest(self.attacks)

    @property
    def static_key(self) -> dict[str, Any]:
        return {} if isinstance(self.params, LWE) else self.params.static_key_figures()

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values. An infinite figure becomes None."""
        bounds = [bound.to_dict() for bound in self.failure_bounds]
        return {
            "name": self.name,
            "sizes": self.sizes and dataclasses.asdict(self.sizes),
            "core_svp": self.core_svp.to_dict(),
            "attacks": {
                name: attack.to_dict()
                | {"cheapest": attack is self.cheapest, "version": __version__}
                for name, attack in self.attacks.items()
            },
            "failure": self.failure and {**self.failure.to_dict(), "bounds": bounds},
        } | ({"static_key": self.static_key} if self.static_key else {})

    def remarks(self) -> list[str]:
        """What to know before citing the figures."""
        remarks = [] if isinstance(self.params, LWE) else self.params.remarks()
        if self.core_svp.broken or any(attack.broken for attack in self.attacks.values()):
            remarks.append("Broken in practice: the least block size of the model is enough.")
        if None in (self.core_svp.primal.beta, self.core_svp.dual.beta):
            remarks.append(
                "Outside the model: an attack that shows no figure works at no block size. "
                "That is no evidence of security."
            )
        if isinstance(self.core_svp.problem.secret, Sparse):
            remarks.append("Hybrid attacks on a sparse secret can cost far less than core-SVP.")
        if 0 < len(self.attacks) < len(estimators.ATTACKS):
            remarks.append("An attack that is not shown may be cheaper.")
        return remarks

    def __repr__(self) -> str:
        return rendering.as_text([self])

    def _repr_html_(self) -> str:
        return rendering.as_html([self])


def _attacks(
    lwe: LWE, chosen: Iterable[str] | str | None, **models: Any
) -> dict[str, estimators.AttackCost]:
    """A secret of deviation below 1 always gets its best hybrid, if that is the cheapest attack."""
    attacks = estimators.attack_costs(
        lwe, estimators.ATTACKS if chosen is None else chosen, **models
    )
    if lwe.secret.coordinate(lwe.n).variance < 1 or isinstance(lwe.secret, Sparse):
        left_out = [name for name in estimators.HYBRID_ATTACKS if name not in attacks]
        if best := _cheapest(attacks | estimators.attack_costs(lwe, left_out, **models)):
            attacks[best.attack] = best
    return attacks


def analyze(
    subject: str | Parameters | LWE,
    attacks: Iterable[str] | str | None = None,
    *,
    cost_model: estimators.CostModel | str = "MATZOV",
    shape_model: str = "GSA",
) -> Report:
    """The sizes, security and failure probability of a set, or the security of a bare problem.

    >>> report = analyze("newhope")
    >>> report.sizes.ciphertext, report.core_svp.primal.beta, round(report.failure.log2, 1)
    (2048, 967, -112.2)
    >>> report.cheapest.attack, round(report.cheapest.log2_cost)
    ('dual_hybrid', 293)
    """
    name, params = subject_named(subject)
    lwe = problem(params)
    security = (
        estimators.core_svp(lwe),
        _attacks(lwe, attacks, cost_model=cost_model, shape_model=shape_model),
    )
    if isinstance(params, LWE):
        return Report(name, params, None, *security, None, ())
    model = params.failure_model()
    failure, bounds = estimators.failure_probability(model), estimators.failure_bounds(model)
    return Report(name, params, params.sizes(), *security, failure, tuple(bounds))
