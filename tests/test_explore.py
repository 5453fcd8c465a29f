"""Sweeps, solutions and searches, against the estimators and against brute force."""

import csv
import io
import itertools
import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pqlattice as pq
from pqlattice import estimators, explore
from pqlattice.explore.searching import pareto_front

WIDE = pq.LWE(512, 12289, "gaussian:3.2", "gaussian:3.2")
SPARSE = pq.LWE(512, 2**16, "sparse:8:8", "gaussian:3.2")


def core_bits(problem, sieve="classical"):
    both = estimators.core_svp(problem)
    return min(getattr(both.primal, sieve), getattr(both.dual, sieve))


@pytest.mark.parametrize(
    ("name", "field", "values"),
    [
        ("newhope", "q", [7681, 12000]),
        ("saber", "mu", np.array([2, 8])),
        ("ml-kem-512", "du", range(9, 11)),
        ("lwe-kex", "sigma", (x for x in (1.5, "8/sqrt(2*pi)"))),
        ("bcns", "a", [None]),
        ("ake15-1", "alpha", "3..4"),
    ],
)
def test_a_sweep_has_the_figures_of_each_set(name, field, values):
    results = explore.sweep(name, {field: values}, model="quantum")
    for row in results:
        params = pq.parameters(name).replace(**row.point)
        failure, sizes = estimators.failure_probability(params.failure_model()), params.sizes()
        assert (row.params, row.size) == (params, sizes.public_key + sizes.ciphertext)
        assert (row.log2_failure, row.failure_kind) == (failure.log2, failure.kind)
        assert row.security == core_bits(params.lwe(), "quantum")
    assert len(results) == (1 if name == "bcns" else 2)
    assert "core-svp-quantum" in repr(results)
    assert pickle.loads(pickle.dumps(results)) == results


def test_an_invalid_point_is_a_row_with_its_reason():
    results = explore.sweep(pq.NewHope, n=[500, "many", 512], k=2)
    assert [row.params for row in results] == [None, None, pq.NewHope(n=512, k=2)]
    assert "power of two" in results[0].note
    assert "must be a number" in results[1].note
    assert results["security"][:2] == [None, None]


def test_subjects_may_be_functions_and_a_uniform_secret_follows_q():
    [row] = explore.sweep(pq.LWR, n=768, log_q=13, p=1024, secret="binomial:4", m=768)
    assert row.security == core_bits(pq.Saber().lwe())
    linked = explore.sweep(lambda n: WIDE.replace(n=n, m=2 * n), n=[300, 400])
    assert [row.params.m for row in linked] == [600, 800]
    [row] = explore.sweep(WIDE.replace(secret="uniform"), q=3329)
    assert row.params.secret == pq.distribution("uniform", 3329)


def test_small_secrets_meet_the_hybrids_unless_the_attacks_are_named():
    [row] = explore.sweep(SPARSE)
    assert "hybrid" in row.attack
    assert row.security < core_bits(SPARSE) - 10
    plain = explore.sweep(SPARSE, attacks="primal, dual")
    assert plain["security"] == [core_bits(SPARSE)]
    assert "no hybrids" in " ".join(repr(plain).split())
    [gates] = explore.sweep(SPARSE, model="matzov")
    assert gates.security == min(c.log2_cost for c in estimators.attack_costs(SPARSE).values())


def test_outside_the_model_is_no_security():
    outside = pq.LWE(128, 256, "uniform:-64:63", "uniform:-64:63", m=128)
    for model, attacks in ("core-svp", None), ("MATZOV", "usvp,dual"):
        [row] = explore.sweep(outside, model=model, attacks=attacks)
        assert (row.security, "outside the model" in row.note) == (None, True)
        with pytest.raises(pq.ParameterError, match="outside the model"):
            explore.solve(outside, "n", 128, model=model, attacks=attacks, among=[128, 256])
    space = {"rank": 1, "log_q": 14, "log_p": 2, "mu": 2, "log_t": 1}
    assert not explore.search("saber", 10, 1, space)


