"""From the config to the jobs of `localize` and `simulate`, and to what each table is made of."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from tailsets.study.config import StudyConfig
from tailsets.study.origins import Origin
from tailsets.study.tails.config import Experiment
from tailsets.study.tails.sources import is_table, label, source_files

Settings = dict[str, Any]

# The tables that are made from cells, and the experiments that each takes.
TABLES_OF_CELLS: dict[str, Callable[[Experiment], bool]] = {
    "tails": lambda experiment: True,
    "bounds": lambda experiment: experiment.bounds,
    "coverage": lambda experiment: experiment.replicates > 1,
    "parts": lambda experiment: experiment.residue,
}


@dataclass(frozen=True)
class Aggregate:
    """A table's origin, its stage files within results/, and the experiment that asked for each."""

    origin: Origin
    files: list[str]
    experiments: list[str | None]


class Plan:
    """Every job's origin, under the name of its file. A problem is a family and an ε to localise."""

    def __init__(self, config: StudyConfig, origin: Callable[..., Origin], scripts: Path) -> None:
        self._config, self._origin, self._scripts = config, origin, scripts
        self.problems: dict[str, Origin] = {}
        self.cells: dict[str, Origin] = {}
        self.traces: dict[str, Origin] = {}
        self.problem_of: dict[str, str] = {}
        self.minutes: dict[str, int] = {}
        self._cells_of = {entry.name: list(self._add_cells(entry)) for entry in config.experiments}
        effort = {"sizes": config.traces.n, "samples": config.traces.samples, "seed": config.seed}
        code = ["study/tails/simulation.py", "study/tails/traces.py", scripts / "simulate_traces.py"]
        for source in config.traces.families:
            _add(self.traces, self._family_origin({"source": source, **effort}, code))
        self.aggregates = dict(self._aggregates())

    def _add_cells(self, experiment: Experiment) -> Iterator[str]:
        localising = ["study/tails/localisation.py", self._scripts / "localize_problem.py"]
        simulating = ["study/tails/simulation.py", self._scripts / "simulate_cell.py"]
        for source, max_mass, eps in product(experiment.families, experiment.max_mass, experiment.eps):
            settings = {"source": source, "max_mass": max_mass, "side": experiment.side, "eps": eps}
            problem = _add(self.problems, self._family_origin(settings, localising))
            for job in _jobs(experiment, settings, self._config.seed):
                cell = _add(self.cells, self._origin(simulating, job, after=[self.problems[problem]]))
                self.problem_of[cell] = problem
                self.minutes[cell] = max(self.minutes.get(cell, 0), experiment.minutes)
                yield cell

    def _family_origin(self, settings: Settings, code: list[Any]) -> Origin:
        """The origin of a job that loads a family, which may be a user's."""
        reader = ["io"] if is_table(settings["source"]) else []
        library = ["families", "tails", "study/tails/sources.py", *reader]
        return self._origin([*library, *code], settings, files=source_files(settings["source"]))

    def _aggregates(self) -> Iterator[tuple[str, Aggregate]]:
        code = ["study/tails/aggregation.py", self._scripts / "aggregate_table.py"]
        for table, wanted in TABLES_OF_CELLS.items():
            chosen = list(filter(wanted, self._config.experiments))
            members = [(entry.name, cell) for entry in chosen for cell in self._cells_of[entry.name]]
            grids = {
                entry.name: entry.model_dump(exclude_defaults=True, exclude={"name", "windows", "minutes"})
                for entry in chosen
            }
            settings = {"seed": self._config.seed, "experiments": grids}
            origin = self._origin(code, settings, after=[self.cells[cell] for _, cell in members])
            files = [f"cells/{cell}.json" for _, cell in members]
            yield table, Aggregate(origin, files, [name for name, _ in members])
        for table, jobs in {"critical": self.problems, "traces": self.traces}.items():
            origin = self._origin(code, [job.settings for job in jobs.values()], after=jobs.values())
            yield table, Aggregate(origin, [f"{table}/{name}.json" for name in jobs], [None] * len(jobs))


def _jobs(experiment: Experiment, problem: Settings, seed: int) -> Iterator[Settings]:
    """A job for each simulated cell of a problem. Experiments that ask for the same cell share it."""
    effort = experiment.model_dump(include={"rel_error", "draws", "max_draws", "replicates"})
    sizes = experiment.sizes(problem["eps"])
    for method in experiment.methods:
        if method == "exact":
            # A law takes milliseconds, far less than a job's start, so the exact cells share one job.
            yield {**problem, "sizes": sizes, "method": method}
            continue
        for n, event in product(sizes, _events(experiment)):
            yield {**problem, "n": n, "method": method, "event": event, "effort": effort, "seed": seed}


def _events(experiment: Experiment) -> list[Settings | None]:
    """The whole tail, then at each radius the part near each anchor and the residue, which has none."""
    anchors = [*range(experiment.anchors), *[None] * experiment.residue]
    return [None] + [
        {"radius": radius, "anchors": experiment.anchors, "anchor": anchor}
        for radius, anchor in product(experiment.radius, anchors)
    ]


def _add(jobs: dict[str, Origin], job: Origin) -> str:
    """File a job under a name that a person can find and any file system can hold."""
    words = [re.sub(r"[^A-Za-z0-9-]+", "-", label(job.settings["source"]))[:40]]
    shown = {"max_mass": "q", "eps": "eps", "n": "n", "method": ""}
    words += [f"{prefix}{job.settings[key]}" for key, prefix in shown.items() if key in job.settings]
    name = f"{'_'.join(words)}.{job.key}"
    jobs[name] = job
    return name
