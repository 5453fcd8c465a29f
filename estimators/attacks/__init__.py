"""What each known attack on LWE costs. docs/attacks.md gives the formulas and their sources."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...errors import ParameterError
from ...inputs import as_choice, as_choices, as_integer
from ...problems import LWE, require_lwe
from ..numerics import Reals, finite_or_none
from .arora_gb import AroraGB
from .bkw import CodedBKW
from .branching import Found, cost_of_point
from .cost_models import LEAST_BETA, MAX_BETA, MAX_LOG2_COST, CostModel, cost_model_named
from .decoding import GREATEST_ETA, Decoding
from .dual import Dual, DualHybrid
from .embedding import embeddings
from .normal_forms import normal_forms
from .shaped import ShapedDecoding, ShapedUniqueSVP
from .shapes import reduced_profile, shape_model_named
from .usvp import UniqueSVP

ATTACKS = (
    "usvp",
    "bdd",
    "bdd_hybrid",
    "bdd_mitm_hybrid",
    "dual",
    "dual_hybrid",
    "bkw",
    "arora_gb",
)
HYBRID_ATTACKS = ("bdd_hybrid", "bdd_mitm_hybrid", "dual_hybrid")
_WITHOUT_LATTICES = {"bkw": CodedBKW, "arora_gb": AroraGB}
_DUAL = {"dual": Dual, "dual_hybrid": DualHybrid}
_BROKEN = "broken in practice, as the least block size is enough"
_DISPUTED = "rests on a disputed heuristic"


@dataclass(frozen=True)
class AttackCost:
    """An attack at its best parameters. If it has none, the cost is infinite and `note` says why.

    `broken` means that the least block size is enough, so that the cost is only an upper limit.
    The models are None where the attack does not use them.
    """

    attack: str
    log2_cost: float
    parameters: Mapping[str, int]
    broken: bool
    note: str
    unit: str
    cost_model: str | None
    shape_model: str | None

    @property
    def beta(self) -> int | None:
        """The block size."""
        return self.parameters.get("beta")

    @property
    def d(self) -> int | None:
        """The lattice's dimension."""
        return self.parameters.get("d")

    def to_dict(self) -> dict[str, Any]:
        figures = {"log2_cost": finite_or_none(self.log2_cost), "beta": self.beta, "d": self.d}
        return {**vars(self), "parameters": dict(self.parameters), **figures}


def _variants(problem: LWE, attack: str, model: CostModel, shape: str) -> list[Any]:
    """The attack on each form of the problem. All have `names` and `search`."""
    if attack in _WITHOUT_LATTICES:
        return [_WITHOUT_LATTICES[attack](form) for form in normal_forms(problem)]
    forms = embeddings(problem)[: None if attack in HYBRID_ATTACKS else 1]
    if attack in _DUAL:
        return [_DUAL[attack](lattices, model) for lattices in forms]
    if attack == "usvp":
        straight = UniqueSVP(forms[0], model)
        return [straight if shape == "GSA" else ShapedUniqueSVP(straight, shape)]
    kind = attack != "bdd", attack == "bdd_mitm_hybrid"
    decodings = [Decoding(lattices, model, *kind) for lattices in forms]
    return decodings if shape == "GSA" else [ShapedDecoding(each, shape) for each in decodings]


def _evaluated(variant: Any, at: Mapping[str, object], n: int) -> Found:
    if not isinstance(at, Mapping) or sorted(at) != sorted(variant.names):
        raise ParameterError(f"at needs exactly these parameters: {', '.join(variant.names)}.")
    limits = {"beta": (2, MAX_BETA), "eta": (1, GREATEST_ETA), "d": (2, 2**23), "p": (2, 2**32)}
    limits["zeta"] = (0, n)
    point = [as_integer(at[name], name, *limits.get(name, (0, 2**18))) for name in variant.names]
    return Found(variant.cost_at(point), point)


