"""The real data: a user's CSV file, or a data set that the river package ships."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tailsets.io.table import Table, load_table

MAX_COLUMNS = 1000


def shuttle() -> tuple[np.ndarray, np.ndarray]:
    """Statlog (Shuttle) from the UCI repository: nine sensors, and whether each row is an anomaly."""
    frame = _bundled("Shuttle")
    return frame.drop(columns="anomaly").to_numpy(float), frame.anomaly.to_numpy(bool)


def load(entry: dict[str, Any]) -> tuple[list[str], np.ndarray]:
    """The names and values of an entry's columns, turned so that its tail of interest is the upper one."""
    table = load_table(entry["file"]) if entry["file"] else _bundled_table(entry["name"])
    names = table.numeric_columns(entry["columns"], entry["exclude"])
    for note in table.notes:
        print(note)
    if len(names) > MAX_COLUMNS:
        raise table.error(f"has {len(names):,} columns of numbers, and the study takes {MAX_COLUMNS:,}")
    values = table.numbers(names, allow_missing=True)
    if (fault := table.missing(names, values)) and not entry["skip_missing"]:
        raise ValueError(f"{fault}; fill in the gaps, or leave such rows out with `skip_missing: true`")
    complete = values[~np.isnan(values).any(axis=1)]
    return names, complete if entry["tail"] == "upper" else -complete


def _bundled_table(name: str) -> Table:
    """Shuttle's normal rows, or the daily returns of ten stocks, as if a user had saved them."""
    if name == "shuttle":
        frame = _bundled("Shuttle").query("anomaly == 0").drop(columns="anomaly")
    else:
        frame = _bundled("SP500Stocks").drop(columns="next_day_return")
    return Table(Path(name), frame.to_csv(index=False, lineterminator="\n"))


def _bundled(name: str) -> pd.DataFrame:
    from river import datasets  # A job on a user's file is spared this slow import.

    return pd.read_csv(getattr(datasets, name)().path)
