"""The manuscript, built from the tracked tables and from altered copies of them."""

import json
import math
import re
from collections import defaultdict
from pathlib import Path

import pandas as pd
import pytest
import typst
from tailsets.study.figures.registry import draw_all, slug
from tailsets.study.findings.registry import findings, write_findings
from tailsets.study.registry import load_tables

from tailsets.study import manuscript, views

ROOT = Path(__file__).parents[2]
TAILS_TABLES = ("tails", "dimensions", "coverage", "parts", "bounds", "critical", "traces")


@pytest.fixture(scope="module")
def tracked():
    return load_tables((ROOT / "results/tables").glob("*.csv"))


def only(tables, *experiments):
    """The tables that a config with just these experiments would give."""
    kept = {name: tables[name].copy() for name in TAILS_TABLES}
    for name, table in kept.items():
        kept[name] = table[table.experiment.isin(experiments)] if "experiment" in table else table.head(0)
    kept["critical"] = tables["critical"].merge(kept["tails"][views.PROBLEM].drop_duplicates())
    return defaultdict(pd.DataFrame, kept)


def strings(node):
    if isinstance(node, dict):
        return [node["text"]] if isinstance(node.get("text"), str) else strings(list(node.values()))
    return [text for child in node for text in strings(child)] if isinstance(node, list) else []


def text_of(tables, folder):
    """The words that the compiled manuscript shows."""
    draw_all(tables, folder / "figures")
    write_findings(tables, folder / "findings.json")
    with manuscript.assembled(ROOT / "paper", folder / "figures", folder / "findings.json") as main:
        shown = typst.query(main, "selector(par).or(heading, list, figure)", ignore_system_fonts=True)
    return re.sub(r"\s+", " ", " ".join(strings(json.loads(shown))))


def test_every_claim_holds_on_the_tracked_tables(tracked):
    claims = {
        name: fact for name, fact in findings.made_from(tracked) if not isinstance(fact, str | list | dict)
    }
    assert len(claims) > 15
    assert [name for name, holds in claims.items() if not holds] == []


def test_the_default_study_tests_every_claim_that_the_text_makes(tracked):
    text = "".join(path.read_text(encoding="utf-8") for path in manuscript.sources(ROOT / "paper"))
    assert set(re.findall(r'claim\("([^"]+)"\)', text)) <= set(dict(findings.made_from(tracked)))


def test_the_whole_paper_places_every_exhibit(tracked, tmp_path):
    text = text_of(tracked, tmp_path)
    assert "found by searching for a match" in text
    assert "none failed" in text
    assert "Further figures" not in text


def test_a_run_of_nothing_builds_and_claims_nothing(tmp_path):
    text = text_of(load_tables([]), tmp_path)
    assert "no experiment on tails" in text
    assert "We reproduce" not in text
    assert "false intervals" not in text


@pytest.mark.parametrize(
    ("experiment", "said", "unsaid"),
    [
        ("table1", "We reproduce its table", "passing effect"),
        ("windows", "passing effect", "We reproduce"),
        ("coverage", "false intervals", "Local exponents"),
        ("union", "It dies away", "has to become an integral"),
        ("families-finite", "have the right rate", "Arcs contradict"),
    ],
)
def test_one_experiment_gets_its_own_claims_only(tracked, tmp_path, experiment, said, unsaid):
    text = text_of(only(tracked, experiment), tmp_path)
    assert said in text
    assert unsaid not in text


def test_a_claim_is_withdrawn_when_its_numbers_change(tracked, tmp_path):
    tables = only(tracked, "table1", "coverage")
    tables["dimensions"] = tables["dimensions"].assign(V=lambda fits: fits.V + 0.5)
    tables["coverage"] = tables["coverage"].assign(coverage=0.95, coverage_low=0.91, coverage_high=0.97)
    text = text_of(tables, tmp_path)
    assert "We reproduce" not in text
    assert "false intervals" not in text
    assert "20 numbers that can be compared, 10 lie inside" in text
    assert "table1 is inside the published intervals" in text


def test_a_study_whose_cells_all_failed_says_so(tracked, tmp_path):
    tables = only(tracked, "table1")
    tables["tails"] = tables["tails"].assign(reliable=False, problem="no draw hit the event")
    tables["dimensions"] = tables["dimensions"].assign(V=math.nan)
    text = text_of(tables, tmp_path)
    assert "80 of 80 cells missed their accuracy" in text
    assert "We reproduce" not in text


def test_impossible_events_leave_no_gap_to_report(tracked, tmp_path):
    tables = only(tracked, "families-finite")
    tables["tails"] = tables["tails"].assign(log_p=-math.inf)
    tables["bounds"] = tables["bounds"].assign(log_p=-math.inf, orders=math.inf)
    tables["dimensions"] = tables["dimensions"].assign(V=math.nan)
    assert "bounds miss" not in text_of(tables, tmp_path)


def test_a_small_bias_in_one_cell_is_caught(tracked):
    tables = only(tracked, "table1")
    tables["tails"].loc[tables["tails"].index[0], "log_p"] = tables["tails"].exact_log_p.iloc[0] - 0.03
    assert not dict(findings.made_from(tables))["cells-agree-with-the-exact-law"]


def test_a_users_name_stays_text(tracked, tmp_path):
    name = '=$\\frac{a$ #panic("x") *b* @c <d> _e'
    tables = only(tracked, "families-finite")
    for key in TAILS_TABLES:
        tables[key] = tables[key].assign(family=name)
    assert name in text_of(tables, tmp_path)
    assert pd.read_csv(tmp_path / "figures/dimensions.csv").family[0] == "'" + name


def test_bytes_repeat(tracked, tmp_path):
    tables, runs = only(tracked, "coverage"), []
    for folder in (tmp_path / "first", tmp_path / "second"):
        draw_all(tables, folder / "figures")
        write_findings(tables, folder / "findings.json")
        manuscript.build(ROOT / "paper", folder / "figures", folder / "findings.json", folder / "paper.pdf")
        runs.append({path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")})
    assert Path("paper.pdf") in runs[0]
    assert runs[0] == runs[1]


def test_a_number_that_was_not_computed_stops_the_build(tracked, tmp_path):
    text_of(only(tracked, "windows"), tmp_path)
    record = json.loads((tmp_path / "findings.json").read_text(encoding="utf-8"))
    del record["findings"]["windows-near"]
    (tmp_path / "findings.json").write_text(json.dumps(record), encoding="utf-8")
    with pytest.raises(typst.TypstError, match="windows-near"):
        manuscript.build(ROOT / "paper", tmp_path / "figures", tmp_path / "findings.json", tmp_path / "x.pdf")
    assert not (tmp_path / "x.pdf").exists()


def test_slugs_are_safe_and_distinct():
    names = ["a b", "a-b", "A-b", "../a/b", "数据", "данные", ""]
    assert len({slug(name) for name in names}) == len(names)
    assert all(re.fullmatch(r"[a-z0-9-]*", slug(name)) for name in names)
