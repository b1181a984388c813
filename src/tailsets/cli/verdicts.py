"""What `tailsets detect` found, for its table and its picture alike."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from tailsets.io.table import Table


@dataclass(frozen=True)
class Verdicts:
    """What the detector says of each row of a table. A row with a missing value has the score NaN."""

    table: "Table"
    columns: list[str]
    values: np.ndarray
    scores: np.ndarray
    threshold: float
    blame: dict[int, list[str]]  # Its keys are the anomalous rows.
