"""Kills, damaged files and failed writes cost no finished work and spoil no table."""

import json
import os
import signal
import subprocess
import time
from contextlib import suppress

import pytest


def wait_until(condition, process):
    while process.poll() is None and not condition():
        time.sleep(0.005)


def identity(path):
    return path.stat().st_ino, path.stat().st_mtime_ns


@pytest.mark.slow
def test_a_run_killed_ten_times_ends_with_the_tables_of_an_undisturbed_one(reference, fresh):
    def count(pattern):
        return len(list(fresh.results.glob(pattern)))

    cells = len(reference.cells())
    moments = [
        lambda: (fresh.folder / ".snakemake").exists(),
        lambda: count("logs/critical/*") >= 1,
        lambda: count("critical/[!.]*") >= 2,
        lambda: count("cells/[!.]*") >= 1,
        lambda: count("cells/[!.]*") >= cells // 2,
        lambda: count("logs/cells/*") >= cells,
        lambda: count("logs/tables/tails.csv.log") >= 1,
        lambda: count("tables/dimensions.csv") >= 1,
        lambda: count("logs/figures/*") >= 1,
        lambda: count("logs/figures/*") >= 8,
    ]
    finished, groups = {}, []
    try:
        for number, moment in enumerate(moments):
            run = fresh.start("--cores", "2", stdout=subprocess.DEVNULL, start_new_session=True)
            groups.append(run.pid)
            wait_until(moment, run)
            # Every other kill hits Snakemake alone, and leaves its jobs running.
            (os.killpg if number % 2 else os.kill)(run.pid, signal.SIGKILL)
            assert run.wait() == -signal.SIGKILL, f"the run ended before moment {number}"
            finished = {cell: identity(cell) for cell in fresh.cells()} | finished
        fresh.run("--cores", "2")
    finally:
        for group in groups:
            with suppress(ProcessLookupError):
                os.killpg(group, signal.SIGKILL)
    assert not list(fresh.output.rglob(".draft*"))
    assert len(finished) == cells
    assert {cell: identity(cell) for cell in fresh.cells()} == finished
    assert fresh.tables() == reference.tables()
    assert (fresh.output / "paper/paper.pdf").read_bytes() == (
        reference.output / "paper/paper.pdf"
    ).read_bytes()


def test_a_second_run_is_refused_while_the_first_lives(fresh):
    first = fresh.start("simulate", stdout=subprocess.DEVNULL, start_new_session=True)
    try:
        wait_until((fresh.results / "logs").exists, first)
        os.killpg(first.pid, signal.SIGSTOP)
        assert "another run is at work" in fresh.run("simulate", fails=True)
        assert "simulate_cell" in fresh.planned("simulate")
    finally:
        os.killpg(first.pid, signal.SIGKILL)
        first.wait()


def cut_short(text):
    return text[: len(text) // 2]


def newer(text):
    return json.dumps({**json.loads(text), "format": 99})


@pytest.mark.parametrize(("damage", "complaint"), [(cut_short, "is cut short"), (newer, "has format 99")])
def test_a_damaged_cell_is_named_and_never_aggregated(finished, damage, complaint):
    before = finished.tables()
    cell = finished.cells()[0]
    cell.write_text(damage(cell.read_text()))
    printed = finished.run("regress", fails=True)
    assert f"{cell.name} {complaint}" in printed
    assert "Traceback" not in printed
    assert finished.tables()["tails.csv"] == before["tails.csv"]
    if damage is cut_short:
        cell.unlink()
        finished.run("regress")
        assert finished.tables() == before


@pytest.mark.parametrize("damage", [cut_short, lambda text: text.replace("mixture", "mixtura")])
def test_a_table_that_was_cut_or_edited_is_rebuilt_without_simulating(finished, damage):
    before, table = finished.tables(), finished.results / "tables/tails.csv"
    table.write_text(damage(table.read_text()))
    finished.run("regress")
    assert finished.ran() == {"aggregate_tails": 1, "regress_dimensions": 1}
    assert finished.tables().items() > before.items()


def test_a_failing_figure_leaves_the_rest_and_its_own_last_version(finished):
    figures = finished.output / "paper/figures"
    before = (figures / "critical-sets.svg").read_bytes()
    module = finished.folder / "workflow/figures/critical.py"
    module.write_text(module.read_text().replace("    drawable = ", "    1 / 0\n    drawable = ", 1))
    for name in ("traces.svg", "table1.csv"):
        (figures / name).unlink()
    printed = finished.run("paper", "--cores", "1", fails=True)
    assert "ZeroDivisionError" in printed
    assert len(printed.splitlines()) < 25
    assert (figures / "critical-sets.svg").read_bytes() == before
    assert (figures / "traces.svg").exists() and (figures / "table1.csv").exists()


def test_a_failed_write_leaves_the_previous_table_whole(finished):
    before = finished.tables()
    # The disk fills up halfway through the table.
    module = finished.folder / "workflow/extremes/tables.py"
    limit = len(before["spheres.csv"]) // 2
    fill_disk = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({limit}, {limit}))"
    module.write_text(module.read_text().replace("    return (row", f"    {fill_disk}\n    return (row"))
    assert "File too large" in finished.run("build/quick/results/tables/spheres.csv", fails=True)
    assert finished.tables() == before
    assert not list(finished.results.rglob(".draft*"))


def test_a_cell_short_of_its_accuracy_is_kept_out_of_the_fit_with_a_warning(fresh):
    starved = {"name": "starved", "families": "half-lines", "eps": 0.1}
    with fresh.config() as config:
        config["experiments"] = [
            {**starved, "n": [10, 20, 30, 2000], "methods": "naive", "max_draws": 20_000}
        ]
    printed = fresh.run("regress")
    assert "Warning: the fit of starved" in printed
    assert "left out n = 2000" in printed
    assert list(fresh.table("tails").reliable) == [True, True, True, False]
    assert fresh.table("dimensions")[["cells", "left_out"]].to_numpy().tolist() == [[3, 1]]
