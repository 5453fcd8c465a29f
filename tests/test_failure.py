import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pqlattice as pq
from pqlattice.estimators import convolve, convolve_power, failure_bounds, failure_probability
from pqlattice.estimators import reconciliation_failure as reconciliation
from pqlattice.estimators.block_product import BlockProduct
from pqlattice.estimators.subgaussian import SubgaussianProof
from pqlattice.estimators.tails import log_failure, threshold
from pqlattice.problems import ProofConstants, ReconciliationFailure


def bounds(model):
    return {bound.method: bound.log2 for bound in failure_bounds(model)}


@pytest.mark.parametrize(
    ("name", "true", "exact_law", "published"),
    [
        ("newhope", -112.24, -104.06, -61.41),
        ("newhope-2015", -403.46, -393.38, -111.30),
        ("jarjar", -50.34, -44.79, None),
    ],
)
def test_named_sets(name, true, exact_law, published):
    model = pq.parameters(name).failure_model()
    failure = failure_probability(model)
    assert (failure.log2, failure.kind) == (pytest.approx(true, abs=0.01), "exact")
    assert bounds(model)["exact-law bound"] == pytest.approx(exact_law, abs=0.01)
    assert bounds(model).get("paper's bound") == pytest.approx(published, abs=0.01)


def test_the_papers_lemmas():
    older = SubgaussianProof(pq.parameters("newhope-2015").failure_model())
    assert (older.mean, older.variance, older.maximum) == (64, 2944, 1536)  # Lemma 6
    newer = SubgaussianProof(pq.NewHope().failure_model())
    assert newer.chernoff_cramer(0.0055)(102500) / math.log(2) - 4 == pytest.approx(
        -68.56, abs=0.01
    )


def test_jarjars_published_constants_prove_nothing():
    """They are those of the authors' scripts/failure-512.py."""
    with pytest.raises(pq.ParameterError, match="reconciliation does not"):
        failure_bounds(ReconciliationFailure(512, 12289, 24, 2, ProofConstants(36000, 9.5, 0.006)))


def explicit_block_law(k, y):
    """<e, sy>, by enumerating s and convolving over e."""
    r, psi = len(y), np.array(pq.Binomial(k).table().probabilities)
    law = np.zeros(2 * r * r * k * k + 1)
    for s in itertools.product(range(-k, k + 1), repeat=r):
        product = np.append(np.convolve(s, y), 0)
        given_s = np.array([np.prod(psi[np.add(s, k)])])
        for c in filter(None, np.abs(product[:r] - product[r:])):
            spread = np.zeros(2 * k * c + 1)
            spread[::c] = psi
            given_s = np.convolve(given_s, spread)
        law += np.pad(given_s, (len(law) - len(given_s)) // 2)
    return pq.Table(-r * r * k * k, law)


@pytest.mark.parametrize(
    ("n", "k", "y"),
    [(4, 1, (1, 1, 1, 1)), (32, 2, (1, -1, 1, 1)), (16, 3, (1, 1, -1, -1)), (8, 12, (1, -1))],
)
def test_against_direct_convolution_at_every_depth(n, k, y):
    r = len(y)
    law = convolve(convolve_power(explicit_block_law(k, y), 2 * n // r), pq.Binomial(r * k))
    x, mass = np.array(law.values(), float), np.array(law.probabilities)
    for share in (0.02, 0.1, 0.3, 0.6, 0.9, 0.99, 1.0):
        model = ReconciliationFailure(n, max(9, int(share * x[-1] * 16 / 3 / r) - 1), k, r)
        ramp = reconciliation._residual_ramp(model)
        expected = math.log(2**r * mass @ np.exp(ramp.log_at(x)))
        assert reconciliation.log_bit_failure(model) == pytest.approx(expected, abs=1e-5)
        expected = math.log(2**r * mass[x > reconciliation.tolerance(model)].sum())
        assert reconciliation.log_bit_beyond_tolerance(model) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("dimension", [2, 4])
def test_a_sampled_grid_agrees_with_the_complete_one(dimension):
    sampled, complete = (
        log_failure([(BlockProduct(40, dimension, points), 128)], threshold(8000))
        for points in (24, 64)
    )
    assert sampled == pytest.approx(complete, abs=1e-5)


@settings(max_examples=25)
@given(st.integers(6, 14), st.integers(1, 300), st.sampled_from([2, 4]), st.floats(0, 6))
def test_bounds_hold_and_a_larger_modulus_helps(log_n, k, dimension, log_margin):
    q = int(2 ** (log_n / 2 + log_margin) * k)
    model = ReconciliationFailure(2**log_n, q, k, dimension)
    true = failure_probability(model).log2
    assert (
        failure_probability(model.replace(q=q + q // 8)).log2 <= true <= min(bounds(model).values())
    )


def test_impossible_and_out_of_range_cases():
    assert failure_probability(pq.NewHope(k=1).failure_model()).log2 == -math.inf
    beyond = failure_probability(ReconciliationFailure(1024, 2**40, 2**16))
    assert beyond.kind == "bound"
    assert -math.inf < beyond.log2 < -1000
