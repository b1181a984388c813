"""In words: what a scan tested, and what it assumed of the values."""

from collections.abc import Iterator, Sequence

from tailsets.families import HalfLines, Quadrants
from tailsets.families.base import Family
from tailsets.tails.scanning.axis import Axis
from tailsets.tails.scanning.null import Uniform
from tailsets.tails.scanning.search import are_boxes

_TESTS = {
    "upper": "too many points in a set{}; side both also tests for too few",
    "lower": "too few points in a set{}; side both also tests for too many",
    "both": "too many or too few points in a set{}",
}
_SHIFTS = {"upper": "to lower values", "lower": "to higher values", "both": "either way"}


def notes_on(family: Family, side: str, axes: Sequence[Axis]) -> Iterator[str]:
    anchored = all(type(p.family) in (HalfLines, Quadrants) and not p.complement for p in family.pieces)
    shift = f", as after a shift {_SHIFTS[side]}" if anchored else ""
    yield f"This side tests for {_TESTS[side].format(shift)}."
    if not all(isinstance(axis.column.law, Uniform) for axis in axes):
        yield "Sets and their masses are those of the null's probability scale."
    for number, axis in enumerate(axes):
        if note := _on_cells(axis, are_boxes(family)):
            yield note if len(axes) == 1 else f"Axis {number}: {note}"
    if not are_boxes(family) and any(axis.cells != "none" for axis in axes):
        yield "Each point is drawn at random in its cell, so the result depends on the seed."


def _on_cells(axis: Axis, boxes: bool) -> str | None:
    ends = " The days shown are included." if boxes and axis.column.whole_days else ""
    if axis.cells == "atoms":
        return "The null is discrete." + (" The bounds shown are included." if boxes else "")
    if axis.cells == "steps":
        longest = "up to " if axis.column.period and axis.step > 1 else ""
        unit = "" if not axis.column.period else " day" if axis.step == 1 else " days"
        return f"Values are taken as rounded to steps of {longest}{axis.step:g}{unit}.{ends}"
    if axis.cells == "gaps":
        return (
            "Values are taken as rounded, as coarsely as the gaps between them allow; "
            f"a known resolution can sharpen the p-value.{ends}"
        )
    return None
