"""The profile of a reduced basis, as ln of its Gram-Schmidt norms."""

import math
from functools import lru_cache

import numpy as np

from ..._native import resolve_backend
from ...errors import ParameterError
from ...inputs import as_choice, as_integer
from ..numerics import Reals
from .cost_models import LOG_DELTAS, MAX_BETA

SHAPE_MODELS = ("GSA", "ZGSA", "CN11")
MAX_SIMULATED_STEPS = 2**24
"""A limit on d³/β², which the steps of one simulation grow with."""

_SMALL_BLOCK = 45
_SETTLED = 1e-6


def shape_model_named(name: str) -> str:
    return as_choice(name, "shape model", SHAPE_MODELS)


@lru_cache(maxsize=1)
def _first_minima() -> Reals:
    """ln(λ₁ / volume^(1/k)) for each rank k. The Gaussian heuristic fails for small blocks, whose
    reduced profile is close to straight."""
    minima = np.array([math.lgamma(k / 2 + 1) / max(k, 1) for k in range(len(LOG_DELTAS))])
    minima -= math.log(math.pi) / 2
    minima[1:_SMALL_BLOCK] = np.linspace(0, minima[_SMALL_BLOCK], _SMALL_BLOCK)[:-1]
    return minima


def _tours(profile: list[float], beta: int, minima: list[float], shares: list[float]) -> None:
    d = len(profile)
    for _ in range(d):
        volume, changed, largest_change = 0.0, False, 0.0
        for height in profile[:beta]:
            volume += height
        for k in range(d - 1):
            rank = min(beta, d - k)
            shortest = volume * shares[rank] + minima[rank]
            if changed or shortest < profile[k]:
                changed, largest_change = True, max(largest_change, abs(profile[k] - shortest))
                profile[k] = shortest
            volume = (volume + profile[k + beta] if k + beta < d else volume) - profile[k]
        profile[-1] = volume
        if largest_change < _SETTLED:
            return


def simulate_bkz(profile: Reals, beta: int, backend: str = "auto") -> Reals:
    """The simulator of "BKZ 2.0: better lattice security estimates", run until it settles.

    Each tour replaces every norm from the first that it can improve with the Gaussian heuristic
    of its block. Every backend gives the same bits.
    """
    profile = np.asarray(profile)
    if profile.ndim != 1 or profile.dtype.kind not in "fiu" or not np.isfinite(profile).all():
        raise ParameterError("A profile must be a sequence of finite numbers: ln of each norm.")
    beta = as_integer(beta, "beta", 2, min(len(profile), MAX_BETA))
    if len(profile) ** 3 > MAX_SIMULATED_STEPS * beta**2:
        raise ParameterError(
            f"Simulating BKZ-{beta} in dimension {len(profile)} passes the limit of 2^24 on d³/β². "
            "Use the shape model GSA, which such large lattices follow closely."
        )
    minima, shares = _first_minima()[: beta + 1], 1 / np.maximum(np.arange(beta + 1), 1)
    if resolve_backend(backend) != "reference":
        from ..._native.kernels import simulate_bkz

        return simulate_bkz(profile, minima, shares, _SETTLED)
    heights = [float(height) for height in profile]
    _tours(heights, beta, minima.tolist(), shares.tolist())
    return np.array(heights)


def _z_shape(line: Reals, floor: float, top: float) -> Reals:
    """The falling line, moved so that it keeps its volume when it is clipped."""
    d, first, slope = len(line), float(line[0]), float(line[0] - line[1])

    def excess(height: float) -> float:
        """The sum of the line's parts above a height."""
        count = min(max(math.ceil((first - height) / slope), 0), d)
        return count * (first - height - slope * (count - 1) / 2)

    volume, low, high = float(line.sum()) - d * floor, floor - first, top - float(line[-1])
    for _ in range(64):
        shift = (low + high) / 2
        too_low = excess(floor - shift) - excess(top - shift) < volume
        low, high = (shift, high) if too_low else (low, shift)
    return np.asarray(np.clip(line + shift, floor, top))


def reduced_profile(basis: Reals, beta: int, shape: str, dual: bool = False) -> Reals:
    """What BKZ-β makes of a q-ary basis. With `dual` it runs on the dual lattice, which suits
    decoding. That changes only the simulator's result."""
    d = len(basis)
    if shape == "CN11":
        return -simulate_bkz(-basis[::-1], beta)[::-1] if dual else simulate_bkz(basis, beta)
    line = basis.mean() + np.arange(d - 1, -d, -2) * LOG_DELTAS[beta]
    return _z_shape(line, float(basis.min()), float(basis.max())) if shape == "ZGSA" else line
