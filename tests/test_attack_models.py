"""Cost models, shape models, the kinds of problem, and how reports show the attacks."""

import json
import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special

import pqlattice as pq
from pqlattice import estimate
from pqlattice.estimators import (
    ATTACKS,
    COST_MODELS,
    CostModel,
    attack_cost,
    basis_profile,
    simulate_bkz,
)
from pqlattice.estimators.attacks import babai

KYBER = pq.problem("ml-kem-512")


@settings(max_examples=15)
@given(d=st.integers(2, 130), beta=st.integers(2, 130), seed=st.integers(0, 2**32))
def test_the_simulator_agrees_bit_for_bit(native, d, beta, seed):
    basis = np.sort(np.random.default_rng(seed).choice([0.3, 2.0, 9.1], d))[::-1]
    profile = simulate_bkz(basis, min(beta, d), native)
    assert profile.tobytes() == simulate_bkz(basis, min(beta, d), "reference").tobytes()
    assert profile.sum() == pytest.approx(basis.sum())


def test_shapes_share_a_volume_and_the_z_shape_stays_between_1_and_q():
    line, z, simulated = (basis_profile(KYBER, 100, 1000, s) for s in ("gsa", "ZGSA", "cn11"))
    assert z.sum() == pytest.approx(line.sum()) == simulated.sum()
    assert z.max() - z.min() == pytest.approx(math.log2(3329))
    assert line.max() > z.max() == pytest.approx(simulated.max())
    from_fpylll = [7.631, 5.818, 4.164, 2.684, 1.271, -0.225, -1.939]  # version 0.6.4
    assert simulated[300::100] * math.log(2) == pytest.approx(from_fpylll, abs=0.005)


@pytest.mark.parametrize("shape", ["ZGSA", "CN11"])
@pytest.mark.parametrize("attack", ATTACKS[:4])
def test_unit_vectors_of_a_sparse_secret_are_no_shortcut(attack, shape):
    problem = pq.LWE(400, 2**14, "sparse:6:6", "gaussian:3.2")
    shaped = attack_cost(problem, attack, shape_model=shape)
    straight = attack_cost(problem, attack)
    if attack == "bdd":  # its SVP holds the unit vectors, whose height does save a few blocks
        assert shaped.beta > 0.9 * straight.beta
    else:
        assert shaped.log2_cost > straight.log2_cost - 2
    assert shaped == attack_cost(problem, attack, shape_model=shape, at=shaped.parameters)


def test_a_simulation_that_would_take_too_long_is_refused():
    with pytest.raises(pq.ParameterError, match="GSA"):
        attack_cost(pq.problem("he-ternary-32768-128"), "usvp", shape_model="CN11")


@pytest.mark.parametrize(("lowest", "count"), [(1.2, 100), (0.1, 900), (-1.0, 2000)])
def test_the_nearest_plane_integral_matches_the_product(lowest, count):
    heights = lowest + 0.008 * np.arange(count)
    share = np.minimum(np.exp(2 * heights) / (4 * count), 1)
    exact = np.log(special.betainc(0.5, (count - 1) / 2, share)).sum()
    line = [sums[0] for sums in babai.along_line(np.array([lowest]), 0.008, count, 2)]
    for plane, sphere in (line, babai.at_heights(heights).sum(axis=1)[:2]):
        assert plane + sphere / (count + 2) == pytest.approx(exact, abs=0.005)


