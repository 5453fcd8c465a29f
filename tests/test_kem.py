"""The KEM's interface: inputs, errors, batches and single-use secrets."""

import copy
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from strategies import KEM_NAMES

import pqlattice as pq

SMALL = pq.NewHope(n=128, q=12289, k=4)


@pytest.fixture
def kem(backend):
    return pq.kem(SMALL, backend)


def unreduced(message):
    return b"\xff\xff" + message[2:]


@pytest.mark.parametrize("name", KEM_NAMES)
def test_exchange_has_the_reported_sizes(name, backend):
    kem, sizes = pq.kem(name, backend), pq.parameters(name).sizes()
    public_key, secret_key = kem.keygen()
    key, ciphertext = kem.encaps(public_key)
    secret = secret_key.export() if kem.single_use else secret_key
    assert list(map(len, (public_key, secret, ciphertext, key))) == list(vars(sizes).values())
    assert kem.decaps(secret_key, ciphertext) == key
    assert kem.keygen()[0] != public_key
    assert kem.encaps(public_key)[0] != key


@pytest.mark.parametrize(
    "convert",
    [
        bytearray,
        memoryview,
        lambda data: np.frombuffer(data, np.uint8),
        lambda data: np.repeat(np.frombuffer(data, np.uint8), 2)[::2],
    ],
)
def test_any_buffer_of_bytes_works(kem, convert):
    coins = bytes(range(64))
    public_key, secret_key = kem.keygen(convert(coins))
    assert public_key == kem.keygen(coins)[0]
    key, ciphertext = kem.encaps(convert(public_key), convert(coins[:32]))
    assert (key, ciphertext) == kem.encaps(public_key, coins[:32])
    assert kem.encaps_batch([convert(public_key)], convert(coins[:32])) == ([key], [ciphertext])
    assert kem.decaps(secret_key, convert(ciphertext)) == key


@pytest.mark.parametrize(
    ("public_key", "message"),
    [
        (bytes(10), "256 bytes long, not 10"),
        ("00" * 256, "bytes.fromhex"),
        (None, "not NoneType"),
        (256, "not int"),
        (np.zeros(32, np.int64), "uint8"),
        (b"\xff" * 256, "Coefficient 0 of the public key is 16383, but must be below q = 12289"),
    ],
    ids=range(6),
)
def test_bad_public_keys(kem, public_key, message):
    with pytest.raises(pq.FormatError, match=message):
        kem.encaps(public_key)
    with pytest.raises(pq.FormatError, match=f"Item 9 of the batch.*{message}"):
        kem.encaps_batch([bytes(256)] * 9 + [public_key])


def test_stray_top_bits_of_a_2015_key_are_refused(backend):
    with pytest.raises(pq.FormatError, match="Coefficient 1023"):
        pq.kem("newhope-2015", backend).encaps(bytes(2047) + b"\x40")


def test_empty_coins_are_not_random_coins(kem):
    with pytest.raises(pq.FormatError, match="64 bytes long, not 0"):
        kem.keygen(b"")


def test_batches_equal_single_calls(kem):
    coins = [bytes([i]) * 64 for i in range(10)]
    public_keys, secret_keys = kem.keygen_batch(np.int64(10), coins)
    assert public_keys == [kem.keygen(c)[0] for c in coins]
    keys, ciphertexts = kem.encaps_batch(np.array(public_keys), [c[:32] for c in coins])
    assert (keys[-1], ciphertexts[-1]) == kem.encaps(public_keys[-1], coins[-1][:32])
    assert kem.decaps_batch(secret_keys[:4], ciphertexts[:4]) == keys[:4]
    assert kem.decaps_batch(secret_keys[5::2], iter(ciphertexts[5::2])) == keys[5::2]
    assert kem.decaps_batch([secret_keys[4]], [ciphertexts[4]]) == [keys[4]]
    assert kem.decaps(secret_keys[6], ciphertexts[6]) == keys[6]
    assert [secret.used for secret in secret_keys] == [True] * 8 + [False, True]
    assert pickle.loads(pickle.dumps(keys)) == keys
    assert bytes(keys) == b"".join(keys)


def test_bad_batches(kem):
    with pytest.raises(pq.FormatError, match="one public key for each item"):
        kem.encaps_batch(bytes(256))
    with pytest.raises(pq.FormatError, match="2 items, but 1 strings of coins"):
        kem.keygen_batch(2, [bytes(64)])
    with pytest.raises(pq.ParameterError, match="too large"):
        kem.keygen_batch(10**9)
    with pytest.raises(pq.ParameterError, match="count is -1"):
        kem.keygen_batch(-1)


