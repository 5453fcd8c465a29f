"""The real attacks, the plots, the sliders and the notebooks."""

import json
import math
import re
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

import pqlattice as pq
from pqlattice import estimators, explore
from pqlattice.ring import bit_reverse

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))


@pytest.fixture
def ax():
    axes = Figure().add_subplot()
    yield axes
    axes.figure.draw_without_rendering()


@pytest.mark.parametrize(
    "problem",
    [
        pq.LWE(25, 97, "binomial:4", "binomial:4"),
        pq.LWE(12, 401, "uniform", "gaussian:2", m=40),
        pq.LWE(20, 2**32, "binary", "uniform:0:999"),
        pq.LWE(20, 256, "sparse:3:2", "ternary"),
    ],
    ids=str,
)
def test_bkz_recovers_the_secret_of_a_tiny_instance(problem):
    pytest.importorskip("fpylll")
    run = explore.attack(problem, seed=1)
    a, b, secret, error = run.instance
    assert not ((b - a @ run.recovered - error) % problem.q).any()
    assert run.recovered.tolist() == secret.tolist()
    assert "was recovered" in repr(run)


@pytest.mark.slow
def test_real_bkz_follows_the_modelled_profile(ax):
    pytest.importorskip("fpylll")
    problem = pq.LWE(41, 97, "binomial:8", "binomial:8")
    stopped = explore.attack(problem, seed=5, max_block_size=35)
    assert (stopped.block_size, stopped.recovered, max(stopped.profiles)) == (None, None, 35)
    run = explore.attack(problem, seed=5)
    assert 20 < run.block_size <= run.predicted.beta + 5
    assert run.recovered.tolist() == run.instance.secret.tolist()
    simulated, real = (line.get_ydata() for line in explore.plot_profile(run, ax=ax).lines[1:3])
    assert real.mean() == pytest.approx(simulated.mean(), abs=0.02)
    assert np.abs(real - simulated).mean() < 0.2


def test_the_backdoor_opens_only_its_own_keys():
    backdoor = explore.Backdoor(seed=2)
    public_key, secret_key = pq.kem(backdoor.params).keygen()
    assert backdoor.secret(public_key) == list(memoryview(secret_key.export()).cast("b"))
    with pytest.raises(pq.FormatError, match="not made with"):
        backdoor.secret(pq.kem("bcns").keygen()[0])


@pytest.mark.parametrize("name", ["newhope", "jarjar", "newhope-2015"])
def test_only_a_reused_secret_can_be_stolen(name):
    kem, cached = pq.kem(name), bytes(range(32))
    public_key, _ = kem.keygen(bytes(64))
    for coins in cached, None:
        stolen = explore.steal_reused_secret(name, lambda b, coins=coins: kem.encaps(b, coins)[1])
        key, ciphertext = kem.encaps(public_key, coins)
        assert (stolen.shared_key(public_key, ciphertext) == key) == (coins is cached)
        assert (stolen.secret == bit_reverse(stolen.scheme.noise(cached, 0))) == (coins is cached)


def test_the_noise_plot_shows_the_laws(ax):
    assert explore.plot_noise("binomial:1", "ternary", log=True, ax=ax) is ax
    assert ax.lines[0].get_xydata().tolist() == [[-1, -2], [0, -1], [1, -2]]


def test_the_tail_meets_the_threshold_at_the_failure_probability(ax):
    run = explore.simulate(pq.Saber(2, 11, 8, 3, 10), 500, seed=1)
    predicted, _, measured, threshold = explore.plot_error_tail(run, ax).lines
    at_threshold = np.interp(threshold.get_xdata()[0] + 1.5, *predicted.get_data())
    assert at_threshold == pytest.approx(run.predicted.log2_per_unit, abs=0.1)
    x, y = (values[:15] for values in measured.get_data())
    assert y == pytest.approx(np.interp(x, *predicted.get_data()), abs=0.2)


def test_a_cost_curve_is_least_at_the_estimate(ax):
    explore.plot_cost("ml-kem-512", "dual", ax=ax)
    best = estimators.attack_cost(pq.problem("ml-kem-512"), "dual")
    assert min(ax.lines[0].get_ydata()) == pytest.approx(best.log2_cost)


def test_the_predicted_profile_just_clears_the_error(ax):
    line, cross = explore.plot_profile("saber", shape_models="GSA", ax=ax).lines
    [(index, height)] = cross.get_xydata()
    assert 0 <= line.get_ydata()[int(index)] - height < 0.01


def test_sweeps_become_curves_and_heat_maps(ax):
    results = explore.sweep("saber", rank=[2, 3], mu=[6, 7, 8], failure=False)
    bits = np.array([x or math.nan for x in results["security"]]).reshape(2, 3)
    curves = explore.plot_sweep(results, ax=ax).lines
    np.testing.assert_array_equal([curve.get_ydata() for curve in curves], bits)
    assert "core-svp-classical" in ax.get_ylabel()
    [image] = explore.plot_heat_map(results, x="mu", level=150, ax=ax).images
    np.testing.assert_array_equal(image.get_array().filled(math.nan), bits)
    with pytest.raises(pq.ParameterError, match="two fields"):
        explore.plot_heat_map(results[:3], ax=ax)


def test_the_pareto_plot_has_every_set(ax):
    front = explore.search("saber", 100, "2^-100", rank=[2, 3], log_q=13, log_p=10, mu=8)
    [dots] = explore.plot_pareto(front, "saber", ax).collections
    assert dots.get_offsets().tolist() == [[row.size, row.security] for row in front]
    assert ax.lines[0].get_xdata() == [2080]


def test_the_report_follows_the_sliders():
    pytest.importorskip("ipywidgets")
    panel, report = explore.sliders("saber").children
    sliders = {slider.description: slider for slider in panel.children}
    assert "2^-136.3" in report.value
    sliders["log_t"].value, sliders["rank"].value, sliders["mu"].value = 6, 4, 6
    assert "firesaber" in report.value
    sliders["log_q"].value = 9
    assert "Saber needs log_t &lt; log_p" in report.value


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_is_stored_with_its_plots(path):
    outputs = [
        out for cell in json.loads(path.read_bytes())["cells"] for out in cell.get("outputs", [])
    ]
    assert any("image/png" in out.get("data", {}) for out in outputs)
    assert not any(out.get("name") == "stderr" or "traceback" in out for out in outputs)
    assert not re.search(r'[ "]/(tmp|home|root|usr|work)/', json.dumps(outputs))


@pytest.mark.slow
@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs(path):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    notebook = nbclient.execute(nbformat.read(path, 4), timeout=300)
    assert "image/png" in json.dumps(notebook)
