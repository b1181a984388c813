"""Whether a run reproduced the tables: identical, equal within the simulation error, or different.

Another platform may round a draw the other way, and from there on a cell is an independent run. So two
estimates agree if they are within `STANDARD_ERRORS` of their combined error. Any other number must agree to
its last printed digit, and any text to the letter.
"""

import subprocess
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tailsets.confidence import Z95
from tailsets.study.records import Record
from tailsets.study.stamps import vouching
from tailsets.study.tables import ResultTable, parse_table

# Chance passes 5 once in two million comparisons. A study makes a few thousand.
STANDARD_ERRORS = 5.0
WORDS = ("identical", "equal within the simulation error", "different")
_HALF_WIDTH = "_half_width"


@dataclass(frozen=True)
class Change:
    table: str
    row: str
    what: str
    within_error: bool


def committed(path: Path) -> bytes | None:
    """The file as git's last commit has it, if it is tracked."""
    try:
        shown = subprocess.run(["git", "show", f"HEAD:./{path.name}"], cwd=path.parent, capture_output=True)
    except OSError:
        return None
    return shown.stdout if shown.returncode == 0 else None


def compare(table: ResultTable, before: bytes, path: Path) -> list[Change]:
    """The rows in which the table at `path` departs from its earlier content."""
    after = path.read_bytes()
    if before == after:
        return []
    text_columns = vouching(path)[0]["text_columns"]
    new = parse_table(after, text_columns)
    try:
        old = parse_table(before, text_columns)
    except ValueError:
        return [Change(path.name, "all rows", "the earlier table cannot be read", False)]
    if list(old.columns) != list(new.columns):
        return [Change(path.name, "all rows", "the columns are not the same", False)]
    changes = [Change(path.name, *found) for found in _changed_rows(table, old, new)]
    return changes or [Change(path.name, "no row", "only the order or the spelling changed", True)]


def verdict(changes: Sequence[Change]) -> tuple[str, list[str]]:
    """The verdict, and lines that name the rows behind it."""
    beyond = [change for change in changes if not change.within_error]
    named = beyond or changes
    lines = [f"{change.table}, {change.row}: {change.what}" for change in named]
    return WORDS[2 if beyond else 1 if changes else 0], lines


def _changed_rows(
    table: ResultTable, old: pd.DataFrame, new: pd.DataFrame
) -> Iterator[tuple[str, str, bool]]:
    before, after = _by_key(table, old), _by_key(table, new)
    for key in {**after, **before}:
        row = ", ".join(
            f"{name} {value}" for name, value in zip(table.keys.split(), key, strict=True) if value
        )
        earlier, later = before.get(key, []), after.get(key, [])
        if len(earlier) != len(later):
            yield row, "is new" if len(later) > len(earlier) else "is gone", False
            continue
        for was, now in zip(earlier, later, strict=True):
            moved = [name for name in new.columns if _text(was[name]) != _text(now[name])]
            beyond = [name for name in moved if not _agree(table, name, was, now)]
            for name in (beyond or moved)[:1]:
                old_text, new_text = (_text(values[name]) or "empty" for values in (was, now))
                yield row, f"{name} was {old_text}, is {new_text}", not beyond


def _by_key(table: ResultTable, frame: pd.DataFrame) -> dict[tuple[str, ...], list[Record]]:
    """The rows by key, each with a half-width for every column that has an error."""
    rows = defaultdict(list)
    if not frame.empty:
        numbers = frame.apply(pd.to_numeric, errors="coerce")
        widths = {name + _HALF_WIDTH: error(numbers) for name, error in table.errors.items()}
        for row in frame.assign(**widths).to_dict("records"):
            rows[tuple(_text(row[key]) for key in table.keys.split())].append(row)
    return rows


def _agree(table: ResultTable, column: str, was: Record, now: Record) -> bool:
    if column in table.noisy.split() or column.endswith(_HALF_WIDTH):
        return True
    values = [was[column], now[column]]
    if not all(type(value) in (int, float) for value in values):
        return False
    widths = pd.to_numeric([row.get(column + _HALF_WIDTH) for row in (was, now)], errors="coerce")
    allowed = STANDARD_ERRORS * np.sqrt(np.nansum(widths**2)) / Z95
    if not all(float(value).is_integer() for value in values):
        allowed += 1.001 * _last_digit(table.format_of(column), max(map(abs, values)))
    return bool(abs(values[0] - values[1]) <= allowed)


def _last_digit(spec: str, size: float) -> float:
    digits = int(spec[1:-1])
    if not np.isfinite(size):
        return 0.0
    return 10.0 ** (-digits if spec.endswith("f") else np.floor(np.log10(size)) + 1 - digits)


def _text(value: Any) -> str:
    if pd.isna(value):
        return ""
    return f"{value:.15g}" if isinstance(value, float) else str(value)
