"""Stamps, which say that a file with a fixed name is the study's, and what it was made from.

The stamp of `folder/name` is `folder/stamps/name.stamp`. Its one line of JSON gives an origin and the
digest of the content that came of it. That stays true whatever else changes, so git may merge two
branches' stamps by keeping both lines.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from tailsets.io.writing import replacing
from tailsets.study.digests import content_digest, file_digest
from tailsets.study.records import Record, parse_record, write_record

EDITED = "edited"


def stamp_path(path: Path) -> Path:
    return path.parent / "stamps" / f"{path.name}.stamp"


def stamped_in(folder: Path) -> Iterator[Path]:
    """The paths in this folder that have a stamp, whether or not the file is still there."""
    return (folder / stamp.stem for stamp in sorted(folder.glob("stamps/*.stamp")))


def vouching(path: Path) -> list[Record]:
    """The stamp's lines for the file as it now is: none if it is missing, edited or not the study's."""
    stamp = stamp_path(path)
    if not (path.is_file() and stamp.is_file()):
        return []
    content = file_digest(path)
    lines = (parse_record(line, stamp) for line in stamp.read_bytes().splitlines())
    return [line for line in lines if line and line.get("content") == content]


def write_stamp(path: Path, stamp: Mapping[str, Any]) -> None:
    write_record(stamp_path(path), stamp, indent=None)


def publish(path: Path, content: bytes, stamp: Mapping[str, Any]) -> None:
    """Put the file in place. If someone has changed the one that is there, theirs is kept in `edited/`."""
    with replacing(path) as draft:
        draft.write_bytes(content)
        if path.is_file() and not vouching(path) and (theirs := path.read_bytes()) != content:
            with replacing(
                path.parent / EDITED / f"{path.stem}.{content_digest(theirs)}{path.suffix}"
            ) as copy:
                copy.write_bytes(theirs)
        # The stamp goes first: after a kill, a file with no stamp would pass for a user's own.
        write_stamp(path, {**stamp, "content": content_digest(content)})


def retire(path: Path) -> None:
    """Remove a file that the study wrote, and its stamp. One that was edited stays, as the user's own."""
    if vouching(path):
        path.unlink()
    stamp_path(path).unlink()
