"""The timing tables of the key exchanges and samplers, measured on this machine."""

import random
import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar

import numpy as np

from .._native import backends
from ..errors import ParameterError
from ..kem import KEM
from ..registry import parameters
from ..ring import Ring
from ..samplers import GaussianSampler
from ..schemes.base import Parameters
from ..schemes.fujisaki_okamoto import N
from ..schemes.ml_kem import MLKEM
from ..schemes.saber import Saber
from ..timing import Timing, interleaved, time_single_calls
from .cells import Entry, Ours, Results
from .newhope import named

_Label = TypeVar("_Label")

SECONDS = 0.5
"""How long each set of trials takes turns."""

_BACKENDS = {"C": "portable", "AVX2": "avx2"}
_BULK = 64  # items in one call of a kernel, which spreads Python's share
SINGLE_CALLS = "Whole steps are single calls from Python, with the system's randomness."
_KERNELS = f"Building blocks are our C kernels, on {_BULK} items at a time."
_NTT = "An NTT is one call from Python, less the same call to a kernel that only reduces."


def stopwatch(call: Callable[[], object]) -> Timing:
    """A trial with only one step."""
    start = time.perf_counter()
    call()
    return Timing((time.perf_counter() - start) * 1e6, 0, 0)


def microseconds(calls: Mapping[_Label, Callable[[], object]]) -> dict[_Label, float]:
    trials = {label: partial(stopwatch, call) for label, call in calls.items()}
    return {label: timing.exchange for label, timing in interleaved(trials, SECONDS).items()}


def _or_reason(measure: Callable[[str], list[Entry]], backend: str, count: int) -> list[Entry]:
    if backend not in backends():
        return [Ours(None, note="This processor or installation lacks that C backend.")] * count
    return measure(backend)


def time_exchanges(*kems: KEM) -> list[Timing]:
    rounds = 1 if kems[0].backend == "reference" else 8
    trials = {i: partial(time_single_calls, kem, rounds) for i, kem in enumerate(kems)}
    return list(interleaved(trials, SECONDS).values())


def _steps(params: Parameters, column: str) -> list[Entry]:
    return _or_reason(lambda name: list(*time_exchanges(KEM(params, name))), _BACKENDS[column], 3)


def _resolved(difference: float) -> Entry:
    return difference if difference > 0 else Ours(None, note="It was lost in the timer's noise.")


def _transforms(ring: Ring, backend: str) -> list[Entry]:
    from .._native.kernels import RingKernels

    kernels = RingKernels(backend, ring.n, ring.q, ring.root, 1)
    f = np.arange(ring.n, dtype=np.uint16)

    def repeated(kernel: Callable[[Any], object]) -> None:
        for _ in range(_BULK):
            kernel(f)

    each = kernels.reduce, kernels.ntt, kernels.inverse_ntt
    call, *times = microseconds({i: partial(repeated, k) for i, k in enumerate(each)}).values()
    return [_resolved((taken - call) / _BULK) for taken in times]


