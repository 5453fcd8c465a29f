"""Weak sets, run until they fail, against their predictions."""

import math
import random

import numpy as np
import pytest

import pqlattice as pq


@pytest.mark.parametrize(
    ("params", "count"),
    [
        (pq.NewHope(128, 769, 10), 100_000),
        (pq.NewHope(128, 3329, 33, 2), 100_000),
        (pq.Saber(2, 11, 8, 3, 10), 20_000),
        (pq.Saber(1, 10, 7, 3, 6), 20_000),
        (pq.MLKEM(k=2, du=7, dv=2), 20_000),
        (pq.LWEKex(64, 15, 5, 0), 40_000),
        (pq.LWEKex(128, 20, 9, 3), 40_000),
    ],
    ids=str,
)
def test_real_exchanges_fail_as_predicted(params, count):
    kem, rng = pq.kem(params), random.Random(1)
    public_keys, secret_keys = kem.keygen_batch(count, rng.randbytes(kem.keygen_coins_size * count))
    keys, ciphertexts = kem.encaps_batch(public_keys, rng.randbytes(32 * count))
    failures = (np.array(keys) != np.array(kem.decaps_batch(secret_keys, ciphertexts))).any(1).sum()
    expected = count * 2 ** pq.analyze(params).failure.log2
    assert 400 < expected < count / 2
    assert abs(failures - expected) < 3.5 * math.sqrt(expected)
