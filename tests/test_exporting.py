"""The tabular exporters: layout, and text staying text."""

import csv
import io
import shutil
import subprocess

import pytest

import pqlattice as pq
from pqlattice.exporting import SUFFIXES, export, latex_document

AWKWARD = [
    "[1] a & b",
    "*100% of $x_1^y$ #~{}",
    r"\input{missing} \end{tabular}",
    "<b>x</b> | [link](target) `code`",
    "Rényi σ ≤ 2^-61.4, ψ₁₆ ≠ 中",
    'two\nlines, "quoted" --flag\x1b[2J',
]


def test_text_sets_numbers_right_and_keeps_their_digits():
    rows = [["a", "1.50", 2**70], ["long name", None, "2^-61"]]
    assert export(["set", "x", "y"], rows, title="Title", notes=["Note."]).splitlines() == [
        "Title",
        "",
        "set           x                       y",
        "---------  ----  ----------------------",
        "a          1.50  1180591620717411303424",
        "long name                         2^-61",
        "",
        "Note.",
    ]


def test_text_wraps_to_100_columns_and_loses_no_word():
    words = [f"w{i}" for i in range(300)]
    a, b, c = (" ".join(words[i::3]) for i in range(3))
    text = export(["left", "number", "right"], [[a, "10^-1419.76", b]], notes=[c])
    assert max(map(len, text.splitlines())) <= 100
    assert {*words, "10^-1419.76"} <= set(text.split())


def test_text_drops_control_characters():
    assert "\x1b" not in export(["x"], [[cell] for cell in AWKWARD])


def test_markdown_escapes_markup():
    lines = export(["x", "n"], [[AWKWARD[3], -1]], "markdown", "# T", ["- a", "1. b"]).split("\n")
    assert [line for line in lines if line] == [
        r"## \# T",
        "| x | n |",
        "| :-- | --: |",
        r"| \<b\>x\</b\> \| \[link\](target) \`code\` | -1 |",
        r"\- a",
        r"1\. b",
    ]


def test_csv_disarms_formulas_but_not_numbers():
    cells = ["=1+1", " @x", "-1+2", "+a", -1.5e-9, "-116", float("-inf"), 'a,"b"']
    _, *rows = csv.reader(io.StringIO(export(["x"], [[cell] for cell in cells], "csv")))
    expected = ["'=1+1", "'@x", "'-1+2", "'+a", "-1.5e-09", "-116", "-inf", 'a,"b"']
    assert [cell for (cell,) in rows] == expected


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles_whatever_the_text(tmp_path):
    rows = [[cell, cell] for cell in AWKWARD]
    tables = [export(rows[0], rows * n, "latex", " ".join(AWKWARD), AWKWARD) for n in (0, 1, 20)]
    assert ["longtable" in table for table in tables] == [False, False, True]
    (tmp_path / "t.tex").write_text(latex_document(tables), encoding="ascii")
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "t.tex"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=60)


@pytest.mark.parametrize("format", SUFFIXES)
def test_shapes(format):
    assert "only" in export(["only"], [], format)
    for headers, rows in ([], []), (["a", "b"], [[1]]):
        with pytest.raises(pq.ParameterError, match="headers"):
            export(headers, rows, format)


def test_unknown_format():
    with pytest.raises(pq.ParameterError, match="Did you mean 'latex'"):
        export(["a"], [], "latx")
