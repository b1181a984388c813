"""A column of dates as an axis: days since the start of the range that the user gave."""

import re
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tailsets.io.cells import MISSING
from tailsets.io.table import Table

DAY = pd.Timedelta(days=1)
_DAYS = ("%d/%m/", "%m/%d/", "%d-%m-", "%m-%d-", "%d.%m.", "%d %b ", "%d %B ", "%d-%b-", "%b %d, ", "%B %d, ")
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
FORMATS = ("ISO8601", *map("".join, product(_DAYS, ("%Y", "%y"), _TIMES)))


@dataclass(frozen=True)
class Calendar:
    """The observed period, which holds all of its last day unless a time of day ends it."""

    start: pd.Timestamp
    end: pd.Timestamp
    ends_a_day: bool

    def __str__(self) -> str:
        return f"from {self.spell(0)} to {self.spell(self.length - self.ends_a_day)}"

    @classmethod
    def typed(cls, first: str, last: str, date_format: str | None) -> "Calendar":
        ends = []
        for word in (first, last):
            is_iso = re.match(r"\d{4}[-/]\d\d?[-/]\d", word)
            end = _parse([word], "ISO8601" if is_iso else date_format)[0] if is_iso or date_format else pd.NaT
            if pd.isna(end):
                raise ValueError(
                    f"--range takes dates such as 2024-01-31 for a column of dates, not {word!r}"
                )
            ends.append(end)
        ends_a_day = ":" not in last
        period = cls(ends[0], ends[1] + int(ends_a_day) * DAY, ends_a_day)
        if period.length <= 0:
            raise ValueError(f"--range must end after it starts, not run from {first} to {last}")
        return period

    @property
    def length(self) -> float:
        return (self.end - self.start) / DAY

    def days(self, dates: pd.DatetimeIndex) -> NDArray[np.float64]:
        return ((dates - self.start) / DAY).to_numpy()

    def moment(self, days: float) -> pd.Timestamp:
        return (self.start + days * DAY).round("s")

    def spell(self, days: float) -> str:
        return str(self.moment(days)).removesuffix(" 00:00:00")

    def edges(self, dates: pd.DatetimeIndex) -> NDArray[np.float64] | None:
        """The bounds of the period's days, months, quarters or years, if the dates name whole ones."""
        if not (unit := _whole_unit(dates.dropna().unique().sort_values())):
            return None
        starts = self.days(pd.period_range(self.start, self.end, freq=unit).to_timestamp())
        return np.unique(np.append(starts.clip(0), self.length))


def read_dates(table: Table, name: str, date_format: str | None = None) -> pd.DatetimeIndex:
    """A column's dates, NaT where missing. All share one spelling, which must have only one reading."""
    codes, spelt = pd.factorize(np.array(table.text(name), dtype=object))
    present = ~pd.Index(spelt).isin(MISSING)
    formats = [date_format] if date_format else _formats_of(spelt[present][:3])
    readings = [_parse(spelt, candidate) for candidate in formats]
    best = max(readings, key=lambda dates: dates.notna().sum())
    for row in np.flatnonzero((best.isna() & present)[codes])[:1]:
        advice = "spell all like 2024-01-31, or give --date-format"
        raise table.error(f"{spelt[codes[row]][:60]!r} in column {name!r} is not a date; {advice}", row)
    for other in readings:
        if other[present].notna().all() and not other.equals(best):
            row = ((other != best) & present)[codes].argmax()
            choices = " or ".join(f"--date-format '{candidate}'" for candidate in formats)
            raise table.error(
                f"{spelt[codes[row]]!r} may have the day or the month first; give {choices}", row
            )
    return best[codes]


def holds_dates(table: Table, name: str) -> bool:
    cells = [cell for cell in table.text(name)[:1000] if cell not in MISSING][:3]
    return not table.is_numeric(name) and any(
        _parse(cells, form).notna().any() for form in _formats_of(cells)
    )


def _whole_unit(dates: pd.DatetimeIndex) -> str | None:
    """The unit that these distinct dates stand for. Times of day and weeks are left to scan_test."""
    if (dates != dates.normalize()).any() or (len(dates) > 3 and dates.day_of_week.nunique() == 1):
        return None
    if len(dates) > 1:
        for unit in ("year", "quarter", "month"):
            if getattr(dates, f"is_{unit}_start").all() or getattr(dates, f"is_{unit}_end").all():
                return unit[0].upper()
    if len(dates) > 2 and dates.day.nunique() == 1:
        return "Y" if dates.month.nunique() == 1 else "M"
    return "D"


def _formats_of(cells: "NDArray[np.object_] | list[str]") -> list[str]:
    return [form for form in FORMATS if _parse(cells, form).notna().any()] or [FORMATS[0]]


def _parse(cells: "NDArray[np.object_] | list[str]", date_format: str | None) -> pd.DatetimeIndex:
    """Dates with a time zone become UTC."""
    dates = pd.to_datetime(cells, format=date_format, errors="coerce", utc=True).tz_localize(None)
    return dates.where(~pd.Index(cells).isin(["now", "today"]))  # pandas reads these words as the present.
