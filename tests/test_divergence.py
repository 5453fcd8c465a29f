import math

import mpmath
import pytest

import pqlattice as pq
from pqlattice import estimators as est

XI = pq.RoundedGaussian(math.sqrt(8))


def test_the_papers_divergences():
    """Appendix B of the 2016 paper prints 1.00063 and 26; section 3 of 2015, 1.001455 and 1713."""
    assert est.renyi_divergence(pq.Binomial(16), XI, order=9) == pytest.approx(1.0006357, abs=5e-8)
    assert 25 < 2 ** est.renyi_reduction("binomial:16", XI, 5120, order=9).log2_factor < 26
    older = est.renyi_reduction("binomial:8", "rounded-gaussian:2", 5120, order=5)
    assert 1712 < 2**older.log2_factor < 1713


@pytest.mark.parametrize(
    ("p", "q", "order"),
    [
        ("ternary", "binomial:2", 2),
        ("binomial:3", "gaussian:1.2", 1.01),
        ("binomial:3", "gaussian:0.4", 200),
        ("gaussian:3", "gaussian:2.9", 15),
        ("gaussian:2", "gaussian:3", 5),
        ("rounded-gaussian:3", "gaussian:3", 100),
        ("uniform:0:9998", "uniform:0:9999", 3),
    ],
)
def test_against_the_definitions(p, q, order):
    p, q = pq.distribution(p), pq.distribution(q)
    values = q.values() if q.bounded else range(-400, 401)
    pairs = [(p.probability(x), q.probability(x)) for x in values]
    expected = sum(a**order / b ** (order - 1) for a, b in pairs if a) ** (1 / (order - 1))
    assert est.renyi_divergence(p, q, order) - 1 == pytest.approx(float(expected - 1), rel=1e-9)
    distance = float(sum(abs(a - b) for a, b in pairs) / 2)
    assert est.statistical_distance(p, q) == pytest.approx(distance, rel=1e-12)
    assert est.statistical_distance(q, p) == pytest.approx(distance, rel=1e-12)


def test_tiny_differences_keep_their_accuracy():
    """To first order in the relative change x of σ, R_a is 1 + a x²."""
    p, q, x = pq.Gaussian(4), pq.Gaussian(4 + 2**-48), 2.0**-50
    reduction = est.renyi_reduction(p, q, samples=2**100, order=7)
    assert reduction.log2_factor == pytest.approx(7 / math.log(2), rel=1e-9)
    assert est.statistical_distance(p, q) / x == pytest.approx(0.484, rel=0.02)
    assert mpmath.mp.prec == 53


@pytest.mark.parametrize(
    ("p", "q"), [("gaussian:2", "binomial:8"), ("ternary", "binary"), ("gaussian:3", "gaussian:2")]
)
def test_infinite_divergences(p, q):
    assert est.renyi_divergence(p, q, order=2) == math.inf


@pytest.mark.parametrize(
    ("p", "q"), [("binomial:16", XI), ("gaussian:3", "gaussian:2.99"), ("gaussian:3", "gaussian:2")]
)
def test_the_best_order_beats_its_neighbours(p, q):
    best = est.renyi_reduction(p, q, 5120)
    assert best.loss_bits == pytest.approx(
        est.renyi_reduction(p, q, 5120, order=best.order).loss_bits
    )
    for factor in (0.5, 0.99, 1.01, 2):
        order = 1 + (best.order - 1) * factor
        assert est.renyi_reduction(p, q, 5120, order=order).loss_bits > best.loss_bits


def test_refusals():
    for order in (1, 0.5, math.nan):
        with pytest.raises(pq.ParameterError, match="order"):
            est.renyi_divergence("binary", "binary", order)
    with pytest.raises(pq.ParameterError, match="limit"):
        est.statistical_distance("gaussian:1e12", "rounded-gaussian:1e12")
    with pytest.raises(pq.ParameterError, match="limit"):
        est.convolve_power("gaussian:100", 10**6)


def test_convolution_keeps_deep_tails(backend):
    law = est.convolve_power("binomial:3", 150, backend)
    assert law.support == (-450, 450)
    for x in (0, 100, 449):
        assert float(law.probability(x) / pq.Binomial(450).probability(x)) == pytest.approx(
            1, rel=1e-12
        )
