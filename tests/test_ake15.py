"""The AKE15 exchange: agreement between backends, its noise, and misuse."""

import copy
import math
import pickle
import random
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import AKE_NAMES

import pqlattice as pq
from pqlattice import estimators
from pqlattice.encoding import pack
from pqlattice.estimators.authenticated_failure import log_coefficient_failure, log_even_moments
from pqlattice.ring import nearest_ntt_prime
from pqlattice.samplers.sampler import METHODS
from pqlattice.schemes.ake15 import Steps, cha, mod2

SMALL = pq.AKE15(n=64, q=nearest_ntt_prime(2**44, 128), alpha=3.4, gamma=3.4, beta=2000)
REJECTING = SMALL.replace(tau=12, beta=13000)


def transcript(params, backend, coins=b"", sampler="auto"):
    ake = pq.ake(params, backend, sampler)
    c = [(bytes([i]) + coins).ljust(32) for i in range(4)]
    alice, bob = ake.keygen("alice", c[0]), ake.keygen("bob", c[1])
    message, pending = ake.initiate(alice, bob.public, c[2])
    key, reply = ake.respond(bob, alice.public, message, c[3])
    return alice.public.data, message, reply, key, ake.finish(pending, reply)


@cache
def reference_transcript(name):
    return transcript(name, "reference")


@pytest.mark.parametrize("name", AKE_NAMES)
def test_named_sets_agree_on_every_backend(name, native):
    public_key, message, reply, key, other_key = got = transcript(name, native)
    assert got == reference_transcript(name)
    assert key == other_key
    sizes = pq.parameters(name).sizes()
    assert (len(public_key), len(message)) == (sizes.public_key, sizes.first_message)
    assert (len(reply), len(key)) == (sizes.ciphertext, sizes.key)


@pytest.mark.parametrize("name", AKE_NAMES)
def test_a_wrong_static_key_or_identity_gives_different_keys(name):
    ake = pq.ake(name)
    alice, bob, mallory = ake.keygen("alice"), ake.keygen("bob"), ake.keygen("bob")
    renamed = pq.StaticPublicKey(ake.params, "carol", alice.public.data)
    for responder, initiator in ((mallory, alice.public), (bob, mallory.public), (bob, renamed)):
        message, pending = ake.initiate(alice, bob.public)
        key, reply = ake.respond(responder, initiator, message)
        assert ake.finish(pending, reply) != key


@settings(max_examples=25)
@given(
    n=st.sampled_from([64, 128]),
    bits=st.sampled_from([18, 31, 47, 48, 63, 64, 65, 73, 74, 99, 100, 124, 125]),
    tau=st.sampled_from([None, 12]),
    coins=st.binary(max_size=8),
)
def test_custom_sets_at_the_edges_of_each_limb_count(native, n, bits, tau, coins):
    q = nearest_ntt_prime(2**bits - 2**15, 2 * n)
    params = pq.AKE15(n, q, 1.5, 1.1, min(q / 64.1, 2e11 if tau else 1e17), tau)
    assert transcript(params, native, coins) == transcript(params, "reference", coins)


def test_the_largest_ring_with_extreme_coefficients(native):
    params = pq.AKE15(8192, nearest_ntt_prime(2**125 - 2**21, 2**14), 3, 3, 3)
    reference = Steps(params, "constant-time")
    message, outputs = pack([params.q - 1] * params.n, 125), []
    for steps in (reference, reference.native(native)):
        big, challenge = steps.receive(message, "message"), steps.challenge(bytes(32))
        outputs.append(steps.agree((big, challenge, big), (big, challenge, big), bytes(32), None))
    assert outputs[0] == outputs[1]


def test_h1_skips_elements_that_have_no_inverse(native):
    reference = Steps(pq.AKE15(64, 257, 1, 1, 1), "constant-time")
    seeds = [bytes([i]) * 32 for i in range(20)]
    first = [reference.ring.ntt(reference.gamma.sample(seed, 0, 64)[0]) for seed in seeds]
    assert not all(map(all, first))
    outputs = []
    for steps in (reference, reference.native(native)):
        _, s = steps.commit(True, bytes(32))
        sides = [(s, steps.challenge(seed), s) for seed in seeds]
        outputs.append([steps.agree(side, side, bytes(32), None) for side in sides])
    assert outputs[0] == outputs[1]
    assert all(all(reference.challenge(seed).transform) for seed in seeds)


@pytest.mark.parametrize("sampler", METHODS)
def test_the_sampler_changes_only_the_ephemeral_noise(native, sampler):
    params = SMALL.replace(beta=300)
    got, default = transcript(params, native, sampler=sampler), transcript(params, native)
    assert got == transcript(params, "reference", sampler=sampler)
    assert got[3] == got[4]
    assert got[0] == default[0]
    assert (got[1] == default[1]) == (sampler == "constant-time")


