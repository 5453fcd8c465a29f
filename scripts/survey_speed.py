"""Time the calls on inputs that nothing was tuned for, to find the worst gap."""

import statistics
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from hashlib import sha256

from tabulate import tabulate
from time_analysis import medians

import pqlattice as pq
from pqlattice.ring import nearest_ntt_prime
from pqlattice.timing import Timing, interleaved, processor, time_batch_calls, time_single_calls

KEMS = [
    *("newhope", "saber", "ml-kem-768", "bcns", "lwe-kex"),
    pq.NewHope(n=64, q=769, k=3),
    pq.NewHope(n=4096, q=40961, k=9),
    pq.NewHope(n=2048, q=61441, k=40),
    pq.Saber(rank=5, log_q=15, log_p=11, log_t=5, mu=14),
    pq.MLKEM(k=6, q=7681, eta1=5, eta2=4, du=12, dv=6),
    pq.LWEKex(n=333, log_q=23, extracted_bits=4, truncated_bits=2, n_bar=7, m_bar=9),
]


def show(rows: list[list[object]], *headers: str) -> None:
    print(tabulate(rows, headers, floatfmt=".3g" if len(headers) < 4 else ".1f"), end="\n\n")


def warmed(trial: Callable[..., Timing], *arguments: object) -> Timing:
    """The trial before it has emptied the caches."""
    return [trial(*arguments) for _ in range(3)][-1]


def batches() -> None:
    rows = []
    for params in KEMS:
        kem, portable = pq.kem(params), pq.kem(params, "portable")
        most = min(100_000, 2**28 // kem.sizes.ciphertext // (8 if kem.sizes.key < 32 else 1))
        trials = {count: partial(warmed, time_batch_calls, kem, count) for count in (1, 7, 1024)}
        trials |= {name: partial(warmed, time_single_calls, name, 4) for name in (kem, portable)}
        timings = [*interleaved(trials, 0.5).values(), time_batch_calls(kem, most)]
        rows.append([str(params)[:50], *(timing.exchange for timing in timings), most])
    show(rows, "µs", "batch of 1", "of 7", "of 1024", "single", "portable", "largest", "its size")


def dimensions() -> None:
    rows = []
    for n in (2**k for k in (6, 8, 10, 12, 15, 17)):
        params = pq.NewHope(n=n, q=nearest_ntt_prime(max(12289, 6 * n), 2 * n), k=4)
        he = pq.LWE(n, 2 ** max(12, n // 38), "ternary", "gaussian:3.19")
        kem = pq.kem(params)
        tasks = partial(pq.analyze, params), partial(pq.analyze, he)
        exchange = time_single_calls(kem, 1 if n > 4096 else 8).exchange / 1e3
        rows.append([n, *(1e3 * s for s in medians(3, *tasks)), 1e3 * exchange, kem.backend])
    show(rows, "n", "NewHope's report, ms", "bare report, ms", "exchange, µs", "backend")


def scaling(task: Callable[[], object], pool: ThreadPoolExecutor) -> float:
    def together() -> None:
        for future in [pool.submit(task) for _ in range(2)]:
            future.result()

    ratios = (2 * alone / both for alone, both in (medians(1, task, together) for _ in range(25)))
    return statistics.median(ratios)


def threads() -> None:
    tasks = {name: partial(warmed, time_batch_calls, pq.kem(name), 1024) for name in KEMS[:4]}
    machine = partial(sha256, bytes(2**27))
    with ThreadPoolExecutor(2) as pool:
        rows = [[k, scaling(task, pool), scaling(machine, pool)] for k, task in tasks.items()]
    show(rows, "two threads", "batches", "SHA-256 beside it")


def reference() -> None:
    from kyber_py.ml_kem import ML_KEM_768

    def exchange(kem: object) -> None:
        public_key, secret_key = kem.keygen()
        kem.decaps(secret_key, kem.encaps(public_key)[1])

    peers = pq.kem("ml-kem-768", "reference"), ML_KEM_768
    ours, theirs = medians(41, *(partial(exchange, kem) for kem in peers))
    show([["ml-kem-768", 1e3 * ours, 1e3 * theirs]], "ms", "reference", "kyber-py")


if __name__ == "__main__":
    for part in (batches, dimensions, threads, reference):
        part()
    print(processor())
