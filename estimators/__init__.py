"""Security, failure and divergence estimates. They see problems and laws, never a scheme."""

from .cca import CCABounds, cca_bounds
from .convolution import convolve, convolve_power
from .core_hardness import CoreSVP, CoreSVPAttack, core_svp, root_hermite_factor
from .divergence import RenyiReduction, renyi_divergence, renyi_reduction, statistical_distance
from .failure import Failure, failure_bounds, failure_probability

__all__ = [
    "CCABounds",
    "CoreSVP",
    "CoreSVPAttack",
    "Failure",
    "RenyiReduction",
    "cca_bounds",
    "convolve",
    "convolve_power",
    "core_svp",
    "failure_bounds",
    "failure_probability",
    "renyi_divergence",
    "renyi_reduction",
    "root_hermite_factor",
    "statistical_distance",
]
