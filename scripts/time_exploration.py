"""Time sweeps, the Saber search and simulation on one core, for docs/explore.md.

Each sweep and search runs in a process of its own, so that its peak memory can be read. With
--tenfold they also run at ten times their size.
"""

import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import pqlattice as pq
from pqlattice import explore
from pqlattice.exporting import export
from pqlattice.timing import Timing, interleaved, processor, time_batch_calls

NOISE = "gaussian:3.2"


def core_svp_sweep(scale: int) -> explore.Results:
    n, q = range(512, 512 + 100 * scale), range(4001, 24001, 200)
    return explore.sweep(pq.LWE, n=n, q=q, secret=NOISE, error=NOISE, workers=1)


def saber_sweep(scale: int) -> explore.Results:
    mu = range(2, 12, 2) if scale == 1 else range(2, 52, 2)
    fields = {"log_q": range(12, 17), "log_p": [9, 10], "mu": mu, "log_t": range(2, 6)}
    return explore.sweep("saber", fields, rank=range(1, 6 if scale == 1 else 11), workers=1)


def saber_search(scale: int) -> explore.Results:
    tenfold = {"log_q": range(19, 7, -1), "log_p": "4..15", "mu": "2..64:2", "log_t": "1..10"}
    wider = {} if scale == 1 else tenfold
    return explore.search("saber", 128, "2^-128", wider, model="quantum", workers=1)


def measure(name: str, scale: int) -> list[str]:
    def peak() -> float:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024

    before, start = peak(), time.process_time()
    rows = len(globals()[name](scale))
    seconds = time.process_time() - start
    return [name.replace("_", " "), f"{rows}", f"{seconds:.1f}", f"{peak() - before:.0f}"]


def each(count: int, work: Callable[[], object]) -> Timing:
    start = time.process_time()
    work()
    return Timing((time.process_time() - start) * 1e6 / count, 0, 0)


def compare(name: str, count: int) -> list[str]:
    """The same number of exchanges each way. The batch size is the best of three."""
    kem = pq.kem(name)

    def batches(size: int) -> None:
        for _ in range(count // size):
            time_batch_calls(kem, size)

    work = {size: partial(batches, size) for size in (64, 256, 2048)}
    work[0] = partial(explore.simulate, name, count, workers=1, progress=False)
    times = interleaved({key: partial(each, count, run) for key, run in work.items()}, seconds=25)
    simulated, batch = times.pop(0).exchange, min(timing.exchange for timing in times.values())
    return [name, f"{batch:.1f}", f"{simulated:.1f}", f"{batch / simulated:.2f}"]


def main() -> None:
    print(processor(), pq.backends()[-1])
    rows = []
    for scale in (1, 10) if "--tenfold" in sys.argv else (1,):
        for task in core_svp_sweep, saber_sweep, saber_search:
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                rows.append(fresh.submit(measure, task.__name__, scale).result())
    print(export(["task", "rows", "processor seconds", "peak memory added, MB"], rows))
    counts = {"newhope": 2**16, "saber": 2**14, "ml-kem-768": 2**14, "bcns": 4096, "lwe-kex": 2048}
    rows = [compare(name, count) for name, count in counts.items()]
    print(export(["set", "best batch, µs", "simulation, µs", "speed-up"], rows))


if __name__ == "__main__":
    main()
