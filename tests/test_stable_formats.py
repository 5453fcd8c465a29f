"""Formats that are ours, so that no outside vector covers them. Users store such keys and cite
such samples, so a digest here may change only together with a migration."""

import hashlib

import pytest

import pqlattice as pq

EXCHANGES = {
    "jarjar": (lambda: pq.kem("jarjar"), "3eb9c7d3b3017320"),
    "cached a": (lambda: pq.kem("newhope").reuse_a(bytes(32)), "74f44e4938228705"),
    "bcns": (lambda: pq.kem("bcns"), "d8339383a7617780"),
    "lwe-kex": (lambda: pq.kem("lwe-kex"), "75191fea3c8fcdab"),
    "Saber.KE": (pq.SaberKE, "573d13601fc38575"),
    "ML-KEM at another q": (lambda: pq.kem(pq.MLKEM(q=7681)), "a36b5c01795bb842"),
}
SAMPLERS = {
    "constant-time": "e428e1dc6ae247cb",
    "ziggurat": "6c50845c4e0be48e",
    "cdt": "0796e35f311aee00",
    "bernoulli": "eb443a0835c348fb",
    "knuth-yao": "3b36448f28ae0ba7",
    "discrete-ziggurat": "c8a700aaaf87a8d5",
    "rounded-ziggurat": "53eede2047328a44",
}


def digest(data):
    return hashlib.sha256(data).hexdigest()[:16]


def exchange_bytes(kem):
    public_key, secret_key = kem.keygen(bytes(range(kem.keygen_coins_size)))
    secret = secret_key.export() if kem.single_use else secret_key
    return public_key + secret + b"".join(kem.encaps(public_key, b"c" * 32))


def sample_bytes(method):
    samplers = (pq.GaussianSampler(sigma, method, seed=1) for sigma in (3.2, 869.632))
    return b"".join(sampler.sample(1000).astype("<i8").tobytes() for sampler in samplers)


@pytest.mark.parametrize("name", EXCHANGES)
def test_exchanges(name):
    make, expected = EXCHANGES[name]
    assert digest(exchange_bytes(make())) == expected


@pytest.mark.parametrize("method", SAMPLERS)
def test_seeded_samples(method):
    assert digest(sample_bytes(method)) == SAMPLERS[method]
