"""Tables and records come back as they were written, or not at all."""

import subprocess

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tailsets.io.writing import replacing, sweep_drafts
from tailsets.study.records import read_record, write_record
from tailsets.study.runner import STUDY
from tailsets.study.stamps import publish, retire, stamp_path, vouching
from tailsets.study.tables import ResultTable, read_table


def printed(rows, keys, **options):
    columns = " ".join(rows[0])
    return ResultTable("table", "", lambda settings, sources: rows, columns, keys, **options)({}, {})


NAMES = st.sampled_from(["NA", "007", "True", "=1+1", "'quoted'", "-", "-1", "@a", 'a,"b"']) | st.text(
    st.characters(categories=["L", "N", "P", "S"]), min_size=1
)


@given(names=st.lists(NAMES, min_size=1, max_size=4))
def test_names_stay_text(tmp_path_factory, names):
    path = tmp_path_factory.mktemp("table") / "table.csv"
    table = printed([{"row": row, "name": name} for row, name in enumerate(names)], "row")
    publish(path, table.content, table.notes)
    assert list(read_table(path).name) == names
    cells = pd.read_csv(path, dtype=str, na_filter=False).name
    assert not cells.str.match(r"[=@]|[-+].*[^-+\d.,eE]").any()


def test_a_table_is_sorted_and_rounded():
    rows = [
        {"n": 10**9, "log_p": -92103.4037198, "K": np.pi, "x": -np.inf},
        {"n": 3, "log_p": -1e-9, "K": None, "x": -np.inf},
    ]
    content = printed(rows, "n", formats={".3f": "log_p"}).content
    assert content == b"n,log_p,K,x\n3,0,,-inf\n1000000000,-92103.404,3.14159,-inf\n"


@given(units=st.integers(1, 10**6), spec=st.sampled_from([".4f", ".4g", ".6g"]), bits=st.integers(-8, 8))
def test_last_bits_do_not_decide_how_a_half_is_rounded(units, spec, bits):
    half = (units + 0.5) / 10**4
    one, other = (
        printed([{"row": 0, "x": value}], "row", formats={spec: "x"}).content
        for value in (half, half + bits * np.spacing(half))
    )
    assert one == other


def test_an_edited_file_is_refused_by_readers_and_kept_when_it_is_replaced(tmp_path):
    path, table = tmp_path / "table.csv", printed([{"a": 1}], "a")
    publish(path, table.content, table.notes)
    publish(path, b"a\n2\n", table.notes)
    assert not (tmp_path / "edited").exists()
    path.write_text("a\nmine\n")
    with pytest.raises(ValueError, match=r"table\.csv is cut short or was edited"):
        read_table(path)
    publish(path, table.content, table.notes)
    assert list(read_table(path).a) == [1]
    assert [copy.read_text() for copy in (tmp_path / "edited").iterdir()] == ["a\nmine\n"]


def test_retiring_spares_an_edited_file(tmp_path):
    for name in ("as-written", "changed"):
        publish(tmp_path / name, b"ours", {})
    (tmp_path / "changed").write_text("mine")
    for name in ("as-written", "changed"):
        retire(tmp_path / name)
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["changed"]


def test_two_branches_merge_their_stamps_without_a_conflict(tmp_path):
    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        subprocess.run(["git", *identity, *arguments], cwd=tmp_path, check=True, capture_output=True)

    def commit(key):
        publish(tmp_path / "table.csv", b"a\n1\n", {"key": key})
        git("add", ".")
        git("commit", "--message", key)

    (tmp_path / ".gitattributes").write_bytes((STUDY / ".gitattributes").read_bytes())
    git("init", "--initial-branch", "one")
    commit("before")
    git("branch", "other")
    commit("one")
    git("switch", "other")
    commit("other")
    git("merge", "--no-edit", "one")
    assert {line["key"] for line in vouching(tmp_path / "table.csv")} == {"one", "other"}


def test_a_stamp_of_a_newer_format_is_named(tmp_path):
    publish(tmp_path / "table.csv", b"a\n1\n", {})
    stamp_path(tmp_path / "table.csv").write_text('{"format": 99}\n')
    with pytest.raises(ValueError, match=r"table\.csv\.stamp has format 99"):
        read_table(tmp_path / "table.csv")


def test_every_truncation_of_a_record_is_refused(tmp_path):
    path = tmp_path / "cell.json"
    write_record(path, {"name": "é", "log_p": -np.inf})
    assert read_record(path)["log_p"] == -np.inf
    whole = path.read_bytes().rstrip()
    for length in range(len(whole)):
        path.write_bytes(whole[:length])
        with pytest.raises(ValueError, match=r"cell\.json is cut short"):
            read_record(path)


def test_an_interrupted_write_changes_nothing(tmp_path):
    path = tmp_path / "kept.txt"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as draft:
        draft.write_text("ne")
        raise KeyboardInterrupt
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"kept.txt": "old"}


def test_only_our_own_drafts_are_swept(tmp_path):
    for name in (".draft-0123456789ab.csv", ".draft-notes.txt"):
        (tmp_path / name).touch()
    sweep_drafts(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == [".draft-notes.txt"]
