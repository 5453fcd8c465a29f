"""The only code that touches cffi. It takes integers, bytes and arrays, and checks their sizes.

This module loads without the compiled extension; its submodules need it.
"""

from functools import cache
from importlib.util import find_spec

from ..errors import BackendError
from ..inputs import as_choice

NATIVE_BACKENDS = ("portable", "avx2", "avx512")
"""In the order of csrc/api.h, which is slowest first."""


class MalformedItemError(Exception):
    """C refused item `index`. The reference implementation can say why."""

    def __init__(self, index: int) -> None:
        self.index = index


@cache
def backends() -> tuple[str, ...]:
    """The backends that run on this machine, slowest first."""
    if find_spec("_pqlattice_native") is None:
        return ("reference",)
    from _pqlattice_native import lib

    available = (name for i, name in enumerate(NATIVE_BACKENDS) if lib.pql_backend_available(i))
    return ("reference", *available)


def backend_name(backend: str) -> str:
    return as_choice(backend, "backend", ("auto", "reference", *NATIVE_BACKENDS))


def resolve_backend(backend: str) -> str:
    """The backend that a name stands for here. Only "auto" may choose."""
    name = backend_name(backend)
    if name == "auto":
        return backends()[-1]
    if name not in backends():
        built = len(backends()) > 1
        cause = "this processor lacks it" if built else "the C extension is not installed"
        raise BackendError(
            f"The {name} backend cannot run, because {cause}. Choose from: {', '.join(backends())}."
        )
    return name


def choose_backend(requested: str, limit: str | None) -> str:
    """`limit` says why C cannot run the set, if so. Only "auto" may settle for the reference."""
    backend = resolve_backend(requested)
    if limit and requested != "auto" and backend != "reference":
        raise BackendError(f"The {backend} backend cannot run this set: {limit}. Try 'reference'.")
    return "reference" if limit else backend
