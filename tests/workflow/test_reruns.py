"""A change reruns what it reaches, and nothing else."""

import os
import platform
import re
import shutil
import time

import pytest
from harness import stages

TAILS = {"localize", "simulate", "aggregate", "regress"}
DRAWING = {"figures", "paper"}


def test_the_quick_study_runs_every_rule(reference, fresh):
    rules = {line.split()[0] for line in fresh.run("--list-rules").splitlines() if line[:1].islower()}
    assert set(fresh.planned()) == {rule for rule in rules if "_" in rule}
    assert (reference.output / "paper/paper.pdf").read_bytes().startswith(b"%PDF")
    assert not (reference.folder / "results").exists()


def test_touching_reruns_nothing(finished):
    finished.touch("build/quick/results/cells", "build/quick/results/critical")
    finished.touch("build/quick/results/tables", "src", "workflow", "paper", "envs", "data", "tests")
    finished.touch("config.yaml", "Snakefile")
    assert finished.planned() == {}


def test_one_more_n_runs_its_cells_alone_and_leaves_when_removed(finished):
    before = finished.tables()
    with finished.config() as config:
        config["experiments"][0]["n"].insert(0, 70)
    jobs = finished.planned()
    assert jobs["simulate_cell"] == 2  # One simulated cell, and the job of the exact ones.
    assert stages(jobs) == {"simulate", "aggregate", "regress"} | DRAWING

    finished.run("regress")
    old, new = (set(tables["tails.csv"].splitlines()) for tables in (before, finished.tables()))
    assert old < new
    assert {line.split(",")[3] for line in new - old} == {"70"}

    with finished.config() as config:
        config["experiments"][0]["n"].remove(70)
    finished.run("regress")
    assert "simulate" not in stages(finished.ran())
    assert finished.tables() == before


@pytest.mark.parametrize(
    ("path", "reached"),
    [
        ("src/tailsets/angular/grid.py", {"select", "notebook"} | DRAWING),
        ("src/tailsets/tails/rate.py", TAILS | DRAWING | {"notebook"}),
        ("src/tailsets/plot/style.py", DRAWING | {"notebook"}),
        ("src/tailsets/families/half_lines.py", TAILS | DRAWING | {"notebook"}),
        ("src/tailsets/tails/scan.py", {"notebook"}),
        ("src/tailsets/tails/regression.py", {"aggregate", "regress", "notebook"} | DRAWING),
        ("workflow/extremes/logistic.py", {"select"} | DRAWING),
        ("paper/references.bib", {"paper"}),
        ("src/tailsets/cli/options.py", set()),
    ],
)
def test_an_edit_reruns_what_it_reaches(finished, path, reached):
    finished.edit(path)
    assert stages(finished.planned()) == reached


@pytest.mark.parametrize(
    ("package", "reached"),
    [("ruff", set()), ("typst", {"paper"}), ("llvmlite", TAILS | DRAWING | {"select", "notebook"})],
)
def test_a_new_pin_reruns_what_imports_it(finished, package, reached):
    pins = finished.folder / "envs/requirements.txt"
    text, count = re.subn(rf"(?m)^{package}==[\w.]+", f"{package}==99", pins.read_text())
    pins.write_text(text)
    assert count
    assert stages(finished.planned()) == reached


def test_a_deleted_figure_is_redrawn_alone(finished):
    figure = finished.output / "paper/figures/traces.svg"
    before = figure.read_bytes()
    figure.unlink()
    finished.run()
    assert finished.ran() == {"figures_draw": 1, "paper_compile": 1}
    assert figure.read_bytes() == before


def test_a_figure_is_a_target_whatever_the_clock_says(finished):
    finished.edit("workflow/figures/local.py")
    assert finished.planned("build/quick/paper/figures/traces.svg") == {}
    finished.edit("workflow/figures/families.py")
    shutil.rmtree(finished.folder / ".snakemake")
    os.utime(finished.output / "paper/figures/traces.svg", 2 * (time.time() + 86_400,))
    finished.run("build/quick/paper/figures/traces.svg")
    assert finished.ran() == {"figures_draw": 1}
    assert finished.planned("build/quick/paper/figures/traces.svg") == {}


def test_a_clone_draws_figures_without_simulating_but_make_recomputes_every_cell(finished):
    cells = len(finished.cells())
    finished.forget_untracked()
    assert stages(finished.planned("figures")) - {"regress"} == {"figures"}
    jobs = finished.planned()
    assert jobs["simulate_cell"] == cells
    assert stages(jobs) >= TAILS | {"select"}


def test_a_pulled_change_is_noticed_without_snakemakes_records(finished):
    finished.forget_untracked()
    finished.edit("src/tailsets/tails/rate.py")
    finished.touch("build")
    assert stages(finished.planned("figures")) == TAILS | {"figures"}


def test_a_deleted_table_comes_back_without_simulating(finished):
    before = finished.tables()
    (finished.results / "tables/tails.csv").unlink()
    shutil.rmtree(finished.folder / ".snakemake")
    finished.run("regress")
    assert "simulate" not in stages(finished.ran())
    assert finished.tables() == before


@pytest.mark.slow
def test_one_core_and_other_arithmetic_give_the_same_bytes(reference, fresh):
    other = {
        "OPENBLAS_CORETYPE": "Nehalem",
        "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4",
        "NUMBA_CPU_NAME": "generic",
        "PYTHONHASHSEED": "7",
    }
    fresh.run("paper", "--cores", "1", variables=other if platform.machine() == "x86_64" else {})
    assert fresh.tables() == reference.tables()
    for path in [*reference.output.glob("paper/figures/*.*"), reference.output / "paper/findings.json"]:
        assert (fresh.output / path.relative_to(reference.output)).read_bytes() == path.read_bytes(), (
            path.name
        )


def test_a_run_ends_with_a_verdict_against_the_last_commit(finished):
    finished.commit("build/quick/results/tables")
    assert "Verdict: identical (1 of" in finished.run("aggregate_traces", "--force")
    with finished.config() as config:
        config["seed"] = 1
        config["experiments"] = config["experiments"][:1]
    finished.run("aggregate_tails", "--config", "seed=2")
    finished.commit("build/quick/results/tables")
    assert "Verdict: equal within the simulation error" in finished.run("aggregate_tails")
    with finished.config() as config:
        config["experiments"][0]["n"].pop()
    printed = finished.run("aggregate_tails")
    assert "Verdict: different" in printed
    assert "method exact, part whole, n 200: is gone" in printed
