"""A stray quote opens a cell that runs to the next quote, and so swallows the rows between.

That is valid CSV, and only the content gives it away: the lines of a real cell do not look like rows.
"""

import csv
from collections.abc import Sequence

from tailsets.io.cells import KINDS, MISSING, kind_of


def holds_rows(lines: Sequence[str], separator: str, kinds: Sequence[str]) -> bool:
    """Whether two of one record's lines would each be a row of a table whose columns are of these kinds."""
    rows = 0
    for line in lines:
        splits = line.split(separator), next(csv.reader([line[:100_000]], delimiter=separator))
        if any(_is_row([cell.strip(' "') for cell in cells], kinds) for cells in splits):
            rows += 1
        if rows == 2:
            return True
    return False


def _is_row(cells: Sequence[str], kinds: Sequence[str]) -> bool:
    """Whether numbers and dates stand where they belong. It takes two of them to vouch for a short row."""
    fits = [
        kind_of(cell) == kind
        for cell, kind in zip(cells, kinds, strict=False)
        if kind in KINDS and cell not in MISSING
    ]
    return all(fits) and len(fits) >= (1 if len(cells) >= len(kinds) else 2)