def test_a_users_model_works_like_a_built_in_one():
    own = CostModel("mine <b>", lambda beta: 0.292 * beta)
    for attack in ATTACKS[:6]:
        built_in = attack_cost(KYBER, attack, cost_model="adps16_Classical")
        assert attack_cost(KYBER, attack, cost_model=own).log2_cost == built_in.log2_cost
    assert "mine &lt;b&gt;" in pq.analyze(KYBER, "usvp", cost_model=own)._repr_html_()
    assert attack_cost(KYBER, "usvp", cost_model="ADPS16-quantum").log2_cost == pytest.approx(
        0.265 * 406
    )
    for model in COST_MODELS.values():
        copy = pickle.loads(pickle.dumps(model))
        assert attack_cost(KYBER, "dual", cost_model=copy) == attack_cost(
            KYBER, "dual", cost_model=model
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cost_model": CostModel("falling", lambda beta: 900 - beta)}, "must not fall"),
        ({"cost_model": CostModel("scalar", math.sqrt)}, "NumPy"),
        ({"cost_model": "matzof"}, "MATZOV"),
        ({"shape_model": "cn12"}, "CN11"),
        ({"at": {"beta": 400}}, "beta, d"),
        ({"at": {"beta": -1, "d": 900}}, "beta is -1"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(pq.ParameterError, match=message):
        attack_cost(KYBER, "usvp", **options)


def test_parameters_that_do_not_work_say_so():
    for beta, d in ((300, 900), (500, 1400), (900, 800)):
        cost = attack_cost(KYBER, "usvp", at={"beta": beta, "d": d})
        assert (cost.log2_cost, cost.note) == (math.inf, "fails at these parameters")


def test_rounding_and_module_problems():
    assert pq.ModuleLWR(256, 3, "2^13", "2^10", "binomial:4", 768).error == pq.Uniform(-4, 3)
    assert pq.ModuleLWE(256, 2, 3329, "binomial:3", "binomial:3", 512) == KYBER.replace(m=512)
    assert pq.LWR(100, 1000, 300, "binary").error == pq.Uniform(-1, 1)
    with pytest.raises(pq.ParameterError, match="p is 1000"):
        pq.LWR(100, 1000, 1000, "binary")


def test_named_problems():
    assert len(set(map(pq.problem, pq.problem_names()))) == len(pq.problem_names()) == 112
    assert pq.problem("HE ternary 4096 128").q == 2**109
    assert (
        pq.analyze("ntru-743", "usvp").core_svp.primal.beta == 603
    )  # as NewHope's authors have it
    with pytest.raises(pq.ParameterError, match="cannot run"):
        pq.kem("frodokem-640")


def test_a_small_secret_keeps_its_hybrid_whatever_is_chosen():
    report = pq.analyze(pq.LWE(1024, 2**25, "sparse:32:32", "gaussian:3.19"), "usvp")
    assert list(report.attacks) == ["usvp", "bdd_mitm_hybrid"]
    assert report.cheapest.log2_cost == pytest.approx(109.3, abs=0.05)
    assert list(pq.analyze("newhope", "usvp").attacks) == ["usvp"]


def test_the_command_selects_and_cites(capsys):
    rounding = "--n 256 --rank 3 --q 2^13 --p 2^10 --secret binomial:4 --m 768"
    options = "--attack USVP,bdd --attack dual-hybrid --cost-model kyber --shape-model zgsa"
    estimate.main(f"frodokem-640 {rounding} {options} --json".split())
    frodo, saber = json.loads(capsys.readouterr().out)
    assert (frodo["name"], saber["core_svp"]["problem"]["n"]) == ("frodokem-640", 768)
    assert list(saber["attacks"]) == ["usvp", "bdd", "dual_hybrid"]
    cheapest = min(saber["attacks"].values(), key=lambda attack: attack["log2_cost"])
    assert [a for a in saber["attacks"].values() if a["cheapest"]] == [cheapest]
    usvp = saber["attacks"]["usvp"]
    assert (usvp["cost_model"], usvp["shape_model"], usvp["version"]) == (
        "Kyber",
        "ZGSA",
        pq.__version__,
    )
    estimate.main(["ml-kem-768"])
    text = " ".join(capsys.readouterr().out.split())
    for part in ("dual_hybrid (disputed) * 194.5", "beta 583", "MATZOV", "GSA", pq.__version__):
        assert part in text
