"""Real exchanges in C, counted beside the prediction."""

import math
import secrets
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._native import choose_backend
from ..errors import BackendError
from ..estimators import Failure, failure_probability
from ..inputs import as_integer, as_real
from ..registry import name_of, parameters
from ..schemes.base import Parameters, Scheme
from ..symmetric import SEED_SIZE, chacha20
from .error_laws import ErrorLaw
from .results import Tabular
from .workers import Job

if TYPE_CHECKING:
    from .._native.engines import NativeEngine

Integers: TypeAlias = NDArray[np.int64]

MAX_EXCHANGES = 10**12
BLOCK = 256
"""Up to so many exchanges share a stream of coins, whichever worker runs them."""

_BINS_PER_DEVIATION = 1024  # at most; C has bins for 64 deviations on each side


def as_seed(seed: int | str | None) -> int:
    return secrets.randbits(63) if seed is None else as_integer(seed, "seed", 0, 2**256 - 1)


class Histogram(NamedTuple):
    """counts[i] errors were from (first + i) * width up to the next multiple of width."""

    first: int
    counts: Integers
    width: int

    @property
    def values(self) -> Integers:
        """The least error of each bin."""
        return (self.first + np.arange(len(self.counts))) * self.width

    def merged(self, other: "Histogram") -> "Histogram":
        parts = [part for part in (self, other) if len(part.counts)]
        first = min((part.first for part in parts), default=0)
        end = max((part.first + len(part.counts) for part in parts), default=0)
        counts = np.zeros(end - first, np.int64)
        for part in parts:
            counts[part.first - first :][: len(part.counts)] += part.counts
        return Histogram(first, counts, self.width)

    @property
    def deviation(self) -> float:
        return math.sqrt(np.cov(self.values, aweights=self.counts, ddof=0))

    def tail(self, magnitude: int) -> float:
        """The share with |error| >= magnitude, to within a bin."""
        beyond = np.abs(self.values + (self.width - 1) / 2) >= magnitude
        return float(self.counts[beyond].sum() / self.counts.sum())


class _Tally(NamedTuple):
    errors: Histogram
    exchanges: int = 0
    failures: int = 0
    wrong_units: int = 0
    wrong_units_squared: int = 0  # summed over the exchanges

    def merged(self, other: "_Tally") -> "_Tally":
        sums = (a + b for a, b in zip(self[1:], other[1:], strict=True))
        return _Tally(self.errors.merged(other.errors), *sums)


@lru_cache(maxsize=2)
def _engine(params: Parameters, backend: str) -> tuple[Scheme, "NativeEngine"]:
    scheme = params.reference()
    chosen = choose_backend(backend, scheme.native_limit())
    if chosen == "reference":
        cause = scheme.native_limit() or "the backend is the reference"
        raise BackendError(f"A simulation runs in C, which cannot run this one: {cause}.")
    return scheme, scheme.native(chosen)


def block_coins(scheme: Scheme, seed: int, block: int, count: int = BLOCK) -> tuple[bytes, bytes]:
    """The coins of a block's first key generations, and those of its first encapsulations."""
    keygen, encaps = scheme.keygen_coins_size, scheme.encaps_coins_size
    key, nonce = seed.to_bytes(SEED_SIZE, "little"), block.to_bytes(8, "little")
    stream = chacha20(key, nonce, BLOCK * keygen + count * encaps)
    return stream[: count * keygen], stream[BLOCK * keygen :]


