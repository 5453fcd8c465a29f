import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pqlattice as pq
from pqlattice.estimators import core_svp, root_hermite_factor


def summary(attack):
    return attack.m, attack.beta, *map(int, (attack.classical, attack.quantum, attack.plausible))


# From scripts/PQsecurity.py of github.com/newhopecrypto/newhope-usenix: m, β and the three costs.
@pytest.mark.parametrize(
    ("problem", "primal", "dual"),
    [
        (pq.NewHope().lwe(), (1100, 967, 282, 256, 200), (1099, 962, 281, 255, 199)),
        (pq.parameters("jarjar").lwe(), (623, 449, 131, 119, 93), (602, 448, 131, 118, 92)),
        (
            pq.LWE(1024, 2**32 - 1, "gaussian:3.192", "gaussian:3.192", 2048),
            (1062, 296, 86, 78, 61),
            (1055, 296, 86, 78, 61),
        ),
        (
            pq.LWE(743, 2048, "ternary", "ternary", 1486),
            (613, 603, 176, 159, 125),
            (635, 600, 175, 159, 124),
        ),
    ],
    ids=["newhope", "jarjar", "bcns", "ntru-743"],
)
def test_the_authors_table(problem, primal, dual):
    result = core_svp(problem)
    assert (summary(result.primal), summary(result.dual)) == (primal, dual)


def brute_force(n, q, sigma_s, sigma_e, m):
    """Try every β and d, taking the d narrowest of the n + m coordinates."""
    d = np.arange(1, n + m + 1)
    log_widths = np.cumsum(np.log(sorted([sigma_s] * n + [sigma_e] * m)))
    primal, dual = None, math.inf
    for beta in range(50, n + m + 1):
        log_delta = math.log(root_hermite_factor(beta))
        root_volume = (((d - n) * math.log(q) - log_widths) / d - d * log_delta)[max(n, beta - 1) :]
        if primal is None and root_volume.max() + (2 * beta - 1) * log_delta > math.log(beta) / 2:
            primal = beta
        log2_epsilon = -2 * math.pi**2 * math.exp(-2 * root_volume.max()) / math.log(2)
        repeats = max(0, -2 * log2_epsilon - math.log2(4 / 3) / 2 * beta)
        dual = min(dual, math.log2(3 / 2) / 2 * beta + repeats)
    return primal, dual


deviations = st.floats(0.5, 30)


@settings(max_examples=150)
@given(st.integers(30, 200), st.integers(400, 2**14), deviations, deviations, st.integers(30, 500))
def test_the_search_equals_brute_force(n, q, sigma_s, sigma_e, m):
    result = core_svp(pq.LWE(n, q, pq.Gaussian(sigma_s), pq.Gaussian(sigma_e), m))
    primal, dual = brute_force(n, q, sigma_s, sigma_e, m)
    assert result.primal.beta == primal
    if result.dual.beta is None:
        assert dual > n * math.log2(q)
    else:
        assert result.dual.classical == pytest.approx(dual)
        assert result.dual.m <= m
    if primal:
        assert brute_force(n, q, sigma_s, sigma_e, result.primal.m)[0] == primal


@given(st.integers(100, 3000), st.integers(10, 60), deviations, deviations, st.integers(1, 5000))
def test_cost_moves_the_right_way(n, log_q, sigma_s, sigma_e, m):
    problem = pq.LWE(n, 2**log_q, pq.Gaussian(sigma_s), pq.Gaussian(sigma_e), m)

    def cost(**changes):
        return core_svp(problem.replace(**changes)).primal.classical

    assert cost(m=None) <= cost(m=m + 1) <= cost() <= cost(error=pq.Gaussian(sigma_e * 1.1))
    assert cost(q=2 ** (log_q + 1)) <= cost()


def test_a_uniform_secret_costs_n_samples():
    uniform = core_svp(pq.LWE(512, 3329, "uniform", "binomial:3", m=1024)).primal
    normal_form = core_svp(pq.LWE(512, 3329, "binomial:3", "binomial:3", m=512)).primal
    assert (uniform.beta, uniform.m) == (normal_form.beta, normal_form.m + 512)


@pytest.mark.parametrize(
    ("problem", "remark"),
    [
        (pq.LWE(20, 2**10, "ternary", "uniform:-8:7"), "Broken in practice"),
        (pq.LWE(4, 17, "ternary", "ternary", m=8), "Broken in practice"),
        (pq.LWE(4096, 2**790, "gaussian:2", "gaussian:2"), "Broken in practice"),
        (pq.LWE(128, 256, "uniform:-64:63", "uniform:-64:63", m=256), "Outside the model"),
        (pq.LWE(64, "2^3000", "uniform", "uniform"), "Outside the model"),
        (pq.LWE(2**17, "2^3104", "sparse:96:96", "gaussian:3.19"), "Hybrid attacks"),
    ],
    ids=range(6),
)
def test_unusual_problems_say_what_they_are(problem, remark):
    assert remark in str(pq.analyze(problem))
