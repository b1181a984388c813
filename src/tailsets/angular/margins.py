"""Each column on the standard Pareto scale, V = 1/(1 − F(x)), and the polar form of a row.

A row's radius is r = max V and its direction is V/r. It is extreme if r ≥ n/k, which needs no
ranks: some value must pass its column's `threshold`.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from tailsets.jit import kernel

# With the middle quantiles, a column's table takes 160 kB, and stays in a core's cache while it is searched.
LEAST_DEPTH = 8192
MIDDLE_QUANTILES = 4096
# A rank in the middle then has a standard error of at most 1/(2√65536) = 0.2% of n.
MIDDLE_SAMPLE = 65536


class RankMargins:
    """The empirical margins F = rank/(n + 1), with mid-ranks for ties.

    Sorting every column would take most of a fit, and only the tails need it. So the `depth` largest
    and smallest values are kept exactly, and quantiles of a fixed subsample stand for the rest.
    Up to 20,480 rows, every rank is exact.
    """

    def __init__(self, X: np.ndarray, k: int, depth: int) -> None:
        self.n, self.quota = len(X), k
        # `values[j, i]` is column j's order statistic with `edges[i]` values below it, and stands for
        # those up to `edges[i + 1]`.
        self.values, self.edges = _order_statistics(X, max(depth, k + 2, LEAST_DEPTH))
        self._tied_ranks = _mid_ranks(self.values, self.edges)
        self.threshold = self.largest(k + 1)

    def smallest(self, place: int) -> np.ndarray:
        """Each column's value of rank `place`, counted from 1."""
        index = np.searchsorted(self.edges, np.clip(place - 1, 0, self.n - 1), side="right") - 1
        return self.values[:, index].copy()

    def largest(self, place: int) -> np.ndarray:
        return self.smallest(self.n + 1 - place)

    def ranks(self, X: np.ndarray) -> np.ndarray:
        """Mid-ranks among the training values: ½ below them all, n + ½ above them all."""
        return _look_up(np.ascontiguousarray(X.T), self.values, self.edges, self._tied_ranks).T

    def pareto(self, X: np.ndarray) -> np.ndarray:
        X = np.asfortranarray(X)
        V = self.ranks(X)
        _ranks_to_pareto(V.T, X.T, self.n, self.threshold, self.largest(1))
        return V


class KnownMargins:
    """Margins given as frozen `scipy.stats` distributions, one for all columns or one for each."""

    quota = math.inf

    def __init__(self, laws: Any, shape: tuple[int, ...], k: int) -> None:
        n, d = shape
        self.laws = list(laws) if isinstance(laws, Sequence) else [laws] * d
        if len(self.laws) != d or not all(hasattr(law, "sf") and hasattr(law, "isf") for law in self.laws):
            raise ValueError(
                f"margins must be 'ranks', a frozen scipy.stats distribution or a list of {d}, not {laws!r}"
            )
        self.threshold = np.array([law.isf(k / n) for law in self.laws], dtype=float)

    def pareto(self, X: np.ndarray) -> np.ndarray:
        survival = np.array([law.sf(column) for law, column in zip(self.laws, X.T, strict=True)]).T
        return 1 / np.maximum(survival, np.finfo(float).tiny)


@kernel
def exceeds(X: np.ndarray, threshold: np.ndarray) -> np.ndarray:
    """Whether each row passes the threshold of some column."""
    passed = np.empty(len(X), dtype=np.bool_)
    for i in range(len(X)):
        some = False
        for j in range(len(threshold)):
            some |= X[i, j] > threshold[j]
        passed[i] = some
    return passed


def _order_statistics(X: np.ndarray, depth: int) -> tuple[np.ndarray, np.ndarray]:
    n = len(X)
    if n <= 2 * depth + MIDDLE_QUANTILES:
        return _sorted_columns(X), np.arange(n + 1.0)
    low, high = _both_tails(X, depth)
    steps = np.linspace(depth, n - depth, MIDDLE_QUANTILES + 1)
    rows = np.sort(np.random.default_rng(0).choice(n, min(n, MIDDLE_SAMPLE), replace=False))
    places = ((steps[:-1] + steps[1:]) / 2 * len(rows) / n).astype(int)
    middle = np.clip(_sorted_columns(X[rows])[:, places], low[:, -1:], high[:, :1])
    edges = np.concatenate([np.arange(depth), steps[:-1], np.arange(n - depth, n + 1)])
    return np.ascontiguousarray(np.hstack([low, middle, high])), edges


