"""A table of a paper beside our values, and its layout."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ..exporting import SUFFIXES, export
from ..inputs import as_choice
from ..timing import processor
from .cells import Cell, Ours, Results, judged, three_digits, timed
from .errata import CORRECTIONS, ERRATA
from .printed import PAPERS, SHEETS


def paper_of(name: str) -> str:
    return next(title for prefix, title in PAPERS.items() if name.startswith(prefix))


@dataclass(frozen=True, repr=False)
class Comparison:
    """It prints as a table, and renders in Jupyter."""

    name: str
    cells: tuple[Cell, ...]
    remarks: tuple[str, ...]

    @property
    def unexplained(self) -> list[Cell]:
        """The cells that differ from print without a recorded cause."""
        return [cell for cell in self.cells if cell.verdict == "DIFFERS"]

    def export(self, format: str = "text") -> str:
        """As "text", "markdown", "latex" or "csv"."""
        if as_choice(format, "format", SUFFIXES) == "csv":
            return as_csv([self])
        sheet = SHEETS[self.name]
        notes = list(dict.fromkeys(cell.note for cell in self.cells if cell.note))
        listing = sheet.columns == ("",)
        headers, *rows = _listing(self.cells, notes) if listing else _grid(self, notes)
        below = [f"[{number}] {note}" for number, note in enumerate(notes, 1)]
        title = f"{paper_of(self.name)}. {sheet.title}"
        return export(headers, rows, format, title, [*self.remarks, *below])

    def __repr__(self) -> str:
        return self.export()

    def _repr_markdown_(self) -> str:
        return self.export("markdown")


def as_csv(comparisons: Iterable[Comparison]) -> str:
    """One line for each cell. The remarks, which name the processors, go into every line."""
    rows = [
        (table.name, *cell, " ".join(table.remarks))
        for table in comparisons
        for cell in table.cells
    ]
    return export(("table", *Cell._fields, "remarks"), rows, "csv")


def _verdict(cell: Cell, notes: list[str]) -> str:
    return f"{cell.verdict} [{notes.index(cell.note) + 1}]" if cell.note else cell.verdict


def _listing(cells: Sequence[Cell], notes: list[str]) -> Iterator[list[str]]:
    fields = ["printed", "ours", *["corrected"] * any(cell.corrected for cell in cells)]
    yield ["", *fields, "verdict"]
    for cell in cells:
        yield [cell.row, *(getattr(cell, field) for field in fields), _verdict(cell, notes)]


def _row_verdict(cells: Iterable[Cell], notes: list[str]) -> str:
    """The commonest verdict on our values, and then the columns that have another."""
    columns: dict[str, list[str]] = {}
    for cell in cells:
        if cell.ours:
            columns.setdefault(_verdict(cell, notes), []).append(cell.column)
    usual, *others = sorted(columns, key=lambda verdict: -len(columns[verdict])) or ["not computed"]
    return "; ".join([usual, *(f"{', '.join(columns[other])}: {other}" for other in others)])


def _lines(cell: Cell, mhz: float, notes: list[str]) -> dict[str, str]:
    taken = f"{three_digits(int(cell.printed) / mhz)} µs" if mhz and cell.printed else ""
    ours = cell.ours or f"[{notes.index(cell.note) + 1}]"
    return {"printed": cell.printed, "as time": taken, "ours": ours, "corrected": cell.corrected}


def _grid(table: Comparison, notes: list[str]) -> Iterator[list[str]]:
    """The paper's layout, with each row followed by ours."""
    sheet = SHEETS[table.name]
    yield ["", "", *sheet.columns, "verdict"]
    for label, group in itertools.groupby(table.cells, lambda cell: cell.row):
        cells = list(group)
        columns = {cell.column: _lines(cell, sheet.mhz, notes) for cell in cells}
        for line in columns[cells[0].column]:
            values = [columns.get(column, {}).get(line, "") for column in sheet.columns]
            if any(values):
                yield [label, line, *values, _row_verdict(cells, notes) if line == "ours" else ""]
                label = ""


def _checked(name: str, row: str, column: str, printed: str, ours: Ours) -> Cell:
    cell = judged(row, column, printed, ours, ERRATA.get((name, row, column)))
    recorded = CORRECTIONS.get((name, row, column), cell.corrected)
    if cell.corrected == recorded:
        return cell
    note = f"The corrected value is {cell.corrected}, but is recorded as {recorded}."
    return cell._replace(verdict="DIFFERS", note=note)


def compare(name: str, results: Results) -> Comparison:
    sheet, cells = SHEETS[name], []
    assert results.rows.keys() == sheet.rows.keys(), results.rows.keys() ^ sheet.rows.keys()
    for row, line in sheet.rows.items():
        entries = results.rows[row]
        entries = entries if isinstance(entries, Sequence) else [entries]
        for column, text, entry in zip(sheet.columns, line.split(), entries, strict=True):
            printed = "" if text == "-" else text
            ours = entry if isinstance(entry, Ours) else Ours(entry)
            if not printed and ours.value is None:
                continue
            assert entry is not None, (name, row, column)
            if sheet.machine:
                cells.append(timed(row, column, printed, ours, " µs" * bool(sheet.mhz)))
            else:
                cells.append(_checked(name, row, column, printed, ours))
    machines = []
    if sheet.machine:
        unit = ", in cycles" * bool(sheet.mhz)
        machines = [f"Printed: {sheet.machine}{unit}. Ours: {processor()}."]
    return Comparison(name, tuple(cells), (*machines, *results.remarks))
