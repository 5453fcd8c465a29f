"""Whole exchanges in C against the reference, bit for bit."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import generators, newhope_sets

import pqlattice as pq


def transcript(kem, count, rng):
    coins = rng.randbytes(count * kem.keygen_coins_size)
    public_keys, secret_keys = kem.keygen_batch(count, coins)
    exported = [secret.export() if kem.single_use else secret for secret in secret_keys]
    keys, ciphertexts = kem.encaps_batch(public_keys, rng.randbytes(count * kem.encaps_coins_size))
    # Every third ciphertext meets the wrong secret, which puts the decoder on arbitrary points.
    mixed = [ciphertexts[i - (i % 3 == 2)] for i in range(count)]
    return public_keys, exported, keys, ciphertexts, kem.decaps_batch(secret_keys, mixed)


def assert_parity(reference, kem, count, rng):
    state = rng.getstate()
    expected = transcript(reference, count, rng)
    rng.setstate(state)
    assert transcript(kem, count, rng) == expected
    assert [len(column) for column in expected] == [count] * 5


def assert_set_parity(params, backend, count, rng):
    assert_parity(pq.kem(params, "reference"), pq.kem(params, backend), count, rng)


@settings(max_examples=60)
@given(params=newhope_sets(), count=st.integers(0, 17), rng=generators)
def test_newhope_sets(native, params, count, rng):
    assert_set_parity(params, native, count, rng)


@pytest.mark.parametrize("count", range(18))
@settings(max_examples=1)
@given(rng=generators)
def test_every_batch_count(native, count, rng):
    assert_set_parity(pq.NewHope(n=128, q=3329, k=4), native, count, rng)


@pytest.mark.parametrize(
    "params",
    [
        *pq.names(),
        pq.NewHope(4096, 40961, 9),
        pq.NewHope(2048, 61441, 40),
        pq.NewHope(8, 65521, 4096),
    ],
    ids=str,
)
@settings(max_examples=1)
@given(rng=generators)
def test_named_and_extreme_sets(native, params, rng):
    assert_set_parity(params, native, 3, rng)


@settings(max_examples=10)
@given(params=newhope_sets(largest_log_n=8), count=st.integers(0, 17), rng=generators)
def test_cached_a(native, params, count, rng):
    seed = rng.randbytes(32)
    assert_parity(*(pq.kem(params, b).reuse_a(seed) for b in ("reference", native)), count, rng)


@given(params=newhope_sets(largest_log_n=8), rng=generators)
def test_damaged_messages_are_treated_alike(native, params, rng):
    def outcome(operation, *arguments):
        try:
            return operation(*arguments)
        except pq.FormatError as error:
            return str(error)

    def damaged(message):
        message = bytearray(message)
        message[rng.randrange(len(message))] = rng.choice([255, rng.randrange(256)])
        return message

    kems = pq.kem(params, "reference"), pq.kem(params, native)
    coins = rng.randbytes(kems[0].encaps_coins_size)
    public_key, secret_key = kems[1].keygen(rng.randbytes(kems[0].keygen_coins_size))
    secret = secret_key.export() if kems[0].single_use else secret_key
    public_key, ciphertext = damaged(public_key), damaged(kems[1].encaps(public_key, coins)[1])
    first, second = (
        (
            outcome(k.encaps, public_key, coins),
            outcome(k.decaps, k.import_secret(secret), ciphertext),
        )
        for k in kems
    )
    assert first == second
