"""Compiles the manuscript. Results reach Typst as JSON strings, which it never reads as markup."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import typst

from tailsets.io.writing import replacing


def sources(folder: Path) -> list[Path]:
    """The text of the manuscript."""
    return sorted([*folder.glob("[!.]*.typ"), *folder.glob("sections/[!.]*.typ"), *folder.glob("[!.]*.bib")])


@contextmanager
def assembled(source: Path, figures: str | Path, findings: str | Path) -> Iterator[str]:
    """The main file, in one folder with all that it reads: an installed study keeps them apart."""
    with TemporaryDirectory() as scratch:
        root = Path(scratch)
        (root / "sections").mkdir()
        for path in sources(source):
            shutil.copyfile(path, root / path.relative_to(source))
        shutil.copytree(figures, root / "figures")
        shutil.copyfile(findings, root / "findings.json")
        yield str(root / "paper.typ")


def build(source: Path, figures: str | Path, findings: str | Path, pdf: str | Path) -> None:
    with assembled(source, figures, findings) as main, replacing(pdf) as draft:
        draft.write_bytes(typst.compile(main, ignore_system_fonts=True))
