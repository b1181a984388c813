"""Snakemake's `--logger tailsets`: a bar with the time left on a terminal, and a few lines in a pipe.

Snakemake finds a logger by this package's name. Dry runs and `--verbose` get its usual messages, and so does
the log file.
"""

import logging
import sys
import time
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

if TYPE_CHECKING:
    from rich.progress import Progress

# As a record's `extra`, this has it shown during a run.
FOR_THE_USER = {"for_the_user": True}
PROGRESS_LINES = 5
MOST_FAILURES = 5
# The pace of the last ten minutes gives the time left.
PACE_SECONDS = 600
_CHATTER = (LogEvent.WORKFLOW_STARTED, LogEvent.RESOURCES_INFO)
# Notes on the set-up, and words on a failed job that hold its whole order but not the cause.
_NO_NEWS = (
    "Assuming unrestricted",
    "Using shell",
    "Conda environments: ignored",
    "CalledProcessError",
    "Cannot restore",
    "Restored previous",
    "Exiting because a job",
    "At least one job did not",
)


class LogHandler(LogHandlerBase):
    writes_to_stream = True
    writes_to_file = has_filter = has_formatter = needs_rulegraph = False

    def __post_init__(self) -> None:
        self._stream = sys.stdout if self.common_settings.stdout else sys.stderr
        self._started: float | None = None
        self._bar: Progress | None = None
        self._failed: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        event = getattr(record, "event", None)
        if self.common_settings.dryrun or self.common_settings.verbose:
            self._say(self.format(record))
        elif event == LogEvent.RUN_INFO:
            self._start(record.__dict__["stats"]["total"])
        elif event == LogEvent.PROGRESS:
            self._advance(record.__dict__["done"], record.__dict__["total"])
        elif event == LogEvent.JOB_ERROR:
            self._report(record.__dict__["rule_name"], record.__dict__["log"])
        elif event == LogEvent.GROUP_ERROR:
            for job in record.__dict__["job_error_info"]:
                self._report(job["rule_name"], job["log"])
        elif hasattr(record, "for_the_user"):
            self._stop_bar()
            self._say(record.getMessage())
        elif "MissingRuleException" in record.getMessage():
            missing = record.getMessage().partition("No rule to produce ")[2].partition(" (if you")[0]
            self._say(f"Error: the study has no {missing}. Ask for a stage, such as `figures`, or for the")
            self._say("whole path of a file that the config gives, such as paper/figures/growth.svg.")
        elif self._matters(record, event):
            self._say(self.format(record))

    def close(self) -> None:
        self._stop_bar()
        super().close()

    def _matters(self, record: logging.LogRecord, event: LogEvent | None) -> bool:
        message = record.getMessage()
        if event in _CHATTER or any(words in message for words in _NO_NEWS):
            return False
        if self._started is None or record.levelno >= logging.WARNING:
            return True
        return event == LogEvent.SHELLCMD or "on user request" in message

    def _start(self, jobs: int) -> None:
        self._started = time.monotonic()
        self._say(f"Jobs to run: {jobs:,}")
        if self._stream.isatty():
            from rich import progress
            from rich.console import Console

            self._bar = progress.Progress(
                progress.BarColumn(),
                progress.MofNCompleteColumn(),
                "jobs,",
                progress.TimeElapsedColumn(),
                "gone, about",
                progress.TimeRemainingColumn(),
                "left",
                console=Console(file=self._stream),
                speed_estimate_period=PACE_SECONDS,
                refresh_per_second=2,
            )
            self._bar.add_task("", total=jobs)
            self._bar.start()

    def _advance(self, done: int, total: int) -> None:
        if self._bar:
            self._bar.update(self._bar.task_ids[0], completed=done, total=total)
        elif self._started and done * PROGRESS_LINES // total > (done - 1) * PROGRESS_LINES // total:
            gone = timedelta(seconds=round(time.monotonic() - self._started))
            self._say(f"{done:,} of {total:,} jobs done after {gone}")

    def _report(self, rule: str, logs: list[str]) -> None:
        """A job's log ends with the cause of its failure. Snakemake tells of each failure twice."""
        for log in set(logs) - self._failed:
            self._failed.add(log)
            if len(self._failed) <= MOST_FAILURES:
                lines = Path(log).read_text("utf-8", "replace").splitlines() if Path(log).is_file() else []
                cause = lines[-1] if lines and lines[-1].startswith("Error:") else "A job was stopped"
                self._say(f"{cause}\n  in {rule}; see {log}")
            elif len(self._failed) == MOST_FAILURES + 1:
                self._say("More jobs have failed: see the full log.")

    def _say(self, message: str) -> None:
        if not message or message == "None":
            return
        if self._bar:
            self._bar.console.out(message, highlight=False)
        else:
            print(message, file=self._stream, flush=True)

    def _stop_bar(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None