def test_a_broken_problem_reaches_no_level():
    easy = WIDE.replace(q=2**200)
    assert "broken" in explore.sweep(easy)[0].note
    assert not estimators.core_svp(explore.solve(easy, "n", 5).params).broken


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"n": range(1, 2001), "q": range(2, 1002)}, r"2,000,000 \(2,000 \* 1,000\) points"),
        ({"q": range(2**100)}, r"about 2\^100 points"),
        ({"q": "2..2^70"}, r"about 2\^70 points"),
        ({"error": "gaussian:1..2:1e-12"}, "1,000,000,000,001"),
        ({"n": itertools.count(), "max_points": 50}, "at least 51"),
        ({"n": range(200_000), "model": "MATZOV"}, "limit is 100,000"),
        ({"n": range(1, 200_000), "secret": "ternary"}, "limit is 100,000"),
        ({"rank": 3}, "Unknown LWE field"),
        ({"q": 7, "log_q": 3}, "q is given twice"),
        ({"n": []}, "no values"),
        ({"n": "9..3"}, "must rise"),
        ({"n": "3..9:0"}, "must rise"),
        ({"n": "1,024"}, "commas separate"),
        ({"model": "quantom"}, "Did you mean 'quantum'"),
        ({"attacks": "bkw"}, "Unknown core-svp-classical attack"),
        ({"attacks": []}, "at least one"),
        ({"shape_model": "CN11"}, "assumes GSA"),
        ({"workers": 0}, "workers"),
        ({"executor": 4}, "executor"),
    ],
)
def test_bad_sweeps_are_refused(fields, message):
    with pytest.raises(pq.ParameterError, match=message):
        explore.sweep(WIDE, **fields)


