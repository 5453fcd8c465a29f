"""The same results however the work is shared, and what Ctrl-C leaves."""

import csv
import fcntl
import json
import os
import pty
import signal
import struct
import subprocess
import sys
import termios
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import pytest

import pqlattice as pq
from pqlattice import explore
from pqlattice.explore.__main__ import main

WEAK = pq.NewHope(128, 769, 12)


def outcomes(**how):
    run = explore.simulate(WEAK, 5000, seed=3, **how)
    swept = explore.sweep("saber", rank=[2, 3], mu=range(5, 9), **how)
    front = explore.search("saber", 100, 2**-100, rank=2, log_q=13, log_p=[9, 10], mu=6, **how)
    return repr(run), run.errors.counts.tolist(), swept.rows, front.rows


def test_results_do_not_depend_on_the_workers():
    alone = outcomes(workers=1)
    assert outcomes(workers=2) == alone
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert outcomes(executor=pool) == alone
    assert repr(explore.simulate(WEAK, 5000, seed=4)).split("Seed")[0] not in alone[0]


def test_an_unseeded_simulation_can_be_repeated():
    first = explore.simulate(WEAK, 500)
    assert repr(explore.simulate(WEAK, 500, seed=first.seed)) == repr(first)
    assert explore.simulate(WEAK, 1).seed != first.seed


@pytest.mark.slow
def test_a_dask_cluster_gives_the_same_results():
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": None, "n_workers": 2}
    unlisted = {"scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"}}
    with (
        distributed.LocalCluster(threads_per_worker=1, **local, **unlisted) as cluster,
        distributed.Client(cluster) as client,
        distributed.get_task_stream(client) as tasks,
    ):
        assert outcomes(executor=client.get_executor()) == outcomes(workers=1)
    assert len({task["worker"] for task in tasks.data}) == 2


@pytest.mark.parametrize("threads", [0, 2])
def test_an_interrupted_sweep_keeps_its_rows(threads, caplog):
    def design(n):
        if n == 340:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return pq.LWE(n, 12289, "binomial:8", "binomial:8")

    with ThreadPoolExecutor(2) as pool:
        how = {"executor": pool} if threads else {"workers": 1}
        results = explore.sweep(design, n=range(300, 9300), **how)
    assert results.interrupted
    assert 10 < len(results) < 9000
    assert results["n"] == sorted(set(results["n"]))
    assert "Interrupted" in repr(results)
    assert f"Interrupted after {len(results):,} of 9,000 points" in caplog.text


@pytest.mark.slow
def test_ctrl_c_in_a_terminal_ends_the_bar_and_writes_the_rows(tmp_path):
    terminal, stderr = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 100, 0, 0))
    command = [
        "-m",
        "pqlattice.explore",
        "sweep",
        "newhope",
        "q=9000..900000",
        "--workers",
        "2",
        "--out",
    ]
    with subprocess.Popen(
        [sys.executable, *command, tmp_path / "rows.csv"], stderr=stderr, start_new_session=True
    ) as process:
        os.close(stderr)
        seen = b""
        while seen.count(b"/891001") < 3:
            seen += os.read(terminal, 1000)
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(30) == 130
    seen = os.read(terminal, 100_000)
    os.close(terminal)
    assert b"Interrupted" in seen
    assert b"Traceback" not in seen
    rows = list(csv.DictReader((tmp_path / "rows.csv").read_text().splitlines()))
    assert rows[0]["q"] == "9000"


def printed(capsys, command):
    main(command.split())
    return capsys.readouterr().out


def test_the_commands_print_what_the_library_finds(capsys):
    swept = printed(capsys, "sweep Saber rank=2..3 --set mu=7,8 --format csv")
    assert swept == explore.sweep("saber", rank=[2, 3], mu=[7, 8]).to_csv() + "\n"
    problem = pq.LWE(700, 3329, "binomial:8", "binomial:8")
    for unknown, known in ("n", "q=3329"), ("q", "n=700"), ("log_q", "n=700"):
        solve = f"solve lwe --for {unknown} --security 128 {known} secret=binomial:8 --json"
        [row] = json.loads(printed(capsys, f"{solve} error=binomial:8"))
        assert row[unknown] == explore.solve(problem, unknown, 128).value
    goal = "--security 128 --failure 2^-128 --model quantum --json"
    rows = json.loads(printed(capsys, f"search saber rank=3 log_q=13 mu=8 {goal}"))
    assert (rows[0]["size"], rows[0]["model"]) == (2080, "core-svp-quantum")
    assert json.loads(printed(capsys, "sweep bcns --json"))[0]["log2_failure"] is None


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("swep saber", "Did you mean 'sweep'"),
        ("sweep saber rank", "FIELD=VALUES"),
        ("sweep saber mu=6 mu=8", "repeats"),
        ("sweep saber --security 128", "does not take --security"),
        ("sweep newhope q=1..2^40", "1,099,511,627,776 points"),
        ("solve saber --security 128", "needs --for"),
        ("solve saber --security 128 --for n mu=6,8", "must be a number"),
        ("search lwe --security 128 --failure 0.1", "no space"),
        ("search lwr --security 128 --failure 0.1", "no space"),
    ],
)
def test_a_bad_command_gets_one_line(capsys, command, message):
    with pytest.raises(SystemExit, match="2"):
        main(command.split())
    [line] = capsys.readouterr().err.splitlines()
    assert message in line


def test_out_loses_neither_a_file_nor_the_work(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "Wrote 2 rows" in printed(capsys, "sweep saber mu=6,8 --out a.tex")
    with pytest.raises(SystemExit, match="2"):
        main(["sweep", "saber", "mu=4", "--out", "a.tex"])
    assert (tmp_path / "a.tex").read_text() == explore.sweep("saber", mu=[6, 8]).to_latex() + "\n"
    with pytest.raises(SystemExit, match="2"):
        main(["sweep", "saber", "mu=4", "--out", "missing/a.csv"])
    assert "mu,public_key" in capsys.readouterr().out
