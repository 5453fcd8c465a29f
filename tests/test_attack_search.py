"""That the searches find each model's optimum, and that costs move the right way."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from strategies import generators

import pqlattice as pq
from pqlattice.estimators import ATTACKS, COST_MODELS, attack_cost, attacks
from pqlattice.estimators.attacks.branching import TOLERANCE, Span

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning:pqlattice.estimators.attacks")

BOUNDED = ("bdd", "bdd_hybrid", "bdd_mitm_hybrid", "dual", "dual_hybrid")
models = st.sampled_from(["MATZOV", *COST_MODELS])
secrets = st.sampled_from(["binary", "ternary", "binomial:3", "gaussian:2.5", "sparse:6:6"])


@st.composite
def problems(draw):
    n = draw(st.integers(150, 700))
    m = draw(st.sampled_from([None, 2 * n, n, 3 * n // 4]))
    error = pq.Gaussian(draw(st.floats(0.8, 6)))
    return pq.LWE(n, int(2 ** draw(st.floats(11, 24))), draw(secrets), error, m)


def variants(problem, attack, model="MATZOV", shape="GSA"):
    return attacks._variants(problem, attack, COST_MODELS[model], shape)


def every_point(variant, ranges):
    grids = np.meshgrid(*(np.arange(low, high + 1.0) for low, high in ranges), indexing="ij")
    return variant.bound(*(Span.at(grid.ravel()) for grid in grids))


@pytest.mark.parametrize("attack", BOUNDED)
@settings(max_examples=12)
@given(problem=problems(), model=models, rng=generators)
def test_no_point_in_a_box_beats_its_bound(attack, problem, model, rng):
    variant = rng.choice(variants(problem, attack, model))
    cost, point = variant.search(2.0**1000)
    assume(point)
    least = {"beta": 40, "d": 40, "p": 2, "eta": 1}
    most = {"weight": variant.guesses.greatest_weight} if "weight" in variant.names else {}
    for _ in range(8):
        ranges = []
        for name, best in zip(variant.names, point, strict=True):
            top = most.get(name, variant.lattices.guessable if name == "zeta" else math.inf)
            low = min(max(least.get(name, 0), best - rng.choice([0, 2, 5, 30])), top)
            ranges.append((low, min(low + rng.choice([0, 2, 6]), top)))
        inside = every_point(variant, ranges).min()
        assert (
            variant.bound(*(Span(*np.array([[a], [b]], float)) for a, b in ranges))
            <= inside * 1.0001
        )
        assert cost <= inside * TOLERANCE


@pytest.mark.parametrize("attack", BOUNDED)
@pytest.mark.parametrize(
    ("problem", "model"),
    [
        (pq.LWE(18, 61, "ternary", "gaussian:5.2", 30), "ADPS16"),
        (pq.LWE(20, 31, "sparse:3:2", "gaussian:3.4", 26), "MATZOV"),
        (pq.LWE(16, 101, "gaussian:9", "binomial:20", 31), "ABLR21"),
    ],
)
def test_search_equals_brute_force(attack, problem, model):
    d, n = problem.n + problem.m, problem.n
    spans = {
        "beta": (40, d),
        "d": (40, d),
        "eta": (1, d),
        "p": (2, 24),
        "zeta": (0, n),
        "t": (0, n),
    }
    least = math.inf
    for variant in variants(problem, attack, model):
        spans["weight"] = 0, variant.guesses.weight if "weight" in variant.names else 0
        least = min(least, every_point(variant, [spans[name] for name in variant.names]).min())
    found = attack_cost(problem, attack, cost_model=model)
    enumerated = found.parameters.get("p", 2) <= 24
    assert found.log2_cost <= math.log2(least * TOLERANCE)
    assert not enumerated or found.log2_cost >= math.log2(least)


@pytest.mark.parametrize("model", ["MATZOV", "ABLR21"])
@pytest.mark.parametrize("secret", ["ternary", "gaussian:9"])
def test_usvp_equals_brute_force_over_its_inequality(model, secret):
    problem = pq.LWE(110, 769, secret, "gaussian:6", 130)
    widths = sorted([problem.secret.log_stddev] * 110 + [problem.error.log_stddev] * 130)
    costs = []
    for d in range(112, 242):
        log_volume = (d - 1 - 110) * math.log(769) - sum(widths[: d - 1])
        for beta in range(41, d + 1):
            log_delta = math.log(pq.estimators.root_hermite_factor(beta))
            if math.log(beta) / 2 <= (2 * beta - d - 1) * log_delta + log_volume / d:
                costs.append(COST_MODELS[model].reduction(Span.at(beta), Span.at(d))[0])
    assert attack_cost(problem, "usvp", cost_model=model).log2_cost == math.log2(min(costs))


@pytest.mark.parametrize("shape", ["ZGSA", "CN11"])
@pytest.mark.parametrize("attack", ["usvp", "bdd"])
def test_shaped_searches_match_brute_force(attack, shape):
    problem = pq.LWE(90, 401, "ternary", "gaussian:4", 80)
    found, [variant] = (
        attack_cost(problem, attack, shape_model=shape),
        variants(problem, attack, shape=shape),
    )
    lattices = itertools.product(range(found.beta - 6, found.beta + 5), range(130, 172))
    if attack == "usvp":
        least = min(map(variant.cost_at, lattices))
    else:
        least = min(variant.best_on(beta, d, 0, np.zeros(1)).cost for beta, d in lattices)
    assert found.log2_cost == pytest.approx(math.log2(least), abs=0.1)


@pytest.mark.parametrize(
    "problem", [pq.LWE(24, 67, "ternary", "gaussian:1.5"), pq.LWE(20, 37, "binary", "ternary", 40)]
)
def test_bkw_and_arora_gb_match_brute_force(problem):
    [bkw], [arora_gb] = variants(problem, "bkw"), variants(problem, "arora_gb")
    points = itertools.product(range(3, 22, 2), range(problem.n), range(problem.n))
    least = min(arora_gb.cost_at(point) for point in points if point[2] <= point[1])
    assert attack_cost(problem, "arora_gb").log2_cost == pytest.approx(math.log2(least))
    sums = range(1, 2 if problem.m is None else 5)
    points = itertools.product((2, 3), range(6), range(7), range(1, 13), sums)
    assert attack_cost(problem, "bkw").log2_cost < math.log2(min(map(bkw.cost_at, points))) + 0.3


@pytest.mark.parametrize("attack", ATTACKS)
@settings(max_examples=8)
@given(problem=problems(), model=models)
def test_harder_problems_cost_no_less(attack, problem, model):
    cost = attack_cost(problem, attack, cost_model=model)
    harder = [
        problem.replace(n=problem.n + 5),
        problem.replace(error=pq.Gaussian(problem.error.sigma * 1.05)),
        problem.replace(m=(problem.m or 2 * problem.n) - 20),
    ]
    if attack != "bkw":  # whose tables really do grow with q
        harder.append(problem.replace(q=problem.q * 9 // 10))
    for other in harder:
        assert attack_cost(other, attack, cost_model=model).log2_cost >= cost.log2_cost - 0.1


@settings(max_examples=25)
@given(
    n=st.integers(1, 60) | st.sampled_from([2**12, 2**18]),
    q=st.integers(2, 40) | st.integers(5, 8192).map(lambda bits: 2**bits),
    secret=secrets | st.sampled_from(["uniform", "gaussian:0.001", "uniform:5:6"]),
    error=st.sampled_from(["binary", "gaussian:0.01", "gaussian:1e200", "uniform", "binomial:2"]),
    m=st.sampled_from([None, 1, 50, 2**256]),
    attack=st.sampled_from(ATTACKS),
    model=models,
    shape=st.sampled_from(["GSA", "ZGSA"]),
)
def test_extreme_problems_give_a_figure_or_a_reason(n, q, secret, error, m, attack, model, shape):
    try:
        problem = pq.LWE(n, q, secret, error, m)
    except pq.ParameterError:
        assume(False)
    cost = attack_cost(problem, attack, cost_model=model, shape_model=shape)
    assert (0 <= cost.log2_cost <= 1000) if cost.parameters else cost.log2_cost == math.inf
    assert cost.parameters or cost.note
    assert cost.beta is None or cost.beta <= cost.d
