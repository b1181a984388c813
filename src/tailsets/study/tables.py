"""Result tables: sorted and rounded CSV files, free of times and paths, so that they can be tracked."""

import io
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from tailsets.io.spreadsheets import as_text
from tailsets.printing import settled
from tailsets.study import format1
from tailsets.study.digests import file_digest
from tailsets.study.jobs import Inputs, Job, Product, Settings, reference
from tailsets.study.records import Record, read_record
from tailsets.study.stamps import vouching

# What a table's job was given, under the same names: records, and other tables as data frames.
Sources = Mapping[str, Sequence[Any]]


@dataclass(frozen=True, eq=False)
class ResultTable:
    """How a table is made, printed and compared. Columns are named in strings, with spaces between."""

    name: str
    caption: str
    rows: Callable[[Settings, Sources], Iterable[Record]]
    """A function in the module that defines the table. Columns that a row lacks stay empty."""
    columns: str
    keys: str
    """The columns that identify a row, and by which the table is sorted."""
    formats: Mapping[str, str] = field(default_factory=dict)
    """Groups of columns, by the format that they are rounded to. The rest get ".6g"."""
    errors: Mapping[str, Callable[[pd.DataFrame], pd.Series]] = field(default_factory=dict)
    """The 95% half-widths of simulated columns. That of `x` is `x_half_width`, if there is such a column."""
    noisy: str = ""
    """Columns that change with the random stream and have no error of their own, such as diagnostics."""

    def job(self, rule: str, inputs: Mapping[str, Sequence[Job]], settings: Settings | None = None) -> Job:
        function = reference(self, self.rows.__module__)
        return Job(
            rule, f"results/tables/{self.name}.csv", function, settings or {}, inputs, caption=self.caption
        )

    def __call__(self, settings: Settings, inputs: Inputs) -> Product:
        sources = {name: list(map(_read, paths)) for name, paths in inputs.items()}
        return csv_product(self.frame(settings, sources))

    def frame(self, settings: Settings, sources: Sources) -> pd.DataFrame:
        frame = pd.DataFrame(self.rows(settings, sources), columns=self.columns.split()).infer_objects()
        for name in frame.select_dtypes("float"):
            frame[name] = [self._rounded(name, value) for value in frame[name]]
        return frame.sort_values(self.keys.split(), kind="stable")

    def format_of(self, column: str) -> str:
        return next((spec for spec, columns in self.formats.items() if column in columns.split()), ".6g")

    def _rounded(self, column: str, value: float) -> float:
        if value.is_integer():
            return value
        return float(format(settled(value), self.format_of(column)))


def csv_product(frame: pd.DataFrame) -> Product:
    """The file, in which no text can run as a formula, and the columns that `parse_table` restores."""
    printed, text_columns = frame.copy(), []
    for name, column in frame.items():
        if pd.api.types.is_float_dtype(column):
            # Adding zero turns −0 into 0.
            printed[name] = ["" if pd.isna(value) else f"{value + 0.0:.15g}" for value in column]
        elif pd.api.types.infer_dtype(column) == "string":
            printed[name] = column.map(_escaped, na_action="ignore")
            text_columns.append(name)
    return Product(printed.to_csv(index=False, lineterminator="\n").encode(), {"text_columns": text_columns})


def read_table(path: str | Path) -> pd.DataFrame:
    """A result table as the study made it, once its stamp shows it whole. Empty cells are NaN."""
    path = Path(path)
    content = file_digest(path)
    for stamp in vouching(path) or format1.table_stamps(path):
        if stamp["content"] == content:
            return parse_table(path.read_bytes(), stamp["text_columns"])
    raise ValueError(f"{path} is cut short or was edited, since no stamp matches it: run the study again")


def parse_table(content: bytes, text_columns: Sequence[str]) -> pd.DataFrame:
    types = dict.fromkeys(text_columns, str)
    frame = pd.read_csv(io.BytesIO(content), dtype=types, keep_default_na=False, na_values=[""])
    return frame.assign(**{name: frame[name].str.removeprefix("'") for name in text_columns if name in frame})


def _escaped(cell: str) -> str:
    """An apostrophe of the text's own gets another, so that taking one off always gives the text back."""
    return "'" + cell if cell.startswith("'") else as_text(cell)


def _read(path: Path) -> Record | pd.DataFrame:
    return read_table(path) if path.suffix == ".csv" else read_record(path)
