"""Time every sampling method at one σ, in turns with any peers and on the same core.

A peer is a command that you supply. For each line on its input, which holds a count, it draws that
many samples and prints the microseconds that each took on average.
"""

import argparse
import os
import shlex
import statistics
import subprocess
import time
from contextlib import ExitStack
from functools import partial

from compare_with_peer import ask

import pqlattice as pq
from pqlattice.samplers import METHODS

COUNT = 100_000


def microseconds(sampler: pq.GaussianSampler) -> list[float]:
    start = time.perf_counter()
    sampler.sample(COUNT)
    return [(time.perf_counter() - start) * 1e6 / COUNT]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sigma", type=float)
    parser.add_argument("peers", nargs="*", help="each peer's command, in quotes")
    parser.add_argument("--backend", default="auto")
    arguments = parser.parse_intermixed_args()

    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # the peers inherit this
    trials = {
        name: partial(
            microseconds, pq.GaussianSampler(arguments.sigma, name, None, arguments.backend)
        )
        for name, method in METHODS.items()
        if arguments.sigma <= method.max_sigma
    }
    with ExitStack() as stack:
        for command in arguments.peers:
            pipe = subprocess.PIPE
            peer = subprocess.Popen(shlex.split(command), stdin=pipe, stdout=pipe, text=True)
            trials[command] = partial(ask, stack.enter_context(peer), COUNT)
        rounds = [[trial()[0] for trial in trials.values()] for _ in range(21)]
    for name, times in zip(trials, zip(*rounds, strict=True), strict=True):
        print(f"{1e3 * statistics.median(times):8.1f} ns  {name}")


if __name__ == "__main__":
    main()
