"""Each C kernel against its Python reference."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import generators, moduli, ntt_primes

from pqlattice import ParameterError, Ring, encoding, reconciliation, symmetric, toom_cook
from pqlattice._native.kernels import Kernels, RingKernels
from pqlattice.estimators.convolution import convolve_arrays
from pqlattice.ring import bit_reverse
from pqlattice.schemes import ml_kem


@st.composite
def rings(draw):
    degree, n = draw(st.sampled_from([1, 2])), 2 ** draw(st.integers(2, 12))
    return Ring(n, draw(moduli(2 * n // degree)), degree, bit_reversed=True)


def kernels_for(backend, ring):
    return RingKernels(backend, ring.n, ring.q, ring.root, ring.degree)


def polynomial(ring, rng):
    """Extreme coefficients push the lazy reductions towards their bounds."""
    values = rng.choice([range(ring.q), [0, ring.q - 1], [ring.q - 1], [ring.q // 2, ring.q - 1]])
    return rng.choices(values, k=ring.n)


@settings(max_examples=150)
@given(ring=rings(), rng=generators)
def test_transforms(native, ring, rng):
    kernels, f = kernels_for(native, ring), polynomial(ring, rng)
    assert kernels.ntt(f).tolist() == ring.ntt(f)
    assert kernels.inverse_ntt(f).tolist() == ring.inverse_ntt(f)
    assert kernels.bit_reverse(f).tolist() == bit_reverse(f)


@pytest.mark.parametrize(("n", "degree"), [(64, 1), (256, 2), (512, 1)])
def test_no_modulus_overflows(native, n, degree):
    """Square waves of every period make the sums of one layer as large as they can be."""
    waves = [(np.arange(n) >> bit & 1) ^ phase for bit in range(10) for phase in (0, 1)]
    waves += list(np.random.default_rng(n).integers(0, 2, (20, n)))
    for q in ntt_primes(2 * n // degree):
        kernels = kernels_for(native, Ring(n, q, degree))
        for f in np.array(waves) * (q - 1):
            assert (kernels.ntt(kernels.inverse_ntt(f)) == f).all(), q
            assert (kernels.inverse_ntt(kernels.ntt(f)) == f).all(), q


@settings(max_examples=80)
@given(ring=rings(), terms=st.integers(1, 17), rng=generators)
def test_dot(native, ring, terms, rng):
    terms = min(terms, 4096 // ring.n)
    a, b = ([polynomial(ring, rng) for _ in range(terms)] for _ in range(2))
    expected = ring.add(*map(ring.multiply_ntt, a, b))
    assert kernels_for(native, ring).dot(a, b).tolist() == expected


@pytest.mark.parametrize("q", [257, 3329, 12289, 16001, 18433, 40961, 64513])
def test_reduce_takes_every_word(native, q):
    kernels = kernels_for(native, Ring(128, q, degree=2))
    for words in np.arange(2**16).reshape(-1, 128):
        assert (kernels.reduce(words) == words % q).all()


@pytest.mark.parametrize("q", [257, 3329, 15361, 18433, 64513])
def test_compression_of_every_value(native, q):
    kernels = kernels_for(native, Ring(128, q, degree=2))
    for bits in range(1, q.bit_length() + 1):
        for forward, end, reference in (
            (True, q, ml_kem.compress),
            (False, 2**bits, ml_kem.decompress),
        ):
            values = np.resize(np.arange(end), (-(-end // 128), 128))
            result = np.array([kernels.rescale(row, bits, forward) for row in values])
            assert result.ravel().tolist() == reference(values.ravel().tolist(), bits, q)


@settings(max_examples=15)
@given(rng=generators)
def test_toom_cook(native, rng):
    ring = Ring(256, 2**13)
    f, g = polynomial(ring, rng), polynomial(ring, rng)
    expected = toom_cook.multiply(ring, f, g)
    assert expected == ring.multiply(f, g)
    assert Kernels(native).toom_cook([f, g], [g, f]).tolist() == 2 * expected


@pytest.mark.parametrize("bits", range(1, 17))
@settings(max_examples=15)
@given(count=st.integers(0, 300), rng=generators)
def test_packing(native, bits, count, rng):
    values = [rng.choice([rng.getrandbits(bits), 2**bits - 1]) for _ in range(count)]
    assert Kernels(native).pack(values, bits) == encoding.pack(values, bits)
    data = rng.randbytes(count)
    assert Kernels(native).unpack(data, bits).tolist() == encoding.unpack(data, bits)


@pytest.mark.parametrize("k", [*range(1, 31), 56, 57, 64, 100, 4096])
@settings(max_examples=4)
@given(count=st.integers(33, 150), rng=generators)
def test_binomial(native, k, count, rng):
    stream = rng.randbytes(count * k // 4)
    expected = [x % 12289 for x in encoding.centred_binomial(stream, k)]
    assert Kernels(native).binomial(stream, k, 12289).tolist() == expected


@settings(max_examples=100)
@given(
    q=st.integers(4, 20).map(lambda x: 2 * x + 1) | moduli(16),
    dimension=st.sampled_from([2, 4]),
    count=st.integers(1, 70),
    rng=generators,
)
def test_reconciliation(native, q, dimension, count, rng):
    """Values near the multiples of q/8 sit on the edges of the cells."""
    edges = [(j * q // 8 + offset) % q for j in range(8) for offset in (-1, 0, 1)]
    v, v_prime = (rng.choices(rng.choice([range(q), edges]), k=count * dimension) for _ in "ab")
    blur = rng.choices([0, 1], k=count)
    hints, own, other = Kernels(native).reconcile(v, v_prime, blur, q, dimension)
    assert hints.tolist() == reconciliation.help_rec_polynomial(v, blur, q)
    assert own.tolist() == reconciliation.rec_polynomial(v, hints, q, dimension)
    assert other.tolist() == reconciliation.rec_polynomial(v_prime, hints, q, dimension)


@given(size=st.integers(0, 5000), rng=generators)
def test_chacha20(native, size, rng):
    key, nonce = rng.randbytes(32), rng.randbytes(8)
    assert Kernels(native).chacha20(key, nonce, size) == symmetric.chacha20(key, nonce, size)


@given(count=st.integers(0, 17) | st.sampled_from([96, 97, 200]), rng=generators)
def test_hash_jobs_of_mixed_lengths(native, count, rng):
    lengths = [0, 1, 7, 8, 32, 160, 167, 168, 169, 335, 336, 1000]
    jobs = [(rng.randbytes(rng.choice(lengths)), rng.choice(lengths)) for _ in range(count)]
    assert Kernels(native).shake128(jobs) == b"".join(symmetric.shake128(*job) for job in jobs)


@given(sizes=st.tuples(st.integers(1, 200), st.integers(1, 200)), rng=generators)
def test_convolution_is_the_same_to_the_bit(native, sizes, rng):
    a, b = (np.array([rng.random() ** rng.choice([1, 900]) for _ in range(n)]) for n in sizes)
    assert convolve_arrays(a, b, native).tobytes() == convolve_arrays(a, b, "reference").tobytes()


@pytest.mark.parametrize(
    ("n", "q", "root", "degree"),
    [
        (0, 17, 3, 1),
        (6, 13, 2, 1),
        (8192, 65537, 9, 1),
        (8, 17, 2, 1),
        (8, 16, 3, 1),
        (8, 17, 3, 3),
    ],
)
def test_c_checks_its_own_limits(native, n, q, root, degree):
    with pytest.raises(ParameterError):
        RingKernels(native, n, q, root, degree)
