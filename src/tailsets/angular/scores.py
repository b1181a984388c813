"""The two scores of an extreme row. Low is anomalous, and no score is above the class's `ceiling`.

`own` is None for new rows. For training rows it holds their row numbers, and each is then scored as
if it had been left out of the fit. `score` gives two arrays: the scores, and those of the audit,
which allows that the training rows hold anomalies.
"""

import math
from collections.abc import Iterator

import numpy as np

from tailsets.angular.coordinates import TailCoordinates
from tailsets.angular.grid import Histogram, cell_keys
from tailsets.angular.inputs import in_batches
from tailsets.angular.margins import RankMargins, exceeds
from tailsets.angular.neighbours import Neighbours

# A cap on the time, as every scored row is measured against each of these. It is a whole number of lanes.
REFERENCE_ROWS = 3072
# A cluster of anomalies that holds 1% of the rows has fewer than three rows among so many, 6 times in 7.
SPARSE_ROWS = 128


class NeighbourScore:
    """−1 less the mean distance to the three nearest reference rows, in tail coordinates.

    The distance falls as the joint density of radius and direction rises, and unlike a histogram it
    still tells rows apart when each has a cell of its own. Anomalies that resemble each other would
    vouch for each other, so the audit adds the distance in a sample too sparse to hold three of them.
    """

    ceiling = -1.0

    def __init__(self, X: np.ndarray, margins: RankMargins, extreme: np.ndarray) -> None:
        self._coordinates = TailCoordinates(margins)
        sparse = np.random.default_rng(0).choice(len(X), min(len(X), SPARSE_ROWS), replace=False)
        self._indexes = [
            Neighbours(self._coordinates.of_training(X[rows]), rows)
            for rows in (_reference_rows(X, margins, extreme), np.sort(sparse))
        ]

    def score(self, X: np.ndarray, own: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        distances = [index.distance(points, own) for points, index in self._searches(X, own)]
        return self.ceiling - distances[0], self.ceiling - np.sum(distances, axis=0)

    def blame(self, X: np.ndarray, own: np.ndarray | None) -> np.ndarray:
        """A column's gap to the neighbours, weighted by how far out the row or the neighbour is in it."""
        blame = np.zeros(X.shape)
        for points, index in self._searches(X, own):
            here, near = points[:, None], index.nearest(points, own)
            blame += (np.abs(here - near) * np.maximum(np.abs(here), np.abs(near))).mean(axis=1)
        return blame

    def _searches(self, X: np.ndarray, own: np.ndarray | None) -> Iterator[tuple[np.ndarray, Neighbours]]:
        """New rows go to the reference rows alone, and training rows to the sparse sample as well."""
        placed = self._coordinates.of_new(X) if own is None else self._coordinates.of_left_out(X)
        return zip(placed, self._indexes, strict=False)


def _reference_rows(X: np.ndarray, margins: RankMargins, extreme: np.ndarray) -> np.ndarray:
    """The extremes, topped up with other rows. If they are too many, the inner ones are thinned most."""
    rows = np.flatnonzero(extreme)
    if len(rows) < REFERENCE_ROWS:
        others = np.flatnonzero(~extreme)
        stride = max(math.ceil(len(others) / (REFERENCE_ROWS - len(rows))), 1)
        return np.union1d(rows, others[::stride])
    middle = (margins.n + 1) / 2
    radii = [
        np.abs(margins.ranks(X[batch]) - middle).max(axis=1) for batch in in_batches(extreme, X.shape[1])
    ]
    steps = np.arange(REFERENCE_ROWS)
    # In whole numbers, so that no rounding picks a row.
    places = steps + (len(rows) - REFERENCE_ROWS) * steps**3 // REFERENCE_ROWS**3
    return np.sort(rows[np.argsort(-np.concatenate(radii), kind="stable")[places]])


class PaperScore:
    """The score of Thomas et al.: the share of the extremes in the row's cell, over r². Upper tails only."""

    ceiling = 1.0

    def __init__(self, X: np.ndarray, margins: RankMargins, J: int) -> None:
        self._margins = margins
        self._histogram = Histogram(margins.pareto(X[exceeds(X, margins.threshold)]), J)

    def score(self, X: np.ndarray, own: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        V = self._margins.pareto(X)
        count = self._histogram.count(cell_keys(V, self._histogram.J))
        if own is not None:
            count -= 1
        # An empty cell counts for next to nothing, so that the radius still orders its rows.
        scores = np.maximum(count, 1e-6) / max(self._histogram.total, 1) / V.max(axis=1) ** 2
        return scores, scores

    def blame(self, X: np.ndarray, own: np.ndarray | None) -> np.ndarray:
        return self._margins.pareto(X)
