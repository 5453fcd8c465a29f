"""A statistical test for timing leaks, for the backend that valgrind cannot run.

Each operation runs on one fixed secret and on random ones, in random order, as in "Dude, is my code
constant time?". Public inputs are alike in both classes. Welch's |t| above 5 shows a leak. The last
row leaks on purpose, to show that the test would see it.
"""

import argparse
import os
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy import stats

import pqlattice as pq
from pqlattice.samplers.constant_time import ConstantTime
from pqlattice.samplers.sampler import native_sampler
from pqlattice.samplers.ziggurat import Ziggurat

Case = tuple[str, Callable[[bytes], object], list[bytes]]
POOL = 512


def largest_t(operation: Callable[[bytes], object], pool: list[bytes], rounds: int) -> float:
    """The first item of the pool is the fixed one. Every input is a fresh copy, so that both
    classes meet the same caches. Slow outliers are cut at several heights."""
    rng = np.random.default_rng()
    is_fixed, times, clock = rng.random(rounds) < 0.5, [], time.perf_counter_ns
    choices = np.where(is_fixed, 0, rng.integers(1, len(pool), rounds)).tolist()
    for start in range(0, rounds, 64):
        for item in [bytes(bytearray(pool[i])) for i in choices[start : start + 64]]:
            before = clock()
            operation(item)
            times.append(clock() - before)
    spent = np.array(times)
    kept = (spent <= cut for cut in np.percentile(spent, [50, 75, 90, 99]))
    tests = (
        stats.ttest_ind(spent[k & is_fixed], spent[k & ~is_fixed], equal_var=False) for k in kept
    )
    return max(abs(test.statistic) for test in tests)


def kem_cases(name: str, backend: str) -> Iterator[Case]:
    kem = pq.kem(name, backend)
    engine: Any = kem._engine
    public_key, secret_key = engine.keygen(os.urandom(kem.keygen_coins_size))
    coins = [os.urandom(kem.encaps_coins_size) for _ in range(POOL)]
    yield f"{name} encaps, coins", lambda c: engine.encaps(public_key, c), coins
    ciphertexts = [engine.encaps(public_key, c)[1] for c in coins]
    if kem.single_use:
        keys = [engine.keygen(os.urandom(kem.keygen_coins_size))[1] for _ in range(POOL)]
        yield f"{name} decaps, secret key", lambda key: engine.decaps(key, ciphertexts[0]), keys
    else:
        forged = [ciphertexts[0], *(bytes([c[0] ^ 1]) + c[1:] for c in ciphertexts[1:])]
        yield f"{name} decaps, valid or not", lambda c: engine.decaps(secret_key, c), forged


def other_cases(backend: str) -> Iterator[Case]:
    seeds = [os.urandom(32) for _ in range(POOL)]
    steps: Any = pq.ake("ake15-1", backend)._steps
    challenge, (_, secret) = steps.challenge(seeds[0]), steps.commit(True, seeds[0])
    side = secret, challenge, secret
    yield "ake15-1 ephemeral key", lambda seed: steps.commit(False, seed), seeds
    yield "ake15-1 shared value", lambda seed: steps.agree(side, side, seed, None), seeds
    for method in ConstantTime(1e3), Ziggurat(3.2):
        sample = native_sampler(method, backend).sample
        yield f"{method.name} sampler", lambda seed, f=sample: f(seed, 0, 256), seeds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", default="avx512")
    parser.add_argument("--rounds", type=int, default=200_000)
    arguments = parser.parse_args()
    names = "newhope", "bcns", "lwe-kex", "saber", "ml-kem-768"
    cases = [case for name in names for case in kem_cases(name, arguments.backend)]
    for label, operation, pool in [*cases, *other_cases(arguments.backend)]:
        print(f"|t| = {largest_t(operation, pool, arguments.rounds):6.1f}  {label}", flush=True)


if __name__ == "__main__":
    main()
