"""A research toolkit for lattice key exchange.

One parameter set gives its sizes, its security, its failure probability and a running
implementation. Start with `analyze` and `kem`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ._native import backends
from .ake import AKE, PendingExchange, StaticKey, StaticPublicKey, ake
from .distributions import (
    Binomial,
    Distribution,
    Gaussian,
    RoundedGaussian,
    Sparse,
    Table,
    Uniform,
    distribution,
)
from .errors import BackendError, Error, FileError, FormatError, ParameterError, SecretReuseError
from .kem import KEM, Batch, PreparedKey, SaberKE, SaberPKE, SingleUseSecret, kem
from .problems import LWE, LWR, ModuleLWE, ModuleLWR
from .registry import names, parameters, problem, problem_names
from .ring import Ring
from .samplers import GaussianSampler
from .schemes.ake15 import AKE15
from .schemes.base import Parameters
from .schemes.bcns import BCNS
from .schemes.lwe_kex import LWEKex
from .schemes.ml_kem import MLKEM
from .schemes.newhope import NewHope
from .schemes.saber import Saber
from .version import __version__

if TYPE_CHECKING:
    from . import estimators, explore
    from .analysis import Report, analyze

__all__ = [
    "AKE",
    "AKE15",
    "BCNS",
    "KEM",
    "LWE",
    "LWR",
    "MLKEM",
    "BackendError",
    "Batch",
    "Binomial",
    "Distribution",
    "Error",
    "FileError",
    "FormatError",
    "Gaussian",
    "GaussianSampler",
    "LWEKex",
    "ModuleLWE",
    "ModuleLWR",
    "NewHope",
    "ParameterError",
    "Parameters",
    "PendingExchange",
    "PreparedKey",
    "Report",
    "Ring",
    "RoundedGaussian",
    "Saber",
    "SaberKE",
    "SaberPKE",
    "SecretReuseError",
    "SingleUseSecret",
    "Sparse",
    "StaticKey",
    "StaticPublicKey",
    "Table",
    "Uniform",
    "__version__",
    "ake",
    "analyze",
    "backends",
    "distribution",
    "estimators",
    "explore",
    "kem",
    "names",
    "parameters",
    "problem",
    "problem_names",
]


def __getattr__(name: str) -> Any:
    """Load the analysis, and with it NumPy, only when it is asked for."""
    if name in ("estimators", "explore"):
        return import_module(f".{name}", __name__)
    if name in ("Report", "analyze"):
        return getattr(import_module(".analysis", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
