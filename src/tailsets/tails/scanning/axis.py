"""From a user's sample and null to the axes of a scan: numbers, their law, and their cells."""

import math
import sys
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from tailsets import checks
from tailsets.families.arrays import Array
from tailsets.families.spaces import as_rows
from tailsets.io import dates
from tailsets.stopping import aside
from tailsets.tails.scanning import rounding
from tailsets.tails.scanning.null import Discrete, Law, Uniform, VonMises, is_range_of_dates, law_of
from tailsets.tails.scanning.rounding import ROUNDINGS, Reading

# What is known of the cells: there are none, a step or the calendar gives them, the sample's gaps
# bound them, or they are a discrete law's atoms.
Cells = Literal["none", "steps", "gaps", "atoms"]
_WEEK = 7.0


@dataclass(frozen=True)
class Column:
    """One axis of a sample, with its null. Dates are days since the start of `period`."""

    values: Array
    law: Law
    period: dates.Period | None = None
    whole_days: bool = False

    def spell(self, value: float) -> str:
        return dates.spell(self.period.moment(value)) if self.period else str(value).removesuffix(".0")

    def first_impossible(self) -> tuple[int, str] | None:
        """The first row that the null cannot give, and what its value is outside of."""
        impossible = self.law.impossible(self.values) & ~np.isnan(self.values)
        low, high = self.law.support
        if self.period and self.period.ends_a_day:
            impossible |= self.values == high
        if not impossible.any():
            return None
        if self.period:
            return int(impossible.argmax()), f"the period {self.period}"
        atoms = "the atoms from " if isinstance(self.law, Discrete) else ""
        return int(impossible.argmax()), f"the null's support, {atoms}{low:.10g} to {high:.10g}"


@dataclass(frozen=True)
class Axis:
    """A column, and the cells of its distinct values under each way in which it may have been rounded."""

    column: Column
    distinct: Array
    readings: list[Reading]
    cells: Cells
    step: float
    # Where gaps bound the cells but the grid looks even, the cells of one step, which are the ones to show.
    likely: Reading | None = None

    @cached_property
    def index(self) -> Array:
        """For each row, which of the distinct values it has."""
        return aside(lambda: self.distinct.searchsorted(self.column.values, side="right")) - 1


def column_of(cells: Any, null: Any) -> Column:
    """From numbers or dates, which may have gaps, and a range or a law."""
    moments = dates.as_dates(cells)
    if is_range_of_dates(null):
        if moments is None:
            raise ValueError(
                "null is a range of dates, but sample holds none: convert numbers such as 20240131, "
                "or a spreadsheet's 45322, to dates"
            )
        period = null if isinstance(null, dates.Period) else dates.Period.of(null[0], null[1], moments)
        return Column(period.days(moments), Uniform(0, period.length), period, dates.is_midnight(moments))
    if moments is not None:
        raise ValueError("sample holds dates, so null must be the observed period, as (first day, last day)")
    try:
        if np.asarray(cells).dtype.kind in "mc":
            raise TypeError("durations and complex numbers are not")
        values = np.asarray(cells, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"sample must hold real numbers: {error}") from error
    law = law_of(null, values)
    if isinstance(law, Uniform) and (form := dates.hidden_dates(values, *law.support)):
        raise ValueError(
            f"sample holds dates typed as {form}, which as numbers leave gaps: convert them and null to dates"
        )
    return Column(law.wrapped(values) if isinstance(law, VonMises) else values, law)


def columns_of(sample: Any, nulls: list[Any]) -> list[Column]:
    """The columns of an array, a list or a data frame, checked against their nulls."""
    table = sample if hasattr(sample, "iloc") else _as_array(sample)
    if table.ndim == 1 and len(nulls) == 1 and len(table):
        cells = [table]
    elif table.shape[1:] == (len(nulls),) and len(table):
        cells = [table.iloc[:, j] if hasattr(table, "iloc") else table[:, j] for j in range(len(nulls))]
    else:
        wanted = "(n,)" if len(nulls) == 1 else f"(n, {len(nulls)})"
        raise ValueError(f"sample must have shape {wanted} with n ≥ 1, not {table.shape}")
    columns = [column_of(*pair) for pair in zip(cells, nulls, strict=True)]
    for number, column in enumerate(columns):
        as_rows(column.values, 1)  # It refuses what is missing or infinite.
        if fault := column.first_impossible():
            row, limits = fault
            value = column.spell(column.values[row])
            raise ValueError(f"sample must lie in {limits}, but row {row} has {value} on axis {number}")
    return columns


def _as_array(sample: Any) -> Array:
    try:
        return np.asarray(sample)
    except ValueError as error:
        raise ValueError(f"sample must have rows of one length: {error}") from error


def axis_of(column: Column, step: float | None, way: str | None, wraps: bool) -> Axis:
    """`step` and `way` are the user's resolution and rounding. If `wraps`, the support is a circle."""
    if step is not None and step != 0:
        step = checks.positive("resolution", step, sys.float_info.max)
    if way is not None:
        checks.choice("rounding", way, ROUNDINGS)
    law, period = column.law, column.period
    distinct, counts = rounding.distinct_values(column.values)
    if isinstance(law, Discrete):
        if step not in (None, 1):
            raise ValueError("resolution must be None under a discrete null, whose atoms are the cells")
        return Axis(column, distinct, [Reading(law, *law.cells(distinct))], "atoms", 1.0)
    if step == 0 or (step is None and not column.whole_days and not rounding.are_rounded(distinct, counts)):
        shares = law.cdf(distinct)
        return Axis(column, distinct, [Reading(law, shares, shares)], "none", 0.0)
    if (
        step is None
        and period
        and column.whole_days
        and (units := period.whole_units(period.dates(distinct)))
    ):
        start, end = units
        reading = Reading(law, law.cdf(start), law.cdf(end))
        return Axis(column, distinct, [reading], "steps", float((end - start).max()))

    turn = law.support[1] - law.support[0]
    wraps = wraps and math.isfinite(turn)
    cells: Cells = "steps" if step else "gaps"
    if step:
        line = rounding.even_gaps(distinct, step)
        circle = line if wraps else None
    else:
        line = rounding.gaps_between(distinct, counts)
        circle = rounding.gaps_between(distinct, counts, turn) if wraps else None
        step = float(f"{min(rounding.least_gap(distinct), turn):.6g}")
    if cells == "gaps" and column.whole_days and step == 1:
        # Dates of consecutive days may stand for a weekend too, but for no more than a week.
        line, circle = line.within(_WEEK), circle and circle.within(_WEEK)
    grain = min(step, 1) if column.whole_days else 0
    readings = rounding.readings(law, distinct, line, circle, way, grain)
    if not readings:
        raise ValueError(f"sample has a value at an end of the support that no point gives if rounded {way}")
    likely = []
    if cells == "gaps" and way and rounding.look_even(distinct):
        even = rounding.even_gaps(distinct, rounding.least_gap(distinct))
        likely = rounding.readings(law, distinct, even, even if wraps else None, way, grain)
    return Axis(column, distinct, readings, cells, step, *likely)
