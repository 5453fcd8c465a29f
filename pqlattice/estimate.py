"""Print the sizes, security and failure probability of parameter sets or of an LWE problem.

examples:
  python -m pqlattice.estimate newhope jarjar
  python -m pqlattice.estimate newhope --set k=8 --set n=512
  python -m pqlattice.estimate --n 1024 --q 2^32-1 --secret ternary --error gaussian:3.2 --json
  python -m pqlattice.estimate frodokem-640 he-ternary-4096-128 --attack usvp --cost-model ADPS16
  python -m pqlattice.estimate --n 256 --rank 3 --q 2^13 --p 2^10 --secret binomial:4 --m 768

These can also be named, for analysis only: frodokem-640, frodokem-976, frodokem-1344, ntru-743, and
the homomorphic encryption standard's he-SECRET-N-BITS[-quantum], where SECRET is uniform, error or
ternary, N is from 1024 to 32768, and BITS is 128, 192 or 256.
"""

import argparse
import json
from collections.abc import Sequence
from typing import Any

from .commands import Parser, changes_from
from .errors import ParameterError
from .problems import LWE, LWR, ModuleLWE, ModuleLWR
from .registry import subject_named
from .schemes.base import Parameters

_PROBLEM_OPTIONS = {
    "n": "the secret's dimension",
    "q": "the modulus, such as 12289 or 2^32-1",
    "secret": "gaussian:SIGMA (a standard deviation), gaussian-width:WIDTH, gaussian-alpha:ALPHA, "
    "binomial:K, uniform:LOW:HIGH, uniform, ternary, binary or sparse:PLUS:MINUS",
    "error": "a distribution, as for the secret",
    "m": "how many equations there are (default: unbounded)",
    "p": "for learning with rounding, in place of --error: the modulus that samples are rounded to",
    "rank": "for a module: how many polynomials of n coefficients the secret has",
}


def _bare_problem(given: dict[str, Any], hint: str) -> LWE:
    if "p" in given and "error" in given:
        raise ParameterError("Give --p for rounding or --error for noise, but not both.")
    needed = "n", "q", "secret", "p" if "p" in given else "error"
    if missing := [f"--{name}" for name in needed if name not in given]:
        raise ParameterError(f"A bare LWE problem also needs {', '.join(missing)}.{hint}")
    degree, rank = given.pop("n"), given.pop("rank", None)
    if rank is None:
        return LWR(degree, **given) if "p" in given else LWE(degree, **given)
    return ModuleLWR(degree, rank, **given) if "p" in given else ModuleLWE(degree, rank, **given)


def _subjects(arguments: argparse.Namespace) -> list[str | Parameters | LWE]:
    given = {k: v for k, v in vars(arguments).items() if k in _PROBLEM_OPTIONS and v is not None}
    if not arguments.names and (arguments.set or not given):
        raise ParameterError(
            "Name a parameter set, such as newhope, or give --n, --q, --secret and --error "
            "without --set. --help has examples."
        )
    hint = " To change a named set, use --set FIELD=VALUE." if arguments.names else ""
    bare = [_bare_problem(given, hint)] if given else []
    changes, named = changes_from(arguments.set), map(subject_named, arguments.names)
    return [*(found.replace(**changes) if changes else name for name, found in named), *bare]


def _output(arguments: argparse.Namespace) -> str:
    subjects = _subjects(arguments)
    from . import analysis, rendering  # only now, so that --help and errors are quick

    models = {"cost_model": arguments.cost_model, "shape_model": arguments.shape_model}
    reports = [
        analysis.analyze(subject, arguments.attack or None, **models) for subject in subjects
    ]
    if arguments.json:
        return json.dumps([report.to_dict() for report in reports], indent=2, allow_nan=False)
    return rendering.as_text(reports)


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("estimate", __doc__)
    parser.add_argument(
        "--attack",
        action="append",
        default=[],
        help="only these, of usvp, bdd, bdd_hybrid, bdd_mitm_hybrid, dual, dual_hybrid, bkw and "
        "arora_gb; may be repeated",
    )
    parser.add_argument(
        "--cost-model",
        default="MATZOV",
        help="MATZOV (the default), Kyber, ADPS16, ADPS16-quantum, BDGL16, CheNgu12 or ABLR21",
    )
    parser.add_argument("--shape-model", default="GSA", help="GSA (the default), ZGSA or CN11")
    problem = parser.add_argument_group("a bare LWE problem")
    for name, meaning in _PROBLEM_OPTIONS.items():
        problem.add_argument(f"--{name}", help=meaning)
    parser.run(argv, _output)


if __name__ == "__main__":
    main()
