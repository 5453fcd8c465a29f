"""The named parameter sets, and the named problems."""

from .errors import ParameterError, shown
from .inputs import as_choice
from .problems import LWE
from .published_problems import PROBLEMS
from .schemes import ake15
from .schemes.base import Parameters
from .schemes.bcns import BCNS
from .schemes.lwe_kex import LWEKex
from .schemes.ml_kem import MLKEM
from .schemes.newhope import NewHope
from .schemes.saber import Saber

_SETS: dict[str, Parameters] = {
    "newhope": NewHope(),
    "newhope-2016": NewHope(variant="2016"),
    "newhope-2015": NewHope(k=8, variant="2015"),
    "jarjar": NewHope(n=512, k=24, dimension=2),
    "bcns": BCNS(),
    "lwe-kex": LWEKex(),
    "lightsaber": Saber(rank=2, log_t=3, mu=10),
    "saber": Saber(),
    "firesaber": Saber(rank=4, log_t=6, mu=6),
    "ml-kem-512": MLKEM(k=2, eta1=3),
    "ml-kem-768": MLKEM(),
    "ml-kem-1024": MLKEM(k=4, du=11, dv=5),
    **ake15.SETS,
}
_NAMES = {params: name for name, params in _SETS.items()}


def names() -> list[str]:
    """Every named set."""
    return list(_SETS)


def problem_names() -> list[str]:
    """Every named problem. These can be analysed, but not run."""
    return list(PROBLEMS)


def _known_name(name: str) -> str:
    listed = f"{', '.join(_SETS)}, or a problem such as frodokem-640 or he-ternary-4096-128"
    return as_choice(name, "parameter set", [*_SETS, *PROBLEMS], listed)


def subject_named(subject: str | Parameters | LWE) -> tuple[str, Parameters | LWE]:
    """A set or a problem, and what to call it."""
    if isinstance(subject, str) and (name := _known_name(subject)) in PROBLEMS:
        return name, LWE(*PROBLEMS[name])
    if isinstance(subject, LWE):
        return str(subject), subject
    params = parameters(subject)
    return name_of(params), params


def design_of(subject: str | Parameters | LWE) -> Parameters | LWE:
    """A set or a problem, without the cost of writing out a name for it."""
    return subject if isinstance(subject, Parameters | LWE) else subject_named(subject)[1]


def problem(subject: str | Parameters | LWE) -> LWE:
    """The problem with this name, or the one that a set rests on.

    >>> print(problem("FrodoKEM-640"))
    LWE(n=640, q=32768, secret=gaussian:2.8, error=gaussian:2.8, m=648)
    """
    found = design_of(subject)
    return found if isinstance(found, LWE) else found.lwe()


def parameters(name: str | Parameters) -> Parameters:
    """The set with this name. Case, spaces, hyphens and underscores do not matter.

    >>> parameters("Jar_Jar")
    NewHope(n=512, q=12289, k=24, dimension=2, variant='usenix')
    """
    if isinstance(name, Parameters):
        return name
    if not isinstance(name, str):
        raise ParameterError(
            f"{shown(name)} is not a scheme. Give a name such as 'newhope', "
            "or parameters such as NewHope(k=8)."
        )
    if (name := _known_name(name)) in PROBLEMS:
        raise ParameterError(
            f"{name} is only a problem, for pq.analyze or pq.problem. It cannot run."
        )
    return _SETS[name]


def name_of(params: Parameters) -> str:
    """A set's name if it has one, and otherwise its fields. A changed set never keeps a name."""
    return _NAMES.get(params) or str(params)
