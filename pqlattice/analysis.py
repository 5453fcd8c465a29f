"""Everything that can be said about one parameter set or LWE problem."""

import dataclasses
from dataclasses import dataclass
from typing import Any

from . import estimators, rendering
from .distributions import Sparse
from .problems import LWE
from .registry import name_of, parameters
from .schemes.base import Parameters, Sizes


@dataclass(frozen=True, repr=False)
class Report:
    """Prints as a table and renders in Jupyter. A bare problem has no sizes and no failure."""

    name: str
    params: Parameters | LWE
    sizes: Sizes | None
    core_svp: estimators.CoreSVP
    failure: estimators.Failure | None
    failure_bounds: tuple[estimators.Failure, ...]

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values. An infinite figure becomes None."""
        bounds = [bound.to_dict() for bound in self.failure_bounds]
        return {
            "name": self.name,
            "sizes": self.sizes and dataclasses.asdict(self.sizes),
            "core_svp": self.core_svp.to_dict(),
            "attacks": {},
            "failure": self.failure and {**self.failure.to_dict(), "bounds": bounds},
        } | ({"static_key": self.static_key} if self.static_key else {})

    @property
    def static_key(self) -> dict[str, Any]:
        return {} if isinstance(self.params, LWE) else self.params.static_key_figures()

    def remarks(self) -> list[str]:
        """What to know before citing the figures."""
        remarks = [] if isinstance(self.params, LWE) else self.params.remarks()
        if self.core_svp.broken:
            remarks.append("Broken in practice: the least block size of the model is enough.")
        if None in (self.core_svp.primal.beta, self.core_svp.dual.beta):
            remarks.append(
                "Outside the model: an attack that shows no figure works at no block size. "
                "That is no evidence of security."
            )
        if isinstance(self.core_svp.problem.secret, Sparse):
            remarks.append("Hybrid attacks on a sparse secret can cost far less than core-SVP.")
        return remarks

    def __repr__(self) -> str:
        return rendering.as_text([self])

    def _repr_html_(self) -> str:
        return rendering.as_html([self])


def analyze(subject: str | Parameters | LWE) -> Report:
    """The sizes, security and failure probability of a set, or the security of a bare problem.

    >>> report = analyze("newhope")
    >>> report.sizes.ciphertext, report.core_svp.primal.beta, round(report.failure.log2, 1)
    (2048, 967, -112.2)
    """
    if isinstance(subject, LWE):
        return Report(str(subject), subject, None, estimators.core_svp(subject), None, ())
    params = parameters(subject)
    model = params.failure_model()
    return Report(
        name_of(params),
        params,
        params.sizes(),
        estimators.core_svp(params.lwe()),
        estimators.failure_probability(model),
        tuple(estimators.failure_bounds(model)),
    )
