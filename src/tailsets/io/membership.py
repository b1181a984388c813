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
    heading, labels, columns = _split_columns(table)
    values = table.numbers(columns)
    weight_rows = [row for row, label in enumerate(labels) if re.fullmatch(_WEIGHT, label)]
    weight_columns = [j for j, name in enumerate(columns) if re.fullmatch(_WEIGHT, fold(name))]
    weight_columns = [j for j in weight_columns if not np.isin(values[:, j], (0, 1)).all()]
    for row in weight_rows[1:2]:
        raise table.error("there is a second row of weights", row)

    rows_are_sets = bool(weight_rows) or _heads(_SET, heading)
    rows_are_atoms = not rows_are_sets and (bool(weight_columns) or _heads(_ATOM, heading))
    is_weight = np.zeros(values.shape, dtype=bool)
    is_weight[np.s_[:, weight_columns[:1]] if rows_are_atoms else weight_rows] = True
    for row, j in np.argwhere((values != 0) & (values != 1) & ~is_weight)[:1]:
        hint = "; weights must be named 'weight'" if 0 < values[row, j] < 1 else ""
        raise table.error(f"{values[row, j]:g} in column {columns[j]!r} is neither 0 nor 1{hint}", row)

    if rows_are_atoms:
        values, is_weight = values.T, is_weight.T
        table.notes.append(f"{table.path}: took the columns for sets, and the rows for atoms")
    elif not rows_are_sets:
        _refuse_doubt(table, values, columns, labels)
        table.notes.append(f"{table.path}: took the rows for sets, and the columns for atoms")
    return values[~is_weight[:, 0]] == 1, values[is_weight] if is_weight.any() else None


def _split_columns(table: Table) -> tuple[str, list[str], list[str]]:
    """The heading and the cells of the column that names the rows, if there is one, and the other columns."""
    headed = [name for name in table.named if _heads(f"{_SET}|{_ATOM}", fold(name))]
    name = headed[0] if len(headed) == 1 else table.names[0]
    labels = [fold(cell) for cell in table.text(name)] if name in table.named else []
    is_label = bool(labels) and _are_labels(fold(name), labels)
    columns = [other for other in table.named if not (is_label and other == name)]
    if not columns:
        raise table.error("there is no column of 0 and 1")
    return (fold(name), labels, columns) if is_label else ("", [], columns)


def _heads(words: str, heading: str) -> bool:
    return bool(re.fullmatch(rf"(?:{words})s?(?: ?{_NAME})?", heading))


def _are_labels(heading: str, cells: list[str]) -> bool:
    """Whether a column names the rows. Names such as 0 and 1 need a heading to say so."""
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
