"""What the first lines of a table say about the rest: its separator, header and decimal mark."""

import csv
import io
import re
from dataclasses import dataclass
from itertools import islice
from statistics import mode

import numpy as np

from tailsets.io.cells import KINDS, PLAIN, is_plain, kind_of

_NONE = "\x1f"  # The separator of a single column.
Head = list[tuple[int, list[str]]]  # Rows, each with the line on which it ends.


@dataclass(frozen=True)
class Layout:
    separator: str
    decimal: str
    names: list[str]
    start: int  # The number of lines above the data.
    width: int  # The most cells in a row, empty ones included.
    notes: list[str]


def find_layout(text: str) -> Layout:
    separator, head = _split_head(text)
    if not (rows := [(line, _strip_end(row)) for line, row in head if any(row)]):
        raise ValueError("the file is empty")
    if separator == _NONE and all(re.fullmatch(rf"{PLAIN}( +{PLAIN})+", row[0]) for _, row in rows[-2:]):
        raise ValueError("spaces stand between numbers; use commas, semicolons or tabs between cells")
    names, start, notes = _find_header(rows)
    decimal = _decimal_mark(separator, [row for line, row in rows if line > start], text)
    return Layout(separator, decimal, names, start, max(len(row) for _, row in head), notes)


def _find_header(rows: Head) -> tuple[list[str], int, list[str]]:
    """The header is the first row of the usual width, unless that row is data."""
    usual = mode(len(row) for _, row in reversed(rows))
    top = next(index for index, (_, row) in enumerate(rows) if len(row) >= usual)
    (line, first), body = rows[top], [row for _, row in rows[top + 1 :]]
    if _is_header(first, body):
        notes = [f"skipped the text above the header, which is on line {line}"] if top else []
        if any(kind_of(cell) == "number" for cell in first):
            notes.append(f"took the numbers on line {line} for the names of columns")
        return first, line, notes
    if not top:
        return (
            [str(i + 1) for i in range(len(first))],
            0,
            ["found no header, so the columns are named 1, 2, ..."],
        )
    start, above = rows[top - 1]
    if len(above) == usual - 1 and [row[0] for row in (first, *body[:2])] == ["1", "2", "3"]:
        return ["", *above], start, []  # R writes no cell above its row names.
    raise ValueError(f"line {line} has {len(first)} cells, but the header or title above has {len(above)}")


def _split_head(text: str) -> tuple[str, Head]:
    """The separator that gives the most rows one width, and the first rows split by it."""
    sample = text[: text.find("\n", 200_000) + 1 or None]

    def split(separator: str) -> Head:
        reader = csv.reader(io.StringIO(sample), delimiter=separator, skipinitialspace=True)
        head: Head = []
        try:
            for row in islice(reader, 1000):
                head.append((reader.line_num, [cell.strip() for cell in row]))
        except csv.Error as fault:
            line = head[-1][0] + 1 if head else 1
            raise ValueError(
                f"on line {line} a cell is too long, or a quote is not closed ({fault})"
            ) from None
        return head

    lines = [line for line in map(str.strip, sample.split("\n")) if line]
    lone_column = lines and "," not in lines[0] and 2 * sum(map(is_plain, lines)) > len(lines)
    splits = {separator: split(separator) for separator in "\t;|," if separator in sample and not lone_column}
    regularity = {}
    for separator, head in splits.items():
        widths = [len(row) for _, row in reversed(head) if any(row)] or [1]
        if mode(widths) > 1:
            regularity[separator] = widths.count(mode(widths)) / len(widths)
    separator = max(regularity, key=regularity.__getitem__, default=_NONE)
    return separator, splits.get(separator) or split(separator)


def _decimal_mark(separator: str, rows: list[list[str]], text: str) -> str:
    """A comma if most decimals have one. "1,234" alone proves nothing, except between semicolons."""
    numbers = [cell for row in rows for cell in row if ("," in cell or "." in cell) and is_plain(cell)]
    if not numbers and separator != "," and "," in text:  # The first decimal may come late.
        edge = f"[{separator}\n]"
        late = re.finditer(rf"{edge} *(-?\d+[.,]\d+) *(?={edge})", text)
        numbers = [match[1] for match in islice(late, 1000)]
    commas = [cell for cell in numbers if "," in cell]
    proven = separator == ";" or not all(re.fullmatch(r"[-+]?[1-9]\d?\d?,\d{3}", cell) for cell in commas)
    return "," if proven and 2 * len(commas) > len(numbers) else "."


def _is_header(first: list[str], body: list[list[str]]) -> bool:
    """Whether a row differs in kind from those below it, or counts the columns as 0, 1, 2 or years do."""
    below = [
        mode([kind_of(row[i]) for row in body[:20] if row[i:] and row[i]] or [None])
        for i in range(len(first))
    ]
    typed = [(cell, kind) for cell, kind in zip(first, below, strict=True) if kind in KINDS]
    if not typed:
        return not all(kind_of(cell) in KINDS for cell in first)
    if not first[0] or any(kind_of(cell) not in (kind, "missing") for cell, kind in typed):
        return True
    labels = [int(cell) for cell, _ in typed if cell.isdecimal()]
    if len(labels) < len(typed) or (np.diff(labels) != 1).any():
        return False
    decimals_below = not any(row[-1].lstrip("-").isdecimal() for row in body)
    years = 1900 <= labels[0] <= 2100
    needed = 1 if decimals_below or years else 3  # Among whole numbers, a short run may be chance.
    return len(labels) >= (needed if labels[0] == 0 else needed + 1)


def _strip_end(row: list[str]) -> list[str]:
    return row[: max(i + 1 for i, cell in enumerate(row) if cell)]