@dataclass(frozen=True)
class _Experiment:
    params: Parameters
    backend: str
    seed: int
    exchanges: int
    bin_bits: int

    @property
    def block_size(self) -> int:
        """Ctrl-C waits for a block, so large sets get short ones."""
        sizes = self.params.sizes()
        return max(1, min(BLOCK, 2**36 // (sizes.public_key + sizes.ciphertext) ** 2))

    def __call__(self, blocks: list[int]) -> _Tally:
        scheme, engine = _engine(self.params, self.backend)
        size = self.block_size
        counts = {block: min(size, self.exchanges - block * size) for block in blocks}
        coins = (block_coins(scheme, self.seed, *each) for each in counts.items())
        cycle, *sums = engine.simulate(coins, self.bin_bits)
        bins = np.fft.fftshift(np.frombuffer(cycle, np.int64))
        first, last = np.flatnonzero(bins)[[0, -1]]
        used = bins[first : last + 1].copy()
        errors = Histogram(int(first) - len(bins) // 2, used, 1 << self.bin_bits)
        return _Tally(errors, sum(counts.values()), *sums)


def _probability(log2: float) -> str:
    return f"{2**log2:.4g}" if log2 > -30 or log2 == -math.inf else f"2^{log2:.1f}"


@dataclass(frozen=True, repr=False, eq=False)
class Simulation(Tabular):
    """What happened in `exchanges` exchanges. A unit is a key bit, or an LWE matrix entry."""

    params: Parameters
    seed: int
    confidence: float
    predicted: Failure
    interrupted: bool
    errors: Histogram
    exchanges: int
    failures: int
    wrong_units: int
    _wrong_units_squared: int

    @property
    def law(self) -> ErrorLaw:
        """The prediction for `errors`."""
        return ErrorLaw.of(self.params)

    @property
    def rate(self) -> float:
        """The share of exchanges whose keys differed."""
        return self.failures / self.exchanges

    @property
    def interval(self) -> tuple[float, float]:
        """Clopper and Pearson's, for the rate. It is exact even with no failure."""
        from scipy.special import betaincinv

        k, n, side = self.failures, self.exchanges, (1 - self.confidence) / 2
        low = betaincinv(k, n - k + 1, side) if k else 0
        return float(low), float(betaincinv(k + 1, n - k, 1 - side) if k < n else 1)

    @property
    def unit_rate(self) -> float:
        return self.wrong_units / self.exchanges / self.law.units

    @property
    def unit_standard_error(self) -> float:
        """From the spread between exchanges, since the units of one fail together."""
        spread = self._wrong_units_squared - self.wrong_units**2 / self.exchanges
        return math.sqrt(max(spread, 0)) / self.exchanges / self.law.units

    def _verdict(self) -> str:
        (low, high), predicted = self.interval, 2**self.predicted.log2
        if not self.failures and predicted <= high:
            return "No exchange failed, so only the errors test the prediction."
        side = "below" if predicted < low else "above" if predicted > high else "within"
        return f"The prediction lies {side} the interval."

    def _display(self) -> tuple[str, list[str], list[list[str]], list[str]]:
        predicted, law, (low, high) = self.predicted, self.law, self.interval
        per_unit = predicted.log2_per_unit
        rows = [
            [
                "failure per exchange",
                "≤ " * (predicted.kind == "bound") + _probability(predicted.log2),
                f"{self.rate:.4g}",
                f"{low:.4g} to {high:.4g}, at {100 * self.confidence:g}% confidence",
            ],
            [
                f"failure per unit, of {law.units}",
                "" if per_unit is None else _probability(per_unit),
                f"{self.unit_rate:.4g}",
                f"standard error {self.unit_standard_error:.2g}" * (self.wrong_units > 0),
            ],
            ["deviation of the error", f"{law.deviation:.5g}", f"{self.errors.deviation:.5g}", ""],
        ]
        largest = np.abs(self.errors.values[[0, -1]]).max()
        notes = ["Interrupted: these are the exchanges that had finished."] * self.interrupted
        notes += [
            self._verdict(),
            f"The largest error was {'about ' * (self.errors.width > 1)}{largest}, and the "
            f"decoder tolerates {law.tolerated}.",
            f"Prediction: {predicted.model}. Seed: {self.seed}.",
        ]
        title = f"{name_of(self.params)}: {self.failures:,} of {self.exchanges:,} exchanges failed"
        return title, ["", "predicted", "measured", "uncertainty"], rows, notes


def simulate(
    params: str | Parameters,
    exchanges: int | str = 100_000,
    *,
    seed: int | None = None,
    confidence: float = 0.95,
    backend: str = "auto",
    executor: Executor | None = None,
    workers: int | None = None,
    progress: bool = True,
) -> Simulation:
    """Run whole exchanges with fresh keys. A seed fixes the result on any backend and workers.

    >>> from pqlattice import Saber
    >>> run = simulate(Saber(rank=2, log_q=11, log_p=8, log_t=3, mu=10), 2000, seed=1)
    >>> run.interval[0] < 2**run.predicted.log2 < run.interval[1]
    True
    """
    params, seed = parameters(params), as_seed(seed)
    law, count = ErrorLaw.of(params), as_integer(exchanges, "exchanges", 1, MAX_EXCHANGES)
    confidence = as_real(confidence, "confidence", 0.5, 1 - 1e-12)
    _engine(params, backend)  # to refuse at once
    predicted = failure_probability(law.model)
    bin_bits = int(law.deviation / _BINS_PER_DEVIATION).bit_length()
    experiment = _Experiment(params, backend, seed, count, bin_bits)
    total = _Tally(Histogram(0, np.zeros(0, np.int64), 1 << bin_bits))

    def collect(tally: _Tally) -> None:
        nonlocal total
        total = total.merged(tally)

    size = experiment.block_size
    job = Job(experiment, range(-(-count // size)), collect, count, "exchanges", size, True)
    interrupted = job.run(executor, workers, progress)
    if not total.exchanges:
        raise KeyboardInterrupt
    return Simulation(params, seed, confidence, predicted, interrupted, *total)
