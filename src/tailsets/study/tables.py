"""Result tables: sorted and rounded CSV files, each vouched for by a stamp in `stamps/` beside it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from tailsets.io.writing import replacing
from tailsets.study.files import read_record, retire_stamps, stamps_of, write_record
from tailsets.study.origins import file_digest

SIGNIFICANT_DIGITS = 6
# A spreadsheet takes a cell that starts so for a formula, unless an apostrophe comes first.
_FORMULA = r"^(?=[=+\-@'\t\r])"


def write_table(
    frame: pd.DataFrame,
    job: Any,
    sort_by: Sequence[str] = (),
    decimals: Mapping[str, int] | None = None,
) -> None:
    """Write the table and the stamp of `job`, a script's `snakemake` object.

    Columns in `decimals` are rounded to so many places, and other numbers to six significant digits.
    """
    frame = frame.sort_values(list(sort_by), kind="stable") if sort_by else frame
    frame, text_columns = _printed(frame.infer_objects(), decimals or {})
    with replacing(job.output.table) as draft:
        frame.to_csv(draft, index=False, lineterminator="\n")
        content = file_digest(draft)
        retire_stamps(job.output.stamp)
    write_record(job.output.stamp, {**job.params.origin, "content": content, "text_columns": text_columns})


def read_table(path: str | Path) -> pd.DataFrame:
    """A table as `write_table` was given it. Empty cells are NaN."""
    path = Path(path)
    content = file_digest(path)
    for stamp in map(read_record, stamps_of(path.parent / "stamps", path.stem)):
        if stamp.get("content") == content:
            text = stamp["text_columns"]
            frame = pd.read_csv(path, dtype=dict.fromkeys(text, str), keep_default_na=False, na_values=[""])
            return frame.assign(**{column: frame[column].str.removeprefix("'") for column in text})
    raise ValueError(f"{path} is cut short or was edited, since no stamp matches it: delete it and run again")


def _printed(frame: pd.DataFrame, decimals: Mapping[str, int]) -> tuple[pd.DataFrame, list[str]]:
    printed, text_columns = frame.copy(), []
    for name, column in frame.items():
        if pd.api.types.is_float_dtype(column):
            places = decimals.get(str(name))
            printed[name] = [_number(value, places) for value in column]
        elif pd.api.types.infer_dtype(column) == "string":
            printed[name] = column.str.replace(_FORMULA, "'", regex=True)
            text_columns.append(str(name))
    return printed, text_columns


def _number(value: float, places: int | None) -> str:
    if pd.isna(value):
        return ""
    if places is not None:
        value = round(value, places)
    elif not float(value).is_integer():
        value = float(f"{value:.{SIGNIFICANT_DIGITS}g}")
    return f"{value + 0.0:.15g}"  # Adding zero turns −0 into 0.
