"""Runs one job, in a process of its own. Every result depends on this module, so it imports little."""

import gc
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from pkgutil import resolve_name
from traceback import print_exc

from tailsets.study.jobs import Product
from tailsets.study.lock import end_with_run
from tailsets.study.records import Record, write_record
from tailsets.study.stamps import publish

_LOG_START = "Interpreter: "


def execute(order: Record) -> None:
    """Carry out what `Plan.order` wrote."""
    end_with_run()
    # A short job spends a quarter of its time searching the libraries' objects for garbage, mostly at exit.
    gc.set_threshold(200_000)
    origin = order["origin"]
    inputs = {name: list(map(Path, paths)) for name, paths in order["inputs"].items()}
    with _logged(Path(order["log"])):
        made = resolve_name(order["function"])(origin["settings"], inputs)
        if isinstance(made, Product):
            publish(Path(order["output"]), made.content, {**origin, **made.notes})
        else:
            write_record(order["output"], {**origin, **made})
    gc.freeze()


def is_log(path: Path) -> bool:
    """Whether a job wrote this file. One that was killed at its start leaves it empty."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_LOG_START)) in (b"", _LOG_START.encode())


@contextmanager
def _logged(path: Path) -> Iterator[None]:
    """Send all output to a log, whose last line is the CPU time or the cause of a failure."""
    with path.open("w", encoding="utf-8", buffering=1) as log, redirect_stdout(log), redirect_stderr(log):
        print(_LOG_START + sys.executable)
        # Compiled code and other processes write past Python's streams.
        for descriptor in (1, 2):
            os.dup2(log.fileno(), descriptor)
        try:
            yield
        except Exception as error:
            print_exc()
            cause = str(error) if isinstance(error, ValueError | OSError) else repr(error)
            print("Error:", *cause.splitlines())
            raise SystemExit(1) from None
        print(f"CPU seconds: {time.process_time():.2f}")
