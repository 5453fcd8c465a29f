"""Time each attack beside lattice-estimator, in turns. Run it where `import estimator` works.

That program remembers its results, so each problem is timed once, in processor time.
"""

import math
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from estimator import LWE, ND
from estimator.lwe_guess import guess_composition
from tabulate import tabulate

import pqlattice as pq
from pqlattice.timing import processor

PEER = {
    "usvp": LWE.primal_usvp,
    "bdd": LWE.primal_bdd,
    "bdd_hybrid": partial(LWE.primal_hybrid, mitm=False, babai=False),
    "bdd_mitm_hybrid": partial(LWE.primal_hybrid, mitm=True, babai=True),
    "dual": LWE.dual,
    "dual_hybrid": LWE.dual_hybrid,
    "bkw": LWE.coded_bkw,
    "arora_gb": guess_composition(LWE.arora_gb),
}
NAMES = "ml-kem-512", "ml-kem-1024", "jarjar", "frodokem-640", "ntru-743", "bcns", "newhope"


def translated(problem: pq.LWE) -> Any:
    def law(ours: pq.Distribution) -> Any:
        if isinstance(ours, pq.Binomial):
            return ND.CenteredBinomial(ours.k)
        return ND.Uniform(*ours.support) if ours.bounded else ND.DiscreteGaussian(ours.stddev)

    laws = law(problem.secret), law(problem.error)
    return LWE.Parameters(problem.n, problem.q, *laws, m=problem.m or math.inf)


def seconds(function: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def main() -> None:
    pq.analyze("saber")  # loads the tables that all problems share
    problem = pq.problem("ml-kem-768")
    theirs = seconds(partial(LWE.estimate, quiet=True), translated(problem))
    ours = seconds(pq.analyze, "ml-kem-768")
    rows = [["the whole report on ml-kem-768", theirs * 1e3, ours * 1e3, theirs / ours]]
    for attack, peer in PEER.items():
        times = [
            (seconds(peer, translated(p)), seconds(pq.estimators.attack_cost, p, attack))
            for p in map(pq.problem, NAMES)
        ]
        medians = (1e3 * statistics.median(side) for side in zip(*times, strict=True))
        rows.append([attack, *medians, statistics.median(a / b for a, b in times)])
    print(
        tabulate(rows, ["median ms", "lattice-estimator", "pqlattice", "speed-up"], floatfmt=".2f")
    )
    print(processor())


if __name__ == "__main__":
    main()
