"""From what the user typed to the axes of a scan: each a column, with its law under the null."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click
import numpy as np

from tailsets.cli.console import say

if TYPE_CHECKING:
    from tailsets.cli.dates import Calendar
    from tailsets.io.table import Table


@dataclass(frozen=True)
class Axis:
    """A column and its law under the null: a (low, high) pair or a frozen distribution of scipy.stats."""

    name: str
    values: np.ndarray
    null: Any
    calendar: "Calendar | None" = None
    # The bounds of the days, months, quarters or years, if the values name whole ones.
    edges: np.ndarray | None = None

    @property
    def support(self) -> tuple[float, float]:
        return self.null if isinstance(self.null, tuple) else self.null.support()

    def spell(self, value: float) -> str:
        return self.calendar.spell(value) if self.calendar else f"{value:.10g}"

    def for_scan_test(self, resolution: float | None) -> tuple[np.ndarray, Any, float | None, str | None]:
        """Values, null, resolution and rounding. Months are uneven, so they are numbered and weighted."""
        if self.edges is None:
            return self.values, self.null, resolution, None
        from scipy import stats

        law = stats.rv_histogram((np.diff(self.edges), np.arange(len(self.edges))), density=False)
        return np.searchsorted(self.edges, self.values, side="right") - 1, law, 1, "down"


def typed_nulls(ends: tuple[str, ...], laws: tuple[str, ...], dimension: int) -> list[Any]:
    """For each axis a distribution, the two words of its range, or None."""
    if ends and laws:
        raise click.UsageError("give --range or --null, not both; 'uniform(low, width)' is a law for --null")
    if len(ends) % 2:
        raise click.UsageError(f"--range takes two values, low and high, not {' '.join(ends)}")
    nulls = [*zip(ends[::2], ends[1::2], strict=True), *map(_distribution, laws)] or [None]
    if len(nulls) not in (1, dimension):
        raise click.UsageError(f"this family takes {dimension} column(s), but there are {len(nulls)} nulls")
    return nulls * (dimension // len(nulls))


def _distribution(text: str) -> Any:
    from scipy import stats

    name, *arguments = re.split(r"[(),:]", text.replace(" ", ""))
    law = getattr(stats, name.lower(), None)
    if not isinstance(law, stats.rv_continuous):
        raise ValueError(f"--null takes a continuous law of scipy.stats such as 'norm(0, 1)', not {text!r}")
    pairs = [argument.rpartition("=") for argument in arguments if argument]
    try:
        frozen = law(
            *[float(x) for key, _, x in pairs if not key], **{key: float(x) for key, _, x in pairs if key}
        )
        if np.isfinite(frozen.median()):
            return frozen
    except (TypeError, ValueError):
        pass
    parameters = ", ".join(filter(None, [law.shapes, "loc, scale"]))
    raise ValueError(
        f"--null {text!r} has wrong parameters: {name} takes ({parameters}), as numbers in range"
    )


def choose_columns(table: "Table", asked: list[str], dimension: int) -> list[str]:
    from tailsets.cli.dates import holds_dates
    from tailsets.io.cells import listing

    named = table.named
    names = [table.find(name) for name in asked] or [
        name
        for name in named
        if len(named) == dimension or table.is_numeric(name) or holds_dates(table, name)
    ]
    if len(set(names)) != len(names) or len(names) != dimension:
        wanted = "1 column" if dimension == 1 else f"{dimension} different columns"
        raise table.error(f"this family takes {wanted}: choose with --columns from {listing(named)}")
    return names


def read_axis(table: "Table", name: str, null: Any, date_format: str | None) -> Axis:
    from tailsets.cli import dates

    is_range = isinstance(null, tuple)
    if dates.holds_dates(table, name) or (date_format and not (is_range and _is_number(null[0]))):
        stamps = dates.read_dates(table, name, date_format)
        if not is_range:
            raise table.error(
                f"column {name!r} holds dates: give the observed period with --range FIRST LAST"
            )
        calendar = dates.Calendar.typed(null[0], null[1], date_format)
        return Axis(name, calendar.days(stamps), (0.0, calendar.length), calendar, calendar.edges(stamps))
    values = table.numbers([name], allow_missing=True)[:, 0]
    if is_range:
        if re.match(r"\d{4}-\d", null[0]):
            raise table.error(
                f"column {name!r} holds numbers; if they are dates, give --date-format, as %Y%m%d"
            )
        if not all(map(_is_number, null)) or float(null[0]) >= float(null[1]):
            raise ValueError(f"--range takes two rising numbers for column {name!r}, not {' '.join(null)}")
        null = (float(null[0]), float(null[1]))
    return Axis(name, values, null or (0.0, 1.0))


def _is_number(word: str) -> bool:
    try:
        return bool(np.isfinite(float(word)))
    except ValueError:
        return False


def check_support(table: "Table", axis: Axis, given: bool) -> None:
    low, high = axis.support
    # Midnight at the end of the period already belongs to the next day.
    above = axis.values >= high if axis.calendar and axis.calendar.ends_a_day else axis.values > high
    for row in np.flatnonzero((axis.values < low) | above)[:1]:
        limits = (
            f"the period {axis.calendar}" if axis.calendar else f"the null's range, {low:.10g} to {high:.10g}"
        )
        advice = "" if given else "; give --range or --null"
        if axis.calendar and re.search(r"\d:\d\d.*[-+]\d\d", table.text(axis.name)[row]):
            advice = "; times with an offset count as UTC, so give --range their offset too"
        raise table.error(
            f"{axis.spell(axis.values[row])} in column {axis.name!r} is outside {limits}{advice}", row
        )


def announce(axis: Axis) -> None:
    if axis.calendar:
        law = f"uniform over the {axis.calendar.length:g} days {axis.calendar}, counted from 0"
    elif isinstance(axis.null, tuple):
        law = "uniform from {:.10g} to {:.10g}".format(*axis.null)
    else:
        law = "{}, with quartiles {:.6g} and {:.6g}".format(axis.null.dist.name, *axis.null.interval(0.5))
    say(f"column {axis.name!r}; its null law is {law}")
