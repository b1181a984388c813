"""How often the intervals of a cell's replicates hold the truth."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from tailsets.confidence import wilson_interval
from tailsets.study.jobs import Job, Settings
from tailsets.study.records import Record
from tailsets.study.tables import ResultTable, Sources
from workflow.columns import POINT, SERIES
from workflow.experiments.tails import table_of_cells
from workflow.tails.cells import cells, grouped

if TYPE_CHECKING:
    from workflow.config import Config


def jobs(config: "Config") -> Iterator[Job]:
    yield table_of_cells(
        COVERAGE, [entry for entry in config.experiments if entry.replicates > 1], config.seed
    )


def _rows(settings: Settings, sources: Sources) -> Iterator[Record]:
    for point in grouped(cells(sources), POINT):
        _, whole = _reference([cell for cell in point if cell["part"] == "whole"])
        for event in grouped(point, ["part", "radius"]):
            reference, truth = _reference(event)
            for cell in event if np.isfinite(truth) else ():
                runs = cell["runs"]
                covered = sum(run["log_low"] <= truth <= run["log_high"] for run in runs)
                low, high = wilson_interval(covered, len(runs))
                yield {
                    **cell,
                    "draws": round(np.mean([run["draws"] for run in runs])),
                    "reference": reference,
                    "reference_log_p": truth,
                    "share": np.exp(truth - whole),
                    "coverage": covered / len(runs),
                    "coverage_low": low,
                    "coverage_high": high,
                    "median_ratio": np.median([np.exp(run["log_p"] - truth) for run in runs]),
                }


def _reference(event: list[Record]) -> tuple[str, float]:
    """What intervals should hold: the exact value or, failing a law, the mean of the mixture's runs."""
    if event[0]["exact_log_p"] is not None:
        return "exact", event[0]["exact_log_p"]
    estimates = [run["log_p"] for cell in event if cell["method"] == "mixture" for run in cell["runs"]]
    pooled = np.logaddexp.reduce(estimates) - np.log(len(estimates)) if estimates else np.nan
    return "pooled mixture", pooled


COVERAGE = ResultTable(
    "coverage",
    "How often each method's 95% intervals hold the reference value, over independent runs of a cell.",
    _rows,
    columns=" ".join(SERIES) + " n replicates draws reference reference_log_p share coverage coverage_low "
    "coverage_high median_ratio",
    keys=" ".join([*SERIES, "n"]),
    formats={".3f": "reference_log_p share coverage coverage_low coverage_high median_ratio"},
    errors={"coverage": lambda table: (table.coverage_high - table.coverage_low) / 2},
    noisy="draws reference_log_p share coverage_low coverage_high median_ratio",
)
