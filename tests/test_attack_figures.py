"""The attacks against lattice-estimator's output, and on the inputs that trip estimators."""

import json
import math
from pathlib import Path

import pytest

import pqlattice as pq
from pqlattice.estimators import ATTACKS, COST_MODELS, attack_cost, attack_costs
from pqlattice.estimators.attacks.decoding import Decoding
from pqlattice.estimators.attacks.embedding import embeddings
from pqlattice.estimators.attacks.guessing import Guesses

FIGURES = json.loads((Path(__file__).parent / "attack_figures.json").read_text())["figures"]
FULL_SET = Path(__file__).parents[2] / "shared" / "reference" / "lwe-estimates.json"
ROUNDING = 0.005


def bits(problem, attack, **options):
    return attack_cost(problem, attack, **options).log2_cost


def check(problem, attack, log2_cost, at=None, **models):
    best = bits(problem, attack, **models)
    if at:
        assert bits(problem, attack, at=at, **models) == pytest.approx(log2_cost, abs=ROUNDING)
    if attack in ("usvp", "bdd", "dual"):
        assert best == pytest.approx(log2_cost, abs=0.5)
    else:
        assert best <= log2_cost + ROUNDING


@pytest.mark.parametrize("figure", FIGURES, ids=lambda f: f"{f['attack']}-{f['problem'][0]}")
def test_pinned_figures(figure):
    check(**figure | {"problem": pq.LWE(*figure["problem"])})


@pytest.mark.skipif(not FULL_SET.exists(), reason="the full set of reference figures is not here")
def test_every_reference_figure():
    for record in json.loads(FULL_SET.read_text()):
        problem = pq.LWE(*(record[field] for field in ("n", "q", "secret", "error", "m")))
        models = {name: record[name] for name in ("cost_model", "shape_model")}
        for found in filter(None, (record, record.get("best_known"))):
            at = None
            if record["attack"] == "dual_hybrid":
                at = {name: found[name] for name in ("beta", "p", "zeta", "t")}
                at["d"] = 2 * problem.n - at["zeta"] - at["t"]
            check(problem, record["attack"], found["log2_cost"], at, **models)


def test_searches_pass_local_minima():
    noisy = pq.LWE(256, 8192, "gaussian:65.36", "gaussian:65.36")
    assert bits(noisy, "usvp") < 199.75
    assert bits(noisy, "bdd") < 194.45
    assert bits(noisy.replace(m=512), "dual") < 233.2
    assert bits(pq.problem("newhope"), "dual_hybrid") < 293.3


def test_a_huge_sparse_secret():
    problem = pq.LWE(2**17, 2**3104, "sparse:96:96", "gaussian:3.19")
    # lattice-estimator's own formula gives 135.567 at these parameters.
    at = {"beta": 323, "d": 230702, "zeta": 14751, "weight": 15}
    assert bits(problem, "bdd_mitm_hybrid", at=at) == pytest.approx(135.567, abs=ROUNDING)
    assert bits(problem, "bdd_mitm_hybrid") < 135.567 + ROUNDING


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_the_same_secret_if_meeting_in_the_middle_were_free():
    """The reported 134.9 is for this variant, which takes every collision as certain."""
    [lattices] = embeddings(pq.LWE(2**17, 2**3104, "sparse:96:96", "gaussian:3.19"))
    variant = Decoding(lattices, COST_MODELS["MATZOV"], guessing=True, meeting=False)
    variant.guesses = Guesses(lattices.guessed_law, lattices.guessable, square_root=True)
    assert math.log2(variant.search(2.0**1000).cost) < 134.9


def test_a_block_never_passes_the_dimension():
    report = pq.analyze(pq.LWE(128, 256, "uniform:-64:63", "uniform:-64:63"), ["usvp", "dual"])
    for attack in report.attacks.values():
        assert attack.beta <= attack.d
        assert "outside the model" in attack.note
    assert "outside the model" in str(report)


def test_costs_neither_jump_nor_run_backwards():
    laws = ("gaussian:1.62", "gaussian:1.64")
    narrow, wide = (bits(pq.LWE(1024, 12289, law, law, 1024), "dual_hybrid") for law in laws)
    assert narrow < wide < narrow + 1
    sparse = pq.LWE(2**14, 2**440, "sparse:16:16", "gaussian:3.2")
    for attack in ("bdd_hybrid", "bdd_mitm_hybrid", "dual_hybrid"):
        assert bits(sparse.replace(q=2**460), attack) < bits(sparse, attack)


def test_one_more_sample_does_not_hurt():
    problem = pq.LWE(512, 3329, "gaussian:4", "binomial:2", 512)
    assert bits(problem.replace(m=513), "usvp") <= bits(problem, "usvp") < 162.15


def test_no_attack_uses_samples_that_do_not_exist():
    problem = pq.problem("ml-kem-512").replace(m=450)
    for attack in attack_costs(problem, ATTACKS[:6]).values():
        removed = attack.parameters.get("zeta", 0) + attack.parameters.get("t", 0)
        assert attack.d - (attack.attack == "usvp") - (512 - removed) <= 450


def test_every_entry_point_takes_the_normal_form():
    problem = pq.LWE(512, 3329, "uniform", "binomial:3", 1024)
    assert bits(problem, "dual") == pq.analyze(problem).attacks["dual"].log2_cost
    assert bits(problem, "dual") == pytest.approx(149.9, abs=0.05)


def test_huge_numbers():
    report = pq.analyze(pq.LWE(2**15, 2**880, "ternary", "gaussian:3.19"))
    assert report.cheapest.log2_cost == pytest.approx(126.1, abs=0.05)
    assert "cannot win" in report.attacks["bkw"].note
    json.dumps(report.to_dict(), allow_nan=False)


@pytest.mark.parametrize(
    "problem", [pq.LWR(20, 2**10, 2**6, "uniform"), pq.LWE(4096, 2**790, *["gaussian:2"] * 2)]
)
def test_tiny_costs_are_called_broken(problem):
    report = pq.analyze(problem)
    assert report.attacks["usvp"].broken
    assert "Broken in practice" in str(report)


def test_a_small_block_is_not_broken_if_the_rest_is_costly():
    problem = pq.LWE(128, 256, "uniform:-64:63", "uniform:-64:63")
    attack = attack_cost(problem, "bdd_mitm_hybrid")
    assert (attack.beta, attack.broken) == (40, False)


def test_xor_for_power_is_refused():
    with pytest.raises(pq.ParameterError, match=r"2\^64 is 66"):
        pq.LWE(2048, 2 ^ 64, "ternary", "gaussian:81920")


@pytest.mark.parametrize(
    ("law", "expected", "deviation"),
    [("gaussian:3.397", 89.6, "3.397"), ("gaussian-width:3.397", 83.9, "1.3552")],
)
def test_width_and_deviation_are_both_named(law, expected, deviation):
    report = pq.analyze(pq.LWE(1024, 2**40, law, law), "bdd")
    assert report.attacks["bdd"].log2_cost == pytest.approx(expected, abs=0.15)
    assert f"error standard deviation {deviation}" in " ".join(str(report).split())
