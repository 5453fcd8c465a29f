"""What the commands share."""

import argparse
import io
import os
import sys
from collections.abc import Callable, Sequence
from typing import NoReturn

from .errors import Error, ParameterError, shown
from .registry import names, parameters
from .schemes.base import Parameters


class Command(argparse.ArgumentParser):
    """A parser for `python -m pqlattice.COMMAND`, whose errors take one line."""

    def __init__(self, command: str, description: str | None, epilog: str | None = None) -> None:
        super().__init__(
            prog=f"python -m pqlattice.{command}",
            description=description,
            epilog=epilog,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {message}\n")

    def run(self, argv: Sequence[str] | None, output: Callable[[argparse.Namespace], str]) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):  # not every encoding has Greek letters
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            print(output(self.parse_intermixed_args(argv)), flush=True)
        except Error as error:
            self.error(str(error))
        except KeyboardInterrupt:
            self.exit(130)
        except BrokenPipeError:  # as the signal module's documentation advises
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            self.exit(1)


class Parser(Command):
    """A command for named sets, with --set and --json."""

    def __init__(self, command: str, description: str | None) -> None:
        super().__init__(command, description, f"names: {', '.join(names())}")
        self.add_argument("names", nargs="*", metavar="NAME", help="a named parameter set")
        self.add_argument(
            "--set",
            action="append",
            default=[],
            metavar="FIELD=VALUE",
            help="change a field of every named set; may be repeated",
        )
        self.add_argument("--json", action="store_true", help="print JSON instead of a table")


def changes_from(settings: Sequence[str]) -> dict[str, str]:
    changes = {}
    for setting in settings:
        field, equals, value = setting.partition("=")
        if not equals:
            raise ParameterError(f"--set needs FIELD=VALUE, such as k=8, not {shown(setting)}.")
        changes[field] = value
    return changes


def chosen_sets(chosen: Sequence[str], settings: Sequence[str]) -> list[Parameters]:
    return [parameters(name).replace(**changes_from(settings)) for name in chosen]
