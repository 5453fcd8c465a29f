"""The timing tables of AKE15, of handshakes, and of the LWE exchange beside ECDHE."""

from functools import partial
from importlib import import_module

from ..ake import ake
from ..kem import KEM
from ..samplers import GaussianSampler
from ..schemes.ake15 import SETS
from ..schemes.bcns import BCNS
from ..schemes.lwe_kex import LWEKex
from ..timing import ake_trial, interleaved
from . import timings
from .cells import Entry, Ours, Results
from .gao import CHOICES, TLS_CHOICES
from .timings import SINGLE_CALLS, microseconds, stopwatch, time_exchanges


def _without_tls() -> Ours | None:
    """The reason, if the optional packages are missing."""
    try:
        import_module("..tls", __package__)
    except ModuleNotFoundError as missing:
        return Ours(None, note=f"This needs the tls extra: {missing}")
    return None


def _ecdhe() -> list[Entry]:
    from cryptography.hazmat.primitives.asymmetric import ec

    keygen = partial(ec.generate_private_key, ec.SECP256R1())
    agree = partial(keygen().exchange, ec.ECDH(), keygen().public_key())
    pair, shared = (x / 1e3 for x in microseconds({"pair": keygen, "shared": agree}).values())
    return [pair, pair, shared, shared, 2 * pair + shared]


def lwe_kex() -> Results:
    kems = KEM(BCNS(), "auto"), KEM(LWEKex(), "auto")
    fused = Ours(None, note="Our client makes its key in the call that makes its message.")
    rows: dict[str, list[Entry]] = {
        label: [t.keygen / 1e3, t.encaps / 1e3, t.decaps / 1e3, fused, t.exchange / 1e3]
        for label, t in zip(("RLWE", "LWE"), time_exchanges(*kems), strict=True)
    }
    missing = _without_tls()
    rows["ECDHE"] = [missing] * 5 if missing else _ecdhe()
    remark = f"The backend is {kems[0].backend}. ECDHE is P-256 from the cryptography package."
    return Results(rows, [f"{SINGLE_CALLS} {remark}"])


def gao_table_4() -> Results:
    methods = "bernoulli", "rounded-ziggurat"
    rows = {}
    for choice, name in CHOICES.items():
        p = SETS[name]
        draws = [partial(GaussianSampler(p.beta, method).sample, p.n) for method in methods]
        trials = [ake_trial(ake(name, sampler=method)) for method in methods]
        trials += [partial(stopwatch, draw) for draw in draws]
        times = interleaved(dict(enumerate(trials)), timings.SECONDS).values()
        old_run, new_run, old, new = (timing.exchange / 1e3 for timing in times)
        rows[choice] = [old, new, old / new, old_run, new_run, old_run / new_run]
    remark = (
        "A run is both parties' steps, without static key generation, and the sampler named draws "
        f"only the noise of deviation β. The backend is {ake(CHOICES['I']).backend}."
    )
    return Results(rows, [remark])


def gao_handshakes() -> Results:
    suites = {f"AKE15 {choice}": CHOICES[choice] for choice in TLS_CHOICES} | {
        label: label.lower().replace(", ", "-")
        for label in ("DHE, RSA", "ECDHE, RSA", "RLWE, RSA", "RLWE, ECDSA")
    }
    if missing := _without_tls():
        return Results({label: [missing, missing] for label in suites})
    from ..tls import time_handshakes

    costs = time_handshakes(suites.values(), 4 * timings.SECONDS)
    rows = {k: [costs[name].total_ms, costs[name].total_bytes / 1024] for k, name in suites.items()}
    remark = (
        "Ours are whole handshakes of a Python TLS stack, with both ends in one thread and no "
        "network. They use RSA-3072, P-256 and a 3072-bit DH group. The paper's DHE has 1024 bits "
        "and its ECDHE has P-521, both with RSA-2048, and its ECDSA has secp256k1."
    )
    return Results(rows, [remark])
