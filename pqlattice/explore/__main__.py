"""Sweep parameters, solve for one, or search for the best sets.

examples:
  python -m pqlattice.explore sweep saber rank=2..4 mu=6,8,10
  python -m pqlattice.explore sweep lwe n=512..1024:64 log_q=20 secret=binomial:4 error=binomial:4
  python -m pqlattice.explore solve lwe --for log_q --security 128 --model MATZOV \\
      n=4096 secret=ternary error=gaussian:3.2
  python -m pqlattice.explore search saber --security 128 --model quantum --failure 2^-128

Values are a list such as 6,8,10, or a range: 2..4, 512..1024:64, 2^10..2^20:*2, gaussian:1..4:0.5.
"""

import argparse
import json
import math
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..commands import Command
from ..errors import FileError, ParameterError, shown
from ..exporting import SUFFIXES
from ..files import write_new
from ..inputs import as_choice
from ..problems import LWE, LWR, ModuleLWE, ModuleLWR
from .grids import Maker, Subject
from .results import Results
from .searching import search
from .solving import solve
from .sweeps import sweep

_FORMATS = {**SUFFIXES, "json": ".json"}
_BARE: dict[str, Subject] = {
    "lwe": LWE,
    "lwr": LWR,
    "module-lwe": ModuleLWE,
    "module-lwr": ModuleLWR,
}
_STARTS = {"n": {"n": 1024}, "q": {"q": 2**32}, "log_q": {"log_q": 32}}
_NEEDS = {"sweep": (), "solve": ("for", "security"), "search": ("security", "failure")}
_TAKES = {
    "sweep": ("no_failure", "workers", "max_points"),
    "solve": ("among",),
    "search": ("minimise", "key_bits", "workers", "max_points"),
}


def _fields(settings: Sequence[str]) -> dict[str, str]:
    fields: dict[str, str] = {}
    for setting in settings:
        name, equals, values = setting.partition("=")
        if not equals or name in fields:
            fault = "repeats a field" if equals else "is not FIELD=VALUES, such as k=8..16"
            raise ParameterError(f"{shown(setting)} {fault}.")
        fields[name] = values
    return fields


def _subject(name: str) -> Subject:
    with suppress(ParameterError):
        return _BARE[as_choice(name, "problem", _BARE)]
    return name


def _solved(subject: Subject, fields: dict[str, Any], options: dict[str, Any]) -> Results:
    """A bare problem needs no value for its unknown, so it gets one to start from."""
    maker, unknown = Maker(subject), options.pop("for")
    if subject is LWE:
        unknown = as_choice(unknown, "unknown", (*_STARTS, "noise", "error"))
        if unknown == "n" or not {"q", "log_q"} & fields.keys():
            fields = _STARTS.get(unknown, {}) | fields
    point = dict(zip(maker.field_names(fields), fields.values(), strict=True))
    return solve(maker(point), unknown, **options)


def _results(arguments: argparse.Namespace) -> Results:
    task = as_choice(arguments.task, "task", _NEEDS)
    given = {name: value for name, value in vars(arguments).items() if value is not None}
    for name in dict.fromkeys(x for t in _NEEDS for x in (*_NEEDS[t], *_TAKES[t])):
        flag = f"--{name.replace('_', '-')}"
        if name in _NEEDS[task] and name not in given:
            raise ParameterError(f"{task} needs {flag}.")
        if name in given and name not in (*_NEEDS[task], *_TAKES[task]):
            raise ParameterError(f"{task} does not take {flag}.")
    names = ("model", "attacks", "shape_model", *_NEEDS[task], *_TAKES[task])
    options = {name: given[name] for name in names if name in given}
    subject, fields = _subject(arguments.subject), _fields(arguments.fields + arguments.set)
    if task == "sweep":
        return sweep(subject, fields, failure=not options.pop("no_failure", False), **options)
    if task == "solve":
        return _solved(subject, fields, options)
    return search(subject, space=fields, **options)  # type: ignore[arg-type]


def _text(results: Results, format: str) -> str:
    if format != "json":
        return results.export(format)
    rows = [
        {name: None if value in (math.inf, -math.inf) else value for name, value in row.items()}
        for row in results.to_dicts()
    ]
    return json.dumps(rows, indent=2, default=str)


def _output(arguments: argparse.Namespace) -> str:
    out = arguments.out and Path(os.path.expanduser(arguments.out))  # noqa: PTH111, never raises
    by_suffix = {suffix: name for name, suffix in _FORMATS.items()}
    implied = by_suffix.get(out.suffix.lower(), "text") if out else "text"
    format = as_choice(arguments.format or implied, "format", _FORMATS)
    if out and not arguments.force and os.path.lexists(out):
        raise FileError(f"{out} already exists. Choose another name, or add --force.")
    results = _results(arguments)
    text = _text(results, format)
    if out:
        try:
            write_new(out, f"{text}\n".encode(), private=False, overwrite=arguments.force)
        except FileError:
            print(text)  # so that the work is not lost
            raise
        text = f"Wrote {len(results):,} rows to {out}."
    if results.interrupted:
        print(text, flush=True)
        sys.exit(130)
    return text


def main(argv: Sequence[str] | None = None) -> None:
    parser = Command("explore", __doc__)
    add = parser.add_argument
    add("task", metavar="sweep|solve|search")
    add("subject", metavar="NAME", help=f"a named set or problem, or {', '.join(_BARE)}")
    add("fields", nargs="*", default=[], metavar="FIELD=VALUES")
    add("--set", action="append", default=[], metavar="FIELD=VALUES", help="the same")
    add("--model", help="classical (the default), quantum or plausible core-SVP, or a cost model")
    add("--attacks", help="those that count, with commas between them")
    add("--shape-model", help="GSA (the default), ZGSA or CN11")
    add("--security", metavar="BITS", help="solve and search: the level to reach")
    add("--for", metavar="UNKNOWN", help="solve: n, q, log_q or noise")
    add("--among", metavar="VALUES", help="solve: the values to choose from")
    add("--failure", metavar="PROBABILITY", help="search: the bound, such as 2^-128")
    add("--minimise", metavar="SIZE", help="search: size (the default), public-key or ciphertext")
    add("--key-bits", help="search: the least bits in the key (default: 256)")
    add("--no-failure", action="store_const", const=True, help="sweep: skip failure probabilities")
    add("--workers", help="how many processes (default: every core, when that pays)")
    add("--max-points", help="raise the limit on the grid's size")
    add("--format", help=f"{', '.join(_FORMATS)} (default: by the suffix of --out, or text)")
    add("--json", dest="format", action="store_const", const="json", help="short for --format json")
    add("--out", metavar="FILE", help="write the table to a file")
    add("--force", action="store_true", help="let --out overwrite a file")
    parser.run(argv, _output)


if __name__ == "__main__":
    main()
