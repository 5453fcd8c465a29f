"""Print the sizes, security and failure probability of parameter sets or of an LWE problem.

examples:
  python -m pqlattice.estimate newhope jarjar
  python -m pqlattice.estimate newhope --set k=8 --set n=512
  python -m pqlattice.estimate --n 1024 --q 2^32-1 --secret ternary --error gaussian:3.2 --json
"""

import argparse
import json
from collections.abc import Sequence

from .commands import Parser, chosen_sets
from .errors import ParameterError
from .problems import LWE
from .schemes.base import Parameters

_PROBLEM_OPTIONS = {
    "n": "the secret's dimension",
    "q": "the modulus, such as 12289 or 2^32-1",
    "secret": "gaussian:SIGMA (a standard deviation), gaussian-width:WIDTH, gaussian-alpha:ALPHA, "
    "binomial:K, uniform:LOW:HIGH, uniform, ternary, binary or sparse:PLUS:MINUS",
    "error": "a distribution, as for the secret",
    "m": "how many samples there are (default: unbounded)",
}


def _subjects(arguments: argparse.Namespace) -> list[Parameters | LWE]:
    given = {k: v for k, v in vars(arguments).items() if k in _PROBLEM_OPTIONS and v is not None}
    missing = [f"--{name}" for name in _PROBLEM_OPTIONS if name not in given and name != "m"]
    if given and missing:
        hint = " To change a named set, use --set FIELD=VALUE." if arguments.names else ""
        raise ParameterError(f"A bare LWE problem also needs {', '.join(missing)}.{hint}")
    if not arguments.names and (arguments.set or not given):
        raise ParameterError(
            "Name a parameter set, such as newhope, or give --n, --q, --secret and --error "
            "without --set. --help has examples."
        )
    return [*chosen_sets(arguments.names, arguments.set), *([LWE(**given)] if given else [])]


def _output(arguments: argparse.Namespace) -> str:
    subjects = _subjects(arguments)
    from . import analysis, rendering  # only now, so that --help and errors are quick

    reports = list(map(analysis.analyze, subjects))
    if arguments.json:
        return json.dumps([report.to_dict() for report in reports], indent=2, allow_nan=False)
    return rendering.as_text(reports)


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("estimate", __doc__)
    problem = parser.add_argument_group("a bare LWE problem")
    for name, meaning in _PROBLEM_OPTIONS.items():
        problem.add_argument(f"--{name}", help=meaning)
    parser.run(argv, _output)


if __name__ == "__main__":
    main()
