"""What is particular to Saber and ML-KEM: key checks, prepared keys and Saber's lower layers."""

import pickle

import pytest
from cryptography.hazmat.primitives.asymmetric import mlkem

import pqlattice as pq


@pytest.mark.parametrize(
    ("name", "private", "public"),
    [
        ("ml-kem-768", mlkem.MLKEM768PrivateKey, mlkem.MLKEM768PublicKey),
        ("ml-kem-1024", mlkem.MLKEM1024PrivateKey, mlkem.MLKEM1024PublicKey),
    ],
)
def test_exchanges_with_the_cryptography_package(backend, name, private, public):
    kem, theirs = pq.kem(name, backend), private.generate()
    key, ciphertext = kem.encaps(theirs.public_key().public_bytes_raw())
    assert theirs.decapsulate(ciphertext) == key

    public_key, secret_key = kem.keygen()
    key, ciphertext = public.from_public_bytes(public_key).encapsulate()
    assert kem.decaps(secret_key, ciphertext) == key


def test_only_the_standard_sets_carry_its_name():
    assert pq.analyze(pq.MLKEM()).name == "ml-kem-768"
    assert "ml-kem" not in str(pq.analyze(pq.MLKEM(dv=5))).lower()


def test_ml_kem_checks_its_keys(backend):
    kem = pq.kem("ml-kem-512", backend)
    public_key, secret_key = kem.keygen()
    ciphertext = kem.encaps(public_key)[1]
    at_q = b"\x01\x0d" + public_key[2:]
    for call in (kem.encaps, kem.prepare_public_key):
        with pytest.raises(pq.FormatError, match="Coefficient 0 of the public key is 3329"):
            call(at_q)
    with pytest.raises(pq.FormatError, match=r"Item 8 .*3329"):
        kem.encaps_batch([public_key] * 8 + [at_q])

    damaged = secret_key[:-40] + bytes(8) + secret_key[-32:]
    for call in (kem.prepare_secret_key, lambda key: kem.decaps(key, ciphertext)):
        with pytest.raises(pq.FormatError, match="secret key is damaged"):
            call(damaged)
    with pytest.raises(pq.FormatError, match=r"Item 1 .*damaged"):
        kem.decaps_batch([secret_key, damaged], [ciphertext] * 2)
    with pytest.raises(pq.FormatError, match=r"Item 1 .*1632 bytes long, not 800"):
        kem.decaps_batch([secret_key, public_key], [ciphertext] * 2)


def test_saber_refuses_a_secret_that_is_not_small(backend):
    kem = pq.kem("lightsaber", backend)
    secret_key = b"\x06\x00" + kem.keygen()[1][2:]
    with pytest.raises(pq.FormatError, match="beyond ±5"):
        kem.decaps(secret_key, bytes(736))


@pytest.mark.parametrize("name", ["lightsaber", "ml-kem-512"])
def test_every_byte_of_a_ciphertext_counts(native, name):
    kem = pq.kem(name, native)
    public_key, secret_key = kem.keygen()
    key, ciphertext = kem.encaps(public_key)
    corrupted = [
        ciphertext[:i] + bytes([x ^ 1]) + ciphertext[i + 1 :] for i, x in enumerate(ciphertext)
    ]
    keys = kem.decaps_batch([secret_key] * len(corrupted), corrupted)
    assert len({key, *keys}) == len(corrupted) + 1


@pytest.mark.parametrize("name", ["lightsaber", "ml-kem-512"])
def test_prepared_keys_give_the_same_bytes(backend, name):
    kem, other = pq.kem(name, backend), pq.kem(name)
    public_keys, secret_keys = kem.keygen_batch(2)
    public = [kem.prepare_public_key(key) for key in public_keys] * 5
    secret = [kem.prepare_secret_key(key) for key in secret_keys] * 5
    coins = [bytes([i]) * 32 for i in range(10)]
    keys, ciphertexts = other.encaps_batch([*public_keys] * 5, coins)

    for runner in (kem, other):
        assert runner.encaps(public[1], coins[1]) == (keys[1], ciphertexts[1])
        assert runner.decaps(secret[1], ciphertexts[1]) == keys[1]
        assert runner.encaps_batch(public, coins) == (keys, ciphertexts)
        assert runner.decaps_batch(secret, ciphertexts) == keys
    assert kem.decaps_batch([secret[0], secret_keys[1]], ciphertexts[:2]) == keys[:2]
    assert pickle.loads(pickle.dumps(public[0])) == public_keys[0]
    with pytest.raises(pq.FormatError, match="bytes long"):
        kem.decaps(public[0], ciphertexts[0])
    with pytest.raises(pq.FormatError, match="2 items, but 10 secret keys"):
        kem.decaps_batch(secret, ciphertexts[:2])