def _note(attack: str, variant: Any, found: Found) -> str:
    if attack in _WITHOUT_LATTICES:
        if found.point:
            return str(variant.note(found.point))
        return f"cannot win, with too few samples or a cost over 2^{MAX_LOG2_COST}"
    if not found.point:
        return f"outside the model, as no block size works within 2^{math.log2(found.cost):.0f}"
    at = dict(zip(variant.names, found.point, strict=True))
    notes = [_DISPUTED] * (attack == "dual_hybrid")
    if max(at["beta"], at.get("eta", 0)) >= at["d"] - 1 > LEAST_BETA:
        notes.append("outside the model, as one block is the whole lattice")
    return "; ".join(notes)


def attack_cost(
    problem: LWE,
    attack: str,
    *,
    cost_model: CostModel | str = "MATZOV",
    shape_model: str = "GSA",
    at: Mapping[str, int] | None = None,
) -> AttackCost:
    """One attack at its cheapest parameters, or `at` the given ones.

    >>> cost = attack_cost(LWE(512, 3329, "binomial:3", "binomial:3", m=512), "usvp")
    >>> round(cost.log2_cost, 1), cost.beta, cost.d
    (143.8, 406, 998)
    """
    require_lwe(problem, "An attack")
    attack = as_choice(attack, "attack", ATTACKS)
    model, shape = cost_model_named(cost_model), shape_model_named(shape_model)
    reduces = attack not in _WITHOUT_LATTICES
    best, winner = Found(model.ceiling if reduces else 2.0**MAX_LOG2_COST, None), None
    with np.errstate(over="ignore", under="ignore", divide="ignore", invalid="ignore"):
        for variant in _variants(problem, attack, model, shape):
            found = variant.search(best.cost) if at is None else _evaluated(variant, at, problem.n)
            if found.cost < best.cost:
                best, winner = found, variant
    parameters = dict(zip(winner.names, best.point or (), strict=True)) if winner else {}
    log2_cost = math.log2(best.cost) if winner else math.inf
    # Guessing or a long last SVP can make an attack costly at any block size.
    easy = math.log2(cost_of_point(model.reduction, [LEAST_BETA, parameters.get("d", 0) + 40]))
    broken = parameters.get("beta", math.inf) <= LEAST_BETA and log2_cost < max(easy + 4, 40)
    notes = [_BROKEN] * broken + [_note(attack, winner, best)]
    return AttackCost(
        attack,
        log2_cost,
        parameters,
        broken,
        "; ".join(filter(None, notes)) if winner or at is None else "fails at these parameters",
        model.unit if reduces else "operations",
        model.name if reduces else None,
        shape if reduces and attack not in _DUAL else None,
    )


def attack_costs(
    problem: LWE,
    attacks: Iterable[str] | str = ATTACKS,
    *,
    cost_model: CostModel | str = "MATZOV",
    shape_model: str = "GSA",
) -> dict[str, AttackCost]:
    """Several attacks by name, and by default all of them."""
    chosen = as_choices(attacks, "attack", ATTACKS)
    models: dict[str, Any] = {"cost_model": cost_model, "shape_model": shape_model}
    return {name: attack_cost(problem, name, **models) for name in chosen}


def basis_profile(problem: LWE, beta: int, d: int, shape_model: str = "GSA") -> Reals:
    """log2 of the Gram-Schmidt norms of the primal attack's lattice after BKZ-β, in deviations of
    the error. The attack succeeds if the β-th from the end passes √β."""
    require_lwe(problem, "A profile")
    lattices = embeddings(problem)[0]
    d = as_integer(d, "d", problem.n + 2, int(min(lattices.unknowns + 1, 2**23)))
    beta = as_integer(beta, "beta", 2, min(d, MAX_BETA))
    basis = lattices.basis(d - 1, 0, embedded=True)
    return reduced_profile(basis, beta, shape_model_named(shape_model)) / math.log(2)
