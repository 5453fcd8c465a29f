import json
import subprocess
import sys

import pytest

import pqlattice as pq
from pqlattice import bench, estimate


def output(capsys, command, line):
    command.main(line.split())
    return capsys.readouterr().out


def test_the_table_has_the_headline_figures():
    command = [sys.executable, "-m", "pqlattice.estimate", "NewHope", "jarjar"]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    for figure in (
        "967",
        "282 / 256 / 200",
        "281 / 255 / 199",
        "2^-112.2",
        "<= 2^-61.4",
        "2^-50.3",
    ):
        assert figure in text


def test_json_is_the_report(capsys):
    reports = json.loads(output(capsys, estimate, "newhope --set k=2^3 --json jarjar --set N=256"))
    sets = pq.NewHope(n=256, k=8), pq.NewHope(n=256, k=8, dimension=2)
    assert reports == [pq.analyze(params).to_dict() for params in sets]
    assert list(reports[0]) == ["name", "sizes", "core_svp", "attacks", "failure"]


def test_a_bare_problem(capsys):
    line = "--n 1024 --q 2^32-1 --m 2048 --secret gaussian:3.192 --error gaussian:3.192"
    [report] = json.loads(output(capsys, estimate, line + " --json"))
    assert report["core_svp"]["primal"]["beta"] == 296
    assert (report["sizes"], report["failure"]) == (None, None)
    assert "error standard deviation" in output(capsys, estimate, line + " newhope")


def test_infinite_figures_are_valid_json(capsys):
    [report] = json.loads(output(capsys, estimate, "newhope --set k=1 --json"))
    assert (report["failure"]["log2"], report["failure"]["kind"]) == (None, "exact")


def test_html_escapes_its_text():
    page = pq.analyze("newhope")._repr_html_()
    assert "<table>" in page
    assert "&lt;= 2^-61.4" in page


@pytest.mark.parametrize(
    ("command", "line", "message"),
    [
        (estimate, "", "Name a parameter set"),
        (estimate, "newhopp", "Did you mean 'newhope'"),
        (estimate, "newhope --set k", "FIELD=VALUE"),
        (estimate, "newhope --set q=2^2^99", "limit"),
        (estimate, "newhope --n 512", "use --set"),
        (estimate, "--n 512 --q 97 --secret binary", "also needs --error"),
        (estimate, "newhope --jsn", "--jsn"),
        (bench, "newhope --set q=12000", "nearest q"),
        (bench, "newhope --backend sse", "Unknown backend"),
    ],
)
def test_bad_input_takes_one_line(capsys, command, line, message):
    with pytest.raises(SystemExit) as stop:
        command.main(line.split())
    printed = capsys.readouterr()
    assert (stop.value.code, printed.out, printed.err.count("\n")) == (2, "", 1)
    assert message in printed.err


def test_bench_covers_every_backend(capsys):
    line = "newhope --set n=64 --seconds 0 --batch 4"
    rows = json.loads(output(capsys, bench, line + " --json"))
    assert {row["backend"] for row in rows} == set(pq.backends())
    assert all(0 < row["decaps_us"] < row["exchange_us"] for row in rows)
    assert "microseconds" in output(capsys, bench, line)
