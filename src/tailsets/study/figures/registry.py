"""Exhibits: each figure or table of the paper, with the caption that manuscript and report share."""

import hashlib
import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from tailsets.io.spreadsheets import as_text
from tailsets.io.writing import replacing
from tailsets.plot import style
from tailsets.study.files import write_record
from tailsets.study.registry import Registry, Tables


@dataclass(frozen=True)
class Exhibit:
    """A figure, or a table of formatted cells. The caption is plain text, and describes without claiming."""

    name: str
    content: Figure | pd.DataFrame
    caption: str


exhibits: Registry[Exhibit] = Registry("tailsets.study.figures")


def slug(*names: object) -> str:
    """A part of a file name that is safe anywhere, and differs whenever the names do."""
    text = "-".join(map(str, names))
    safe = re.sub(r"[^a-z0-9]+", "-", text.lower())[:60].strip("-")
    return safe if safe == text else f"{safe}-{hashlib.sha256(repr(names).encode()).hexdigest()[:6]}"


def draw_all(tables: Tables, folder: str | Path) -> None:
    """Write each exhibit as SVG or CSV, its caption as text, and `index.json` for the manuscript."""
    folder = Path(folder)
    index: dict[str, dict[str, object]] = {}
    with style.applied():
        for exhibit in exhibits.made_from(tables):
            if exhibit.name in index:
                raise ValueError(f"two exhibits are called {exhibit.name}")
            index[exhibit.name] = {"caption": exhibit.caption, "rows": _write(exhibit, folder)}
    write_record(folder / "index.json", {"exhibits": index})


def _write(exhibit: Exhibit, folder: Path) -> list[list[str]] | None:
    """Returns a table's header and rows."""
    with replacing(folder / "captions" / f"{exhibit.name}.txt") as draft:
        draft.write_text(textwrap.fill(exhibit.caption, 100) + "\n", encoding="utf-8")
    if isinstance(exhibit.content, Figure):
        with replacing(folder / f"{exhibit.name}.svg") as draft:
            style.save(exhibit.content, draft)
        return None
    rows = [
        [str(cell) for cell in row] for row in [exhibit.content.columns, *exhibit.content.to_numpy(object)]
    ]
    with replacing(folder / f"{exhibit.name}.csv") as draft:
        pd.DataFrame(rows).map(as_text).to_csv(draft, header=False, index=False, lineterminator="\n")
    return rows
