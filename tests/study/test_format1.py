"""What the first release wrote still opens. format1/ holds its config, and a table with its stamp."""

import json
import shutil
from pathlib import Path

import pytest
import yaml

from tailsets.study import format1
from tailsets.study.runner import STUDY
from tailsets.study.tables import read_table
from workflow import planning
from workflow.config import Config


@pytest.fixture
def stored(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("format1"), tmp_path / "stored")
    index = {"format": 1, "exhibits": {"growth": {"caption": "The tail.", "rows": None}}}
    for name, text in {
        "paper/figures/index.json": json.dumps(index),
        "paper/figures/growth.svg": "<svg/>",
        "paper/figures/captions/growth.txt": "The\ntail.\n",
        "paper/figures/mine.svg": "mine",
        "paper/findings.json": '{"format": 1, "findings": {}}',
        "paper/paper.pdf": "%PDF",
        "results/stamps/paper.0123456789abcdef.json": '{"format": 1}',
    }.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def test_a_table_opens_before_and_after_the_migration(stored):
    path = stored / "results/tables/traces.csv"
    before = read_table(path)
    assert len(before) == len(path.read_text().splitlines()) - 1
    format1.migrate(stored)
    assert read_table(path).equals(before)
    assert [stamp.name for stamp in (path.parent / "stamps").iterdir()] == ["traces.csv.stamp"]
    assert (stored / "paper/figures/mine.svg").read_text() == "mine"


def test_the_config_gives_our_paper_and_its_old_results_are_the_studys_to_replace(stored, monkeypatch):
    monkeypatch.chdir(STUDY)
    config = Config.checked(yaml.safe_load((stored / "config.yaml").read_text()) | {"output": str(stored)})
    assert config.writes_our_paper
    plan = planning.plan(config)
    for _ in ("before", "after"):
        assert plan.in_the_way(plan.named) == {}
        outdated = {step.path.name for step in plan.named if step.is_outdated}
        assert outdated == {"traces.csv", "growth.svg", "findings.json", "paper.pdf"}
        format1.migrate(stored)
