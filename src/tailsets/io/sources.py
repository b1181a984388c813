"""The text of a table, from a file, a gzip file, a workbook or standard input."""

import gzip
import io
import sys
import warnings
import zlib
from datetime import datetime, time
from functools import partial
from pathlib import Path
from typing import Any, TextIO

import pandas as pd

MAX_BYTES = 250 * 10**6
STANDARD_INPUT = Path("-")


def read_text(path: Path) -> tuple[str, list[str]]:
    """The text, which ends with a line end, and notes on what was left out."""
    try:
        if path != STANDARD_INPUT:
            _check_size(path, path.stat().st_size)
        text, notes = _first_sheet(path) if path.suffix.lower() == ".xlsx" else (_decoded(path), [])
    except UnicodeError:
        raise ValueError(
            f"{path}: the file is not text in the UTF-8 encoding; save it as CSV UTF-8"
        ) from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as fault:
        raise ValueError(f"{path}: the file is not a whole gzip file ({fault})") from None
    except OSError as fault:
        raise ValueError(f"{path}: {fault.strerror}") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise ValueError(f"{path}, line {line}: a NUL character; is this CSV text in the UTF-8 encoding?")
    return text if text.endswith("\n") else text + "\n", notes


def _decoded(path: Path) -> str:
    """Read in parts, because a pipe or a gzip file does not tell its size."""
    parts, size = [], 0
    with _opened(path) as stream:
        for part in iter(partial(stream.read, 2**26), ""):
            size += len(part)
            _check_size(path, size)
            parts.append(part)
    return "".join(parts)


def _opened(path: Path) -> TextIO:
    if path == STANDARD_INPUT:
        return io.TextIOWrapper(sys.stdin.buffer, encoding="utf-8-sig")
    if path.suffix.lower() == ".gz":
        return gzip.open(path, "rt", encoding="utf-8-sig")
    return path.open(encoding="utf-8-sig")


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"{path}: the file is beyond the limit of {MAX_BYTES / 1e6:g} MB")


def _first_sheet(path: Path) -> tuple[str, list[str]]:
    """As CSV, so that a workbook passes the same checks as any other table."""
    with path.open("rb") as stream, warnings.catch_warnings(action="ignore"):  # They are about styles.
        try:
            book = pd.ExcelFile(stream, engine="openpyxl")
            cells = book.parse(header=None, dtype=object, na_filter=False)
        except Exception as fault:  # A damaged workbook raises whatever its zip or XML reader does.
            raise ValueError(f"{path}: the file cannot be read as an .xlsx workbook ({fault})") from None
    first, *others = book.sheet_names
    notes = (
        [f"read the sheet {first!r}, the first of {1 + len(others)}; move another to the front to read it"]
        if others
        else []
    )
    return cells.map(_as_typed).to_csv(header=False, index=False, lineterminator="\n"), notes


def _as_typed(cell: Any) -> str:
    if isinstance(cell, datetime) and cell.time() == time.min:
        return cell.date().isoformat()
    return str(cell).replace("\r\n", "\n").replace("\r", "\n")
