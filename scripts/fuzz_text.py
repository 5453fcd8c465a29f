"""Fuzz everything that reads users' text or files, with atheris: fuzz_text.py -max_total_time=600

Any exception but pq.Error is a finding, and so is an input that takes over the -timeout.
"""

import contextlib
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["pqlattice"]):
    import pqlattice as pq
    from pqlattice import commands, inputs
    from pqlattice.ake.keys import as_identity

WORDS = (
    *(
        "2^",
        "**",
        "sqrt(",
        "pi",
        ")",
        "(",
        "-",
        "/",
        "*",
        "1e",
        "0x",
        ".",
        "_",
        "⁻",
        "³",
        " ",
        ":",
        "=",
    ),
    *("0", "1", "3", "8", "64", "308", "8192", "12289", "inf", "nan", "none"),
    *("gaussian", "gaussian-alpha", "gaussian-width", "binomial", "uniform", "sparse", "ternary"),
)
FOLDER = tempfile.TemporaryDirectory()
FILE = Path(FOLDER.name, "file")
KEY = pq.ake(pq.AKE15(64, 12289, 1, 1, 1)).keygen("alice", bytes(32))


def saved(key: pq.StaticKey | pq.StaticPublicKey) -> bytes:
    key.save(FILE, overwrite=True)
    return FILE.read_bytes()


KEY_FILES = {pq.StaticKey: saved(KEY), pq.StaticPublicKey: saved(KEY.public)}


def text(data: atheris.FuzzedDataProvider) -> str:
    pieces = [
        data.PickValueInList(list(WORDS)) if data.ConsumeInt(1) > -100 else data.ConsumeUnicode(4)
        for _ in range(data.ConsumeIntInRange(0, 8))
    ]
    return "".join(pieces)


def read_key_file(data: atheris.FuzzedDataProvider) -> None:
    kind = data.PickValueInList(list(KEY_FILES))
    contents = bytearray(KEY_FILES[kind])
    for _ in range(data.ConsumeIntInRange(1, 3)):
        start = data.ConsumeIntInRange(0, len(contents))
        end = start + data.ConsumeIntInRange(0, 24)
        contents[start:end] = (
            text(data).encode(errors="replace") if data.ConsumeBool() else data.ConsumeBytes(4)
        )
    FILE.write_bytes(contents)
    kind.load(FILE)


def change_a_set(data: atheris.FuzzedDataProvider) -> None:
    params = pq.parameters(data.PickValueInList(pq.names()))
    setting = f"{data.PickValueInList([*params.fields(), 'tau', ''])}={text(data)}"
    changed = params.replace(**commands.changes_from([setting]))
    str(changed), changed.sizes(), changed.lwe()


TARGETS = [
    lambda data: inputs.as_integer(text(data), "x", -(2**64), 2**8192),
    lambda data: inputs.as_real(text(data), "x", 0, 1e300),
    lambda data: str(pq.distribution(text(data), 12289)),
    lambda data: str(pq.LWE(*(text(data) or x for x in ("9", "97", "binary", "binary", "none")))),
    lambda data: pq.problem(text(data)),
    lambda data: as_identity(text(data)).encode(),
    change_a_set,
    read_key_file,
]


def one_input(raw: bytes) -> None:
    data = atheris.FuzzedDataProvider(raw)
    with contextlib.suppress(pq.Error):
        data.PickValueInList(TARGETS)(data)


if __name__ == "__main__":
    atheris.Setup([*sys.argv, "-timeout=5"], one_input)
    atheris.Fuzz()
