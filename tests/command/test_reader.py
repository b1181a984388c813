"""Tables as users save them give the clean file's numbers, or a message that names the cause."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tailsets.io.membership import read_membership
from tailsets.io.spreadsheets import as_text
from tailsets.io.table import load_table

CLEAN = "day,site,x,y\n2024-01-05,north,1.5,-2\n2024-01-06,south,0.25,30\n2024-01-07,east,7,4e-3\n"
VALUES = [[1.5, -2], [0.25, 30], [7, 0.004]]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def numbers(path):
    table = load_table(path)
    return table.numbers(table.numeric_columns()).tolist()


def cells(table):
    return [list(row) for block in table.blocks(["x", "y"]) for row in zip(*block, strict=True)]


SAME_TABLE = {
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "decimal commas and tabs": EUROPEAN.replace(";", "\t"),
    "quoted decimal commas": CLEAN.replace("1.5", '"1,5"').replace("0.25", '"0,25"'),
    "byte-order mark": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,,\n \t \n"),
    "spaces": CLEAN.replace(",", " , ").replace("\n", " \n "),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "title": 'The "big" survey, 2024\n\n' + CLEAN,
    "padded title": "Survey;;;\n;;;\n" + EUROPEAN,
    "everything": "\ufeffSurvey\r\n" + EUROPEAN.replace(";", " ; ").replace("\n", "\r\n\r\n"),
}


@pytest.mark.parametrize("content", SAME_TABLE.values(), ids=SAME_TABLE)
def test_other_spellings_give_the_clean_table(saved, content):
    table = load_table(saved(content))
    assert table.numeric_columns() == ["x", "y"]
    assert table.numbers(["x", "y"]).tolist() == VALUES
    assert [table.names, *cells(table)] == list(csv.reader(io.StringIO(CLEAN)))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("time\n1.5\n2\n", [[1.5], [2]]),
        ("time of day\n1,5\n2\n3,25\n", [[1.5], [2], [3.25]]),
        ("time;\n1,5;\n2;\n", [[1.5], [2]]),
        ("1.5\n2\n", [[1.5], [2]]),
        ("0\n3\n7\n", [[0], [3], [7]]),
        ("1,5\n2,25\n", [[1, 5], [2, 25]]),
        ("a,1.5\nb,2\n", [[1.5], [2]]),
        ("0\n0.5\n0.7\n", [[0.5], [0.7]]),
        ("0,1,2\n5,3,1\n", [[5, 3, 1]]),
        ("country,2019,2020,2021\nPeru,5,3,1\n", [[5, 3, 1]]),
        (",x\n0,1.5\n1,2\n", [[1.5], [2]]),
        (",0\n0,4\n1,2\n", [[4], [2]]),
        (",Unnamed: 0,x\n0,0,1.5\n1,1,2\n", [[1.5], [2]]),
        ('"x","y"\n"1",4,5\n"2",6,7\n"3",8,9\n', [[4, 5], [6, 7], [8, 9]]),
        ("x,y,comment\n1,2,\n3,4\n5,6,odd\n", [[1, 2], [3, 4], [5, 6]]),
        ("x,ok,grade\n1,True,a\n2,False,b\n3,True,1\n", [[1], [2], [3]]),
        ("x,nothing\n1,NA\n2,\n", [[1], [2]]),
        ("x;y\n" + "1;2\n" * 1200 + "3;4,5\n", [[1, 2]] * 1200 + [[3, 4.5]]),
        ('"flow\nin l/s","heat\nin W"\n1,2\n3,4\n', [[1, 2], [3, 4]]),
        ("x\n−1.5\n2\n", [[-1.5], [2]]),
        ("x;y\n1,234;2\n", [[1.234, 2]]),
        ("x\n123456789012345678901234567890\n1\n", [[1.2345678901234568e29], [1]]),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_layouts(saved, content, expected):
    np.testing.assert_allclose(numbers(saved(content)), expected, rtol=1e-15)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("0.25", "oops"), "line 3: 'oops' in column 'x' is not a number"),
        (CLEAN.replace("1.5", "oops"), "line 2: 'oops' in column 'x' is not a number$"),
        ("Title\n\n" + CLEAN.replace("north", '"a\nb"\n'.strip()).replace(",7,", ",?,"), "line 7: '\\?'"),
        ("x,y\n1,<LOD\n2,<LOD\n3,<LOD\n4,0.5\n5,0.7\n", "line 2: '<LOD' in column 'y'"),
        (CLEAN.replace("0.25", ""), "line 3: column 'x' has a missing value"),
        (CLEAN.replace("0.25", "NA"), "line 3: column 'x' has a missing value"),
        ("x,y\n1,2\nNA,NA\n3,4\n", "line 3: column 'x' has a missing value"),
        (CLEAN.replace("0.25", "inf"), "line 3: the value in column 'x' is infinite"),
        ('x,y\n1,"1,200"\n2,"3,400"\n', "line 2: '1,200' .* thousands"),
        ("x\ty\n1\t1,200\n2\t3,400\n", "line 2: '1,200' .* thousands"),
        ("x;y\n1,5;1.200\n2,5;900\n", "line 2: '1.200' .* thousands"),
        ("x,y\n1,$12\n2,$15\n", "line 2: '\\$12' .* units"),
        ("x,y\nkg,m\n1,2\n3,4\n", "line 2: 'kg' .* units"),
        ("x,y\n1,2\n3,4,5\n6,7\n", "line 3: this row has more cells"),
        ("x,y\n" + "1,2\n" * 1500 + "3,4,5,6\n", "line 1502 has too many cells"),
        ("x,y\n1,2,3\n4,5,6\n", "line 2 has 3 cells"),
        ('x,y\n1,2\n3,4\n5,"6\n7,8\n', "quote on line 4"),
        ('id,"note,x\n1,a,2\n2,b",3\n3,c,4\n4,d,5\n', "line 1: a quote .* down to line 3"),
        ('x,note\n1,a\n2,"b\n' + "3,c\n" * 40_000 + '4,d"\n', "on line 3 .* a quote is not closed"),
        ("1.5 2\n3 4.5\n", "spaces stand between numbers"),
        ("x,x\n1,2\n", "two columns are named 'x'"),
        ("name,x\na,1\nb,2\nTotal,3\n", "line 4: 'Total' looks like a row of totals"),
        ("name\nAda\nBob\n", "no column of numbers"),
        ("x,y\n", "no rows"),
        ("\n \n", "empty"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        (CLEAN.encode("utf-16-le"), "UTF-8"),
        (CLEAN.replace("north", "Orléans").encode("cp1252"), "UTF-8"),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_faults_are_named(saved, content, message):
    with pytest.raises(ValueError, match=f"table.csv.*{message}"):
        numbers(saved(content))


def test_a_late_word_is_found_and_late_text_is_kept(saved):
    rows = 300_000  # More than pandas parses at a time, so the column's parts differ in type.
    table = load_table(saved("x;code\n" + "1,5;007\n" * rows + "oops;008\n"))
    with pytest.raises(ValueError, match=f"line {rows + 2}: 'oops'"):
        table.numbers(table.numeric_columns())
    assert table.text("code")[-2:] == ["007", "008"]


def test_what_was_skipped_or_assumed_is_said(saved):
    assert load_table(saved(CLEAN + "\n\n")).notes == []
    assert "above the header" in load_table(saved(SAME_TABLE["title"])).notes[0]
    assert "no header" in load_table(saved("1.5\n2\n")).notes[0]
    assert "1 empty row" in load_table(saved('x\n1\n""\n2\n')).notes[0]


def test_columns_are_chosen_in_any_case_and_order(saved):
    table = load_table(saved(CLEAN))
    assert table.numeric_columns(["Y", " x"]) == ["y", "x"]
    assert table.numeric_columns(exclude=["X"]) == ["y"]
    with pytest.raises(ValueError, match="no column is named 'z'; the columns are 'day', 'site', 'x', 'y'"):
        table.numeric_columns(exclude=["z"])


def test_a_title_taken_for_the_header_is_pointed_out(saved):
    with pytest.raises(ValueError, match=r"line 3: no column is named 'x'.*title"):
        load_table(saved("Survey\n\nX\n1\n2\n")).numeric_columns(["x"])


def test_missing_values_can_be_allowed(saved):
    values = load_table(saved("x,y\n1,\nn/a,2\n")).numbers(["x", "y"], allow_missing=True)
    np.testing.assert_array_equal(values, [[1, np.nan], [np.nan, 2]])


@pytest.mark.parametrize(
    "limit", ["sources.MAX_BYTES", "table.MAX_ROWS", "table.MAX_COLUMNS", "table.MAX_CELLS"]
)
def test_limits(saved, monkeypatch, limit):
    monkeypatch.setattr(f"tailsets.io.{limit}", 2)
    with pytest.raises(ValueError, match="beyond the limit"):
        load_table(saved(CLEAN))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    rows=st.lists(
        st.tuples(st.text("ab,;\t\"'\n #é").map("a{}z".format), st.floats(-1e300, 1e300), st.integers(0, 99)),
        min_size=1,
        max_size=8,
    ),
    dialect=st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", "."), ("|", ".")]),
    index=st.booleans(),
)
def test_what_pandas_writes_comes_back(tmp_path_factory, rows, dialect, index):
    frame = pd.DataFrame(rows, columns=['a "note"', "$x$", "#y"])
    path = tmp_path_factory.getbasetemp() / "written.csv"
    frame.to_csv(path, sep=dialect[0], decimal=dialect[1], index=index)
    table = load_table(path)
    np.testing.assert_allclose(table.numbers(table.numeric_columns()), frame[["$x$", "#y"]], rtol=1e-15)
    assert table.text('a "note"') == frame['a "note"'].tolist()


def rows_with(cells, order, rows=500):
    """A table with these remarks in these rows."""
    fields = ({"x": row / 4, "day": "2024-01-05", "remark": cells.get(row, "ok")} for row in range(rows))
    return "\n".join([",".join(order), *(",".join(str(row[name]) for name in order) for row in fields)])


@pytest.mark.parametrize("order", ["x remark", "remark x", "day remark", "x remark day"])
@pytest.mark.parametrize(
    "cells",
    [{10: '"stuck', 400: 'pipe 12"'}, {10: '"', 11: '"'}, {10: '"', 11: '"', 12: '"', 13: '"'}],
    ids=["stray", "ditto", "dittos"],
)
def test_quotes_swallow_no_rows(saved, cells, order):
    with pytest.raises(ValueError, match=f"line 12: a quote .* down to line {sorted(cells)[1] + 2}"):
        load_table(saved(rows_with(cells, order.split())))


@pytest.mark.parametrize("order", ["x remark", "remark x", "x remark day"])
@pytest.mark.parametrize(
    "cell", ["Dear Ada,\nyes, twice,\nBob", "12 High St, Leeds\nflat 2, rear", "a\n1\n2"]
)
def test_a_cell_may_have_several_lines(saved, cell, order):
    table = load_table(saved(rows_with({10: f'"{cell}"', 400: 'pipe 12"'}, order.split())))
    assert (len(table), table.text("remark")[10], table.text("remark")[400]) == (500, cell, 'pipe 12"')


def test_a_gzip_file_is_read(tmp_path, monkeypatch):
    path = tmp_path / "table.csv.gz"
    path.write_bytes(gzip.compress(SAME_TABLE["everything"].encode()))
    assert numbers(path) == VALUES
    path.write_bytes(gzip.compress(CLEAN.encode() * 1000))
    monkeypatch.setattr("tailsets.io.sources.MAX_BYTES", 10_000)
    with pytest.raises(ValueError, match="beyond the limit"):
        load_table(path)


def test_standard_input_is_read(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(SAME_TABLE["everything"].encode())))
    assert numbers("-") == VALUES


def test_a_workbook_is_read(tmp_path):
    frame = pd.read_csv(io.StringIO(CLEAN), parse_dates=["day"]).assign(code=["007", "NA", "a, b"])
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        frame.to_excel(book, sheet_name="data", index=False, startrow=2)
        frame[:1].to_excel(book, sheet_name="draft")
    table = load_table(tmp_path / "book.xlsx")
    assert table.numbers(["x", "y"]).tolist() == VALUES
    assert table.text("day") == ["2024-01-05", "2024-01-06", "2024-01-07"]
    assert table.text("code") == ["007", "NA", "a, b"]
    assert table.lines.tolist() == [4, 5, 6]
    assert "sheet 'data', the first of 2" in table.notes[0]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.gz", CLEAN.encode(), "not a whole gzip file"),
        ("t.gz", gzip.compress(CLEAN.encode(), mtime=0)[:-12], "not a whole gzip file"),
        ("t.xlsx", CLEAN.encode(), "cannot be read as an .xlsx workbook"),
    ],
    ids=["plain", "cut short", "no workbook"],
)
def test_a_file_that_is_not_what_its_name_says(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=f"{name}: the file.*{message}"):
        load_table(tmp_path / name)


@pytest.mark.parametrize(
    ("content", "weights"),
    [
        ("0,1,1\n1,0,0\n", None),
        ("a,b,c\nFalse,TRUE,true\nTrue,False,False\n", None),
        (",0,1,2\n0,0,1,1\n1,1,0,0\n", None),
        ("first,0,1,1\nsecond,1,0,0\n", None),
        ("set;a;b;c\nWeight;0,5;0,25;0,25\nfirst;0;1;1\nsecond;1;0;0\n", [0.5, 0.25, 0.25]),
        ("set,A,a,b\nfirst,0,1,1\nsecond,1,0,0\n", None),
        ("set,a,b,c\n0,0,1,1\n1,1,0,0\n", None),
        ("Model ID,a,b,c\n1,0,1,1\n2,1,0,0\n", None),
        ("name,a,b,c\n1,0,1,1\n0,1,0,0\n", None),
        ("depth,a,b,c\n10,0,1,1\n20,1,0,0\n", None),
        ("k,a,b,c\n0,0,1,1\n1,1,0,0\nweight,0.5,0.25,0.25\n", [0.5, 0.25, 0.25]),
        ("a,b,c,set\n0,1,1,0\n1,0,0,1\n", None),
        ("height,weight,age\n0,1,1\n1,0,0\n", None),
        ("example,tree,forest\n0,0,1\n1,1,0\n2,1,0\n", None),
        ("atom,weight,first,second\na,0.5,0,1\nb,0.25,1,0\nc,0.25,1,0\n", [0.5, 0.25, 0.25]),
        ("weight,first,second\n0.5,0,1\n0.25,1,0\n0.25,1,0\n", [0.5, 0.25, 0.25]),
    ],
)
def test_membership(saved, content, weights):
    membership, read_weights = read_membership(saved(content))
    assert membership.tolist() == [[False, True, True], [True, False, False]]
    np.testing.assert_equal(read_weights, weights)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n0,1\n1,2\n", "line 3: 2 in column 'b' is neither 0 nor 1"),
        ("a,b\n0,1\nx,0\n1,1\n", "line 3: 'x' in column 'a' is not a number"),
        ("set,a,b\nweight,0.5,0.5\nweight,0.5,0.5\ns,1,0\n", "line 3: there is a second row of weights"),
        ("model_a,model_b\n0,1\n1,1\n0,0\n", "named like sets, so the table may be transposed"),
        ("id,tree,forest\nexample 1,0,1\n", "named like atoms"),
        ("tree,forest\n" + "0,1\n1,1\n0,0\n" * 10, "most rows repeat another"),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_faults_of_a_finite_family_are_named(saved, content, message):
    with pytest.raises(ValueError, match=message):
        read_membership(saved(content))


def test_declared_sets_may_repeat(saved):
    assert read_membership(saved("set,a,b\n" + "s,0,1\n" * 30))[0].shape == (30, 2)


def test_formulas_become_text_and_numbers_do_not():
    assert list(map(as_text, ["=1+1", "@x", "-a", "+A1", "-1.5e3", "-", "a=b"])) == [
        *["'=1+1", "'@x", "'-a", "'+A1"],
        *["-1.5e3", "-", "a=b"],
    ]
