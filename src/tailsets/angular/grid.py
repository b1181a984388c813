"""The sphere {max θ = 1}, cut into d·J^(d−1) equal cells, and a sample's histogram on it.

That number overflows any integer, so only occupied cells are stored, each under a 64-bit hash of its
face and its position. Two of a million cells share a hash with probability below 10⁻⁷.
"""

import math
from functools import cache, cached_property
from typing import Any

import numpy as np

from tailsets.jit import inlined, kernel

MAX_J = 10**4
# Above the rounding in J·θ, and below the least gap between J·θ and a whole number for ranks up to 10⁸.
_EDGE_TOLERANCE = 1e-11


def log_cell_count(d: int, J: int) -> float:
    return math.log(d) + (d - 1) * math.log(J)


def cell_keys(V: np.ndarray, J: int) -> np.ndarray:
    """The key of the cell that each row points at. Rows may have any positive radius."""
    return _hash_cells(np.ascontiguousarray(V.T), J, _multipliers(V.shape[1]))


@kernel
def cell_steps(V: np.ndarray, J: int) -> tuple[np.ndarray, np.ndarray]:
    """The face of each row's cell, and its step ⌊Jθⱼ⌋ < J in each column."""
    n, d = V.shape
    faces, steps = np.empty(n, dtype=np.int64), np.empty((n, d), dtype=np.int32)
    for i in range(n):
        faces[i] = np.argmax(V[i])
        for j in range(d):
            steps[i, j] = _step(V[i, j] / V[i, faces[i]], J)
    return faces, steps


def large_columns(V: np.ndarray) -> np.ndarray:
    """Whether each column takes part in each extreme: its θ is at least ½."""
    return cell_steps(V, 2)[1] == 1


def find(keys: np.ndarray, among: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The value of each key in the sorted keys `among`, and zero for a key that is not there."""
    if not len(among):
        return np.zeros(len(keys), dtype=values.dtype)
    place = np.minimum(np.searchsorted(among, keys), len(among) - 1)
    return np.where(among[place] == keys, values[place], values.dtype.type(0))


class Histogram:
    """The occupied cells by falling count, so that the first m are the fullest set of m cells.

    Equal counts are ordered by key, which knows nothing of the sample or the order of its rows.
    Ranks give each column exactly k extremes: that is then the `quota`.
    """

    def __init__(self, V: np.ndarray, J: int, quota: float = math.inf) -> None:
        self.J, (self.total, self.d), self._quota = J, V.shape, quota
        self._sorted_keys, self._sorted_counts = np.unique(cell_keys(V, J), return_counts=True)
        order = np.argsort(-self._sorted_counts, kind="stable")
        self.keys, self.counts = self._sorted_keys[order], self._sorted_counts[order]

    def count(self, keys: np.ndarray) -> np.ndarray:
        return find(keys, self._sorted_keys, self._sorted_counts)

    def first(self, cells: int) -> np.ndarray:
        """The sorted keys of so many cells. At J = 1 all d can be had, empty or not: the whole sphere."""
        whole = self.J == 1 and cells == self.d
        return np.sort(_multipliers(self.d) if whole else self.keys[:cells])

    def log_volume(self, cells: int) -> float:
        """The logarithm of the share of the sphere that so many cells cover."""
        return math.log(cells) - log_cell_count(self.d, self.J) if cells else -math.inf

    def mass_volume_curve(self) -> tuple[np.ndarray, np.ndarray]:
        """For each m from 0, the honest mass and the volume of the first m cells."""
        return self.honest_mass.copy(), np.arange(len(self.honest_mass)) * np.exp(self.log_volume(1))

    @cached_property
    def training_mass(self) -> np.ndarray:
        """For each m from 0, the share of the sample in the first m cells."""
        return np.concatenate([[0], np.cumsum(self.counts)]) / self.total

    @cached_property
    def honest_mass(self) -> np.ndarray:
        """For each m, the share of new extremes that the first m cells will hold."""
        return np.maximum.accumulate(self.training_mass - self._optimism[0])

    @cached_property
    def cautious_mass(self) -> np.ndarray:
        """A standard error less: the best of many grids is in part the one whose estimate was luckiest."""
        return np.maximum.accumulate(self.training_mass - self._optimism.sum(axis=0))

    @cached_property
    def _optimism(self) -> np.ndarray:
        """For each m, the share of rows that are in the set only by their own vote, and its standard error.

        Leaving a row out drops its cell from the set if the cell's count c is the least that gets in.
        So c·(cells with count c) rows are lost, which at c = 1 is the Good–Turing estimate. At larger
        c few cells hit the count exactly, so the loss is averaged over counts within about √c/2. Under
        a quota a count varies less, by the factor 1 − c/quota, and flatters less by the same factor.
        """
        counts, cells = (part[::-1] for part in np.unique(self.counts, return_counts=True))
        least_in = (counts + np.append(counts[1:], 0) + 1)[:, None] / 2
        # At a width of 0.4 ≈ 1/√(2π), the normal curve gives its own count a weight of 1.
        width = np.maximum(np.sqrt(least_in - 1) / 2, 0.4)
        nearness = np.exp(-(((counts - least_in) / width) ** 2) / 2) / (width * math.sqrt(2 * math.pi))
        singles = np.where(counts == 1, 1.0, 0.0)
        averaged = nearness * counts * np.maximum(1 - counts / self._quota, 0)
        lost = np.where(least_in == 1, singles, averaged)
        at_ends = (lost * cells).sum(axis=1), np.sqrt((lost**2 * cells).sum(axis=1))
        m, ends = np.arange(len(self.counts) + 1), np.append(0, np.cumsum(cells))
        optimism = np.array([np.interp(m, ends, np.append(0, rows)) for rows in at_ends]) / self.total
        if self.log_volume(len(self.counts)) > -1e-9:
            optimism[:, -1] = 0  # The whole sphere holds everything.
        return optimism


def cells_to_reach(masses: np.ndarray, mass: float) -> int:
    """The least m with `masses[m]` ≥ `mass` up to rounding, or every cell if there is none."""
    return min(int(np.searchsorted(masses, mass - 1e-12)), len(masses) - 1)


@cache
def _multipliers(d: int) -> np.ndarray:
    # Raw output of a bit generator is the same in every NumPy version, so stored keys stay valid.
    return np.random.PCG64(0).random_raw(d) | np.uint64(1)


@kernel
def _hash_cells(columns: np.ndarray, J: int, multipliers: np.ndarray) -> np.ndarray:
    """Σⱼ multiplierⱼ · stepⱼ mod 2⁶⁴, where stepⱼ = ⌊Jθⱼ⌋ below J, and J on the row's face.

    A row on the edge between faces belongs to the first of them.
    """
    d, n = columns.shape
    radius, face = np.zeros(n), np.zeros(n, dtype=np.int64)
    for j in range(d):
        for i in range(n):
            face[i] = j if columns[j, i] > radius[i] else face[i]
            radius[i] = max(radius[i], columns[j, i])
    keys = np.zeros(n, dtype=np.uint64)
    for j in range(d):
        for i in range(n):
            # Ratios of ranks often lie exactly on a cell's edge: rounding must not choose the side.
            step = np.int32(columns[j, i] / radius[i] * J + _EDGE_TOLERANCE)
            keys[i] += multipliers[j] * np.uint64(J if face[i] == j else np.minimum(step, J - 1))
    return keys


@inlined
def _step(theta: float, J: int) -> Any:
    # Ratios of ranks often lie exactly on a cell's edge: rounding must not choose the side.
    return min(np.int32(theta * J + 1e-11), J - 1)
