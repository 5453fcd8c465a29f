"""python -m pqlattice.tables: names, formats and files."""

import csv
import io
import shutil
import subprocess
import sys

import pytest

from pqlattice import papers, tables
from pqlattice.papers import timings

QUICK = "newhope-2016-blurring"


@pytest.fixture
def run(capsys):
    def run(*arguments):
        tables.main(list(map(str, arguments)))
        return capsys.readouterr().out

    return run


@pytest.fixture
def refusal(run, capsys):
    def refusal(*arguments):
        with pytest.raises(SystemExit) as stop:
            run(*arguments)
        out, error = capsys.readouterr()
        assert (stop.value.code, out, error.count("\n")) == (2, "", 1)
        return error

    return refusal


def test_list_names_everything_within_100_columns(run):
    listing = run("--list")
    assert {item.name for item in papers.contents()} <= set(listing.split())
    assert max(map(len, listing.splitlines())) <= 100


def test_names_select_once_each_and_in_order():
    chosen = papers.contents(["Saber Table_2", "lwe-kex-figure", "LWE-KEX-FIGURE-4"])
    assert [item.name for item in chosen] == [
        "saber-table-2",
        "lwe-kex-figure-4",
        "lwe-kex-figure-5",
    ]


def test_csv_is_one_table_of_cells(run):
    rows = list(csv.DictReader(io.StringIO(run(QUICK, "lwe-kex-sizes", "--format", "CSV"))))
    assert len(rows) == 6 + 8
    first = [rows[0][key] for key in ("table", "row", "column", "printed", "ours", "verdict")]
    assert first == [QUICK, "key bit 1", "points", "40", "40", "agrees"]


def test_output_survives_an_encoding_without_greek(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii"))
    tables.main(["gao-table-3"])
    assert rb"\u03b2" in sys.stdout.buffer.getvalue()


def test_markdown_is_what_jupyter_shows(run):
    shown = papers.table(QUICK)._repr_markdown_()
    assert "|  | ours | 40 | 36 | 4 | agrees |" in shown
    assert run(QUICK, "--format", "markdown").startswith(shown)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sabre"], "Did you mean 'saber'"),
        ([""], "--list"),
        (["--format", "html"], "Choose from"),
        (["--format", "png"], "--out"),
        (["saber", "--format", "png"], "only for plots"),
        (["newhope-2016-figure-1"], "--out"),
        (["--check", "saber-table-2"], "skips timings"),
        (["--check", "--out", "x"], "not allowed"),
        ([QUICK, "--out", ""], "needs a directory"),
    ],
)
def test_bad_input(refusal, arguments, message):
    assert message in refusal(*arguments)


def test_out_replaces_only_its_own_unedited_files(run, refusal, tmp_path):
    out = tmp_path / "new" / "tables"
    file, unrelated = out / f"{QUICK}.txt", out / "notes.txt"
    assert run(QUICK, "--out", out).strip() == str(file)
    generated = file.read_bytes()
    unrelated.write_text("mine")
    run("lwe-kex-sizes", "--out", out)
    run(QUICK, "--out", out)

    file.write_bytes(generated + b"my remark")
    assert file.name in refusal("gao-distance", QUICK, "--out", out)
    assert file.read_bytes().endswith(b"my remark")
    assert not (out / "gao-distance.txt").exists()

    run(QUICK, "--out", out, "--force")
    assert (file.read_bytes(), unrelated.read_text()) == (generated, "mine")


def test_out_spares_foreign_files_and_links(refusal, tmp_path):
    (tmp_path / "all-tables.tex").write_text("mine")
    assert "all-tables.tex" in refusal(QUICK, "--format", "latex", "--out", tmp_path)
    (tmp_path / f"{QUICK}.csv").symlink_to(tmp_path / "elsewhere")
    assert "--force" in refusal(QUICK, "--format", "csv", "--out", tmp_path)
    assert "not a directory" in refusal(QUICK, "--out", tmp_path / "all-tables.tex")
    assert (tmp_path / "all-tables.tex").read_text() == "mine"


def test_out_spares_a_file_that_appears_during_the_work(refusal, tmp_path, monkeypatch):
    file, table = tmp_path / f"{QUICK}.txt", papers.table(QUICK)
    monkeypatch.setattr(papers, "table", lambda name: file.write_text("mine") and table)
    assert file.name in refusal(QUICK, "--out", tmp_path)
    assert file.read_text() == "mine"


def test_plots(run, tmp_path):
    run("--format", "png", "--out", tmp_path)
    assert [file.read_bytes()[:4] for file in tmp_path.glob("*.png")] == [b"\x89PNG"] * 3
    [legend] = papers.plot("newhope-2016-figure-3").legends
    labels = [text.get_text() for text in legend.get_texts()]
    assert labels == ["key bit 0: 41 points, 5 move", "key bit 1: 40 points, 4 move"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles(run, tmp_path):
    chosen = "newhope-2015-table-1", "gao-distance", "--format", "latex"
    (tmp_path / "printed.tex").write_text(run(*chosen))
    run(*chosen, "newhope-2016-figure-2", "--out", tmp_path)
    for document in "printed", "all-tables":
        command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", document]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=60)
        assert b"Overfull" not in (tmp_path / f"{document}.log").read_bytes()


def test_handshakes_say_that_they_need_the_extra(run, monkeypatch):
    monkeypatch.delitem(sys.modules, "pqlattice.tls", raising=False)
    monkeypatch.setitem(sys.modules, "tlslite", None)
    assert "needs the tls extra" in run("gao-handshake-times")


def test_a_missing_backend_is_named_as_the_reason(run, monkeypatch):
    monkeypatch.setattr(timings, "backends", lambda: ("reference",))
    assert "lacks that C backend" in run("newhope-2016-table-2")
