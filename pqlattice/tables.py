"""Recompute the tables and figures of the five papers, beside what they print.

examples:
  python -m pqlattice.tables --list
  python -m pqlattice.tables newhope-2016-table-1 saber
  python -m pqlattice.tables --format latex --out tables
  python -m pqlattice.tables --check
"""

import argparse
import contextlib
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from tqdm import tqdm

from . import papers
from .commands import Command
from .errors import FileError, ParameterError, shown
from .exporting import SUFFIXES, export, latex_document, latex_text, wrapped
from .inputs import as_choice
from .papers import Comparison, Item
from .papers.cells import VERDICTS
from .papers.comparison import as_csv, paper_of
from .papers.output import Directory

_PLOT_FORMATS = ("pdf", "png")
_DOCUMENT = "all-tables.tex"


class _Unexplained(Exception):
    """--check found these cells."""


def _with_progress(items: list[Item]) -> Iterator[Item]:
    with tqdm(
        items, delay=1, leave=False, bar_format="{l_bar}{bar:20}| {n}/{total}{postfix}"
    ) as bar:
        for item in bar:
            bar.set_postfix_str(item.name, refresh=bar.format_dict["elapsed"] > 1)
            yield item


def _tables(items: list[Item]) -> list[Comparison]:
    return [papers.table(item.name) for item in _with_progress(items)]


def _summary(tables: list[Comparison], format: str) -> str:
    counts = Counter(cell.verdict for table in tables for cell in table.cells)
    rows = [
        (verdict, counts[verdict], VERDICTS[verdict]) for verdict in VERDICTS if counts[verdict]
    ]
    return export(("verdict", "cells", "meaning"), rows, format, "Summary")


def _check(items: list[Item]) -> str:
    tables = _tables([item for item in items if item.kind == "table"])
    if not tables:
        raise ParameterError("--check skips timings and plots, so these names leave it nothing.")
    differing = [
        wrapped(f"{table.name}: {cell.row} {cell.column}".rstrip() + _difference(cell))
        for table in tables
        for cell in table.unexplained
    ]
    if differing:
        raise _Unexplained("\n".join([*differing, f"{len(differing)} unexplained.\n"]))
    return _summary(tables, "text")


def _difference(cell: papers.Cell) -> str:
    note = f" {cell.note}" if cell.note else ""
    return f": printed {cell.printed}, ours {cell.ours}.{note}"


def _printed(items: list[Item], format: str) -> str:
    plots = [item.name for item in items if item.kind == "plot"]
    if len(plots) == len(items):
        raise ParameterError("A plot goes into a file. Add --out DIR.")
    tables = _tables([item for item in items if item.kind != "plot"])
    if format == "csv":
        return as_csv(tables)
    parts = [*(table.export(format) for table in tables), _summary(tables, format)]
    if plots:
        parts.append(f"{len(plots)} of the figures are plots, which need --out DIR.")
    return latex_document(parts) if format == "latex" else "\n\n\n".join(parts)


def _content(item: Item, format: str) -> bytes:
    if item.kind != "plot":
        return papers.table(item.name).export(format).encode() + b"\n"
    image = io.BytesIO()
    papers.plot(item.name).savefig(image, format=format, dpi=200)
    return image.getvalue()


def _inclusion(item: Item) -> str:
    if item.kind != "plot":
        return rf"\input{{{item.name}}}"
    caption = latex_text(f"{paper_of(item.name)}. {item.title}")
    image = rf"\centering\includegraphics[width=0.5\linewidth]{{{item.name}}}"
    return "\n".join([r"\begin{figure}[!htbp]", image, rf"\caption{{{caption}}}", r"\end{figure}"])


def _directory(out: str) -> Path:
    with contextlib.suppress(RuntimeError):  # ~name, for no such user
        if out.strip():
            return Path(out).expanduser()
    raise ParameterError(f"--out needs a directory, not {shown(out)}.")


def _written(items: list[Item], format: str, out: str, force: bool) -> str:
    plot_format = format if format in _PLOT_FORMATS else "pdf" if format == "latex" else "png"
    formats = {item: plot_format if item.kind == "plot" else format for item in items}
    files = {item: item.name + SUFFIXES.get(kind, f".{kind}") for item, kind in formats.items()}
    documents = [_DOCUMENT] * (format == "latex")
    try:
        directory = Directory(_directory(out), [*files.values(), *documents], force)
        paths = [
            directory.write(files[item], _content(item, formats[item]))
            for item in _with_progress(items)
        ]
        for name in documents:
            paths.append(directory.write(name, latex_document(map(_inclusion, items)).encode()))
    except OSError as error:
        cause = "it is not a directory" if isinstance(error, FileExistsError) else error.strerror
        raise FileError(f"Cannot write to {out}: {cause}.") from None
    return "\n".join(map(str, paths))


def _output(arguments: argparse.Namespace) -> str:
    items = papers.contents(arguments.names)
    format = as_choice(arguments.format, "format", (*SUFFIXES, *_PLOT_FORMATS))
    if arguments.no_timings:
        items = [item for item in items if item.kind != "timing"]
    if format in _PLOT_FORMATS:
        items = [item for item in items if item.kind == "plot"]
    if not items:
        raise ParameterError(
            "Nothing is left: --no-timings drops timings, and pdf and png are only for plots."
        )
    if arguments.list:
        return export(Item._fields, items, format if format in SUFFIXES else "text")
    if arguments.check:
        return _check(items)
    if arguments.out is None:
        return _printed(items, format)
    return _written(items, format, arguments.out, arguments.force)


def main(argv: Sequence[str] | None = None) -> None:
    parser = Command("tables", __doc__)
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help="a table, or the first words of several"
    )
    parser.add_argument(
        "--format", default="text", help="text, markdown, latex or csv; pdf or png for plots alone"
    )
    parser.add_argument("--no-timings", action="store_true", help="leave out the timing tables")
    parser.add_argument("--force", action="store_true", help="let --out overwrite any file")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--list", action="store_true", help="name the tables and plots")
    action.add_argument("--out", metavar="DIR", help="write a file for each table and plot")
    action.add_argument(
        "--check",
        action="store_true",
        help="skip timings, and exit with 1 if a cell differs without a recorded cause",
    )
    try:
        parser.run(argv, _output)
    except _Unexplained as report:
        parser.exit(1, str(report))


if __name__ == "__main__":
    main()
