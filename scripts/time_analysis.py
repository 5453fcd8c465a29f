"""Time the estimators and Saber's multiplications, each beside what it is compared with."""

import argparse
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np

import pqlattice as pq
from pqlattice._native.kernels import Kernels
from pqlattice.estimators import core_svp


def medians(rounds: int, *tasks: Callable[[], object]) -> list[float]:
    """Seconds for each task, with the tasks taking turns."""

    def seconds(task: Callable[[], object]) -> float:
        start = time.perf_counter()
        task()
        return time.perf_counter() - start

    times = [list(map(seconds, tasks)) for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def command(*words: str) -> Callable[[], object]:
    return partial(subprocess.run, words, check=True, capture_output=True)


def core_svp_table() -> None:
    """The four rows of Table 1 of "Post-quantum key exchange - a new hope"."""
    core_svp(pq.LWE(1024, 2**32 - 1, "gaussian:3.192", "gaussian:3.192", 2048))
    core_svp(pq.LWE(743, 2048, "ternary", "ternary", 1486))
    core_svp(pq.parameters("jarjar").lwe())
    core_svp(pq.parameters("newhope").lwe())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", nargs="*", help="a command that computes the same core-SVP table")
    peer = parser.parse_args().peer

    for name in ("newhope", "ml-kem-768"):
        estimate = command(sys.executable, "-m", "pqlattice.estimate", name)
        ours, numpy = medians(15, estimate, command(sys.executable, "-c", "import numpy"))
        print(f"cold estimate of {name}: {ours * 1e3:.0f} ms, {ours / numpy:.1f} x import numpy")

    for n, q, secret in (
        (15, 880, "ternary"),
        (15, 3000, "sparse:32:32"),
        (17, 3000, "ternary"),
        (17, 3000, "sparse:64:64"),
    ):
        problem = pq.LWE(2**n, 2**q, secret, "gaussian:3.19")
        [seconds] = medians(3, partial(pq.analyze, problem))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        print(f"report on {problem}: {seconds:.2f} s, {peak} MB at the peak so far")

    ours, *theirs = medians(3 if peer else 99, core_svp_table, *([command(*peer)] if peer else []))
    print(f"core-SVP table: {ours * 1e3:.2f} ms", *(f"({t / ours:.0f} x faster)" for t in theirs))

    a, b = np.random.default_rng(0).integers(0, 2**13, (2, 200, 256), np.uint16)
    for backend in pq.backends()[1:]:
        [seconds] = medians(99, partial(Kernels(backend).toom_cook, a, b))
        print(f"Toom-Cook on {backend}: {seconds / len(a) * 1e6:.2f} µs")


if __name__ == "__main__":
    main()