@pytest.mark.parametrize("q", [17, 97, 257])
def test_reconciliation_tolerates_a_quarter_of_q(q):
    errors = range(-(q // 4), q // 4 + 1, 2)
    assert all(mod2(v + e, cha(v, q), q) == mod2(v, cha(v, q), q) for v in range(q) for e in errors)
    assert any(mod2(v + q // 4 + 2, cha(v, q), q) != mod2(v, cha(v, q), q) for v in range(q))


def test_rejection_sampling_accepts_at_the_right_rate_and_removes_the_shift():
    params = pq.AKE15(8, nearest_ntt_prime(2**30, 16), 2, 2, beta=150, tau=12)
    steps, rng = Steps(params, "cdt"), random.Random(1)
    _, static = steps.commit(True, bytes(32))
    c = steps.challenge(bytes(32))
    halves = static.samples[:8], static.samples[8:]
    v = np.array([x for f in halves for x in steps.ring.centre(steps._times(c.transform, f))])
    draws = [steps.commit(False, rng.randbytes(32))[1] for _ in range(3000)]
    kept = [v + r.samples for r in draws if steps.accepts(static, c, r, rng.randbytes(32))]
    assert len(kept) / len(draws) == pytest.approx(math.exp(-params.log_tries), abs=0.03)
    length, error = np.linalg.norm(v), params.beta / math.sqrt(len(kept))
    assert length > 6 * error
    assert abs(np.mean(np.array(kept) @ v) / length) < 3 * error


@pytest.mark.parametrize("name", ["ake15-1", "ake15-4", "ake15-rs-3"])
def test_the_error_has_the_variance_of_its_formula(name):
    p = pq.parameters(name)
    bracket = p.beta**2 + (0 if p.tau else p.n * (p.alpha * p.gamma) ** 2)
    variance = 2 * p.n * bracket**2 + 2 * p.beta**2 * (p.n * p.gamma**2 if p.tau else 1)
    assert log_even_moments(p.failure_model())[:2] == pytest.approx([0, math.log(variance)])


@pytest.mark.parametrize(
    ("q", "beta", "tau"), [(370_000, 20, None), (620_000, 1, None), (2**31, 3000, 12)]
)
def test_the_failure_bound_lies_a_little_above_real_failures(q, beta, tau):
    params = pq.AKE15(64, nearest_ntt_prime(q, 128), 3 if beta == 1 else 2, 2, beta, tau)
    runs = [transcript(params, "auto", i.to_bytes(2)) for i in range(1500)]
    measured = sum(run[3] != run[4] for run in runs) / len(runs)
    bound = 64 * math.exp(log_coefficient_failure(params.failure_model()))
    assert bound / 40 < measured < bound < 1


def test_report_compares_with_the_claim_and_says_what_leaks():
    weak, strong = pq.analyze("ake15-1"), pq.analyze("ake15-4")
    assert weak.to_dict()["static_key"]["claimed_bits"] == "80"
    assert weak.static_key["log2_leak"] == pytest.approx(0)
    assert "not hidden" in str(weak)
    assert "not hidden" not in str(strong)
    distance = math.erf(1 / (math.sqrt(8) * strong.static_key["beta_over_shift"]))
    assert strong.static_key["log2_leak"] == pytest.approx(math.log2(distance))
    assert pq.analyze(SMALL).static_key["claimed_bits"] is None
    assert estimators.failure_probability(SMALL.failure_model()).kind == "bound"


@pytest.mark.parametrize("params", [SMALL, REJECTING])
def test_a_pending_exchange_works_once_and_survives_a_refusal(params, backend):
    ake = pq.ake(params, backend)
    alice, bob = ake.keygen("alice"), ake.keygen("bob")
    message, pending = ake.initiate(alice, bob.public)
    key, reply = ake.respond(bob, alice.public, message)
    with pytest.raises(pq.FormatError, match="Coefficient 0 of the first message"):
        ake.respond(bob, alice.public, b"\xff" * len(message))
    with pytest.raises(pq.FormatError, match="Coefficient 0 of the reply"):
        ake.finish(pending, b"\xff" * len(reply))
    with pytest.raises(pq.FormatError, match="bytes long"):
        ake.finish(pending, reply[1:])
    for duplicate in (copy.copy, pickle.dumps):
        with pytest.raises(pq.SecretReuseError):
            duplicate(pending)
    assert ake.finish(pending, reply) == key
    with pytest.raises(pq.SecretReuseError):
        ake.finish(pending, reply)


def test_keys_move_between_backends_and_processes_but_not_between_sets(native):
    slow, fast = pq.ake(SMALL, "reference"), pickle.loads(pickle.dumps(pq.ake(SMALL, native)))
    alice, bob = fast.keygen("alice"), pickle.loads(pickle.dumps(slow.keygen("bob")))
    message, pending = slow.initiate(alice, bob.public)
    key, reply = fast.respond(bob, copy.copy(alice.public), message)
    with pytest.raises(pq.FormatError, match="another parameter set or backend"):
        fast.finish(pending, reply)
    assert slow.finish(pending, reply) == key
    with pytest.raises(pq.FormatError, match="belongs to"):
        pq.ake(REJECTING).initiate(alice, bob.public)
    with pytest.raises(pq.FormatError, match="must be a StaticPublicKey"):
        fast.initiate(alice, bob)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pq.kem("ake15-1"), "pq.ake"),
        (lambda: pq.ake("saber"), "pq.kem"),
        (lambda: pq.ake(SMALL.replace(q=2**44)), "nearest q"),
        (lambda: pq.ake(SMALL.replace(tau=12, beta=3)), "1000 tries"),
        (lambda: pq.ake("ake15-4", sampler="cdt"), "too large"),
        (lambda: pq.ake(SMALL.replace(n=8), "portable"), "n from 64"),
        (lambda: SMALL.replace(q=2 ^ 44), "2\\*\\*64"),
        (lambda: pq.ake(SMALL).keygen(""), "printable text"),
        (lambda: pq.ake(SMALL).keygen("a\x1b[2J"), "printable text"),
        (lambda: pq.ake(SMALL).keygen("é" * 128), "255 bytes"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(pq.Error, match=message):
        call()
