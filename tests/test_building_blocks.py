"""The reference ring and reconciliation against their definitions."""

import itertools
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import generators, moduli

import pqlattice as pq
from pqlattice.estimators.reconciliation_failure import tolerance
from pqlattice.problems import ReconciliationFailure
from pqlattice.reconciliation import cvp, help_rec, lattice_point, rec
from pqlattice.ring import is_prime


def test_primality():
    by_division = [q for q in range(2, 3000) if all(q % d for d in range(2, q))]
    assert [q for q in range(-2, 3000) if is_prime(q)] == by_division
    assert is_prime(2**61 - 1)
    assert not is_prime(3215031751)  # a strong pseudoprime to the bases 2, 3, 5 and 7


def test_the_roots_are_the_published_ones():
    assert (pq.Ring(1024, 12289).root, pq.Ring(256, 3329, degree=2).root) == (7, 17)


@given(q=moduli(32), rng=generators)
def test_the_ntt_evaluates_at_odd_powers(q, rng):
    ring, f = pq.Ring(16, q), rng.choices(range(-q, q), k=16)
    points = [pow(ring.root, 2 * i + 1, q) for i in range(16)]
    assert ring.ntt(np.array(f)) == [sum(c * x**j for j, c in enumerate(f)) % q for x in points]


@given(q=moduli(64), degree=st.sampled_from([1, 2]), reverse=st.booleans(), rng=generators)
def test_products_agree_with_the_schoolbook(q, degree, reverse, rng):
    ring, f, g = pq.Ring(32, q, degree, reverse), *(rng.choices(range(q), k=32) for _ in "fg")
    full = np.append(np.convolve(f, g), 0)
    expected = ((full[:32] - full[32:]) % q).tolist()
    assert ring.multiply(f, g) == expected
    assert ring.inverse_ntt(ring.multiply_ntt(ring.ntt(f), ring.ntt(g))) == expected


@pytest.mark.parametrize("f", [[1, 2, 3], [0.5] * 4, "abcd", 7])
def test_bad_polynomials(f):
    with pytest.raises(pq.ParameterError, match="polynomial"):
        pq.Ring(4, 17).ntt(f)


@pytest.mark.parametrize("x", [[0.5] * 3, [float("nan"), 0], [float("inf"), 0], "ab"])
def test_bad_points(x):
    with pytest.raises(pq.ParameterError, match="point"):
        cvp(x)


@given(dimension=st.sampled_from([2, 4]), rng=generators)
def test_cvp_finds_a_closest_point(dimension, rng):
    x = [Fraction(rng.randrange(-24, 24), 24) for _ in range(dimension)]

    def distance(point):
        return sum((a - Fraction(b)) ** 2 for a, b in zip(x, point, strict=True))

    cosets = ([-1, 0, 1], [-1.5, -0.5, 0.5, 1.5])
    nearby = (point for coset in cosets for point in itertools.product(coset, repeat=dimension))
    assert distance(lattice_point(cvp(x))) == min(map(distance, nearby))


@pytest.mark.parametrize(("dimension", "q"), [(2, 9), (2, 41), (4, 9), (4, 11)])
def test_blurring_leaves_no_bias_given_the_hint(dimension, q):
    """Lemma C.2, by counting."""
    counts = Counter()
    for x, b in itertools.product(itertools.product(range(q), repeat=dimension), (0, 1)):
        hint = help_rec(x, b, q)
        counts[tuple(hint), rec(x, hint, q)] += 1
    assert all(counts[hint, 0] == counts[hint, 1] for hint, _ in list(counts))


@pytest.mark.parametrize(("dimension", "q"), [(2, 17), (2, 97), (2, 12289), (4, 17), (4, 12289)])
def test_the_tolerance_is_safe_and_nearly_tight(native, dimension, q):
    from pqlattice._native.kernels import Kernels

    rng, count = np.random.default_rng(q), 200_000

    def disagreements(norm):
        v = rng.integers(0, q, (dimension, count))
        error = rng.multinomial(norm, [1 / dimension] * dimension, count).T
        v_prime = (v + error * rng.choice([-1, 1], error.shape)) % q
        _, own, other = Kernels(native).reconcile(
            v, v_prime, rng.integers(0, 2, count), q, dimension
        )
        return (own != other).sum()

    safe = tolerance(ReconciliationFailure(8, q, 1, dimension))
    assert disagreements(safe) == 0
    assert disagreements(safe + 5 + q // 200) > 0
