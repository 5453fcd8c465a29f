"""The public sampler: the choice of method and backend, and the seed."""

import threading
from os import urandom
from typing import TYPE_CHECKING, Any

from .._native import backend_name, resolve_backend
from ..errors import ParameterError
from ..inputs import BytesLike, as_bytes, as_choice, as_integer, as_real
from ..symmetric import SEED_SIZE
from .base import Method
from .bernoulli import Bernoulli
from .constant_time import ConstantTime
from .cumulative import CumulativeTable
from .discrete_ziggurat import DiscreteZiggurat
from .knuth_yao import KnuthYao
from .rounded_ziggurat import RoundedZiggurat
from .ziggurat import Ziggurat

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from .._native.samplers import NativeSampler

METHODS: dict[str, type[Method]] = {
    method.name: method
    for method in (
        ConstantTime,
        Ziggurat,
        CumulativeTable,
        Bernoulli,
        KnuthYao,
        DiscreteZiggurat,
        RoundedZiggurat,
    )
}
MAX_COUNT = 2**29


def method_name(method: str) -> str:
    name = as_choice(method, "sampling method", ("auto", *METHODS))
    return ConstantTime.name if name == "auto" else name


def method_for(name: str, sigma: float) -> Method:
    method = METHODS[name]
    if sigma > method.max_sigma:
        raise ParameterError(
            f"The {name} sampler's table grows with σ, and is too large past σ = "
            f"{method.max_sigma:g}. For σ = {sigma:g}, use 'ziggurat' or 'constant-time'."
        )
    return method(sigma)


def native_sampler(method: Method, backend: str) -> "NativeSampler":
    from .._native.samplers import NativeSampler

    return NativeSampler(backend, method.name, method.words(), method.indices())


def _key(seed: BytesLike) -> bytes:
    if hasattr(seed, "__index__") and not getattr(seed, "ndim", 0):
        return as_integer(seed, "seed", 0, 2**256 - 1).to_bytes(SEED_SIZE, "little")
    return as_bytes(seed, "seed", SEED_SIZE)


class GaussianSampler:
    """Samples of the discrete Gaussian with weight exp(-x²/2σ²), for σ from 0.5 to 1e17.

    "auto" is the constant-time method. With a seed, 32 bytes or an integer, the samples are one
    fixed sequence on every backend, however calls divide it. Without one, each call takes a new
    key from the operating system, so no copy or fork of the sampler repeats another.

    >>> sampler = GaussianSampler(3.2, seed=1)
    >>> sampler.sample(5).dtype, sampler.method, sampler.distance < 2**-100
    (dtype('int64'), 'constant-time', True)
    """

    def __init__(
        self,
        sigma: float | str,
        method: str = "auto",
        seed: BytesLike = None,
        backend: str = "auto",
    ) -> None:
        self.sigma = as_real(sigma, "sigma", 0.5, 1e17)
        self.method = method_name(method)
        self._key, self._position = None if seed is None else _key(seed), 0
        self._requested_backend, self.backend = backend_name(backend), resolve_backend(backend)
        self._method, self._lock = method_for(self.method, self.sigma), threading.Lock()
        in_c = self.backend != "reference"
        self._native = native_sampler(self._method, self.backend) if in_c else None

    @property
    def constant_time(self) -> bool:
        """Whether no branch or address depends on the samples. Python's never qualifies."""
        return self._method.constant_time and self._native is not None

    @property
    def table_bytes(self) -> int:
        """The size of the method's tables in C."""
        return 8 * len(self._method.words()) + 4 * len(self._method.indices())

    @property
    def distance(self) -> float:
        """A bound on the statistical distance of one sample from the discrete Gaussian."""
        return self._method.distance

    def sample(self, count: int) -> "NDArray[np.int64]":
        count = as_integer(count, "count", 0, MAX_COUNT)
        if self._key is None:
            return self._run(urandom(SEED_SIZE), 0, count)[0]
        with self._lock:
            samples, self._position = self._run(self._key, self._position, count)
        return samples

    def _run(self, key: bytes, position: int, count: int) -> "tuple[NDArray[np.int64], int]":
        if self._native:
            return self._native.sample(key, position, count)
        import numpy as np

        samples, position = self._method.sample(key, position, count)
        return np.array(samples, np.int64), position

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = self.sigma, self.method, self._key, self._requested_backend
        return GaussianSampler, arguments, {"_position": self._position}

    def __repr__(self) -> str:
        caveat = ", a reproduction that is not discrete Gaussian" * (
            self.method == RoundedZiggurat.name
        )
        return f"<GaussianSampler σ={self.sigma:g}, {self.method} on {self.backend}{caveat}>"
