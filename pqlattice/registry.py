"""The named parameter sets."""

from .errors import ParameterError, shown
from .inputs import as_choice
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
    return _SETS[as_choice(name, "parameter set", _SETS)]


def name_of(params: Parameters) -> str:
    """A set's name if it has one, and otherwise its fields. A changed set never keeps a name."""
    return _NAMES.get(params) or str(params)
