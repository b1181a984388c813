"""The study outside the checkout: from a wheel, from a git URL, and through `make` in an awkward folder."""

import os
import shutil
import subprocess
import sys
import sysconfig

import pytest
from harness import Checkout, jobs_in, stages, tables_in

pytestmark = pytest.mark.slow
# Nothing is activated: the PATH holds no environment, and no variable points at the checkout.
BARE = {name: value for name, value in os.environ.items() if name not in {"PYTHONPATH", "VIRTUAL_ENV"}}
BARE["PATH"] = os.defpath


def call(*command, cwd):
    done = subprocess.run(command, cwd=cwd, env=BARE, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def environment(folder):
    """A new environment that borrows this one's dependencies, but not its tailsets, to spare a download."""
    call(sys.executable, "-m", "venv", "--without-pip", folder, cwd=folder.parent)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin/python"


def installed(tmp_path, requirement):
    """The command, and an empty folder for it to work in."""
    python = environment(tmp_path / "environment")
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    call(python, "-m", "pip", "install", *options, requirement, cwd=tmp_path)
    shutil.move(tmp_path / "fresh/tests/quick.yaml", tmp_path)
    shutil.rmtree(tmp_path / "fresh")
    (tmp_path / "empty").mkdir()
    return python.with_name("tailsets"), tmp_path / "empty"


def test_a_git_url_reproduces_the_study(reference, fresh, tmp_path):
    fresh.commit(".")
    tailsets, folder = installed(tmp_path, f"git+{fresh.folder.as_uri()}")
    call(tailsets, "run", "--configfile", "../quick.yaml", cwd=folder)
    assert tables_in(folder / "build/quick/results") == reference.tables()
    assert (folder / "build/quick/paper/paper.pdf").read_bytes().startswith(b"%PDF")


def test_a_wheel_holds_the_same_study_and_keeps_the_users_config(reference, fresh, tmp_path):
    call(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=fresh.folder)
    tailsets, folder = installed(tmp_path, *tmp_path.glob("*.whl"))
    planned = jobs_in(call(tailsets, "run", "--dry-run", "--quiet", "rules", cwd=folder))
    assert planned["simulate_cell"] > 80

    # Results are named by digests of their code, so the checkout's are up to date only for the same code.
    shutil.copytree(reference.output / "results", folder / "build/quick/results")
    with (folder / "config.yaml").open("a") as config:
        config.write("# Mine\n")
    call(tailsets, "run", "paper", "--configfile", "../quick.yaml", cwd=folder)
    assert {"paper"} <= stages(Checkout(folder).ran()) <= {"regress", "figures", "paper"}
    assert (folder / "build/quick/paper/paper.pdf").exists()
    assert (folder / "config.yaml").read_text().endswith("# Mine\n")


def test_make_works_in_a_folder_with_a_space_and_accents(reference, tmp_path):
    checkout = Checkout.fresh(tmp_path / "thèse d'été 2")
    environment(checkout.folder / ".venv")
    arguments = "ARGS=aggregate_critical --configfile tests/quick.yaml"
    call(shutil.which("make"), f"PYTHON={sys.executable}", arguments, cwd=checkout.folder)
    assert checkout.tables()["critical.csv"] == reference.tables()["critical.csv"]
