"""The bounds beside the measured tail, for the experiments that ask for them."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from tailsets.study.jobs import Job, Settings
from tailsets.study.records import Record
from tailsets.study.tables import ResultTable, Sources
from workflow.columns import APPROACH
from workflow.experiments.tails import table_of_cells
from workflow.tails.cells import cells

if TYPE_CHECKING:
    from workflow.config import Config


def jobs(config: "Config") -> Iterator[Job]:
    yield table_of_cells(BOUNDS, [entry for entry in config.experiments if entry.bounds], config.seed)


def _rows(settings: Settings, sources: Sources) -> Iterator[Record]:
    for cell in cells(sources):
        for bound in cell["bounds"] if cell["reliable"] else ():
            orders = (bound["log_value"] - cell["log_p"]) / math.log(10)
            yield {**cell, **bound, "bound": bound["name"], "log_bound": bound["log_value"], "orders": orders}


BOUNDS = ResultTable(
    "bounds",
    "Each bound beside the measured tail, and the orders of magnitude between them.",
    _rows,
    columns="experiment family max_mass side eps n n_eps2 method log_p bound log_bound explicit guaranteed "
    "orders",
    keys=" ".join([*APPROACH, "bound", "n"]),
    formats={".3f": "log_p log_bound orders"},
    noisy="log_p orders",
)