def _sorted_columns(X: np.ndarray) -> np.ndarray:
    columns = np.array(X.T, order="C")
    columns.sort()
    return columns


def _both_tails(X: np.ndarray, depth: int) -> tuple[np.ndarray, np.ndarray]:
    """The `depth` smallest and largest values of each column, sorted, in one pass over the rows.

    Each tail has a buffer that takes the values past its cut. A full buffer keeps its outer half, and
    the cut moves out. Upper tails are negated, so that every buffer keeps its smallest values.
    """
    n, d = X.shape
    kept = np.full((2 * d, 2 * depth), np.inf)
    filled, cut, row = np.zeros(2 * d, dtype=np.int64), np.full(2 * d, np.inf), 0
    while row < n:
        row = _fill(X, row, cut, kept, filled)
        for tail in np.flatnonzero(filled == 2 * depth):
            kept[tail].partition(depth - 1)
            filled[tail], cut[tail] = depth, kept[tail, depth - 1]
    kept.sort()
    return kept[:d, :depth], -kept[d:, depth - 1 :: -1]


@kernel
def _fill(X: np.ndarray, start: int, cut: np.ndarray, kept: np.ndarray, filled: np.ndarray) -> int:
    """Append the values past their cuts until a buffer is full, and return the next row to read."""
    n, d = X.shape
    for i in range(start, n):
        full = False
        for j in range(d):
            for tail, value in ((j, X[i, j]), (d + j, -X[i, j])):
                if value < cut[tail]:
                    kept[tail, filled[tail]] = value
                    filled[tail] += 1
                    full |= filled[tail] == kept.shape[1]
        if full:
            return i + 1
    return n


@kernel
def _mid_ranks(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """For each sorted value, (number below + number at most + 1)/2."""
    ranks = np.empty_like(values)
    size = values.shape[1]
    for j in range(len(values)):
        first = 0
        for end in range(1, size + 1):
            if end == size or values[j, end] != values[j, first]:
                for i in range(first, end):
                    ranks[j, i] = (edges[first] + edges[end] + 1) / 2
                first = end
    return ranks


@kernel
def _look_up(columns: np.ndarray, values: np.ndarray, edges: np.ndarray, tied: np.ndarray) -> np.ndarray:
    """Mid-ranks by bisection. A column's searches advance in step, so that none waits for memory."""
    ranks = np.empty_like(columns)
    place = np.empty(columns.shape[1], dtype=np.uint64)
    for j in range(len(columns)):
        x, table = columns[j], values[j]
        place[:] = 0
        width = len(table)
        while width > 1:
            half = np.uint64(width // 2)
            for i in range(len(x)):
                # A product, since a branch here would be mispredicted half the time.
                place[i] += half * np.uint64(table[place[i] + half] <= x[i])
            width -= width // 2
        for i in range(len(x)):
            nearest = table[place[i]]
            above = place[i] + np.uint64(1)
            between = edges[above if nearest < x[i] else place[i]] + 0.5
            ranks[j, i] = tied[j, place[i]] if nearest == x[i] else between
    return ranks


@kernel
def _ranks_to_pareto(
    ranks: np.ndarray, columns: np.ndarray, n: int, threshold: np.ndarray, top: np.ndarray
) -> None:
    """V = (n + 1)/(n + 1 − rank), in place. Past the largest training value V keeps growing, linearly."""
    for j in range(len(columns)):
        for i in range(columns.shape[1]):
            ranks[j, i] = (n + 1) / (n + 1 - ranks[j, i])
        if top[j] > threshold[j]:
            for i in range(columns.shape[1]):
                if columns[j, i] > top[j]:
                    growth = (columns[j, i] / 2 - threshold[j] / 2) / (top[j] / 2 - threshold[j] / 2)
                    ranks[j, i] *= min(growth, 1e100)
