"""A newcomer's study: `tailsets init`, then `tailsets run`."""

import json
import os
import pty
import re
import subprocess
import sys
from contextlib import suppress

import pytest
import yaml

from tailsets.study.tables import read_table

COMMAND = [sys.executable, "-m", "tailsets.cli"]


def tailsets(folder, *arguments, status=0, **options):
    done = subprocess.run([*COMMAND, *arguments], cwd=folder, capture_output=True, text=True, **options)
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr


def edit_config(folder, **settings):
    path = folder / "config.yaml"
    path.write_text(yaml.safe_dump(yaml.safe_load(path.read_text()) | settings))


def test_init_writes_a_short_config_and_never_replaces_one(tmp_path):
    tailsets(tmp_path, "init")
    assert len((tmp_path / "config.yaml").read_text().splitlines()) < 40
    (tmp_path / "config.yaml").write_text("mine")
    assert "config.yaml here already" in tailsets(tmp_path, "init", status=1)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_the_starter_runs_briefly_and_gets_a_neutral_report_in_the_style_asked_for(tmp_path):
    tailsets(tmp_path, "init")
    printed = tailsets(tmp_path, "run")
    assert len(printed.splitlines()) <= 25
    (fit,) = read_table(tmp_path / "results/tables/dimensions.csv").itertuples()
    assert pytest.approx(2, abs=0.15) == fit.V
    assert re.search(rf"V = {fit.V:.2f} ± .*K = {fit.K:.3g} .*intervals", printed)
    assert "paper/paper.pdf" in printed
    assert "rule simulate_cell" in (tmp_path / printed.split()[-1]).read_text()
    assert not (tmp_path / "paper/notebook.ipynb").exists()
    assert json.loads((tmp_path / "paper/findings.json").read_text())["findings"] == {}
    assert b"/Title(Results)" in (tmp_path / "paper/paper.pdf").read_bytes().replace(b" ", b"")

    (tmp_path / "mine.mplstyle").write_text("axes.prop_cycle: cycler(color=['123456'])\n")
    edit_config(tmp_path, figures={"format": ["PDF", "png", "svg"], "style": "mine.mplstyle"})
    tailsets(tmp_path, "run", "paper/paper.pdf", "paper/figures/tails.png", "paper/figures/tails.svg")
    figures = tmp_path / "paper/figures"
    assert (figures / "tails.pdf").read_bytes().startswith(b"%PDF")
    assert (figures / "tails.png").read_bytes().startswith(b"\x89PNG")
    assert "#123456" in (figures / "tails.svg").read_text()

    (tmp_path / "mine.mplstyle").write_text("axes.prop_cycle: cycler(color=['654321'])\n")
    tailsets(tmp_path, "run", "paper/figures/tails.svg")
    assert "#654321" in (figures / "tails.svg").read_text()


def test_a_terminal_shows_progress_and_the_time_left(tmp_path):
    tailsets(tmp_path, "init")
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "120"}
    run = subprocess.Popen([*COMMAND, "run", "localize"], cwd=tmp_path, stderr=terminal, env=environment)
    os.close(terminal)
    shown = b""
    with suppress(OSError):  # Linux ends a terminal's output with an error.
        while part := os.read(screen, 4096):
            shown += part
    assert run.wait() == 0
    text = re.sub(r"\x1b\[[\d;?]*\w", "", shown.decode())
    assert re.search(r"2/2 jobs, \d:\d\d:\d\d gone, about \d:\d\d:\d\d left", text)


def test_a_file_system_without_locks_does_not_stop_a_run(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import errno, fcntl\n"
        "def flock(*arguments):\n    raise OSError(errno.ENOSYS, 'Function not implemented')\n"
        "fcntl.flock = flock\n"
    )
    tailsets(tmp_path, "init")
    path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    printed = tailsets(tmp_path, "run", "aggregate_critical", env=os.environ | {"PYTHONPATH": path})
    assert "cannot be locked" in printed
    assert len(read_table(tmp_path / "results/tables/critical.csv"))
