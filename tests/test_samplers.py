"""The samplers' laws and interface."""

import copy
import math
import os
import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import pqlattice as pq
from pqlattice import estimators
from pqlattice.distributions import precise
from pqlattice.samplers import METHODS, fixed_point
from pqlattice.samplers.ziggurat import layer_edges

EXACT = [name for name in METHODS if name != "rounded-ziggurat"]


def p_value(samples, sigma):
    """Pearson's test, in bins of σ/4 or single values. The tails are wide enough for it."""
    width = max(1, int(sigma / 4))
    reach = int(3.5 * sigma / width)
    edges = width * np.arange(-reach, reach + 2)
    if sigma < 2000:
        x = np.arange(-int(14 * sigma) - 1, int(14 * sigma) + 2)
        weights = np.exp(-(x**2) / (2 * sigma**2))
        shares = np.bincount(np.searchsorted(edges, x, "right"), weights) / weights.sum()
    else:
        shares = np.diff(stats.norm.cdf([-np.inf, *((edges - 0.5) / sigma), np.inf]))
    counts = np.bincount(np.searchsorted(edges, samples, "right"), minlength=len(shares))
    return stats.chisquare(counts, shares * len(samples)).pvalue


@pytest.mark.parametrize(
    ("method", "sigma"),
    [
        (m, s)
        for m in EXACT
        for s in (0.5, 3.2, 30, 869.632, 1e12, 1e17)
        if s <= METHODS[m].max_sigma
    ],
)
def test_exact_samplers_are_accepted(method, sigma):
    samples = pq.GaussianSampler(sigma, method, seed=7).sample(1_000_000)
    assert p_value(samples, sigma) > 1e-4
    if sigma > 100:  # a convolution or a short fraction would show in the low digits
        assert stats.chisquare(np.bincount(samples % 360)).pvalue > 1e-4


def test_the_rounded_sampler_is_rejected_and_is_what_it_says():
    sampler = pq.GaussianSampler(3.2, "rounded-ziggurat", seed=7)
    samples = sampler.sample(8_000_000)
    assert p_value(samples, 3.2) < 1e-20
    shares = np.diff(stats.norm.cdf([-np.inf, *((np.arange(-14, 16) - 0.5) / 3.2), np.inf]))
    counts = np.bincount(np.clip(samples, -15, 15) + 15)
    assert stats.chisquare(counts, shares * len(samples)).pvalue > 1e-4
    assert "reproduction" in repr(sampler)


@pytest.mark.parametrize("sigma", [0.5, 0.55, 0.6, 0.7, 0.85, 1, 1.5, 3.2, 20])
def test_the_rounded_samplers_bound_holds_and_is_close(sigma):
    true = estimators.statistical_distance(pq.Gaussian(sigma), pq.RoundedGaussian(sigma))
    assert true < pq.GaussianSampler(sigma, "rounded-ziggurat").distance < 2 * true


def test_the_ziggurats_have_the_published_edges():
    assert float(layer_edges(exponential_tail=True)[0][127]) == pytest.approx(
        3.444286476761, abs=1e-12
    )
    xs, ys = layer_edges(exponential_tail=False)
    assert xs[1] > 0.25  # or the stretched layers would not cover the staircase
    assert abs(xs[1] * (ys[0] - ys[1]) / (xs[128] * ys[127]) - 1) < 2**-200


@settings(max_examples=300)
@given(st.integers(0, 15 * fixed_point.ONE) | st.integers(0, fixed_point.ONE))
def test_the_curve_is_as_accurate_as_the_bounds_assume(x):
    mp = precise()
    true = mp.exp(-(mp.ldexp(x, -120) ** 2) / 2)
    assert abs(mp.ldexp(fixed_point.curve(x), -120) - true) < 2**-116


def ziggurat_law(m):
    """Each layer's share of the cell of z, times the chance that its height passes."""
    law = {}
    strips = [
        (0, w, 1, m.heights[i + 1], m.heights[i], m.inside[i]) for i, w in enumerate(m.widths)
    ]
    share = Fraction(m.tail_share, 2**192)
    strips[-1] = (0, m.widths[-1] * share, share, *strips[-1][3:])
    for k, start in enumerate(m._tail_starts()):
        strips.append(
            (start, m.tail_step, (1 - share) / 2 ** (k + 1), 0, Fraction(m.heights[-2], 2**k), -1)
        )
    for z in range(m.greatest + 1):
        cell, law[z] = ((2 * z - 1) * 2**127, (2 * z + 1) * 2**127), 0
        for start, width, weight, low, high, inside in strips:
            overlap = max(0, min(cell[1], start + width) - max(cell[0], start))
            passes = 1 if z <= inside else min(1, max(0, Fraction(m.curve(z) - low) / (high - low)))
            law[z] += weight * Fraction(overlap) / width * passes
    return law


def discrete_ziggurat_law(m):
    law = dict.fromkeys(range(m.widths[0]), 0)
    for i, width in enumerate(m.widths[:-1]):
        for x in range(width):
            passes = min(1, Fraction(m.curve(x) - m.heights[i], m.heights[i + 1] - m.heights[i]))
            law[x] += Fraction(
                1 if x < m.widths[i + 1] else max(0, passes), width * (1 if x else 2)
            )
    return law


