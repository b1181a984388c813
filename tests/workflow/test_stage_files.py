"""Tables and records come back as they were written, or not at all."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tailsets.study.files import read_record, write_record
from tailsets.study.origins import code_digest

from tailsets.io.writing import replacing
from tailsets.study.tables import read_table, write_table


def job(folder, key="one"):
    output = SimpleNamespace(table=folder / "table.csv", stamp=folder / f"stamps/table.{key}.json")
    return SimpleNamespace(output=output, params=SimpleNamespace(origin={"code": key}))


NAMES = st.sampled_from(["NA", "007", "True", "=1+1", "'quoted'", "-", "@a", 'a,"b"']) | st.text(
    st.characters(categories=["L", "N", "P", "S"]), min_size=1
)


@given(names=st.lists(NAMES, min_size=1, max_size=4))
def test_names_stay_text(tmp_path_factory, names):
    folder = tmp_path_factory.mktemp("table")
    write_table(pd.DataFrame({"name": names, "value": -1.5}), job(folder))
    assert list(read_table(folder / "table.csv").name) == names
    assert not pd.read_csv(folder / "table.csv", dtype=str, na_filter=False).name.str.match("[=+@-]").any()


def test_a_table_is_sorted_and_rounded(tmp_path):
    frame = pd.DataFrame(
        {"n": [10**9, 3], "log_p": [-92103.4037198, -1e-9], "K": [np.pi, None], "x": -np.inf}
    )
    write_table(frame, job(tmp_path), sort_by=["n"], decimals={"log_p": 3})
    assert (
        tmp_path / "table.csv"
    ).read_text() == "n,log_p,K,x\n3,0,,-inf\n1000000000,-92103.404,3.14159,-inf\n"


def test_a_new_stamp_retires_the_old_one(tmp_path):
    for key in ("one", "two"):
        write_table(pd.DataFrame({"a": [1]}), job(tmp_path, key))
    assert [stamp.name for stamp in (tmp_path / "stamps").iterdir()] == ["table.two.json"]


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


def test_a_digest_goes_by_content_and_not_by_place(tmp_path):
    for folder, text in {"a": "x = 1", "b": "x = 1", "c": "x = 2"}.items():
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "module.py").write_text(text)
    (tmp_path / "b/module.pyc").write_text("compiled")
    a, b, c = (code_digest([tmp_path / folder]) for folder in "abc")
    assert a == b != c
