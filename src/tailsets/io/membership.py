"""The file of a finite family: a row for each set and a column for each atom, or the other way round."""

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tailsets.io.cells import fold
from tailsets.io.sources import read_text
from tailsets.io.table import Table

# What people call the sets, the atoms, and a column that only names the rows.
_SET = r"(?:sub)?set|model|classifier|clf|hypothes[ie]s|rule|concept"
_ATOM = r"atom|example|sample|point|observation|instance|item|element|case"
_NAME = r"(?:name|id|label|index|number|no\.?|row|#)"
_WEIGHT = r"weights?|prob(?:ability)?"
# Fewer rows than this may well repeat on purpose.
_MANY_ROWS = 20

Membership = tuple[NDArray[np.bool_], NDArray[np.float64] | None]


def read_membership(path: str | Path) -> Membership:
    """A boolean (sets × atoms) array, and the atoms' weights if the file has them."""
    return membership_in(load_truth_table(path))


def load_truth_table(path: str | Path) -> Table:
    """A table in which true and false are 1 and 0."""
    text, notes = read_text(Path(path))
    for word, digit in (("true", "1"), ("false", "0")):
        for spelling in (word, word.title(), word.upper()):
            text = text.replace(spelling, digit)
    return Table(Path(path), text, notes)


def membership_in(table: Table) -> Membership:
    heading = fold(table.names[0])
    labels = [fold(cell) for cell in table.text(table.names[0])] if table.names[0] in table.named else []
    has_labels = bool(labels) and _are_labels(heading, labels)
    columns = table.named[1:] if has_labels else table.named
    if not columns:
        raise table.error("there is no column of 0 and 1")
    values = table.numbers(columns)
    weight_rows = [row for row, label in enumerate(labels) if re.fullmatch(_WEIGHT, label)]
    weight_columns = [j for j, name in enumerate(columns) if re.fullmatch(_WEIGHT, fold(name))]
    weight_columns = [j for j in weight_columns if not np.isin(values[:, j], (0, 1)).all()]

    rows_are_sets = bool(weight_rows) or (has_labels and _heads(_SET, heading))
    rows_are_atoms = not rows_are_sets and (bool(weight_columns) or (has_labels and _heads(_ATOM, heading)))
    is_weight = np.zeros(values.shape, dtype=bool)
    if rows_are_atoms:
        is_weight[:, weight_columns[:1]] = True
    else:
        is_weight[weight_rows[:1]] = True
    for row in weight_rows[1:2]:
        raise table.error("there is a second row of weights", row)
    for row, j in np.argwhere((values != 0) & (values != 1) & ~is_weight)[:1]:
        raise table.error(f"{values[row, j]:g} in column {columns[j]!r} is neither 0 nor 1", row)
    if not rows_are_sets and not rows_are_atoms:
        _refuse_doubt(table, values, columns, labels)

    if rows_are_atoms:
        values, is_weight = values.T, is_weight.T
    membership = values[~is_weight[:, 0]] == 1
    sets, atoms = membership.shape
    if not rows_are_sets:
        way = "column" if rows_are_atoms else "row"
        table.notes.append(f"{table.path}: read {sets:,} sets, one in each {way}, on {atoms:,} atoms")
    return membership, values[is_weight] if is_weight.any() else None


def _heads(words: str, heading: str) -> bool:
    return bool(re.fullmatch(rf"(?:{words})s?(?: ?{_NAME})?", heading))


def _are_labels(heading: str, cells: list[str]) -> bool:
    """Whether the first column names the rows. Names such as 0 and 1 need a heading to say so."""
    if any(re.fullmatch(_WEIGHT, cell) for cell in cells):
        return True
    if _heads(f"{_SET}|{_ATOM}|{_NAME}", heading):
        return True
    return not re.fullmatch(_WEIGHT, heading) and not any(re.fullmatch(r"[01](?:[.,]0*)?", c) for c in cells)


def _refuse_doubt(table: Table, values: NDArray[np.float64], columns: list[str], labels: list[str]) -> None:
    """Stop if the rows, which nothing declares to be sets, look like atoms."""
    if all(re.match(rf"(?:{_SET})(?![a-z]{{2}})", fold(name)) for name in columns):
        sign = "the columns are named like sets"
    elif labels and all(re.match(rf"(?:{_ATOM})(?![a-z])", label) for label in labels):
        sign = "the rows are named like atoms"
    elif len(values) >= max(_MANY_ROWS, len(columns)) and _mostly_repeats(values):
        sign = "most rows repeat another"
    else:
        return
    raise table.error(
        f"{sign}, so the table may be transposed, with a row for each example; "
        "name the rows in a first column, headed 'atom' if they are examples and 'set' if they are sets"
    )


def _mostly_repeats(values: NDArray[np.float64]) -> bool:
    return 2 * len({row.tobytes() for row in np.packbits(values == 1, axis=1)}) < len(values)
