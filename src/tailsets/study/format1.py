"""Migration of results in format 1, whose stamps were named by their digest and covered whole folders."""

import re
from collections.abc import Iterator
from pathlib import Path

from tailsets.study.records import Record, parse_record, read_record
from tailsets.study.stamps import stamp_path, write_stamp

_PAPER_FILES = {"paper": "paper.pdf", "notebook": "notebook.ipynb"}


def table_stamps(table: Path) -> list[Record]:
    return [read_record(path) for name, path in _stamps_in(table.parent / "stamps") if name == table.stem]


def written(output: Path) -> dict[Path, Record]:
    """The files that a run in format 1 left under `output`, and what their stamps say."""
    tables, paper = output / "results/tables", output / "paper"
    files = {tables / f"{name}.csv": read_record(path) for name, path in _stamps_in(tables / "stamps")}
    for name, _ in _stamps_in(output / "results/stamps"):
        if name in _PAPER_FILES:
            files[paper / _PAPER_FILES[name]] = {}
    if _entry(paper / "findings.json", "findings") is not None:
        files[paper / "findings.json"] = {}
    for name, exhibit in _exhibits(output).items():
        files[paper / "figures" / f"{name}.{'svg' if exhibit['rows'] is None else 'csv'}"] = {}
    return files


def migrate(output: Path) -> None:
    """Give each such file a stamp of today's kind. It holds no key, so the file counts as out of date."""
    for path, stamp in written(output).items():
        if path.exists() and not stamp_path(path).exists():
            write_stamp(path, stamp)
    if exhibits := _exhibits(output):
        for name, exhibit in exhibits.items():
            caption = output / f"paper/figures/captions/{name}.txt"
            if caption.is_file() and caption.read_bytes().split() == exhibit["caption"].encode().split():
                caption.unlink()
        (output / "paper/figures/index.json").unlink()
    for folder in ("results/tables/stamps", "results/stamps"):
        for _, path in _stamps_in(output / folder):
            path.unlink()


def _stamps_in(folder: Path) -> Iterator[tuple[str, Path]]:
    for path in sorted(folder.glob("*.json")):
        if named := re.fullmatch(r"(\w+)\.[0-9a-f]{16}\.json", path.name):
            yield named[1], path


def _exhibits(output: Path) -> dict[str, Record]:
    return _entry(output / "paper/figures/index.json", "exhibits") or {}


def _entry(path: Path, key: str) -> Record | None:
    record = parse_record(path.read_bytes(), path) if path.is_file() else None
    return record.get(key) if record and record["format"] == 1 else None