def test_a_prepared_key_is_not_expanded_again(monkeypatch):
    kem = pq.kem("ml-kem-512", "reference")
    public_key, secret_key = kem.keygen()
    public_key, secret_key = kem.prepare_public_key(public_key), kem.prepare_secret_key(secret_key)
    monkeypatch.delattr("pqlattice.schemes.ml_kem.KPKE.matrix")
    key, ciphertext = kem.encaps(public_key)
    assert kem.decaps(secret_key, ciphertext) == key


def test_options_of_one_family_are_refused_for_another():
    with pytest.raises(pq.ParameterError, match="keys to prepare"):
        pq.kem("newhope").prepare_public_key(bytes(1824))
    with pytest.raises(pq.ParameterError, match="Only NewHope"):
        pq.kem("saber").reuse_a()
    with pytest.raises(pq.ParameterError, match="not a Saber set"):
        pq.SaberKE("newhope")


@pytest.mark.parametrize(
    "params", ["saber", pq.Saber(rank=1, log_q=15, log_p=12, log_t=3)], ids=str
)
def test_sabers_key_exchange(backend, params):
    exchange = pickle.loads(pickle.dumps(pq.SaberKE(params, backend)))
    public_key, secret_key = exchange.keygen()
    key, reply = exchange.encaps(public_key)
    assert len(reply) == pq.parameters(params).sizes().ciphertext - 32
    assert exchange.decaps(secret_key, reply) == key
    with pytest.raises(pq.SecretReuseError):
        exchange.decaps(secret_key, reply)


def test_sabers_encryption_is_the_one_in_its_kem(backend):
    pke = pickle.loads(pickle.dumps(pq.SaberPKE("saber", backend)))
    coins, messages = bytes(range(96)), [bytes([i]) * 32 for i in range(3)]
    public_key, secret_key = pke.keygen(coins[:64])
    assert pq.kem("saber").keygen(coins)[1].startswith(secret_key + public_key)
    ciphertexts = pke.encrypt_batch([public_key] * 3, messages, coins)
    assert ciphertexts[1] == pke.encrypt(public_key, messages[1], coins[32:64])
    assert pke.decrypt_batch([secret_key] * 3, ciphertexts) == messages
    assert pke.encrypt(public_key, messages[0]) != pke.encrypt(public_key, messages[0])
    with pytest.raises(pq.FormatError, match="message must be 32 bytes long, not 5"):
        pke.encrypt(public_key, b"hello")


@pytest.mark.parametrize(
    "params", [pq.Saber(rank=1, log_q=18, log_p=14), pq.MLKEM(k=1, q=65537, du=16)], ids=str
)
def test_wide_moduli_run_in_python(params):
    kem = pq.kem(params)
    public_key, secret_key = kem.keygen()
    key, ciphertext = kem.encaps(public_key)
    assert (kem.backend, kem.decaps(secret_key, ciphertext)) == ("reference", key)


def test_c_and_python_agree_on_sabers_limit(native):
    assert pq.kem(pq.Saber(8, 16, 12, 4, 58), native).keygen()
    with pytest.raises(pq.BackendError, match=r"rank \* mu \* q"):
        pq.kem(pq.Saber(8, 16, 12, 4, 60), native)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: pq.Saber(mu=7), "even"),
        (lambda: pq.Saber(log_t=10), "log_t < log_p"),
        (lambda: pq.MLKEM(du=13), "du is 13, but must be from 1 to 12"),
        (lambda: pq.kem(pq.MLKEM(q=3331)), "nearest q that works is 3329"),
        (lambda: pq.kem(pq.Saber(rank=33)), "rank <= 32"),
    ],
)
def test_bad_sets(make, message):
    with pytest.raises(pq.ParameterError, match=message):
        make()
