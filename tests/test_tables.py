"""The papers' tables: our values, the verdicts, and the check."""

import json
import math
import re
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

from pqlattice import estimators, papers, tables
from pqlattice.estimators import core_hardness
from pqlattice.papers import gao, printed, timings
from pqlattice.papers.cells import Log2, Ours, judged
from pqlattice.papers.errata import CORRECTIONS, ERRATA, Erratum
from pqlattice.samplers.cumulative import CumulativeTable

VALUES = Path(__file__).parents[2] / "shared" / "reference" / "paper-values.json"
computed = cache(papers.table)


def names(kind):
    return [item.name for item in papers.contents() if item.kind == kind]


def cell(name, row, column=""):
    [found] = [c for c in computed(name).cells if (c.row, c.column) == (row, column)]
    return found


def assert_readable(table):
    assert max(map(len, str(table).splitlines())) <= 100
    assert "(U+" not in table.export("latex")


@pytest.mark.parametrize("name", names("table"))
def test_every_cell_agrees_or_is_explained(name):
    table = computed(name)
    assert table.unexplained == []
    assert all(c.note for c in table.cells if c.verdict not in ("agrees", "not printed"))
    assert_readable(table)


@pytest.mark.parametrize("name", names("timing"))
def test_timings_are_measured_and_never_judged(name, monkeypatch):
    monkeypatch.setattr(timings, "SECONDS", 0)
    monkeypatch.setattr(CumulativeTable, "max_sigma", 1e3)  # larger tables take seconds
    table = papers.table(name)
    assert {c.verdict for c in table.cells} <= {"measured", "not computed"}
    assert all(c.note if not c.ours else float(c.ours.split()[0]) > 0 for c in table.cells)
    assert re.match(r"Printed: Intel .* Ours: \S", table.remarks[0])
    assert_readable(table)


def test_every_erratum_is_a_cell_that_differs():
    for name, row, column in ERRATA:
        found = cell(name, row, column)
        assert found.verdict == "erratum"
        assert found.printed != ERRATA[name, row, column].found


def test_every_recorded_correction_is_a_cell():
    assert {place: cell(*place).corrected for place in CORRECTIONS} == CORRECTIONS


def test_the_rounding_distance_is_that_of_the_exact_laws():
    exact = estimators.statistical_distance("gaussian:20", "rounded-gaussian:20")
    assert gao.rounding_distance(20, 1).log2 == pytest.approx(math.log2(exact), abs=0.005)


@pytest.mark.parametrize(
    ("text", "ours", "verdict"),
    [
        ("297", Ours(297), "agrees"),
        ("297", Ours(298), "DIFFERS"),
        ("77", Ours(77.9, math.floor, 78, "why"), "reproduced"),
        ("77", Ours(77.9, note="why"), "DIFFERS"),
        ("2^-61", Ours(Log2(-60.9), math.ceil), "DIFFERS"),
        ("2^-61", Ours(Log2(-62.1), math.ceil), "DIFFERS"),
        ("2^-61", Ours(Log2(-60.9), None), "DIFFERS"),
        ("10^-3.0", Ours(Log2(-10)), "agrees"),
        ("12.5%", Ours(Log2(-3)), "agrees"),
        ("8.7·10^2", Ours(876.0), "DIFFERS"),
        ("5", Ours(math.inf), "DIFFERS"),
        ("5", Ours(math.nan), "DIFFERS"),
    ],
)
def test_verdicts(text, ours, verdict):
    assert judged("", "", text, ours, None).verdict == verdict


def test_an_erratum_excuses_only_the_value_recorded():
    verdicts = [judged("", "", "183", Ours(x), Erratum("184", "why")).verdict for x in (184, 185)]
    assert verdicts == ["erratum", "DIFFERS"]


def test_our_values_do_not_come_from_the_printed_ones(monkeypatch):
    name = "newhope-2016-blurring"
    before, sheet = computed(name), printed.SHEETS[name]
    monkeypatch.setitem(
        printed.SHEETS, name, sheet._replace(rows=dict.fromkeys(sheet.rows, "1 1 1"))
    )
    after = papers.table(name)
    assert [c.ours for c in after.cells] == [c.ours for c in before.cells]
    assert len(after.unexplained) == 6


