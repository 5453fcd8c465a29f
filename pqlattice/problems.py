"""What the estimators work on: plain descriptions that know nothing of any scheme."""

import dataclasses
import math
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from .distributions import Distribution, Sparse, Uniform, distribution
from .errors import ParameterError, shown
from .inputs import MAX_BITS, as_choice, as_integer, as_real

MAX_DIMENSION = 2**18
MAX_SAMPLES = 2**256
_UNBOUNDED = ("none", "inf", "unbounded")


def format_integer(x: int) -> str:
    """Large numbers near a power of two are written as people write them.

    >>> format_integer(12289), format_integer(2**32 - 1), format_integer(2**40)
    ('12289', '2^32-1', '2^40')
    """
    exponent = (x * 3 // 2).bit_length() - 1
    offset = x - 2**exponent
    if exponent < 20 or abs(offset) >= 2 ** (exponent // 2):
        return str(x)
    return f"2^{exponent}{offset:+}" if offset else f"2^{exponent}"


def format_value(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    return format_integer(value) if isinstance(value, int) else str(value)


@dataclass(frozen=True)
class Description:
    """A frozen dataclass whose fields may be given as text, and changed by name."""

    def replace(self, /, **changes: Any) -> Self:
        """A copy with some fields changed."""
        names = [field.name for field in dataclasses.fields(self)]
        what = f"{type(self).__name__} field"
        changes = {as_choice(name, what, names): value for name, value in changes.items()}
        return dataclasses.replace(self, **changes)

    def _check_integer(self, name: str, least: int, most: int) -> None:
        object.__setattr__(self, name, as_integer(getattr(self, name), name, least, most))

    def _check_choice(self, name: str, choices: tuple[str, ...]) -> None:
        object.__setattr__(self, name, as_choice(getattr(self, name), name, choices))


def require_narrower(law: Distribution, role: str, q: int) -> None:
    """Refuse noise that is wider than the uniform law modulo q."""
    low, high = law.support
    if high - low >= q if law.bounded else 12 * law.variance > q * q:
        raise ParameterError(
            f"The {role} {shown(str(law))} is wider than q = {format_integer(q)}. Use less noise "
            "or a larger q. (In Python, 2^64 is 66: write 2**64 or '2^64'.)"
        )


@dataclass(frozen=True, init=False)
class LWE(Description):
    """Find s from m samples (a, <a, s> + e mod q) in dimension n. m=None is unbounded.

    >>> LWE(n=1024, q="2^40", secret="ternary", error="gaussian:3.2")
    LWE(n=1024, q=1099511627776, secret=Uniform(low=-1, high=1), error=Gaussian(sigma=3.2), m=None)
    """

    n: int
    q: int
    secret: Distribution
    error: Distribution
    m: int | None

    def __init__(
        self,
        n: int | str,
        q: int | str,
        secret: Distribution | str,
        error: Distribution | str,
        m: int | str | None = None,
    ) -> None:
        modulus = as_integer(q, "q", 2, 2**MAX_BITS)
        unbounded = (
            m is None
            or (isinstance(m, float) and m == math.inf)
            or (isinstance(m, str) and m.strip().lower() in _UNBOUNDED)
        )
        self.__dict__.update(
            n=as_integer(n, "n", 1, MAX_DIMENSION),
            q=modulus,
            secret=distribution(secret, modulus),
            error=distribution(error, modulus),
            m=None if unbounded else as_integer(m, "m", 1, MAX_SAMPLES),
        )
        if isinstance(self.error, Sparse):
            raise ParameterError(f"The error is {self.error}, but only the secret may be sparse.")
        for role, law in (("secret", self.secret.coordinate(self.n)), ("error", self.error)):
            if not law.variance:
                raise ParameterError(f"The {role} has only one value, so there is nothing to find.")
            require_narrower(law, role, modulus)

    def __str__(self) -> str:
        samples = "" if self.m is None else f", m={format_integer(self.m)}"
        laws = f"secret={self.secret}, error={self.error}"
        return f"LWE(n={self.n}, q={format_integer(self.q)}, {laws}{samples})"

    def to_dict(self) -> dict[str, Any]:
        laws = {"secret": str(self.secret), "error": str(self.error)}
        return {"n": self.n, "q": self.q, "m": self.m, **laws}


def require_lwe(problem: object, user: str) -> None:
    if not isinstance(problem, LWE):
        raise ParameterError(
            f"{user} needs an LWE, such as params.lwe() or pq.problem(name), not {shown(problem)}."
        )


def LWR(
    n: int | str, q: int | str, p: int | str, secret: Distribution | str, m: int | str | None = None
) -> LWE:
    """Learning with rounding from q to p, as LWE whose error is uniform on q/p integers.

    If p does not divide q, that count is rounded down, which favours the attacker.

    >>> print(LWR(n=768, q=2**13, p=2**10, secret="binomial:4", m=768))
    LWE(n=768, q=8192, secret=binomial:4, error=uniform:-4:3, m=768)
    """
    modulus = as_integer(q, "q", 4, 2**MAX_BITS)
    step = modulus // as_integer(p, "p", 2, modulus // 2)
    return LWE(n, modulus, secret, Uniform(-(step // 2), (step - 1) // 2), m)


def _flattened(degree: int | str, rank: int | str) -> int:
    return as_integer(degree, "degree", 1, MAX_DIMENSION) * as_integer(
        rank, "rank", 1, MAX_DIMENSION
    )


def ModuleLWE(
    degree: int | str,
    rank: int | str,
    q: int | str,
    secret: Distribution | str,
    error: Distribution | str,
    m: int | str | None = None,
) -> LWE:
    """`rank` polynomials of `degree` coefficients, as plain LWE: no known attack gains from the
    structure. m counts single equations, and a sparse secret's weights are those of the whole."""
    return LWE(_flattened(degree, rank), q, secret, error, m)


def ModuleLWR(
    degree: int | str,
    rank: int | str,
    q: int | str,
    p: int | str,
    secret: Distribution | str,
    m: int | str | None = None,
) -> LWE:
    """The same with rounding."""
    return LWR(_flattened(degree, rank), q, p, secret, m)


@dataclass(frozen=True)
class ProofConstants:
    """The free constants of NewHope's failure proof: a bound on ||v||², the subgaussian tail
    cut τ, and the t of the Chernoff-Cramér inequality, or None for Bernstein's."""

    norm_bound: float
    tau: float
    t: float | None = None

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if name != "t" or value is not None:
                object.__setattr__(self, name, as_real(value, name, 1e-30, 1e30))


@dataclass(frozen=True)
class ReconciliationFailure(Description):
    """Two parties differ by es' - e's + e'' in Z_q[X]/(X^n + 1), with every term from ψ_k.

    They reconcile each `dimension` coefficients to one key bit, with 2-bit hints.
    `proof` holds the constants of a published proof, if there is one.
    """

    n: int
    q: int
    k: int
    dimension: int = 4
    proof: ProofConstants | None = None

    def __post_init__(self) -> None:
        self._check_integer("n", 4, MAX_DIMENSION // 2)
        self._check_integer("q", 3, 2**64)
        self._check_integer("k", 1, 2**16)
        self._check_integer("dimension", 2, 4)
        require_power_of_two(self.n, "n")
        if self.dimension == 3:
            raise ParameterError("dimension is 3, but reconciliation works in 2 or 4 dimensions.")


def require_power_of_two(x: int, name: str) -> None:
    if x.bit_count() != 1:
        below = 1 << max(0, x.bit_length() - 1)
        raise ParameterError(
            f"{name} is {x}, but must be a power of two, such as {below} or {2 * below}."
        )


class Products(NamedTuple):
    """The sum of `copies` independent products of `left` with the sum of the laws in `right`."""

    left: Distribution
    right: tuple[Distribution, ...]
    copies: int


@dataclass(frozen=True)
class DecodingFailure(Description):
    """Each of `units` values has the error (sum of products) / divisor + (sum of addends) + u,
    where u is uniform on [-offset, offset). The division is known to be exact.

    A value carries `unit_bits` bits, and decodes if its error lies in its accepted range, ends
    included. If the range depends on the bit's value, there is one for each.
    """

    products: tuple[Products, ...]
    addends: tuple[Distribution, ...]
    accepted: tuple[tuple[int, int], ...]
    units: int
    unit_bits: int = 1
    divisor: int = 1
    offset: int = 0


@dataclass(frozen=True)
class AuthenticatedFailure(Description):
    """AKE15's parties differ by 2((e'd + f')(sc + r) - (ec + f)(s'd + r') + g - g').

    s and e have deviation alpha, c and d gamma, and r, f and g beta. With `rejection`, each
    bracket has deviation beta, and g and g' are multiplied by d and c.
    """

    n: int
    q: int
    alpha: float
    gamma: float
    beta: float
    rejection: bool


FailureModel = ReconciliationFailure | DecodingFailure | AuthenticatedFailure
