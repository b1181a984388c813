"""Removes what the study wrote, file by file, and nothing else."""

from contextlib import suppress
from pathlib import Path

from tailsets.io.writing import sweep_drafts
from tailsets.study.execution import is_log
from tailsets.study.lock import hold_lock
from tailsets.study.records import parse_record
from tailsets.study.stamps import retire, stamped_in


def clean(output: Path, everything: bool) -> None:
    """Remove the records and logs under `output` and, with `everything`, its tables, figures and paper."""
    results, paper = output / "results", output / "paper"
    if not (results / "logs").is_dir():
        return
    hold_lock(results, local_jobs=False)
    sweep_drafts(results, paper)
    folders = set()
    for log in filter(is_log, sorted(results.glob("logs/*/*.log"))):
        # A job's log shows that the record is its own, and not a copy that someone has put by.
        record = results / log.parent.name / f"{log.stem}.json"
        if record.is_file() and parse_record(record.read_bytes(), record):
            record.unlink()
        log.unlink()
        folders |= {log.parent, record.parent}
    for folder in (results / "tables", paper / "figures", paper) if everything else ():
        for path in stamped_in(folder):
            retire(path)
        folders |= {folder, folder / "stamps"}
    if not (results / ".lock").stat().st_size:
        (results / ".lock").unlink()
    for folder in sorted(folders | {results / "logs", results, output}, reverse=True):
        with suppress(OSError):  # It holds something else.
            folder.rmdir()
