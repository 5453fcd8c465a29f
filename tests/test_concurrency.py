"""Threads, processes and long runs: right answers, fresh randomness and steady memory."""

import multiprocessing
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import pytest

import pqlattice as pq

KEMS = ["newhope", "bcns", "saber", "ml-kem-512", pq.LWEKex(n=64)]


def kem_outputs(kem):
    public_key, secret_key = kem.keygen()
    key, ciphertext = kem.encaps(public_key)
    assert kem.decaps(secret_key, ciphertext) == key
    public_keys, secret_keys = kem.keygen_batch(9)
    keys, ciphertexts = kem.encaps_batch(public_keys)
    assert kem.decaps_batch(secret_keys, ciphertexts) == keys
    return [public_key, key, *public_keys, *keys]


def ake_outputs(ake, alice, bob):
    message, pending = ake.initiate(alice, bob.public)
    key, reply = ake.respond(bob, alice.public, message)
    assert ake.finish(pending, reply) == key
    return [message, reply, key, ake.keygen("carol").seed]


def outputs(shared):
    kems, ake, sampler = shared
    everything = [value for kem in kems for value in kem_outputs(kem)]
    return [*everything, *ake_outputs(*ake), sampler.sample(40).tobytes()]


@pytest.fixture(scope="module")
def shared():
    ake = pq.ake("ake15-rs-1")
    objects = (
        list(map(pq.kem, KEMS)),
        (ake, ake.keygen("alice"), ake.keygen("bob")),
        pq.GaussianSampler(9),
    )
    outputs(objects)  # anything buffered now would be inherited
    return objects


def assert_all_differ(runs):
    values = [value for run in runs for value in run]
    assert len(set(values)) == len(values) > 100


def test_threads_share_every_object(shared):
    with ThreadPoolExecutor(8) as pool:
        assert_all_differ(pool.map(outputs, [shared] * 32))


def test_threads_share_prepared_keys_and_a_seeded_sampler():
    kem, sampler = pq.kem("saber"), pq.GaussianSampler(1e9, seed=1)
    public_key, secret_key = kem.keygen()
    public_key, secret_key = kem.prepare_public_key(public_key), kem.prepare_secret_key(secret_key)

    def work(_):
        keys, ciphertexts = kem.encaps_batch([public_key] * 20)
        assert kem.decaps_batch([secret_key] * 20, ciphertexts) == keys
        return sampler.sample(1000).tolist()

    with ThreadPoolExecutor(8) as pool:
        samples = sorted(x for run in pool.map(work, range(32)) for x in run)
    assert samples == sorted(pq.GaussianSampler(1e9, seed=1).sample(32_000))


def test_threads_get_the_same_estimates():
    def report(name):
        return pq.analyze(name, ["bdd", "bdd_mitm_hybrid"]).to_dict()

    names = ["jarjar", "lightsaber", "ake15-1"] * 3
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(report, names)) == list(map(report, names))


@pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork:DeprecationWarning")
def test_forked_children_inherit_objects_but_not_randomness(shared):
    context = multiprocessing.get_context("fork")
    results = context.SimpleQueue()
    children = [context.Process(target=lambda: results.put(outputs(shared))) for _ in range(3)]
    for child in children:
        child.start()
    assert_all_differ([outputs(shared), *(results.get() for _ in children)])
    for child in children:
        child.join()


def test_spawned_children_get_pickled_objects(shared):
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert_all_differ([outputs(shared), *pool.map(outputs, [shared] * 4)])


LONG_RUN = """
import sys, pqlattice as pq
from pathlib import Path

def resident():
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096

def run(rounds):
    for _ in range(rounds):
        for kem in kems:
            for _ in range(100):
                public_key, secret_key = kem.keygen()
                kem.decaps(secret_key, kem.encaps(public_key)[1])
            public_keys, secret_keys = kem.keygen_batch(400)
            kem.decaps_batch(secret_keys, kem.encaps_batch(public_keys)[1])
        for _ in range(20):
            _, ciphertext = kem.encaps(kem.prepare_public_key(public_key))
            kem.decaps(kem.prepare_secret_key(secret_key), ciphertext)
        alice = ake.keygen("alice")
        message, pending = ake.initiate(alice, bob.public)
        ake.finish(pending, ake.respond(bob, alice.public, message)[1])

kems, ake = [pq.kem("jarjar"), pq.kem("ml-kem-512")], pq.ake("ake15-rs-1")
bob = ake.keygen("bob")
run(5)
before = resident()
run(int(sys.argv[1]) // 1000)
print(resident() - before)
"""


@pytest.mark.skipif(not Path("/proc/self/statm").exists(), reason="it reads Linux's /proc")
@pytest.mark.parametrize("count", [20_000, pytest.param(1_000_000, marks=pytest.mark.slow)])
def test_memory_does_not_grow(count):
    run = subprocess.run(
        [sys.executable, "-c", LONG_RUN, str(count)], capture_output=True, check=True
    )
    assert int(run.stdout) < 2**20
