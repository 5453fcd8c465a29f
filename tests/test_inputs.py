"""Input as people type it."""

import contextlib
import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pqlattice as pq


def modulus(q):
    return pq.LWE(8, q, "binary", "binary").q


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        *[(text, 2**32 - 1) for text in ("2^32-1", "2**32 - 1", "2³² − 1", "2^{32}-1")],
        *[(q, 12289) for q in ("0x3001", "0X3001", "12_289", " 12289\n", "3*2^12+1", 12289.0)],
        *[(kind(12289), 12289) for kind in (np.int16, np.uint64, np.float32)],
        ("1e6", 10**6),
        (1e6, 10**6),
        ("1.5E30", 15 * 10**29),
        ("2^3^2", 512),
    ],
)
def test_numbers(typed, value):
    assert modulus(typed) == value
    assert type(modulus(typed)) is int


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        *[(text, "limit") for text in ("2^2^99", "1e999999999", "9^9^9", "2^8000*2^8000")],
        *[(text, "must be a number") for text in ("", "nan", "inf", "12,289", "12 289", "1/0")],
        *[(text, "must be a number") for text in ("__import__('os')", "exit()", "-" * 3000 + "x")],
        *[(value, "finite number") for value in (math.nan, math.inf, None, True, [5], 1j)],
        ("12289.5", "whole number"),
        (2.0**64 - 59, "too large to be exact"),
        (-5, r"from 2 to 2\^8192"),
        pytest.param(2**100000, "100001 bits", id="huge"),
    ],
)
def test_bad_numbers(typed, message):
    with pytest.raises(pq.ParameterError, match=message) as error:
        modulus(typed)
    assert isinstance(error.value, ValueError)
    assert len(str(error.value)) < 200


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*"0129e.x_^*/+-() ²:", "sqrt(", "pi", "99"]), max_size=9))
def test_any_text_gives_a_value_or_our_error(pieces):
    for prefix in ("gaussian:", "uniform:", "sparse:1:", "gaussian-alpha:"):
        with contextlib.suppress(pq.ParameterError):
            assert pq.LWE(8, 2**40, prefix + "".join(pieces), "binary").secret.support


@pytest.mark.parametrize("name", ["NewHope", "new_hope", " New Hope ", "NEW-HOPE"])
def test_names(name):
    assert pq.parameters(name) == pq.NewHope()


def test_an_unknown_name_suggests_the_nearest():
    with pytest.raises(pq.ParameterError, match="Did you mean 'newhope-2016'"):
        pq.parameters("newhop-2016")
    with pytest.raises(pq.ParameterError, match="Did you mean 'dimension'"):
        pq.NewHope().replace(dimensions=2)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"n": 1000}, "power of two, such as 512 or 1024"),
        ({"k": 7000}, "wider than q"),
        ({"k": 0}, "k is 0"),
        ({"dimension": 3}, "2 or 4"),
        ({"n": 2**40}, r"to 2\^17"),
        ({"variant": 2015, "q": 18433}, "2015 encoding"),
    ],
)
def test_bad_sets(fields, message):
    with pytest.raises(pq.ParameterError, match=message):
        pq.NewHope(**fields)


def test_sample_counts():
    assert {pq.LWE(8, 97, "binary", "binary", m).m for m in (None, math.inf, "Unbounded")} == {None}
    with pytest.raises(pq.ParameterError, match="m is a number of 100001 bits"):
        pq.LWE(8, 97, "binary", "binary", 2**100000)


def test_sets_and_problems_are_values():
    typed, plain = pq.NewHope(n=np.int64(512), k="24", dimension=2.0), pq.parameters("jarjar")
    assert len({typed, plain, pickle.loads(pickle.dumps(plain))}) == 1
    assert pq.analyze(typed).name == "jarjar"
    assert pq.analyze(plain.replace(k=20)).name.startswith("NewHope(n=512, q=12289, k=20")
    problem = pq.LWE(64, 97, "sparse:4:4", "gaussian:3.2")
    assert problem.error.probability(0) > 0
    assert pickle.loads(pickle.dumps(problem)) == problem.replace(n=32).replace(n="64")
    with pytest.raises(AttributeError):
        problem.n = 1


@pytest.mark.parametrize(
    ("text", "stddev"),
    [
        ("gaussian:3.2", 3.2),
        ("Gaussian_Width: 8", 8 / math.sqrt(2 * math.pi)),
        ("gaussian-alpha:8/4096", 8 / math.sqrt(2 * math.pi)),
        ("rounded-gaussian:1.9", math.sqrt(1.9**2 + 1 / 12)),
        ("binomial:2", 1),
        ("uniform:-2:2", math.sqrt(2)),
        ("uniform", math.sqrt((4096**2 - 1) / 12)),
        ("ternary", math.sqrt(2 / 3)),
        ("binary", 0.5),
        ("sparse:32:0", math.sqrt(1 / 4 - 1 / 16)),
    ],
)
def test_distributions(text, stddev):
    law = pq.LWE(128, 4096, text, "ternary").secret
    assert law.coordinate(128).stddev == pytest.approx(stddev)
    assert math.sqrt(law.coordinate(128).table().variance) == pytest.approx(stddev)
    assert pq.distribution(str(law)) == law


@pytest.mark.parametrize(
    ("secret", "error", "message"),
    [
        ("ternary", "gaussian:81920", r"wider than q = 66.*2\*\*64"),
        ("ternary", 3.2, "standard deviation"),
        ("ternary", "gaussian:nan", "must be a number"),
        ("ternary", "gaussian:-1", "must be from"),
        ("ternary", "gaussian", "gaussian:SIGMA"),
        ("ternary", "gausian:3", "Did you mean 'gaussian'"),
        ("uniform:0:0", "binary", "only one value"),
        ("sparse:2000:2000", "binary", "more nonzero entries"),
    ],
)
def test_bad_problems(secret, error, message):
    with pytest.raises(pq.ParameterError, match=message):
        pq.LWE(2048, 2 ^ 64, secret, error)
