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
KEY_FILE = """{
  "format": "pqlattice AKE15 secret key",
  "version": 1,
  "identity": "alice",
  "parameters": {
    "n": 4096,
    "q": "158456325028528675187087810561",
    "alpha": 3.3972872011520763,
    "gamma": 256.49518368698176,
    "beta": 233459798785.08066,
    "tau": null
  },
  "fingerprint": "e6ec8caace494cb5317448b25050ce9ba64ff234c1d6d011c41fd6e49383e2a3",
  "key": "r8cQHaZaLSjsFhKfbLPLc4tPMToKBaIG3xTZl31jpwU="
}
"""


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


@pytest.mark.parametrize(
    ("name", "expected"), [("ake15-1", "6fcc0f032334fea3"), ("ake15-rs-1", "7e9a0eab6a437393")]
)
def test_authenticated_exchanges(name, expected):
    ake = pq.ake(name)
    alice, bob = ake.keygen("alice", b"a" * 32), ake.keygen("bob", b"b" * 32)
    message, _ = ake.initiate(alice, bob.public, b"c" * 32)
    assert (
        digest(message + b"".join(ake.respond(bob, alice.public, message, b"d" * 32))) == expected
    )


def test_version_1_key_files(tmp_path):
    (tmp_path / "key").write_text(KEY_FILE)
    key = pq.StaticKey.load(tmp_path / "key")  # which checks the fingerprint
    assert (key.identity, key.params) == ("alice", pq.parameters("ake15-5"))
    key.public.save(tmp_path / "public")
    assert digest((tmp_path / "public").read_bytes()) == "4d2f30d5ca47bde9"
