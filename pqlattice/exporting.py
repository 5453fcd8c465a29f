r"""Tables as terminal text, Markdown, LaTeX or CSV: headers and rows in, a string out.

Text stays text in every format. A cell of None is empty, and a column of numbers is set right.

>>> print(export(["set", "bits"], [["a_1", 86], ["b", None]], "csv"))
set,bits
a_1,86
b,
"""

import csv
import io
import re
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .errors import ParameterError
from .inputs import as_choice

SUFFIXES = {"text": ".txt", "markdown": ".md", "latex": ".tex", "csv": ".csv"}
"""The formats, with the suffixes of their files."""

WIDTH = 100
"""Text is wrapped to this many columns, if its words allow."""

_LATEX_WIDTH = 104  # about the characters in a line of `latex_document`
_ROWS_ON_A_PAGE = 45
_LATEX_STYLE = r"\footnotesize\renewcommand{\arraystretch}{1.15}"  # room for exponents
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE | re.ASCII)
_QUANTITY = re.compile(r"[-+<>≈≤≥\[]?\s?(\d|inf$)")

_SYMBOLS = (
    r"<< >> || −- ±\pm ×\times ·\cdot ≈\approx ≤\le ≥\ge ≠\ne ∞\infty ∈\in →\to ‖\| ⌊\lfloor "
    r"⌋\rfloor ⌈\lceil ⌉\rceil ⟨\langle ⟩\rangle √\surd ℓ\ell µ\mu ′' Σ\Sigma"
)
_LATEX_MATHS = {entry[0]: entry[1:] for entry in _SYMBOLS.split()} | {
    letter: "\\" + unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
_LATEX = (
    {character: f"${code}$" for character, code in _LATEX_MATHS.items()}
    | {character: "\\" + character for character in "#$%&_{}"}
    | {character: f"{{{character}}}" for character in "[]*`"}  # \\ and \toprule look ahead
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {'"': r'\texttt{"}', "–": "--", "—": "---", "‘": "`", "’": "'", "“": "``", "”": "''"}
    | {digit: f"$_{unicodedata.digit(digit)}$" for digit in "₀₁₂₃₄₅₆₇₈₉"}
    | {digit: f"$^{unicodedata.digit(digit)}$" for digit in "⁰¹²³⁴⁵⁶⁷⁸⁹"}
)
_LATEX_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0308\u030c\u0327", "`'^~=\"vc", strict=True)
)
_LATEX_TOKEN = re.compile(
    r"\^(?P<exponent>-?\d+(\.\d+)?|[A-Za-z]\b|\([A-Za-z0-9/+-]+\))"
    r"|(?P<minus>(?<![^\s(=])-(?=\d))|(?P<dash>-(?=-))"
    rf"|(?P<letter>[A-Za-z])(?P<accent>[{''.join(_LATEX_ACCENTS)}])|[^A-Za-z0-9 ]",
    re.ASCII,
)


def _one_line(value: object) -> str:
    text = "" if value is None else str(value)
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


class _Table(NamedTuple):
    headers: list[str]
    rows: list[list[str]]
    title: str
    notes: list[str]

    def columns(self) -> list[tuple[str, ...]]:
        return list(zip(self.headers, *self.rows, strict=True))

    def sides(self) -> list[str]:
        return [
            "right" if all(_QUANTITY.match(cell) for cell in cells if cell) else "left"
            for _, *cells in self.columns()
        ]

    def widths(self, total: int) -> list[int]:
        """Narrow the column with most to spare until they fit, but never break a word."""
        widths = [max(1, *map(len, column)) for column in self.columns()]
        least = [max(map(len, " ".join(column).split()), default=1) for column in self.columns()]
        while sum(widths) + 2 * (len(widths) - 1) > total and widths != least:
            widths[max(range(len(widths)), key=lambda i: widths[i] - least[i])] -= 1
        return widths


def wrapped(text: str, width: int = WIDTH) -> str:
    return textwrap.fill(text, width, break_long_words=False, break_on_hyphens=False)


def _text(table: _Table) -> str:
    from tabulate import tabulate

    widths = table.widths(WIDTH)
    # The headers go in as a row, since tabulate would pad them past the widths.
    lines = [list(map(wrapped, row, widths)) for row in (table.headers, *table.rows)]
    lines.insert(1, ["-" * width for width in widths])
    body = tabulate(lines, tablefmt="plain", colalign=table.sides(), disable_numparse=True)
    return "\n\n".join(
        filter(None, (wrapped(table.title), body, "\n".join(map(wrapped, table.notes))))
    )


def markdown_text(text: str) -> str:
    escaped = re.sub(r"[\\`*_\[\]<>|&$~#]", r"\\\g<0>", text)
    return re.sub(r"^(\d+(?=[.)] )|(?=[-+] ))", r"\g<0>\\", escaped)  # or it would start a list


def _markdown(table: _Table) -> str:
    rule = ["--:" if side == "right" else ":--" for side in table.sides()]
    header, *rows = (list(map(markdown_text, row)) for row in (table.headers, *table.rows))
    body = "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
    title = [f"## {markdown_text(table.title)}"] if table.title else []
    return "\n\n".join([*title, body, *map(markdown_text, table.notes)])


def latex_text(text: str) -> str:
    r"""Text for pdflatex. An exponent after ^ is raised, and a character that it lacks is named.

    >>> print(latex_text("σ ≤ 2^-61 & 5% of \\input"))
    $\sigma$ $\le$ 2$^{-61}$ \& 5\% of \textbackslash{}input
    """

    def typeset(match: re.Match[str]) -> str:
        if match["exponent"]:
            return f"$^{{{match['exponent'].strip('()')}}}$"
        if match["minus"] or match["dash"]:
            return "$-$" if match["minus"] else "-{}"
        if match["accent"]:
            return f"\\{_LATEX_ACCENTS[match['accent']]}{{{match['letter']}}}"
        character = match[0]
        plain = character if character.isascii() else f"(U+{ord(character):04X})"
        return _LATEX.get(character, plain)

    pieces = (c if c in _LATEX else unicodedata.normalize("NFD", c) for c in text)
    return _LATEX_TOKEN.sub(typeset, "".join(pieces))


def _latex(table: _Table) -> str:
    columns = ""
    for side, width, cells in zip(
        table.sides(), table.widths(_LATEX_WIDTH), table.columns(), strict=True
    ):
        ragged = rf">{{\ragged{'left' if side == 'right' else 'right'}\arraybackslash}}"
        fits = width >= max(map(len, cells))
        columns += side[0] if fits else rf"{ragged}p{{{width / _LATEX_WIDTH:.2f}\linewidth}}"
    header, *rows = (
        " & ".join(map(latex_text, row)) + r" \\" for row in (table.headers, *table.rows)
    )
    head = [r"\toprule", header, r"\midrule"]
    caption = [rf"\caption{{{latex_text(table.title)}}}"] if table.title else []
    notes = [rf"\par\smallskip{{\raggedright {latex_text(note)}\par}}" for note in table.notes]
    if len(rows) > _ROWS_ON_A_PAGE:
        start = ["{" + _LATEX_STYLE, rf"\begin{{longtable}}{{{columns}}}"]
        start += [*(line + r" \\" for line in caption), *head, r"\endfirsthead", *head, r"\endhead"]
        return "\n".join([*start, *rows, r"\bottomrule", r"\end{longtable}", *notes, "}"])
    start = [r"\begin{table}[!htbp]", r"\centering" + _LATEX_STYLE, *caption]
    start += [r"\smallskip", rf"\begin{{tabular}}{{{columns}}}", *head]
    return "\n".join([*start, *rows, r"\bottomrule", r"\end{tabular}", *notes, r"\end{table}"])


def latex_document(parts: Iterable[str]) -> str:
    """A whole document around some LaTeX, such as the tables of `export`."""
    preamble = [
        r"\documentclass[a4paper]{article}",
        r"\usepackage[margin=2cm]{geometry}",
        r"\usepackage{array,booktabs,graphicx,longtable}",
        r"\extrafloats{200}",
        r"\begin{document}",
    ]
    return "\n\n".join(["\n".join(preamble), *parts, r"\end{document}"])


def _csv(table: _Table) -> str:
    def inert(cell: str) -> str:
        """A spreadsheet would run these as formulas."""
        runs = cell.startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(cell)
        return "'" + cell if runs and cell != "-inf" else cell

    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerows(map(inert, row) for row in (table.headers, *table.rows))
    return out.getvalue().removesuffix("\n")


def export(
    headers: Iterable[object],
    rows: Iterable[Iterable[object]],
    format: str = "text",
    title: str = "",
    notes: Sequence[str] = (),
) -> str:
    """The table in one of the formats of `SUFFIXES`. Cells are written as str() gives them.

    CSV has no place for the title and the notes. LaTeX is a fragment that needs the packages
    array, booktabs and longtable; `latex_document` completes it.
    """
    writers = {"text": _text, "markdown": _markdown, "latex": _latex, "csv": _csv}
    writer = writers[as_choice(format, "format", SUFFIXES)]
    names, *cells = ([_one_line(cell) for cell in row] for row in (headers, *rows))
    if not names or any(len(row) != len(names) for row in cells):
        raise ParameterError(
            f"A table needs headers, and a cell under each of its {len(names)} in every row."
        )
    return writer(_Table(names, cells, _one_line(title), list(map(_one_line, notes))))
