"""Weak sets, run until they fail, against their predictions."""

import math

import numpy as np
import pytest

import pqlattice as pq
from pqlattice import explore
from pqlattice._native.kernels import Kernels
from pqlattice.explore.simulation import BLOCK, block_coins

# With predictions per 10,000 units and per 100 exchanges that were computed without this library.
# Those for the LWE exchange take the sender's offset as continuous, which adds up to 1.3%.
WEAK_SETS = [
    (pq.NewHope(128, 769, 10), 199_680, 1.92, 0.614),
    (pq.NewHope(512, 12289, 52, 2), 29_952, 0.168, 0.429),
    (pq.Saber(2, 11, 8, 3, 10), 60_000, 1.51, 3.79),
    (pq.Saber(3, 12, 8, 4, 8), 60_000, 1.23, 3.1),
    (pq.LWEKex(64, 15, 5, 0), 200_000, 22.2, 1.98),
    (pq.LWEKex(128, 20, 9, 3), 100_000, 13.9, 1.25),
    pytest.param(pq.LWEKex(1024, 32, 20, 0), 5000, 20.8, 1.86, marks=pytest.mark.slow),
    pytest.param(pq.LWEKex(1024, 32, 17, 6), 8000, 8.57, 0.769, marks=pytest.mark.slow),
]


def deviations_off(run):
    """Per exchange and per unit, in standard errors."""
    p = 2**run.predicted.log2
    return (
        (run.rate - p) / math.sqrt(p * (1 - p) / run.exchanges),
        (run.unit_rate - 2**run.predicted.log2_per_unit) / run.unit_standard_error,
    )


@pytest.mark.parametrize(("params", "count", "per_unit", "per_exchange"), WEAK_SETS, ids=str)
def test_weak_sets_fail_as_predicted(params, count, per_unit, per_exchange):
    run = explore.simulate(params, count, seed=1)
    tolerance = 0.015 if isinstance(params, pq.LWEKex) else 0.005
    assert 1e4 * 2**run.predicted.log2_per_unit == pytest.approx(per_unit, rel=tolerance)
    assert 100 * 2**run.predicted.log2 == pytest.approx(per_exchange, rel=tolerance)
    assert run.exchanges == count
    assert max(map(abs, deviations_off(run))) < 3


@pytest.mark.slow
def test_a_weak_set_without_an_ntt_fails_no_more_than_predicted():
    """The KEM cannot run it, so an FFT multiplies here, and C reconciles. The prediction sums over
    the directions y, which overstates a failure as frequent as this."""
    n, q, k, size, rounds = 1024, 3329, 16, 256, 100
    rng, twist = np.random.default_rng(1), np.exp(1j * np.pi * np.arange(n) / n)

    def noisy_product(f, g, error):
        product = np.fft.ifft(np.fft.fft(f * twist) * np.fft.fft(g * twist)) / twist
        return (np.rint(product.real).astype(int) + error) % q

    wrong, ones = [], np.array([x.bit_count() for x in range(2**k)], np.int8)
    for _ in range(rounds):
        a, coins = (
            rng.integers(q, size=(size, n)),
            rng.integers(2**k, size=(2, 5, size, n), dtype=np.uint16),
        )
        s, e, t, e1, e2 = ones[coins[0]] - ones[coins[1]]
        b, u = noisy_product(a, s, e), noisy_product(a, t, e1)
        for v, w in zip(noisy_product(b, t, e2), noisy_product(u, s, 0), strict=True):
            _, sent, received = Kernels("portable").reconcile(v, w, rng.integers(2, size=256), q, 4)
            wrong.append((sent != received).sum())
    predicted = pq.estimators.failure_probability(pq.NewHope(n, q, k).failure_model())
    per_bit, per_exchange = 2**predicted.log2_per_unit, 2**predicted.log2
    assert (1e4 * per_bit, 100 * per_exchange) == pytest.approx((3.06, 7.54), rel=0.005)
    for counts, expected in (np.array(wrong), 256 * per_bit), (np.sign(wrong), per_exchange):
        assert (
            0.85 * expected < counts.mean() < expected + 2 * counts.std() / math.sqrt(len(counts))
        )


OTHERS = [
    (pq.NewHope(128, 3329, 33, 2), 50_000),
    (pq.Saber(1, 10, 7, 3, 6), 10_000),
    (pq.Saber(1, 11, 6, 1, 2), 4000),  # the coarse rounding and narrow secret that searches favour
    (pq.MLKEM(k=2, du=7, dv=2), 10_000),
    (pq.LWEKex(32, 15, 5, 2), 20_000),
]


@pytest.mark.parametrize(("params", "count"), OTHERS, ids=str)
def test_the_errors_follow_the_predicted_law(params, count):
    run = explore.simulate(params, count, seed=2)
    assert abs(deviations_off(run)[1]) < 3
    assert run.errors.counts.sum() == count * run.law.units
    assert run.errors.deviation == pytest.approx(run.law.deviation, rel=0.01)
    for size in (round(x * run.law.deviation) for x in (0.5, 1.5, 2.5)):
        assert run.errors.tail(size) == pytest.approx(2 ** run.law.log2_tail(size), rel=0.06)


def test_bcns_never_nears_its_threshold():
    run = explore.simulate("bcns", 200, seed=1)
    assert (run.failures, run.wrong_units, run.interval[0]) == (0, 0, 0)
    assert run.interval[1] == pytest.approx(1 - 0.025 ** (1 / 200))
    assert run.errors.deviation == pytest.approx(run.law.deviation, rel=0.01)
    assert np.abs(run.errors.values).max() < 7 * run.law.deviation


@pytest.mark.parametrize(
    "params",
    [
        pq.NewHope(128, 769, 14, variant="2015"),
        pq.NewHope(64, 40961, 1100),
        pq.Saber(1, 10, 7, 2, 6),
        pq.MLKEM(k=2, du=7, dv=2),
        pq.LWEKex(30, 14, 5, 1, 2, 5),
    ],
    ids=str,
)
def test_a_simulation_is_the_kem_on_the_same_coins(params, native):
    kem, count = pq.kem(params), BLOCK - 3
    keygen_coins, encaps_coins = block_coins(params.reference(), 7, 0, count)
    public_keys, secret_keys = kem.keygen_batch(count, keygen_coins)
    keys, ciphertexts = kem.encaps_batch(public_keys, encaps_coins)
    differ = (np.array(keys) != np.array(kem.decaps_batch(secret_keys, ciphertexts))).any(axis=1)
    assert 10 < differ.sum() < count - 10
    for some in (9, 100, count):
        assert (
            explore.simulate(params, some, seed=7, backend=native).failures == differ[:some].sum()
        )
