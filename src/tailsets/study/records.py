"""Records: JSON stage files, written whole or not at all, and refused by name when damaged or too new."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tailsets.io.writing import replacing

FORMAT = 2
Record = dict[str, Any]


def write_record(path: str | Path, record: Mapping[str, Any], indent: int | None = 1) -> None:
    text = json.dumps(
        {"format": FORMAT, **record}, indent=indent, ensure_ascii=False, default=lambda value: value.tolist()
    )
    with replacing(path) as draft:
        draft.write_text(text + "\n", encoding="utf-8")


def read_record(path: str | Path) -> Record:
    if (record := parse_record(Path(path).read_bytes(), path)) is None:
        raise ValueError(f"{path} is cut short or damaged: delete it and run again")
    return record


def parse_record(text: bytes, path: str | Path) -> Record | None:
    """The record in this text from the file `path`, or None if it holds none."""
    try:
        record = json.loads(text)
        newer = record["format"] > FORMAT
    except (ValueError, KeyError, TypeError):
        return None
    if newer:
        raise ValueError(
            f"{path} has format {record['format']}, and this version of tailsets reads up to {FORMAT}: "
            "upgrade tailsets, or delete the file and run again"
        )
    return record
