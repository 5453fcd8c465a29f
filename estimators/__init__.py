"""Security, failure and divergence estimates. They see problems and laws, never a scheme."""

from .attacks import ATTACKS, HYBRID_ATTACKS, AttackCost, attack_cost, attack_costs, basis_profile
from .attacks.cost_models import COST_MODELS, CostModel
from .attacks.shapes import SHAPE_MODELS, simulate_bkz
from .cca import CCABounds, cca_bounds
from .convolution import convolve, convolve_power
from .core_hardness import CoreSVP, CoreSVPAttack, core_svp, root_hermite_factor
from .divergence import RenyiReduction, renyi_divergence, renyi_reduction, statistical_distance
from .failure import Failure, failure_bounds, failure_probability

__all__ = [
    "ATTACKS",
    "COST_MODELS",
    "HYBRID_ATTACKS",
    "SHAPE_MODELS",
    "AttackCost",
    "CCABounds",
    "CoreSVP",
    "CoreSVPAttack",
    "CostModel",
    "Failure",
    "RenyiReduction",
    "attack_cost",
    "attack_costs",
    "basis_profile",
    "cca_bounds",
    "convolve",
    "convolve_power",
    "core_svp",
    "failure_bounds",
    "failure_probability",
    "renyi_divergence",
    "renyi_reduction",
    "root_hermite_factor",
    "simulate_bkz",
    "statistical_distance",
]
