"""Exact nearest neighbours by brute force, which beats a tree from ten columns or so.

A float32 matrix product is the fastest way to all distances, but it is inexact, and rounds a row
differently from one batch to the next. So it only gives lower bounds, and the few points that they
cannot rule out are measured exactly. A row then has the same neighbours in any batch.
"""

from collections import Counter

import numpy as np

from tailsets.angular.grid import find
from tailsets.jit import inlined, kernel

# The fewest neighbours with which neither one nor two stray training rows can vouch for a row.
COUNT = 3
# Four of the widest vectors of float32. Like the size of a batch, it changes the time and no result.
LANES = 64
# The bounds of one batch take 1 MB, and stay in a core's cache until they are read.
BATCH_BOUNDS = 2**18


class Neighbours:
    """An index of the points of some training `rows`, whose numbers are sorted.

    Coordinates must be small enough for float32 to hold their squares. `own` holds the row number of
    each query that is itself a training row, and that row is then no neighbour.
    """

    def __init__(self, points: np.ndarray, rows: np.ndarray) -> None:
        needed = _first_copies(points, COUNT + 1)
        self._points, self._rows = points[needed], rows[needed]
        n, d = self._points.shape
        # Shrinking both squares by this much outweighs the rounding in |p|² − 2p·q + |q|².
        self._shrink = 1 - 4 * (d + 4) * float(np.finfo(np.float32).eps)
        self._factors = np.zeros((d + 1, n + -n % LANES), dtype=np.float32)
        self._factors[:d, :n] = -2 * self._points.T
        self._factors[d, :n], self._factors[d, n:] = self._shrink * (self._points**2).sum(axis=1), 1e30

    def nearest(self, queries: np.ndarray, own: np.ndarray | None) -> np.ndarray:
        """The nearest points, in an array of queries × neighbours × columns."""
        return self._points[self._search(queries, own)[0]]

    def distance(self, queries: np.ndarray, own: np.ndarray | None) -> np.ndarray:
        """The mean distance to the nearest points."""
        return np.sqrt(self._search(queries, own)[1]).mean(axis=1)

    def _search(self, queries: np.ndarray, own: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        n, d = queries.shape
        barred = np.full(n, -1)
        if own is not None:
            barred += find(own, self._rows, np.arange(1, len(self._rows) + 1))
        found = np.zeros((n, min(COUNT, len(self._rows) - 1)), dtype=np.int64)
        squares = np.full(found.shape, np.inf)
        extended = np.hstack([queries, np.ones((n, 1))], dtype=np.float32)
        lengths = self._shrink * (queries**2).sum(axis=1)
        step = max(BATCH_BOUNDS // self._factors.shape[1], d)
        for rows in (slice(start, start + step) for start in range(0, n, step)):
            bounds = extended[rows] @ self._factors
            _measure(
                queries[rows], lengths[rows], self._points, bounds, barred[rows], found[rows], squares[rows]
            )
        return found, squares


def _first_copies(points: np.ndarray, most: int) -> np.ndarray:
    """Mark at most so many copies of each point: more would change no distance, and slow the search."""
    seen: Counter[bytes] = Counter()
    needed = np.empty(len(points), dtype=bool)
    for i, key in enumerate(map(np.ndarray.tobytes, points)):
        seen[key] += 1
        needed[i] = seen[key] <= most
    return needed


@kernel
def _measure(
    queries: np.ndarray,
    lengths: np.ndarray,
    points: np.ndarray,
    bounds: np.ndarray,
    barred: np.ndarray,
    found: np.ndarray,
    squares: np.ndarray,
) -> None:
    """Fill `found` and `squares` with the nearest points, given |q − pᵢ|² ≥ bounds[q, i] + lengths[q]."""
    lowest = np.empty(LANES, dtype=np.float32)
    for q in range(len(queries)):
        # Points are dealt into lanes, whose least bounds take vector instructions. Most lanes end there.
        lowest[:] = np.inf
        for start in range(0, bounds.shape[1], LANES):
            for lane in range(LANES):
                lowest[lane] = min(lowest[lane], bounds[q, np.uint64(start + lane)])
        limit = np.inf
        for _ in range(LANES):
            lane = _least(lowest)
            if lowest[lane] >= limit:
                break
            lowest[lane] = np.inf
            for i in range(lane, len(points), LANES):
                if bounds[q, i] < limit and i != barred[q]:
                    square = 0.0
                    for j in range(points.shape[1]):
                        square += (queries[q, j] - points[i, j]) ** 2
                    _insert(found[q], squares[q], i, square)
                    limit = squares[q, -1] - lengths[q]


@inlined
def _least(values: np.ndarray) -> int:
    best, least = 0, values[0]
    for i in range(len(values)):
        if values[i] < least:
            best, least = i, values[i]
    return best


@inlined
def _insert(found: np.ndarray, squares: np.ndarray, point: int, square: float) -> None:
    """Keep the nearest points in order. The earlier point wins a tie, in whatever order they come."""
    place = len(found)
    while place and (
        square < squares[place - 1] or (square == squares[place - 1] and point < found[place - 1])
    ):
        place -= 1
        if place + 1 < len(found):
            found[place + 1], squares[place + 1] = found[place], squares[place]
        found[place], squares[place] = point, square
