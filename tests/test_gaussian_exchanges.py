"""What is particular to BCNS and to the plain-LWE exchange."""

import hashlib
import itertools
import json
import math
import random
from pathlib import Path

import numpy as np
import pytest

import pqlattice as pq
from pqlattice import nussbaumer
from pqlattice.encoding import pack, unpack
from pqlattice.schemes import bcns, lwe_kex

AUTHORS = Path(__file__).parents[2] / "shared" / "vectors"


@pytest.mark.skipif(not AUTHORS.is_dir(), reason="the BCNS authors' polynomial a is not at hand")
def test_bcns_matches_its_authors(backend):
    a = json.loads((AUTHORS / "bcns-constants.json").read_text())["a"]
    kem = pq.kem(pq.BCNS(a=a), backend)
    for case in json.loads((AUTHORS / "bcns.json").read_text())["cases"]:
        case = {name: bytes.fromhex(value) for name, value in case.items()}
        public_key, secret_key = kem.keygen(case["keygen_coins"])
        assert public_key == case["public_key"]
        assert kem.encaps(public_key, case["encaps_coins"]) == (case["key"], case["ciphertext"])
        assert kem.decaps(secret_key, case["ciphertext"]) == case["key"]


def test_the_noise_table_is_the_bcns_authors():
    """The digest is of the table in rlwe_table.h of github.com/dstebila/rlwekex."""
    digest = hashlib.sha256(pack(bcns.noise_table(), 192)).hexdigest()
    assert digest == "a0dfd4c9085d273b8ffd1dc2d180bf8bf57123c7a52f802faafa8792b98fee2f"


@pytest.mark.parametrize("n", [2, 64, 1024, 4096])
def test_nussbaumer(n):
    ring, rng = pq.Ring(n, bcns.Q), random.Random(n)
    f, g = ([rng.randrange(bcns.Q) for _ in range(n)] for _ in "fg")
    assert nussbaumer.multiply(ring, f, g) == ring.multiply(f, g)


EDGES = [(j * 2**30 + offset) % bcns.Q for j in range(4) for offset in range(-3, 3)]


def test_bcns_reconciles_at_every_edge():
    safe = bcns.Q // 8 - 2
    for v, bits, error in itertools.product(EDGES, range(4), (-safe, 0, safe)):
        doubled = bcns.dbl(v, bits)
        assert bcns.rec((v + error) % bcns.Q, bcns.cross_round(doubled)) == bcns.modular_round(
            doubled
        )
    assert pq.analyze("bcns").failure.log2 == -math.inf


def test_bcns_in_c_rounds_the_edges_alike(native):
    """The public key is chosen so that v[0] lands on each edge."""
    kem, reference = pq.kem("bcns", native), pq.kem("bcns", "reference")
    for number, edge in enumerate(EDGES):
        coins = bytes([number]) * 32
        stream = hashlib.shake_128(coins).digest(3 * 24704)
        s, error = bcns.sample_noise(stream), bcns.sample_noise(stream[2 * 24704 :])[0]
        b = [0] * 1024
        b[-s.index(1, 1)] = (error - edge) % bcns.Q
        assert kem.encaps(pack(b, 32), coins) == reference.encaps(pack(b, 32), coins)


def test_bcns_takes_any_sequence_as_a():
    a = np.arange(1024, dtype=np.uint32)
    assert len({pq.BCNS(a=a), pq.BCNS(a=a.tolist()), pq.BCNS(a=range(1024))}) == 1
    assert len(str(pq.analyze(pq.BCNS(a=a))).splitlines()[0]) < 100
    for bad in (a[1:], [2**32] * 1024, "a", 5, itertools.count()):
        with pytest.raises(pq.ParameterError):
            pq.BCNS(a=bad)


@pytest.mark.parametrize("name", ["bcns", "lwe-kex"])
def test_secrets_are_single_use_and_checked(name):
    kem = pq.kem(name)
    assert isinstance(kem.keygen()[1], pq.SingleUseSecret)
    with pytest.raises(pq.FormatError, match="beyond"):
        kem.import_secret(b"\x70" * kem.sizes.secret_key)
    assert "key derivation" in str(pq.analyze(name))


@pytest.mark.parametrize("dropped", [2, 3, 6])
def test_generalised_reconciliation(dropped):
    """Claims III.1 and III.2, by counting."""
    v, quarter = np.arange(256), 2 ** (dropped - 2)
    key, hint = lwe_kex.round_off(v, dropped, 8), lwe_kex.hint(v, dropped)
    assert len(set(np.bincount(2 * key + hint))) == 1
    for error in range(-quarter, quarter + 1):
        assert (lwe_kex.rec((v + error) % 256, hint, dropped, 8) == key).all()
    assert (lwe_kex.rec((v + quarter + 1) % 256, hint, dropped, 8) != key).any()


def test_lwe_kex_agrees_in_ten_thousand_exchanges():
    kem = pq.kem("lwe-kex")
    assert (kem.sizes.public_key, kem.sizes.ciphertext) == (9984, 9984 + 2)
    for _ in range(10):
        public_keys, secret_keys = kem.keygen_batch(1000)
        keys, ciphertexts = kem.encaps_batch(public_keys)
        assert kem.decaps_batch(secret_keys, ciphertexts) == keys
        assert len(set(keys)) == 1000


def test_lwe_kex_is_the_textbook_product():
    params = pq.LWEKex(n=40, truncated_bits=0, label="another")
    public_key, secret_key = pq.kem(params).keygen()
    a = np.frombuffer(hashlib.shake_128(b"another").digest(6400), "<u4").reshape(40, 40)
    s = np.frombuffer(secret_key.export(), "<i2").reshape(3, 40).T.astype(object)
    error = (
        np.reshape(unpack(public_key, 32), (3, 40)).T - a.astype(object) @ s + 2**31
    ) % 2**32 - 2**31
    assert 2 < error.astype(float).std() < 4.5


@pytest.mark.parametrize(
    ("extracted", "truncated", "log10"),
    [(15, 6, -23.5), (14, 4, -709.8), (16, 0, -228.0), (16, 6, -6.9)],
)
def test_lwe_kex_failure_probabilities(extracted, truncated, log10):
    failure = pq.analyze(pq.LWEKex(extracted_bits=extracted, truncated_bits=truncated)).failure
    assert (failure.log2 * math.log10(2), failure.kind) == (pytest.approx(log10, abs=0.05), "exact")