def bernoulli_law(m):
    law = {}
    for z in range(m.k * len(m.by_x)):
        x, y = divmod(z, m.k)
        excess = y * (y + 2 * m.k * x)
        trials = [m.by_x[x], *(p for i, p in enumerate(m.by_bit) if excess >> i & 1)]
        law[z] = math.prod(Fraction(p, 2**128) for p in trials) / 2 ** (x * x + (z == 0))
    return law


def knuth_yao_law(m):
    law = dict.fromkeys(range(max(map(max, filter(None, m.leaves))) + 1), 0)
    for depth, level in enumerate(m.leaves):
        for x in level:
            law[x] += Fraction(1, 2**depth)
    return law


def constant_time_law(m):
    sums = np.array([0, *((t + 1) // 2 for t in m.thresholds), 2**119], object)
    halves = np.diff(sums)
    total = small = np.concatenate([halves[:0:-1], [2 * halves[0]], halves[1:]])
    for k in m.multipliers:
        spread = np.zeros(k * (len(total) - 1) + 1, object)
        spread[::k] = total
        total = np.convolve(spread, small)
    return {x: weight * (2 if x else 1) for x, weight in enumerate(total[len(total) // 2 :])}


LAWS = {
    "ziggurat": ziggurat_law,
    "discrete-ziggurat": discrete_ziggurat_law,
    "bernoulli": bernoulli_law,
    "knuth-yao": knuth_yao_law,
    "cdt": lambda m: dict(enumerate(np.diff(np.array([0, *m.table], object)))),
    "constant-time": constant_time_law,
}


@pytest.mark.parametrize("sigma", [0.5, 3.2, 21.5])
@pytest.mark.parametrize("method", EXACT)
def test_the_law_that_the_tables_imply_is_within_the_bound(method, sigma):
    sampler, mp = METHODS[method](sigma), precise()
    law = LAWS[method](sampler)
    total, distance = sum(law.values()), 0
    for x in range(max(len(law), int(16 * sigma) + 2)):
        numerator, denominator = (Fraction(law.get(x, 0)) / total).as_integer_ratio()
        distance += (
            abs(
                mp.mpf(numerator) / denominator
                - pq.Gaussian(sigma).probability(x) * (2 if x else 1)
            )
            / 2
        )
    assert distance < sampler.distance < 2**-100


@settings(max_examples=300)
@given(st.floats(math.log(0.5), math.log(1e17)))
def test_there_is_a_constant_time_path_for_every_sigma(log_sigma):
    sampler = pq.GaussianSampler(min(max(math.exp(log_sigma), 0.5), 1e17))
    assert sampler.constant_time
    assert sampler.distance < 2**-100
    assert sampler.table_bytes < 4096


def test_only_c_on_the_constant_time_path_claims_it():
    assert not pq.GaussianSampler(3.2, backend="reference").constant_time
    assert [m for m in METHODS if pq.GaussianSampler(3.2, m).constant_time] == ["constant-time"]


@pytest.mark.parametrize("method", ["cdt", "Knuth_Yao"])
def test_a_table_that_would_be_too_large_is_refused(method):
    with pytest.raises(pq.ParameterError, match="use 'ziggurat'"):
        pq.GaussianSampler(1e9, method)


@pytest.mark.parametrize(
    "arguments",
    [
        (0.4,),
        (2e17,),
        (math.nan,),
        (3.2, "zigurat"),
        (3.2, "auto", b"short"),
        (3.2, "auto", -1),
        (3.2, "auto", 1.5),
    ],
)
def test_bad_samplers(arguments):
    with pytest.raises(pq.Error):
        pq.GaussianSampler(*arguments)


@pytest.mark.parametrize("count", [-1, 2.5, 10**12])
def test_bad_counts(count):
    with pytest.raises(pq.ParameterError, match="count"):
        pq.GaussianSampler(3.2).sample(count)


def test_a_seed_fixes_the_sequence(backend):
    seeds = 0, np.int64(0), bytes(32), np.zeros(32, np.uint8)
    samplers = [pq.GaussianSampler(100, "ziggurat", seed, backend) for seed in seeds]
    assert len({sampler.sample(9).tobytes() for sampler in samplers}) == 1
    twin = pickle.loads(pickle.dumps(samplers[0]))
    assert twin.sample(9).tolist() == samplers[1].sample(9).tolist()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_without_a_seed_no_copy_or_fork_repeats():
    sampler = pq.GaussianSampler(1e6)
    sampler.sample(1)
    copies = sampler, copy.copy(sampler), pickle.loads(pickle.dumps(sampler))
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        os.write(writer, sampler.sample(8).tobytes())
        os._exit(0)
    os.waitpid(child, 0)
    outputs = {os.read(reader, 64), *(each.sample(8).tobytes() for each in copies)}
    os.close(reader)
    os.close(writer)
    assert len(outputs) == 4
