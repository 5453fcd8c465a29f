"""Random valid parameters. Bulk data comes from a seed, which keeps the examples cheap."""

import random
from functools import cache

from hypothesis import strategies as st

import pqlattice as pq
from pqlattice.ring import is_prime

generators = st.integers(0, 2**32).map(random.Random)


@cache
def ntt_primes(order, limit=2**16):
    return [q for q in range(order + 1, limit, order) if is_prime(q)]


def moduli(order, limit=2**16):
    """Any NTT prime, and often one at either end of the lazy and of the full range."""
    primes = ntt_primes(order, limit)
    lazy = [q for q in primes if q < 2**14]
    return st.sampled_from(primes) | st.sampled_from(primes[:1] + lazy[-1:] + primes[-1:])


@st.composite
def newhope_sets(draw, largest_log_n=9):
    variant = draw(st.sampled_from(["usenix", "2016", "2015"]))
    n = 2 ** draw(st.integers(7 if variant == "2015" else 3, largest_log_n))
    q = draw(moduli(2 * n, 2**14 if variant == "2015" else 2**16))
    k = min(draw(st.integers(1, 18) | st.integers(1, 130)), q // 2)
    return pq.NewHope(n, q, k, draw(st.sampled_from([2, 4])), variant)


@st.composite
def ml_kem_sets(draw):
    q = draw(st.just(3329) | moduli(256))
    eta1, eta2 = (draw(st.integers(1, 4) | st.integers(1, 64)) for _ in range(2))
    du, dv = (draw(st.integers(1, q.bit_length())) for _ in range(2))
    return pq.MLKEM(draw(st.integers(1, 4)), eta1, eta2, du, dv, q)


@st.composite
def saber_sets(draw):
    log_q = draw(st.integers(3, 16) | st.integers(12, 16))
    log_p = draw(st.integers(max(2, log_q - 12), log_q - 1))
    mu = min(2 * draw(st.integers(1, 6) | st.integers(1, 32)), 2**log_p - 2)
    return pq.Saber(draw(st.integers(1, 4)), log_q, log_p, draw(st.integers(1, log_p - 1)), mu)


@st.composite
def lwe_kex_sets(draw):
    log_q = draw(st.integers(8, 32) | st.just(32))
    extracted, truncated = draw(st.integers(1, log_q - 2)), draw(st.integers(0, min(12, log_q - 2)))
    n, n_bar, m_bar = draw(st.integers(1, 70)), draw(st.integers(1, 9)), draw(st.integers(1, 20))
    return pq.LWEKex(n, log_q, extracted, truncated, n_bar, m_bar, draw(st.floats(0.5, 20)))


AKE_NAMES = [name for name in pq.names() if isinstance(pq.parameters(name), pq.AKE15)]
KEM_NAMES = [name for name in pq.names() if name not in AKE_NAMES]
