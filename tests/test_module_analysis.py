"""Security, failure and CCA bounds of Saber and ML-KEM."""

import math

import numpy as np
import pytest
from hypothesis import given
from strategies import ml_kem_sets, saber_sets

import pqlattice as pq
from pqlattice import estimators as est
from pqlattice.schemes.ml_kem import compress, decompress

ML_KEM_NAMES = ["ml-kem-512", "ml-kem-768", "ml-kem-1024"]


# From the Saber authors' and the Kyber authors' scripts, which round the decoding rule.
@pytest.mark.parametrize(
    ("name", "published"),
    [
        ("lightsaber", -120.4),
        ("saber", -136.2),
        ("firesaber", -165.4),
        ("ml-kem-512", -139.1),
        ("ml-kem-768", -165.2),
        ("ml-kem-1024", -175.2),
    ],
)
def test_failure_probabilities(name, published):
    failure = pq.analyze(name).failure
    assert (failure.log2, failure.kind) == (pytest.approx(published, abs=0.15), "exact")


@pytest.mark.parametrize(
    ("name", "profile", "beta"),
    [
        *zip(["lightsaber", "saber", "firesaber"], ["line"] * 3, [404, 648, 890], strict=True),
        *zip(ML_KEM_NAMES, ["line"] * 3, [405, 623, 873], strict=True),
        *zip(ML_KEM_NAMES, ["clipped"] * 3, [405, 625, 877], strict=True),
    ],
)
def test_primal_block_sizes(name, profile, beta):
    assert est.core_svp(pq.parameters(name).lwe(), profile=profile).primal.beta == beta


@pytest.mark.parametrize(
    ("n", "q", "m"),
    [(512, 3329, 768), (768, 3329, 400), (300, 97, 900), (700, 2**20, 300), (800, 257, 560)],
)
def test_the_clipped_profile_against_an_explicit_one(n, q, m):
    def succeeds(beta):
        line = -2 * math.log(est.root_hermite_factor(beta)) * np.arange(n + m)
        low, high = -100, 100
        for _ in range(50):
            profile = np.clip(line + (low + high) / 2, 0, math.log(q))
            middle = (low + high) / 2
            low, high = (middle, high) if profile.sum() < m * math.log(q) else (low, middle)
        return profile[-beta] > math.log(beta) / 2

    beta = est.core_svp(pq.LWE(n, q, "binomial:2", "binomial:2", m), "clipped").primal.beta
    assert succeeds(beta)
    assert not succeeds(beta - 1)


def test_a_ciphertext_with_less_noise_than_the_key_sets_the_security():
    lossless = pq.MLKEM(eta1=8, eta2=1, du=12)
    assert lossless.lwe().error.variance == pytest.approx(0.5)
    assert pq.MLKEM(eta1=8, eta2=1, du=8).lwe().error == pq.Binomial(8)


def test_ml_kem_against_direct_convolution_and_the_real_decoder():
    params = pq.MLKEM(k=1, eta1=3, eta2=2, du=8, dv=3, q=1279)
    model, q = params.failure_model(), params.q
    law = est.convolve(*model.addends)
    for left, right, copies in model.products:
        factor = right[0] if len(right) == 1 else est.convolve(*right)
        weights = dict.fromkeys(range(-99, 100), 0.0)
        for x in left.values():
            for y in factor.values():
                weights[x * y] += float(left.probability(x) * factor.probability(y))
        law = est.convolve(law, est.convolve_power(pq.Table.from_weights(weights), copies))
    expected = 0
    for bit in (0, 1):
        received = [(decompress([bit], 1, q)[0] + x) % q for x in law.values()]
        expected += np.dot(law.probabilities, np.array(compress(received, 1, q)) != bit) / 2
    assert est.failure_probability(model).log2_per_unit == pytest.approx(
        math.log2(expected), abs=1e-6
    )


@given(ml_kem_sets() | saber_sets())
def test_every_set_has_a_report(params):
    report = pq.analyze(params, "usvp")
    assert report.failure.log2 <= 0
    assert "true value" in str(report)


def test_cca_bounds_are_the_theorems():
    model = pq.parameters("firesaber").failure_model()
    delta, advantage, q_g, q_h = 2 ** est.failure_probability(model).log2, 2.0**-170, 2**10, 2**84
    bounds = est.cca_bounds(model, "2^10", q_h, log2_cpa_advantage=-170)
    classical = 3 * advantage + q_g * delta + (2 * q_g + q_h + 1) / 2**256
    quantum = 2 * q_h / 2**128 + 4 * q_g * delta**0.5 + 2 * (q_g + q_h) * advantage**0.5
    assert bounds.classical.log2 == pytest.approx(math.log2(classical), abs=1e-9)
    assert bounds.quantum.log2 == min(0, math.log2(quantum))
    few = est.cca_bounds(model, 4, 2**40, -256).quantum
    assert 2**few.log2 == pytest.approx(
        2**-87 + 16 * delta**0.5 + (8 + 2**41) * 2**-128, rel=1e-9, abs=0
    )
    with pytest.raises(pq.ParameterError, match="Saber or ML-KEM"):
        est.cca_bounds(pq.NewHope().failure_model(), 1, 1, -128)
