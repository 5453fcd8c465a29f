"""Rows of designs with their figures, and their ways out: text, HTML, pandas, CSV and LaTeX."""

import html
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, overload

from tabulate import tabulate

from ..estimators import Failure, failure_probability
from ..exporting import SUFFIXES, export
from ..files import FilePath, write_new
from ..inputs import as_choice
from ..problems import LWE, format_value
from ..schemes.base import Parameters
from ..version import __version__
from .grids import Design, cell
from .security import SecurityModel

if TYPE_CHECKING:
    import pandas as pd

_SIZES = ("public_key", "ciphertext", "size")
_SECURITY = ("security", "attack", "block_size")
_FAILURE = ("log2_failure", "failure_kind")
_SHOWN_ROWS = 30


@dataclass(frozen=True, slots=True)
class Row:
    """One design. Sizes are in bytes, and `security` in bits under its table's model.

    An invalid point has no `params` and no figures, and `note` gives the reason.
    """

    point: Mapping[str, Any]
    params: Design | None = None
    public_key: int | None = None
    ciphertext: int | None = None
    security: float | None = None
    attack: str | None = None
    block_size: int | None = None
    log2_failure: float | None = None
    failure_kind: str | None = None
    note: str = ""

    @property
    def size(self) -> int | None:
        """The bytes that one exchange sends."""
        return self.public_key and self.ciphertext and self.public_key + self.ciphertext

    def __getitem__(self, column: str) -> Any:
        if column in self.point:
            return self.point[column]
        columns = (*self.point, *_SIZES, *_SECURITY, *_FAILURE, "note")
        name = column if column in columns else as_choice(column, "column", columns)
        return self.point[name] if name in self.point else getattr(self, name)


def failure_of(design: Design) -> Failure | None:
    return None if isinstance(design, LWE) else failure_probability(design.failure_model())


def row_of(
    point: Mapping[str, Any], design: Design, model: SecurityModel, failure: Failure | None
) -> Row:
    rating = model.rate(design)
    sizes = design.sizes() if isinstance(design, Parameters) else None
    remarks = design.remarks() if isinstance(design, Parameters) else []
    return Row(
        point,
        design,
        sizes.public_key if sizes else None,
        sizes.ciphertext if sizes else None,
        rating.bits,
        rating.attack,
        rating.block_size,
        failure.log2 if failure else None,
        failure.kind if failure else None,
        ". ".join([rating.note] * bool(rating.note) + [" ".join(remarks)] * bool(remarks)),
    )


def _rounded(row: Row, column: str) -> str:
    """Security is rounded down and a bound up, so that each still holds."""
    value = row[column]
    if value is None:
        return ""
    if column == "security":
        return f"{math.floor(10 * value) / 10:.1f}"
    if column == "log2_failure" and value > -math.inf:
        return (
            f"≤ {math.ceil(10 * value) / 10:.1f}" if row.failure_kind == "bound" else f"{value:.1f}"
        )
    return format_value(value)


def html_table(
    title: str, headers: Sequence[str], rows: Iterable[Sequence[str]], notes: Iterable[str]
) -> str:
    table = tabulate(rows, headers, "html", disable_numparse=True, stralign=None)
    footer = "<br>\n".join(map(html.escape, notes))
    return f"<p><b>{html.escape(title)}</b></p>\n{table}\n<p><small>{footer}</small></p>"


class Tabular:
    """Prints as a table, and renders in Jupyter."""

    def _display(self) -> tuple[str, Sequence[str], Sequence[Sequence[str]], Sequence[str]]:
        """The title, the headers, the cells and the notes."""
        raise NotImplementedError

    def __repr__(self) -> str:
        title, headers, rows, notes = self._display()
        return export(headers, rows, "text", title, notes)

    def _repr_html_(self) -> str:
        return html_table(*self._display())


