"""The verdict on a table, against its earlier self."""

import pytest

from tailsets.study import verdict
from tailsets.study.stamps import publish
from workflow.extremes.tables import SELECTION
from workflow.tails.cells import TAILS

HEADER = "experiment,family,max_mass,side,eps,method,part,radius,n,log_p,rel_error,draws,reliable,rate\n"
SIMULATED = "a,arcs,1,upper,0.1,mixture,whole,,100,-5,0.02,900,True,0.02\n"
EXACT = "a,half-lines,1,upper,0.1,exact,whole,,100,-2.12345,0,0,True,0.02\n"


def judged(tmp_path, before, after, table=TAILS):
    publish(tmp_path / "t.csv", after.encode(), {"text_columns": ["experiment", "family", "data"]})
    return verdict.verdict(verdict.compare(table, before.encode(), tmp_path / "t.csv"))


@pytest.mark.parametrize(
    ("old", "new", "word", "named"),
    [
        ("", "", 0, None),
        ("-5,0.02,900", "-5.05,0.021,950", 1, "family arcs"),
        ("-5,", "-5.1,", 2, "n 100: log_p was -5, is -5.1"),
        ("-2.12345", "-2.12346", 1, "family half-lines"),
        ("-2.12345", "-2.12348", 2, "family half-lines"),
        ("-5,", "-inf,", 2, "is -inf"),
        ("-5,", ",", 2, "is empty"),
        ("900,True", "900,False", 2, "reliable was True, is False"),
        ("900,True,0.02", "900,True,0.021", 2, "rate was"),
        (EXACT, "", 2, "is gone"),
        (EXACT, EXACT + EXACT.replace(",100,", ",200,"), 2, "n 200: is new"),
        (",rate\n", ",pace\n", 2, "columns"),
    ],
)
def test_a_change_is_judged_by_the_error_of_its_row(tmp_path, old, new, word, named):
    before = HEADER + SIMULATED + EXACT
    found, rows = judged(tmp_path, before, before.replace(old, new))
    assert found == verdict.WORDS[word]
    assert [named in row for row in rows] == ([True] if named else [])


def test_only_the_rows_beyond_their_error_are_named_when_there_are_any(tmp_path):
    before = HEADER + SIMULATED + EXACT
    _, rows = judged(tmp_path, before, before.replace("-5,", "-5.01,").replace("-2.1", "-3.1"))
    assert ["half-lines" in row for row in rows] == [True]


def test_a_row_on_real_data_has_no_error_to_hide_behind(tmp_path):
    before = "data,d,k,rule,J,volume,volume_half_width\nmodel,2,9,cv,3,0.5,0.02\nreal,2,9,cv,3,0.5,\n"
    word, rows = judged(tmp_path, before, before.replace("3,0.5", "4,0.52"), SELECTION)
    assert (word, rows) == ("different", ["t.csv, data real, d 2, k 9, rule cv: volume was 0.5, is 0.52"])


def test_an_earlier_table_that_was_cut_short_is_different(tmp_path):
    whole = HEADER + SIMULATED + EXACT
    assert {judged(tmp_path, whole[:length], whole)[0] for length in range(0, len(whole) - 3, 7)} == {
        "different"
    }
