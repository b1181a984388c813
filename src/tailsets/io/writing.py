"""Files appear whole or not at all: each is written under another name, and then renamed."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_DRAFT = re.compile(r"\.draft-[0-9a-f]{12}(\.[^.]+)?")


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """A temporary path, with the same suffix, that takes the place of `path` if the block succeeds."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    # A job on a cluster can outlive a killed run and meet its successor, so each has a name of its own.
    draft = path.with_name(f".draft-{os.urandom(6).hex()}{path.suffix}")
    try:
        yield draft
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def sweep_drafts(*folders: Path) -> None:
    """Remove what killed jobs had begun to write."""
    for folder in folders:
        for path in folder.rglob(".draft-*"):
            if _DRAFT.fullmatch(path.name):
                path.unlink(missing_ok=True)