@dataclass(frozen=True, repr=False)
class Results(Tabular, Sequence[Row]):
    """A sequence of rows. results["security"] is a column, and a slice is a shorter table."""

    title: str
    fields: tuple[str, ...]
    rows: list[Row]
    model: SecurityModel
    interrupted: bool = False
    remarks: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> "Results": ...
    @overload
    def __getitem__(self, index: str) -> list[Any]: ...
    def __getitem__(self, index: int | slice | str) -> "Row | Results | list[Any]":
        if isinstance(index, str):
            return [row[index] for row in self.rows]
        if not isinstance(index, slice):
            return self.rows[index]
        rows = self.rows[index]
        return Results(self.title, self.fields, rows, self.model, self.interrupted, self.remarks)

    @property
    def columns(self) -> list[str]:
        has_sizes = any(row.public_key for row in self.rows)
        has_failure = any(row.failure_kind for row in self.rows)
        return [*self.fields, *_SIZES * has_sizes, *_SECURITY, *_FAILURE * has_failure, "note"]

    def to_dicts(self) -> list[dict[str, Any]]:
        """Unrounded, and each with the name of its model."""
        columns, model = self.columns, {"model": str(self.model)}
        return [{name: cell(row[name]) for name in columns} | model for row in self.rows]

    def to_pandas(self) -> "pd.DataFrame":
        """Needs the extra `pandas`. The column `params` holds the designs themselves."""
        import pandas as pd

        frame = pd.DataFrame(self.to_dicts(), columns=[*self.columns, "model"])
        frame["params"] = pd.Series([row.params for row in self.rows], dtype=object)
        return frame

    def _cells(self, rows: Sequence[Row]) -> tuple[list[str], list[list[str]], list[str]]:
        """Notes are long, so they go below the table, by number."""
        columns = [name for name in self.columns if name not in ("failure_kind", "note")]
        texts = dict.fromkeys(row.note for row in rows)
        cells = [[_rounded(row, name) for name in columns] for row in rows]
        notes = list(filter(None, texts))
        if len(texts) > 1:
            marks = {note: f"({i})" for i, note in enumerate(notes, 1)}
            notes = [f"{mark} {note}" for note, mark in marks.items()]
            columns.append("note")
            for line, row in zip(cells, rows, strict=True):
                line.append(marks.get(row.note, ""))
        notes += ["Interrupted: some points were not reached."] * self.interrupted
        notes += [*self.remarks, self.model.describe()]
        notes += ["Sizes are in bytes, and failure is per exchange."] * ("size" in columns)
        headers = [name if name in self.fields else name.replace("_", " ") for name in columns]
        return headers, cells, [*notes, f"Computed by pqlattice {__version__}."]

    def _display(self) -> tuple[str, list[str], list[list[str]], list[str]]:
        half, hidden = _SHOWN_ROWS // 3, len(self) > _SHOWN_ROWS
        shown = self.rows[:half] + self.rows[-half:] if hidden else self.rows
        headers, cells, notes = self._cells(shown)
        if hidden:
            cells.insert(half, [""] * len(headers))
            notes.insert(0, f"Showing the first and last {half} of {len(self):,} rows.")
        return self.title, headers, cells, notes

    def export(self, format: str, path: FilePath | None = None, overwrite: bool = False) -> str:
        """Every row as "text", "markdown", "latex" or "csv", also written to `path` if given."""
        if as_choice(format, "format", SUFFIXES) == "csv":
            rows = (row.values() for row in self.to_dicts())
            text = export([*self.columns, "model"], rows, "csv")
        else:
            headers, cells, notes = self._cells(self.rows)
            text = export(headers, cells, format, self.title, notes)
        if path is not None:
            write_new(path, f"{text}\n".encode(), private=False, overwrite=overwrite)
        return text

    def to_csv(self, path: FilePath | None = None, overwrite: bool = False) -> str:
        return self.export("csv", path, overwrite)

    def to_latex(self, path: FilePath | None = None, overwrite: bool = False) -> str:
        return self.export("latex", path, overwrite)

    def to_markdown(self, path: FilePath | None = None, overwrite: bool = False) -> str:
        return self.export("markdown", path, overwrite)