def test_a_secret_works_once(kem):
    public_key, secret_key = kem.keygen()
    key, ciphertext = kem.encaps(public_key)
    exported = secret_key.export()
    assert kem.decaps(secret_key, ciphertext) == key
    for reuse in (lambda: kem.decaps(secret_key, ciphertext), secret_key.export):
        with pytest.raises(pq.SecretReuseError):
            reuse()
    with pytest.raises(pq.FormatError, match="import_secret"):
        kem.decaps(exported, ciphertext)
    assert pq.kem(SMALL).decaps(kem.import_secret(exported), ciphertext) == key
    with pytest.raises(pq.FormatError, match="at or above q"):
        kem.import_secret(unreduced(exported))


def test_a_secret_does_not_copy_or_print(kem):
    secrets = kem.keygen_batch(2)[1]
    for secret in (kem.keygen()[1], secrets, secrets[0]):
        for duplicate in (copy.copy, copy.deepcopy, pickle.dumps):
            with pytest.raises(pq.SecretReuseError):
                duplicate(secret)
        assert len(repr(secret)) < 30


@pytest.mark.parametrize("container", [lambda secrets: secrets, list])
def test_a_refused_call_consumes_nothing(kem, container):
    public_keys, secrets = kem.keygen_batch(10)
    keys, ciphertexts = kem.encaps_batch(public_keys)
    assert kem.decaps(secrets[9], ciphertexts[9]) == keys[9]
    refusals = [
        ("Item 9.*has been used", secrets, ciphertexts),
        ("Item 8.*Coefficient 0", secrets[:9], [*ciphertexts[:8], unreduced(ciphertexts[8])]),
        ("3 items, but 9 secret keys", secrets[:9], ciphertexts[:3]),
        ("Item 1.*has been used", [secrets[0]] * 2, ciphertexts[:2]),
    ]
    for message, secret_keys, messages in refusals:
        with pytest.raises(pq.Error, match=message):
            kem.decaps_batch(container(secret_keys), messages)
    for ciphertext in (ciphertexts[0][1:], unreduced(ciphertexts[0])):
        with pytest.raises(pq.FormatError):
            kem.decaps(secrets[0], ciphertext)
    with pytest.raises(pq.FormatError, match="belongs to"):
        pq.kem(SMALL.replace(k=5)).decaps_batch(container(secrets[:9]), ciphertexts[:9])
    assert kem.decaps_batch(container(secrets[:9]), ciphertexts[:9]) == keys[:9]


def test_only_one_thread_gets_each_secret(native):
    kem = pq.kem("newhope", native)
    public_keys, secrets = kem.keygen_batch(300)
    keys, ciphertexts = kem.encaps_batch(public_keys)
    barrier = threading.Barrier(4)

    def race(_):
        barrier.wait()
        won = []
        for secret, ciphertext in zip(secrets, ciphertexts, strict=True):
            try:
                won.append(kem.decaps(secret, ciphertext))
            except pq.SecretReuseError:
                continue
        return won

    with ThreadPoolExecutor(4) as pool:
        assert sorted(key for won in pool.map(race, range(4)) for key in won) == sorted(keys)


def test_cached_a_works_with_ordinary_peers(kem):
    cached = pickle.loads(pickle.dumps(kem.reuse_a(b"s" * 32)))
    assert cached.backend == kem.backend
    assert {key[-32:] for key in cached.keygen_batch(3)[0]} == {b"s" * 32}
    assert kem.reuse_a().keygen()[0][-32:] != kem.reuse_a().keygen()[0][-32:]
    for server, client in [(cached, kem), (kem, cached), (cached, cached)]:
        public_key, secret_key = server.keygen()
        key, ciphertext = client.encaps(public_key)
        assert server.decaps(secret_key, ciphertext) == key


def test_only_auto_chooses_a_backend(native):
    assert pq.kem("newhope").backend == pq.backends()[-1]
    wide = pq.NewHope(n=64, q=786433)
    kem = pq.kem(wide)
    public_key, secret_key = kem.keygen()
    key, ciphertext = kem.encaps(public_key)
    assert (kem.backend, kem.decaps(secret_key, ciphertext)) == ("reference", key)
    with pytest.raises(pq.BackendError, match=r"q < 2\^16"):
        pq.kem(wide, native)


def test_a_missing_backend_is_refused(monkeypatch):
    monkeypatch.setattr("pqlattice._native.backends", lambda: ("reference", "portable"))
    with pytest.raises(pq.BackendError, match="processor lacks"):
        pq.kem("newhope", "AVX-512")


def test_a_set_without_an_ntt_is_estimable_but_does_not_run():
    params = pq.NewHope(q=12000)
    assert pq.analyze(params).core_svp.primal.beta > 967
    with pytest.raises(pq.ParameterError, match=r"12000 % 2048 == 1760.*nearest q.*12289"):
        pq.kem(params)
