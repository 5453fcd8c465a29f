"""Time key generation, encapsulation and decapsulation on each backend, on one core.

For AKE15 the three steps are initiate, respond and finish.

examples:
  python -m pqlattice.bench
  python -m pqlattice.bench newhope --set n=512 --backend avx2 --json
"""

import argparse
import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ._native import backends
from .ake import ake
from .commands import Parser, chosen_sets
from .errors import BackendError
from .inputs import as_integer, as_real
from .kem import KEM
from .registry import name_of, names
from .schemes.ake15 import AKE15
from .schemes.base import Parameters
from .timing import Timing, interleaved, processor, trials_for
from .version import __version__


def _trials(
    params: Parameters, chosen: list[str], batch: int
) -> Iterator[tuple[tuple[str, str], Callable[[], Timing]]]:
    for backend in chosen or backends():
        try:
            kem = ake(params, backend) if isinstance(params, AKE15) else KEM(params, backend)
        except BackendError:
            if chosen:
                raise
            continue
        for calls, trial in trials_for(kem, batch).items():
            yield (kem.backend, calls), trial


def _output(arguments: argparse.Namespace) -> str:
    seconds = as_real(arguments.seconds, "--seconds", 0, 3600)
    batch = as_integer(arguments.batch, "--batch", 2, 10**6)
    sets = chosen_sets(arguments.names or names(), arguments.set)
    plans = {name_of(params): dict(_trials(params, arguments.backend, batch)) for params in sets}
    rows: list[dict[str, Any]] = [
        {"name": name, "backend": backend, "calls": calls}
        | {f"{step}_us": getattr(timing, step) for step in (*timing._fields, "exchange")}
        for name, trials in plans.items()
        for (backend, calls), timing in interleaved(trials, seconds).items()
    ]
    if arguments.json:
        return json.dumps(rows, indent=2)
    from tabulate import tabulate

    return (
        tabulate(rows, headers={key: key.removesuffix("_us") for key in rows[0]}, floatfmt=".1f")
        + "\n\nMedian microseconds per item, with Python's overhead and the system's randomness."
        + f"\npqlattice {__version__} on {processor()}."
    )


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("bench", __doc__)
    parser.add_argument(
        "--backend", action="append", default=[], help="time only this one; may be repeated"
    )
    parser.add_argument("--batch", default="256", help="items in each batch (default: 256)")
    parser.add_argument("--seconds", default="1", help="time to spend on each set (default: 1)")
    parser.run(argv, _output)


if __name__ == "__main__":
    main()
