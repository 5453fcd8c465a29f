"""What the authors' own programs give on fixed coins. The data file names each source."""

import hashlib
import json
from pathlib import Path

import pytest

import pqlattice as pq

KNOWN = json.loads(Path(__file__).with_name("known_answers.json").read_text())


@pytest.mark.parametrize("name", KNOWN)
def test_outputs_match_the_authors(name, backend):
    kem = pq.kem(name, backend)
    assert kem.backend == backend
    for case in KNOWN[name]["cases"]:
        public_key, secret_key = kem.keygen(bytes.fromhex(case["keygen_coins"]))
        key, ciphertext = kem.encaps(public_key, bytes.fromhex(case["encaps_coins"]))
        outputs = public_key + (b"" if kem.single_use else secret_key) + ciphertext + key
        assert hashlib.sha256(outputs).hexdigest() == case["sha256"]
        assert kem.decaps(secret_key, ciphertext) == key
        if "rejection_key" in case:
            corrupted = bytearray(ciphertext)
            corrupted[case["flip_byte"]] ^= case["flip_mask"]
            for secret in (secret_key, kem.prepare_secret_key(secret_key)):
                assert kem.decaps(secret, corrupted).hex() == case["rejection_key"]
