"""Time a parameter set beside another implementation, in turns and on the same core.

The peer is a program that you supply. For each line on its input, which holds a count, it runs
that many key generations, encapsulations and decapsulations, and prints one line with the
microseconds that each took on average.
"""

import argparse
import os
import subprocess

from tabulate import tabulate

import pqlattice as pq
from pqlattice.timing import Timing, interleaved, processor, trials_for


def ask(peer: "subprocess.Popen[str]", count: int) -> list[float]:
    assert peer.stdin
    assert peer.stdout
    print(count, file=peer.stdin, flush=True)
    return list(map(float, peer.stdout.readline().split()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name")
    parser.add_argument("peer", nargs="+", help="the peer's command")
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--batch", type=int, default=256)
    parser.add_argument("--seconds", type=float, default=10)
    arguments = parser.parse_args()

    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # the peer inherits this
    kem = pq.kem(arguments.name, arguments.backend)
    pipe = subprocess.PIPE
    with subprocess.Popen(arguments.peer, stdin=pipe, stdout=pipe, text=True) as peer:
        trials = {"peer": lambda: Timing(*ask(peer, 128)), **trials_for(kem, arguments.batch)}
        timings = interleaved(trials, arguments.seconds)
    rows = [[k, *t, t.exchange, timings["peer"].exchange / t.exchange] for k, t in timings.items()]
    print(tabulate(rows, ["µs", *Timing._fields, "exchange", "speed-up"], floatfmt=".2f"))
    print(f"{arguments.name} on {kem.backend}, {processor()}")


if __name__ == "__main__":
    main()
