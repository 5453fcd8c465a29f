"""Whole exchanges in C against the reference, bit for bit."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import KEM_NAMES, generators, lwe_kex_sets, ml_kem_sets, newhope_sets, saber_sets

import pqlattice as pq
from pqlattice.encoding import pack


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


@given(params=ml_kem_sets() | saber_sets(), count=st.integers(0, 17), rng=generators)
def test_module_sets(native, params, count, rng):
    assert_set_parity(params, native, count, rng)


@given(params=lwe_kex_sets(), count=st.integers(0, 17), rng=generators)
def test_lwe_kex_sets(native, params, count, rng):
    assert_set_parity(params, native, count, rng)


@settings(max_examples=8)
@given(rng=generators)
def test_bcns_at_the_ends_of_its_digits(native, rng):
    edges = [0, 1, 2**10 - 1, 2**10, 2**21 - 2**10, 2**31, 2**32 - 2**21, 2**32 - 2, 2**32 - 1]
    params = pq.BCNS(a=rng.choices(edges[:-1], k=1024))
    assert_set_parity(params, native, 1, rng)
    secret = bytes(rng.choices(rng.choice([[52], [204], [52, 204]]), k=1024))
    ciphertext = pack(rng.choices(rng.sample(edges, 2), k=1024), 32) + rng.randbytes(128)
    first, second = (pq.kem(params, b) for b in ("reference", native))
    assert first.decaps(first.import_secret(secret), ciphertext) == second.decaps(
        second.import_secret(secret), ciphertext
    )


@settings(max_examples=20)
@given(params=saber_sets(), count=st.integers(0, 10), rng=generators)
def test_sabers_lower_layers(native, params, count, rng):
    assert_parity(pq.SaberKE(params, "reference"), pq.SaberKE(params, native), count, rng)
    assert_parity(*(pq.SaberPKE(params, b)._kem for b in ("reference", native)), count, rng)


@pytest.mark.parametrize(
    "params",
    [pq.Saber(), pq.Saber(rank=4, mu=6), pq.Saber(4, 15, 14, 4, 6), pq.Saber(7, 16, 15, 4, 64)],
    ids=str,
)
@pytest.mark.parametrize("sign", [1, -1])
def test_sabers_large_products_fit_its_primes(native, params, sign):
    """Every term of the last coefficient has the greatest size and the same sign."""
    count, q, p = 256 * params.rank, 2**params.log_q, 2**params.log_p
    secret_key = pack([sign * params.mu // 2 % q] * count, params.log_q)
    ciphertext = pack([p // 2] * (count - 1) + [p // 2 + 1], params.log_p) + bytes(
        32 * params.log_t
    )
    first, second = (pq.SaberPKE(params, b) for b in ("reference", native))
    assert first.decrypt(secret_key, ciphertext) == second.decrypt(secret_key, ciphertext)


@pytest.mark.parametrize("count", range(18))
@settings(max_examples=1)
@given(rng=generators)
def test_every_batch_count(native, count, rng):
    assert_set_parity(pq.NewHope(n=128, q=3329, k=4), native, count, rng)


@pytest.mark.parametrize(
    "params",
    [
        *KEM_NAMES,
        pq.MLKEM(k=11),
        pq.MLKEM(k=6, q=15361, du=14),
        pq.Saber(rank=9),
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


@settings(max_examples=80)
@given(params=newhope_sets(largest_log_n=8) | ml_kem_sets() | saber_sets(), rng=generators)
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
    if not kems[0].single_use:
        secret_key = damaged(secret_key)
        assert outcome(kems[0].decaps, secret_key, ciphertext) == outcome(
            kems[1].decaps, secret_key, ciphertext
        )
    first, second = (
        (
            outcome(k.encaps, public_key, coins),
            outcome(k.decaps, k.import_secret(secret), ciphertext),
        )
        for k in kems
    )
    assert first == second
