"""Chooses what runs AKE15's lattice steps, and keeps it for the next user of the same set."""

from functools import lru_cache
from typing import TYPE_CHECKING, TypeAlias

from .._native import choose_backend
from ..schemes.ake15 import AKE15, Steps

if TYPE_CHECKING:
    from .._native.ake import NativeSteps

Engine: TypeAlias = "Steps | NativeSteps"


@lru_cache(maxsize=16)
def choose_steps(params: AKE15, requested: str, sampler: str) -> tuple[str, Engine, Steps]:
    """The backend's name, its steps, and the reference's."""
    reference = Steps(params, sampler)
    backend = choose_backend(requested, reference.native_limit())
    return backend, reference if backend == "reference" else reference.native(backend), reference
