"""The command's files: inputs are never overwritten, and outputs are whole or absent."""

import io
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from tailsets.cli.console import say
from tailsets.io.writing import replacing

if TYPE_CHECKING:
    from tailsets.io.table import Table

PLOT_FORMATS = (".png", ".pdf", ".svg")


def load(path: Path) -> "Table":
    from tailsets.io.table import load_table

    table = load_table(path)
    for note in table.notes:
        say(note)
    return table


def check_outputs(inputs: Sequence[Path], output: Path | None, plot: Path | None) -> None:
    """Refuse, before any work, an output that cannot be written or that is an input under any name."""
    if plot and plot.suffix.lower() not in PLOT_FORMATS:
        raise ValueError(f"--plot must end in {', '.join(PLOT_FORMATS)}, not {plot.name!r}")
    if output and plot and output.resolve() == plot.resolve():
        raise ValueError("--output and --plot name the same file")
    if output and output.suffix.lower() in (".xlsx", ".gz"):
        raise ValueError(f"--output writes plain CSV, so its name cannot end in {output.suffix}")
    named = [Path("/dev/stdin") if path == Path("-") else path for path in inputs]
    sources = [path for path in named if path.is_file()]
    for target in filter(None, (output, plot)):
        if target.exists() and any(map(target.samefile, sources)):
            raise ValueError(
                f"{target} is an input, and writing to it would overwrite it: choose another name"
            )
        if target.is_dir():
            raise ValueError(f"{target} is a folder, not a file")
        if not target.resolve().parent.is_dir():
            raise ValueError(f"cannot write {target}: there is no folder {target.parent}")
        if not os.access(target if target.exists() else target.resolve().parent, os.W_OK):
            raise ValueError(f"cannot write {target}: permission denied")
    with suppress(io.UnsupportedOperation):
        for source in sources:
            if os.path.samestat(os.fstat(sys.stdout.fileno()), source.stat()):
                raise ValueError(f"standard output goes to the input {source}: choose another name")


@contextmanager
def writing(path: Path) -> Iterator[Path]:
    """Where to write `path`: a draft that replaces it at the end, or itself if it is a pipe or a device."""
    try:
        if path.exists() and not path.is_file():
            yield path
        else:
            with replacing(path.resolve()) as draft:
                yield draft
    except OSError as fault:
        raise OSError(f"cannot write {path}: {fault.strerror or fault}") from None


def complete_rows(
    table: "Table", columns: Sequence[str], values: np.ndarray, skip_missing: bool
) -> np.ndarray:
    """The numbers of the rows without NaN. Other rows are an error, unless the user chose to skip them."""
    if fault := table.missing(columns, values):
        if not skip_missing:
            raise ValueError(f"{fault}; fill in the gaps, or leave such rows out with --skip-missing")
        say(f"{fault}; such rows are left out")
    return np.flatnonzero(~np.isnan(values).any(axis=1))
