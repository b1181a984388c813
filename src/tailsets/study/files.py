"""Stage files: written whole or not at all, and refused by name when damaged or too new."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tailsets.io.writing import replacing

FORMAT = 1


def write_record(path: str | Path, record: Mapping[str, Any]) -> None:
    """Write a JSON stage file with its format version."""
    text = json.dumps({"format": FORMAT, **record}, indent=1, ensure_ascii=False)
    with replacing(path) as draft:
        draft.write_text(text + "\n", encoding="utf-8")


def read_record(path: str | Path) -> dict[str, Any]:
    try:
        record = json.loads(Path(path).read_text(encoding="utf-8"))
        newer = record["format"] > FORMAT
    except (ValueError, KeyError, TypeError):
        raise ValueError(f"{path} is cut short or damaged: delete it and run again") from None
    if newer:
        raise ValueError(
            f"{path} has format {record['format']}, and this version of tailsets reads up to {FORMAT}: "
            "upgrade tailsets, or delete the file and run again"
        )
    return record


def stamps_of(folder: Path, name: str) -> list[Path]:
    """The stamps in `folder` that are called `<name>.<key>.json`, whatever the key."""
    return sorted(path for path in folder.glob("*.json") if path.stem.rpartition(".")[0] == name)


def retire_stamps(stamp: str | Path) -> None:
    """Remove the stamps of this one's name, so that going back to old settings cannot pass for done."""
    stamp = Path(stamp)
    for old in stamps_of(stamp.parent, stamp.stem.rpartition(".")[0]):
        old.unlink(missing_ok=True)


@contextmanager
def stamping(stamp: str | Path, origin: Mapping[str, Any]) -> Iterator[None]:
    """Vouch for the files that the block replaces: no stamp while it runs, and the new one after it."""
    retire_stamps(stamp)
    yield
    write_record(stamp, origin)
