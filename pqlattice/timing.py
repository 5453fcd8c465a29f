"""Times whole exchanges through the public calls."""

import platform
import re
import statistics
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from .ake import AKE
from .kem import KEM

_Label = TypeVar("_Label")
_Times = TypeVar("_Times", bound=NamedTuple)


class Timing(NamedTuple):
    """Microseconds for each item."""

    keygen: float
    encaps: float
    decaps: float

    @property
    def exchange(self) -> float:
        return sum(self)


def _per_item(count: int, *marks: float) -> Timing:
    return Timing(*((marks[i + 1] - marks[i]) * 1e6 / count for i in range(3)))


def time_single_calls(kem: KEM, rounds: int, prepared: bool = False) -> Timing:
    """Few results are alive at once, as in a server, so that their memory is reused.

    Preparing a key is not timed, since it happens once however often the key is used.
    """
    count, timings = min(rounds, 8), []
    for _ in range(rounds):
        start = time.perf_counter()
        pairs = [kem.keygen() for _ in range(count)]
        keygen = time.perf_counter() - start
        if prepared:
            pairs = [(kem.prepare_public_key(p), kem.prepare_secret_key(s)) for p, s in pairs]
        made = time.perf_counter()
        sent = [kem.encaps(public_key) for public_key, _ in pairs]
        encapsulated = time.perf_counter()
        for (_, secret_key), (_, ciphertext) in zip(pairs, sent, strict=True):
            kem.decaps(secret_key, ciphertext)
        timings.append(_per_item(count, made - keygen, made, encapsulated, time.perf_counter()))
    return Timing(*map(statistics.fmean, zip(*timings, strict=True)))


def time_batch_calls(kem: KEM, count: int) -> Timing:
    start = time.perf_counter()
    public_keys, secret_keys = kem.keygen_batch(count)
    made = time.perf_counter()
    _, ciphertexts = kem.encaps_batch(public_keys)
    encapsulated = time.perf_counter()
    kem.decaps_batch(secret_keys, ciphertexts)
    return _per_item(count, start, made, encapsulated, time.perf_counter())


def ake_trial(ake: AKE) -> Callable[[], Timing]:
    """Its three steps are initiate, respond and finish. The static keys are made once."""
    initiator, responder = ake.keygen("initiator"), ake.keygen("responder")

    def trial() -> Timing:
        start = time.perf_counter()
        message, pending = ake.initiate(initiator, responder.public)
        initiated = time.perf_counter()
        _, reply = ake.respond(responder, initiator.public, message)
        responded = time.perf_counter()
        ake.finish(pending, reply)
        return _per_item(1, start, initiated, responded, time.perf_counter())

    return trial


def trials_for(kem: KEM | AKE, batch: int) -> dict[str, Callable[[], Timing]]:
    """Each way of calling it. The reference's batches are only loops, so it has one."""
    if isinstance(kem, AKE):
        return {"single": ake_trial(kem)}
    if kem.backend == "reference":
        return {"single": partial(time_single_calls, kem, 1)}
    trials: dict[str, Callable[[], Timing]] = {"single": partial(time_single_calls, kem, 16)}
    if not kem.single_use:
        trials["prepared"] = partial(time_single_calls, kem, 16, prepared=True)
    return trials | {"batch": partial(time_batch_calls, kem, batch)}


def interleaved(
    trials: Mapping[_Label, Callable[[], _Times]], seconds: float
) -> dict[_Label, _Times]:
    """Medians over rounds in which the trials take turns, so that load slows all alike."""
    rounds: list[list[_Times]] = []
    deadline = time.perf_counter() + seconds
    while len(rounds) < 3 or time.perf_counter() < deadline:
        rounds.append([trial() for trial in trials.values()])
    return {
        label: type(timings[0])._make(map(statistics.median, zip(*timings, strict=True)))
        for label, timings in zip(trials, zip(*rounds, strict=True), strict=True)
    }


def processor() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return model[1] if model else platform.machine()
