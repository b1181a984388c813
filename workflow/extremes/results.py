"""The rows that the jobs on extremes give, and the statistics that they share."""

import math
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from tailsets.angular import VacuousRuleWarning
from tailsets.confidence import Z95, student_half_width
from tailsets.printing import settled
from tailsets.study.records import Record

# The name of a table, with a row of it.
Rows = Iterator[tuple[str, dict[str, Any]]]


def by_table(rows: Rows) -> Record:
    tables = defaultdict(list)
    # The tables say which rules are vacuous.
    with warnings.catch_warnings(action="ignore", category=VacuousRuleWarning):
        for table, row in rows:
            tables[table].append(row)
    return {"tables": tables}


def mean_of(name: str, values: Sequence[float]) -> dict[str, float]:
    """The mean over runs, and the half-width of its 95% interval."""
    # Equal values have no spread, whatever rounding makes of their mean.
    varied = len(set(map(settled, values))) > 1
    return {name: float(np.mean(values)), f"{name}_half_width": student_half_width(values) if varied else 0.0}


def means(runs: Sequence[Mapping[str, float]]) -> dict[str, float]:
    return {key: mean for name in runs[0] for key, mean in mean_of(name, [run[name] for run in runs]).items()}


def summary(runs: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """Means over the runs, but the median and the quartiles of J."""
    low, middle, high = np.quantile([run["J"] for run in runs], [0.25, 0.5, 0.75], method="lower").tolist()
    return {**means(runs), "J": middle, "J_low": low, "J_high": high}


def share_half_width(share: float, count: int) -> float:
    """The half-width of Agresti and Coull's interval for a share of so many, which is above 0 at 0 and 1."""
    shrunk = (share * count + 2) / (count + 4)
    return Z95 * math.sqrt(shrunk * (1 - shrunk) / (count + 4))