def doubled(failure):
    return replace(failure, log2=failure.log2 + 1)


@pytest.mark.parametrize(
    ("module", "function", "perturb", "name"),
    [
        (core_hardness, "log_delta", lambda x: x * 1.001, "scripts-newhope"),
        (core_hardness, "log_delta", lambda x: x * 1.001, "newhope-2015-table-1"),
        (estimators, "renyi_divergence", lambda x: x + 1e-5, "newhope-2016-renyi"),
        (estimators, "failure_probability", doubled, "saber-table-1"),
        (estimators, "failure_probability", doubled, "newhope-2016-jarjar"),
    ],
)
def test_check_fails_when_an_estimator_is_perturbed(
    module, function, perturb, name, monkeypatch, capsys
):
    tables.main(["--check", name])
    assert "DIFFERS" not in capsys.readouterr().out
    original = getattr(module, function)
    monkeypatch.setattr(module, function, lambda *arguments: perturb(original(*arguments)))
    with pytest.raises(SystemExit) as stop:
        tables.main(["--check", name])
    assert stop.value.code == 1
    assert re.search(rf"{name}: .*: printed \S+, ours \S+", capsys.readouterr().err)


def number(value):
    return float(re.sub(r"^[≈~>]?(2\^|10\^)?|%$| .*", "", str(value)))


# Records whose figures are formulas or counts of trials, and the rows that stand for them.
IN_OTHER_TERMS = {
    "HelpRec as printed": ("newhope-2015-failure", "Lemma 4: key bits lost"),
    "NTRU header": ("newhope-2016-text", "NTRU's primal b"),
    "overhead vs RLWE with certificates": ("lwe-kex-text", "over RLWE's"),
    "server key rec(B'S,C), literal": ("lwe-kex-text", "failure without"),
    "floor and exponent B in the definitions": ("lwe-kex-text", "failure with floors"),
    "deviation of beta_mu": ("saber-text", "variance"),
    "dual advantage": ("saber-text", "FireSaber's quantum dual"),
    "Toom-Cook": ("saber-text", "wrong products"),
}


def stands_for(found, record):
    """Whether the cell has the record's printed figure and its recomputed one, to its digits."""
    if record["printed"] is None:
        return not found.printed and math.floor(number(found.ours)) == record["recomputed"]
    if not found.printed or number(found.printed) != number(record["printed"]):
        return False
    if "true_log10" in record:
        if not found.corrected:
            return False
        value = number(found.corrected) / (100 if "%" in found.corrected else 1)
        if "^" in found.corrected:
            return value == pytest.approx(record["true_log10"], abs=0.02)
        return value == pytest.approx(10 ** record["true_log10"], rel=0.02)
    expected = number(record["recomputed"])
    unit = 1 if expected.is_integer() else 10 ** -len(str(expected).partition(".")[2])
    slack = 0.15 if record["paper"] == "saber" and record["column"] == "log2 failure" else 0
    values = [number(x) for x in (found.ours, found.corrected) if x]
    return any(abs(x - expected) < unit + slack for x in values)


@pytest.mark.skipif(not VALUES.exists(), reason="the independent recomputation is not here")
def test_every_record_of_an_independent_recomputation_has_its_own_cell():
    prefixes = {"newhope-usenix": "scripts-newhope", "ml-kem": "scripts-ml-kem"}
    unused = [(name, c) for name in names("table") for c in computed(name).cells if c.ours]
    for record in json.loads(VALUES.read_text(encoding="utf-8")):
        if record["row"] in IN_OTHER_TERMS:
            table, row = IN_OTHER_TERMS[record["row"]]
            assert any(name == table and c.row.startswith(row) for name, c in unused)
        elif record["status"] != "not computable":
            prefix = prefixes.get(record["paper"], record["paper"])
            matches = [x for x in unused if x[0].startswith(prefix) and stands_for(x[1], record)]
            assert matches, record
            unused.remove(matches[0])
