"""A change reruns what it reaches, and nothing else."""

import shutil

import pytest
from harness import jobs_in, stages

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
    assert "simulate" not in stages(jobs_in(finished.run("regress")))
    assert finished.tables() == before


@pytest.mark.parametrize(
    ("path", "reached"),
    [
        ("src/tailsets/angular/grid.py", {"select", "notebook"} | DRAWING),
        ("src/tailsets/tails/rate.py", TAILS | DRAWING | {"notebook"}),
        ("src/tailsets/plot/style.py", DRAWING),
        ("workflow/scripts/regress_dimensions.py", {"regress"} | DRAWING),
        ("paper/references.bib", {"paper"}),
        ("src/tailsets/cli/options.py", set()),
        ("envs/requirements.txt", TAILS | DRAWING | {"select", "notebook"}),
    ],
)
def test_an_edit_reruns_what_it_reaches(finished, path, reached):
    finished.edit(path)
    assert stages(finished.planned()) == reached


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
    assert "simulate" not in stages(jobs_in(finished.run("regress")))
    assert finished.tables() == before


@pytest.mark.slow
def test_one_core_gives_the_tables_of_two(reference, fresh):
    fresh.run("regress", "aggregate", "select", "--cores", "1")
    assert fresh.tables() == reference.tables()
