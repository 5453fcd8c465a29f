"""Where a search looks by default, and what makes a set of each family sound."""

from typing import Any

from ..errors import ParameterError
from ..inputs import as_integer
from ..ring import is_prime
from ..schemes.base import Parameters
from ..schemes.lwe_kex import LWEKex
from ..schemes.ml_kem import MLKEM
from ..schemes.newhope import NewHope
from ..schemes.saber import Saber

_SPACES: dict[Any, dict[str, Any]] = {
    Saber: {
        "rank": range(1, 7),
        "log_q": range(16, 7, -1),
        "log_p": range(6, 14),
        "mu": range(2, 17, 2),
        "log_t": range(1, 9),
    },
    MLKEM: {
        "k": range(1, 7),
        "q": [769, 3329, 7681],
        "eta1": range(1, 6),
        "eta2": range(1, 4),
        "du": range(8, 14),
        "dv": range(2, 7),
    },
    NewHope: {
        "n": [256, 512, 1024, 2048],
        "q": [q for q in range(513, 2**16, 512) if is_prime(q)],
        "k": range(1, 25),
        "dimension": [2, 4],
    },
    LWEKex: {
        "n": range(384, 1537, 32),
        "log_q": range(11, 18),
        "sigma": [1.2, 1.6, 2.0, 2.8],
        "extracted_bits": range(1, 6),
        "truncated_bits": range(4),
    },
}


def space_of(family: Any) -> dict[str, Any]:
    """The fields that decide security come first, so that neighbours share an estimate."""
    if family not in _SPACES:
        raise ParameterError(
            f"{family.__name__} has no space of designs to search. Choose from: "
            f"{', '.join(known.__name__ for known in _SPACES)}. Sweep and solve take others."
        )
    return _SPACES[family]


def with_enough_vectors(point: dict[str, Any], key_bits: int) -> dict[str, Any]:
    """The LWE exchange's n_bar and m_bar, where not given, are the fewest that fill the key."""
    entries = -(-key_bits // as_integer(point["extracted_bits"], "extracted_bits", 1, 32))
    given = {k: as_integer(point[k], k, 1, 256) for k in ("n_bar", "m_bar") if k in point}
    if not given:
        given["n_bar"] = min(range(1, 257), key=lambda n_bar: n_bar - (-entries // n_bar))
    other = -(-entries // min(given.values()))
    return point | {"n_bar": given.get("n_bar", other), "m_bar": given.get("m_bar", other)}


def is_sound(params: Parameters, key_bits: int) -> bool:
    """Whether the key is long enough, and the estimate covers all that an attacker sees."""
    match params:
        case NewHope():
            return params.key_bits >= key_bits and params.q % (2 * params.n) == 1
        case LWEKex():
            return params.entries * params.extracted_bits >= key_bits
    return not params.remarks()  # Saber's is that its proof does not apply
