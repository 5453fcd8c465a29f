"""The samplers in C against the reference, bit for bit."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pqlattice as pq
from pqlattice.samplers import METHODS


def assert_parity(sigma, method, backend, seed, counts):
    expected = pq.GaussianSampler(sigma, method, seed, "reference").sample(sum(counts)).tolist()
    sampler = pq.GaussianSampler(sigma, method, seed, backend)
    assert sampler.backend == backend
    assert [x for count in counts for x in sampler.sample(count)] == expected


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=12)
@given(
    depth=st.floats(0, 1),
    seed=st.integers(0, 2**256 - 1),
    counts=st.lists(st.integers(0, 300), max_size=5),
)
def test_any_sigma_and_any_division_into_calls(native, method, depth, seed, counts):
    greatest = 1e17 if METHODS[method].max_sigma == 1e17 else 500
    assert_parity(min(0.5 * (2 * greatest) ** depth, greatest), method, native, seed, counts)


@pytest.mark.parametrize(
    ("method", "sigma", "count"),
    [
        ("ziggurat", 3.2, 30_000),
        ("ziggurat", 1e17, 60_000),
        ("rounded-ziggurat", 1e17, 30_000),
        ("cdt", 2e4, 200_000),
    ],
)
def test_long_runs_reach_the_tails_and_the_ties(native, method, sigma, count):
    assert_parity(sigma, method, native, 1, [count])