def _newhope_column(name: str, backend: str) -> list[Entry]:
    from .._native.kernels import Kernels

    p, kernels = named(name), Kernels(backend)
    kem = KEM(p, backend)
    fresh, cached = time_exchanges(kem, kem.reuse_a())
    v = np.array(random.choices(range(p.q), k=_BULK * p.n), np.uint16)
    stream = partial(kernels.chacha20, bytes(32), bytes(8), _BULK * p.n * p.k // 4)
    noise, reconciliation = microseconds(
        {
            "noise": lambda: kernels.binomial(stream(), p.k, p.q),
            "reconcile": partial(kernels.reconcile, v, v, v[::4] & 1, p.q, p.dimension),
        }
    ).values()
    fused = Ours(None, note="Our C runs HelpRec and Rec only together.")
    return [
        _resolved(fresh.keygen - cached.keygen),
        *_transforms(Ring(p.n, p.q), backend),
        noise / _BULK,
        fused,
        fused,
        reconciliation / _BULK,
        *fresh,
    ]


def newhope(name: str) -> Results:
    labels = ["generation of a", "NTT", "inverse NTT", "noise polynomial", "HelpRec", "Rec"]
    labels += ["HelpRec and both Recs", "server's key pair", "client", "server's shared key"]
    columns = [
        [*[None] * (len(labels) - 3), *_steps(parameters("bcns"), "C")],
        *(_or_reason(partial(_newhope_column, name), b, len(labels)) for b in _BACKENDS.values()),
    ]
    remark = "BCNS runs in portable C. The time for a is what a cached a saves in key generation."
    rows = dict(zip(labels, zip(*columns, strict=True), strict=True))
    return Results(rows, [f"{SINGLE_CALLS} {_KERNELS} {_NTT} {remark}"])


def steps(name: str, *columns: str) -> Results:
    return Results({c: _steps(parameters(name), c) for c in columns}, [SINGLE_CALLS])


def saber_and_kyber() -> Results:
    sets = {"Saber": Saber(), "Kyber": MLKEM()}
    rows = {f"{name}, {c}": _steps(p, c) for name, p in sets.items() for c in _BACKENDS}
    return Results(rows, [f"{SINGLE_CALLS} ML-KEM-768 stands in for Kyber, its predecessor."])


def _saber_column(backend: str) -> list[Entry]:
    from .._native.kernels import Kernels

    p, kernels, seed = Saber(), Kernels(backend), bytes(32)
    f = np.array(random.choices(range(2**p.log_q), k=_BULK * N), np.uint16)
    matrix_size = _BULK * p.rank**2 * N * p.log_q // 8

    def secret() -> object:
        stream = kernels.shake128([(seed, _BULK * p.rank * N * p.mu // 8)])
        return kernels.binomial(stream, p.mu // 2, 2**p.log_q - 1)

    def matrix(lanes: int) -> object:
        return kernels.unpack(kernels.shake128([(seed, matrix_size // lanes)] * lanes), p.log_q)

    calls = partial(kernels.toom_cook, f, f), secret, partial(matrix, 1), partial(matrix, 4)
    times = microseconds(dict(enumerate(calls))).values()
    missing = Ours(None, note="We do not run that Kyber's samplers.")
    return [*(x / _BULK for x in times), *_transforms(Ring(N, 7681), backend), missing, missing]


def saber_blocks() -> Results:
    blocks = ["Toom-Cook product", "secret vector", "A, serial SHAKE", "A, parallel SHAKE"]
    labels = [f"Saber: {block}" for block in blocks]
    labels += [f"Kyber: {block}" for block in ("NTT", "inverse NTT", "noise vector", "A")]
    columns = [_or_reason(_saber_column, b, len(labels)) for b in _BACKENDS.values()]
    rows = dict(zip(labels, zip(*columns, strict=True), strict=True))
    return Results(
        rows, [f"{_KERNELS} They share long SHAKE streams. {_NTT} Kyber's has q = 7681."]
    )


def _rates(samplers: Mapping[_Label, GaussianSampler]) -> tuple[dict[_Label, float], str]:
    """Million samples a second, and how they were taken."""
    count = 2048 if len(backends()) > 1 else 64
    times = microseconds({label: partial(s.sample, count) for label, s in samplers.items()})
    remark = f"Each call draws {count} samples. The backend is {backends()[-1]}."
    return {label: count / taken for label, taken in times.items()}, remark


def gao_table_1() -> Results:
    sigmas = ["5", "50", *(f"10^{exponent}" for exponent in range(2, 18))]
    methods = "rounded-ziggurat", "ziggurat"
    rates, remark = _rates({(s, m): GaussianSampler(s, m) for s in sigmas for m in methods})
    rows = {f"σ = {sigma}": [rates[sigma, method] for method in methods] for sigma in sigmas}
    return Results(rows, [f"{remark} The methods are {' and '.join(methods)}."])


def gao_table_2() -> Results:
    sigmas = [f"10^{exponent}" for exponent in range(2, 9)]
    methods = "rounded-ziggurat", "discrete-ziggurat", "cdt", "bernoulli"
    samplers, seconds = {}, {}
    for key in ((sigma, method) for sigma in sigmas for method in methods):
        start = time.perf_counter()
        try:
            samplers[key] = GaussianSampler(*key)
        except ParameterError:
            continue
        seconds[key] = time.perf_counter() - start
    rates, remark = _rates(samplers)
    missing = Ours(None, note="Our CDT refuses a table this large.")
    columns = [(rates, 0), (rates, 1), (seconds, 1), (rates, 2), (seconds, 2), (rates, 3)]
    rows = {
        f"σ = {sigma}": [figures.get((sigma, methods[i]), missing) for figures, i in columns]
        for sigma in sigmas
    }
    return Results(rows, [f"{remark} The methods are {', '.join(methods)}."])