def test_exports_keep_text_as_text_and_files_safe(tmp_path):
    label = "=<b>$x_1$&"
    results = explore.sweep(pq.LWEKex(n=64), label=[label, "b"], failure=False)
    rows = list(csv.DictReader(io.StringIO(results.to_csv(tmp_path / "a.csv"))))
    assert (rows[0]["label"], rows[0]["model"]) == ("'" + label, "core-svp-classical")
    assert float(rows[1]["security"]) == results[1].security
    assert "<b>$x" not in results._repr_html_()
    assert r"\$x\_1\$\&" in results.to_latex()
    with pytest.raises(pq.FileError, match="already exists"):
        results.to_latex(tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == results.to_csv() + "\n"


def test_a_long_table_is_shortened_only_for_display():
    results = explore.sweep(WIDE, n=range(500, 540))
    assert "of 40 rows" in repr(results)
    assert "520" not in results._repr_html_().replace("152", "")
    assert "| 520 |" in results.to_markdown()


def test_pandas_gets_numbers_and_designs():
    pytest.importorskip("pandas")
    frame = explore.sweep("saber", mu="7..8").to_pandas()
    assert frame.security.isna().tolist() == [True, False]
    assert frame.query("log2_failure < -128").params.tolist() == [pq.Saber()]


@pytest.mark.parametrize(
    ("subject", "unknown", "level", "weaker"),
    [
        (WIDE, "n", 128, lambda p: p.replace(n=p.n - 1)),
        (WIDE, "q", 100, lambda p: p.replace(q=p.q + 1)),
        (WIDE.replace(n=8192), "q", 128, lambda p: p.replace(q=p.q + (p.q >> 19))),
        (WIDE.replace(n=8192), "log_q", 128, lambda p: p.replace(q=2 * p.q)),
        (WIDE.replace(secret="binomial:9"), "noise", 140, lambda p: p.replace(error=less(p.error))),
        (pq.Saber().lwe(), "noise", 200, lambda p: p.replace(error=less(p.error))),
        ("newhope", "n", 300, lambda p: p.replace(n=p.n // 2)),
        ("newhope", "k", 270, lambda p: p.replace(k=p.k - 1)),
        ("saber", "q", 150, lambda p: p.replace(log_q=p.log_q + 1, log_p=p.log_p + 1)),
        ("saber", "n", 250, lambda p: p.replace(rank=p.rank - 1)),
        ("ml-kem-768", "noise", 200, lambda p: p.replace(eta1=p.eta1 - 1, eta2=p.eta2 - 1)),
        ("lwe-kex", "n", 128, lambda p: p.replace(n=p.n - 1)),
        ("ake15-1", "n", 200, lambda p: p.replace(n=p.n // 2)),
    ],
)
def test_a_solution_reaches_the_level_and_its_neighbour_does_not(subject, unknown, level, weaker):
    solution = explore.solve(subject, unknown, level)
    assert solution.security == core_bits(pq.problem(solution.params)) >= level
    assert core_bits(pq.problem(weaker(solution.params))) < level


def less(law):
    if isinstance(law, pq.Uniform):
        return pq.Uniform(law.low + 1, law.high - 1)
    return pq.Gaussian(law.sigma - 0.001)


def test_the_least_noise_does_not_just_slip_past_the_hybrids():
    narrow = pq.LWE(768, 3329, "binomial:2", "binomial:2")
    solution = explore.solve(narrow, "noise", core_bits(narrow) - 0.1)
    assert (solution.value, "dual_hybrid" in str(solution.model)) == (3, True)
    assert "hybrid" not in str(explore.solve(narrow, "noise", 200).model)


def test_the_greatest_q_of_a_ring_scheme_runs():
    best = explore.solve("newhope", "q", 240).params
    primes = [q for q in range(2049, 10**5, 2048) if pq.ring.is_prime(q)]
    assert best.q == max(q for q in primes if core_bits(best.replace(q=q).lwe()) >= 240)
    assert pq.kem(best)


def test_solving_among_values_and_at_the_limits():
    assert explore.solve(WIDE, "n", 150, among="2^8..2^12:*2").value == 1024
    assert explore.solve(WIDE, "q", 140, among=[2**20, 257, 3329]).value == 3329
    assert "limit on rank" in repr(explore.solve("saber", "n", 20))
    with pytest.raises(pq.ParameterError, match=r"sigma = 20 gives 114\.4"):
        explore.solve("lwe-kex", "noise", 160)
    with pytest.raises(pq.ParameterError, match="no field to solve for"):
        explore.solve("bcns", "n", 128)


def dominates(a, b):
    return a != b and all(x <= y for x, y in zip(a, b, strict=True))


def figures(row):
    return row.size, -row.security, row.log2_failure


@given(st.lists(st.tuples(*[st.integers(1, 5)] * 2, st.sampled_from([-math.inf, -3, -2, -1]))))
def test_the_front_is_what_nothing_dominates(triples):
    rows = [explore.Row({}, None, a, 1, b, log2_failure=c) for a, b, c in triples]
    points = set(map(figures, rows))
    expected = sorted(b for b in points if not any(dominates(a, b) for a in points))
    assert list(map(figures, pareto_front(rows, "size"))) == expected


def test_a_search_equals_brute_force_over_its_space():
    space = {"rank": [2, 3], "log_q": [12, 13, 16], "log_p": [9, 10], "mu": [6, 8], "log_t": "3..5"}
    front = explore.search(pq.Saber, 128, 2**-128, space, model="quantum")
    good = [
        row
        for row in explore.sweep("saber", space, model="quantum")
        if row.security >= 128 and row.log2_failure <= -128 and not row.params.remarks()
    ]
    expected = {
        figures(b) for b in good if not any(dominates(figures(a), figures(b)) for a in good)
    }
    assert list(map(figures, front)) == sorted(expected)
    assert 3 < len(front) < len(good)
    assert front[0].size <= 992 + 1088


def runs(params):
    kem = pq.kem(params)
    public_key, secret_key = kem.keygen()
    key, ciphertext = kem.encaps(public_key)
    return kem.backend != "reference" and kem.decaps(secret_key, ciphertext) == key


@pytest.mark.parametrize(
    ("family", "space"),
    [
        ("newhope", {"n": [512, 1024], "q": [7681, 12289, 14337], "k": [4, 5]}),
        ("ml-kem-768", {"k": 3, "q": [3000, 3329], "eta1": 3, "eta2": 2, "du": 11}),
        ("lwe-kex", {"n": 700, "log_q": 15, "sigma": 2, "extracted_bits": [1, 2], "n_bar": 9}),
    ],
)
def test_every_result_of_a_search_runs(family, space):
    front = explore.search(family, 100, "2^-40", space, minimise="ciphertext")
    assert front["ciphertext"] == sorted(front["ciphertext"])
    assert front.best == front[0].params
    for row in front:
        assert runs(row.params)
        assert row.params.sizes().key >= 32
        assert getattr(row.params, "key_bits", 256) >= 256


@pytest.mark.slow
def test_the_saber_search_finds_a_set_no_larger_than_saber():
    front, saber = explore.search("saber", 128, "2^-128", model="quantum"), pq.Saber().sizes()
    best = pq.analyze(front.best)
    assert best.sizes.public_key <= saber.public_key
    assert best.sizes.ciphertext <= saber.ciphertext
    assert min(best.core_svp.primal.quantum, best.core_svp.dual.quantum) >= 128
    assert best.failure.log2 <= -128
    assert all(runs(row.params) for row in front)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: explore.search("saber", 128, 2 ^ -128), r"2\^-128 is -126"),
        (lambda: explore.search("saber", 128, 128), "probability"),
        (lambda: explore.search("saber", 128, 0.1, mu=7), "mu is 7"),
        (lambda: explore.search("saber", 800, 0.1, rank=1, mu=8).best, "No set meets the goal"),
        (lambda: explore.search("ake15-1", 128, 0.1), "AKE15 has no space"),
        (lambda: explore.search("bcns", 128, 0.1), "BCNS has no space"),
        (lambda: explore.simulate("ake15-1"), "cannot be simulated"),
        (lambda: explore.simulate(WIDE), "not a scheme"),
        (lambda: explore.simulate(pq.NewHope(q=65537)), "runs in C"),
        (lambda: explore.simulate("saber", "2^64"), "exchanges"),
        (lambda: explore.attack("saber"), "needs block size 6"),
        (lambda: explore.attack(WIDE.replace(n=200, q=2**30)), "limit is 200"),
        (lambda: explore.sweep(pq.LWE, n=5), "also needs q, secret, error"),
    ],
)
def test_refusals_say_why(call, message):
    with pytest.raises(pq.Error, match=message):
        call()
