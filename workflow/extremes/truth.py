"""A model's angular measure as the truth against which a set is judged."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np
from scipy import stats

from tailsets.angular import AngularMVSet
from tailsets.angular.grid import Histogram, cells_to_reach, log_cell_count
from tailsets.angular.resolution import RESOLUTIONS, Candidate
from workflow.extremes.logistic import Logistic

# A set that is no list of cells is tested draw by draw, on so many at most.
MOST_TESTED = 50_000
PARETO = stats.pareto(1)
# The bias is given for grids with at least so many reference draws a cell.
DRAWS_PER_CELL = 20


class Truth:
    """A model's masses and least volumes, from a large reference sample and the exact density."""

    def __init__(self, model: Logistic, size: int, rng: np.random.Generator) -> None:
        self.model, self._directions = model, model.directions(size, rng)
        # The best set is a level set of the density f, and its volume is the mean of 1/f over it.
        self._volumes = np.cumsum(1 / np.sort(model.density(self._directions))[::-1]) / size
        self._histogram = cache(lambda J: Histogram(self._directions, J))

    def least_volume(self, alpha: float) -> float:
        return float(self._volumes[math.ceil(alpha * len(self._volumes)) - 1])

    def share(self, holds: Callable[[np.ndarray], np.ndarray], run: int) -> float:
        """Runs take parts of the reference sample in turn, so that they do not share one part's error."""
        parts = math.ceil(len(self._directions) / MOST_TESTED)
        return float(holds(self._directions[run % parts :: parts]).mean())

    def mass(self, candidate: Candidate) -> float:
        return float(self._histogram(candidate.J).count(candidate.keys).sum() / len(self._directions))

    def errors(self, volume: float, mass: float, alpha: float) -> tuple[float, float]:
        """The two parts of the risk, in shares: volume in excess, and mass that is missing."""
        return max(volume - self.least_volume(alpha), 0), max(alpha - mass, 0)

    def biases(self, alpha: float) -> dict[int, float]:
        """For each grid, the volume in excess of the best union of cells that holds α."""
        found, most = {}, max(len(self._directions) / DRAWS_PER_CELL, self.model.d)
        for J in RESOLUTIONS:
            if log_cell_count(self.model.d, J) <= math.log(most):
                histogram = self._histogram(J)
                volume = math.exp(histogram.log_volume(cells_to_reach(histogram.honest_mass, alpha)))
                found[J] = max(volume - self.least_volume(alpha), 0)
        return found


def fitted(directions: np.ndarray, alpha: float, k: int, rule: str, delta: float) -> AngularMVSet:
    """The set of a table whose extremes have just these directions. One inner row keeps k below n."""
    table = np.vstack([1e100 * directions, np.ones(directions.shape[1])])
    return AngularMVSet(alpha, k, rule, delta=delta, margins=PARETO).fit(table)
