"""Every job of a study with its origin: the digests of its code and inputs, and its settings.

A record's name holds the key of its origin, so it is out of date exactly when it does not exist. Any other
file is out of date unless its stamp holds that key and the file's digest. Neither test needs file times or
Snakemake's memory of earlier runs, so both hold in a fresh clone and after a pull.
"""

import json
import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tailsets.study import execution, format1
from tailsets.study.code import Pins, code_digest
from tailsets.study.digests import digest, file_digest
from tailsets.study.jobs import Job
from tailsets.study.records import Record
from tailsets.study.stamps import retire, stamp_path, stamped_in, vouching

STAGES = ("localize", "simulate", "aggregate", "regress", "select", "figures", "paper", "notebook")


@dataclass
class Step:
    """A job, placed in the study's output."""

    job: Job
    origin: Record
    path: Path
    inputs: dict[str, list["Step"]]
    minutes: int

    @property
    def name(self) -> str:
        """What tells it from the other steps of its rule."""
        return self.path.stem if self.job.is_record else self.path.name

    @property
    def is_current(self) -> bool:
        if self.job.is_record:
            return self.path.exists()
        return any(line.get("key") == self.origin["key"] for line in vouching(self.path))

    @property
    def is_outdated(self) -> bool:
        return self.path.is_file() and not self.is_current

    @property
    def caption(self) -> str:
        """The job's, or the one that it left in its stamp."""
        captions = [self.job.caption, *(line.get("caption") for line in vouching(self.path))]
        return next(filter(None, captions), "")


class Plan:
    """These jobs and all that they need. Jobs with the same origin are one step."""

    def __init__(self, jobs: Iterable[Job], output: str | Path, pins: Path) -> None:
        # Snakemake backs a file up at its path within a folder of its own, out of which ".." would lead.
        self.output = Path(output).resolve() if ".." in Path(output).parts else Path(output)
        self.results = self.output / "results"
        self.rules: dict[str, dict[str, Step]] = defaultdict(dict)
        self._pins, self._file_digest = Pins(pins), cache(file_digest)
        self._by_job: dict[Job, Step] = {}
        self._by_path: dict[Path, Step] = {}
        for job in jobs:
            self._add(job)

    @property
    def named(self) -> list[Step]:
        """The steps whose files have fixed names."""
        return [step for step in self._by_path.values() if not step.job.is_record]

    def targets(self, stage: str) -> list[str]:
        return [str(step.path) for step in self._by_path.values() if _stage(step.job) == stage]

    def log(self, folder: Path, name: str) -> Path:
        return self.results / "logs" / folder.name / f"{name}.log"

    def order(self, step: Step) -> str:
        """All that `execution.execute` needs."""
        order = {
            "function": step.job.function,
            "origin": step.origin,
            "inputs": {name: [earlier.path for earlier in steps] for name, steps in step.inputs.items()},
            "output": step.path,
            "log": self.log(step.path.parent, step.name),
        }
        return json.dumps(order, default=os.fspath)

    def in_the_way(self, steps: Iterable[Step]) -> dict[Path, Path]:
        """By step, a file that it would replace although the study did not write it."""
        migrating, theirs = format1.written(self.output), {}
        for step in steps:
            log = self.log(step.path.parent, step.name)
            if os.path.lexists(step.path) and not (stamp_path(step.path).exists() or step.path in migrating):
                theirs[step.path] = step.path
            elif os.path.lexists(log) and not execution.is_log(log):
                theirs[step.path] = log
        return theirs

    def retire_dropped(self) -> None:
        """Remove what earlier configs asked for and this one does not. Another format of a figure stays."""
        wanted = {step.path.with_suffix("") for step in self.named}
        for folder in {path.parent for path in wanted} | {self.output / "paper/figures"}:
            for path in stamped_in(folder):
                if path.with_suffix("") not in wanted:
                    retire(path)

    def _add(self, job: Job) -> Step:
        if job in self._by_job:
            return self._by_job[job]
        if _stage(job) not in STAGES or "_" not in job.rule:
            raise ValueError(f"the rule {job.rule!r} must start with one of {', '.join(STAGES)}, and then _")
        inputs = {name: list(map(self._add, jobs)) for name, jobs in job.inputs.items()}
        origin = self._origin(job, inputs)
        path = self.output / job.path.replace("{key}", origin["key"])
        step = self._by_path.setdefault(path, Step(job, origin, path, inputs, job.minutes))
        if step.origin != origin:
            raise ValueError(f"two different jobs write {path}")
        step.minutes = max(step.minutes, job.minutes)
        self._by_job[job] = self.rules[step.job.rule][step.name] = step
        return step

    def _origin(self, job: Job, inputs: dict[str, list[Step]]) -> Record:
        entries = (execution.__name__, job.function.partition(":")[0], *job.loads)
        earlier = [[name, [step.origin["key"] for step in steps]] for name, steps in inputs.items()]
        origin = {
            "function": job.function,
            "code": code_digest(entries, self._pins),
            "settings": job.settings,
            "inputs": digest([earlier, [self._file_digest(path) for path in job.files]]),
        }
        return {"key": digest(origin), **origin}


def _stage(job: Job) -> str:
    return job.rule.partition("_")[0]
