"""Near neighbours among some thousands of points, in a fixed time for each query.

The points are dealt into small cells, and a query searches the cells with the nearest centres. That may miss
a neighbour, but misses alike for training rows and new ones. No matrix product is used, since it would round
a row differently from one batch or processor to the next.
"""

import numpy as np

from tailsets.jit import inlined, kernel

COUNT = 5
CELL = 64
SEARCHED_CELLS = 8
# A square's last bits give way to its place, so that one minimum of whole numbers finds both.
PLACES = np.uint32(CELL * SEARCHED_CELLS - 1)
NONE = np.uint32(2**32 - 1)


class Neighbours:
    """An index of up to 32,768 points. A query's gaps are skipped, and a point's count as random values."""

    def __init__(self, points: np.ndarray) -> None:
        self.points, gaps = points, np.isnan(points)
        present = np.maximum(np.count_nonzero(~gaps, axis=0), 1)
        filled = np.where(gaps, np.nansum(points, axis=0, dtype=float) / present, points)
        # A gap is its column's mean, and on an axis of its own a standard deviation, which queries lack.
        self._gappy = np.flatnonzero(gaps.any(axis=0))
        spread = filled.std(axis=0) * np.sqrt(len(points) / present)
        filled = np.hstack([filled, (gaps * spread)[:, self._gappy]])
        cells = _cells(filled, np.arange(len(points)))
        self._order = np.concatenate(cells)
        self._place = np.argsort(self._order)
        self._blocks = _blocks(filled[self._order])
        self._centres = _blocks(np.array([filled[cell].mean(axis=0) for cell in cells]))

    def nearest(self, queries: np.ndarray, barred: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The nearest points but the one `barred`, if that is not −1, and their distances to four digits."""
        if len(self._gappy):
            queries = np.hstack([queries, 0 * queries[:, self._gappy]])
        others = len(self.points) - 1
        barred = np.where((barred >= 0) & (others > 0), self._place[barred], -1)
        queries = np.ascontiguousarray(queries, dtype=np.float32)
        found, squares = _search(queries, barred, self._centres, self._blocks, others + 1, min(COUNT, others or 1))
        return self._order[found], np.sqrt(squares.view(np.float32), dtype=float)


def _cells(points: np.ndarray, rows: np.ndarray) -> list[np.ndarray]:
    """Halve the rows across about their longest axis, until they fit a cell. Only the last is not full."""
    if len(rows) <= CELL:
        return [rows]
    sample = points[rows[:: len(rows) // CELL]]
    sample -= sample.mean(axis=0)
    axis = sample[(sample**2).sum(axis=1).argmax()]
    for _ in range(3):
        axis = (sample * np.sign((sample * axis).sum(axis=1))[:, None]).sum(axis=0)
    rows = rows[np.argsort((points[rows] * axis).sum(axis=1), kind="stable")]
    half = CELL * max(len(rows) // CELL // 2, 1)
    return _cells(points, rows[:half]) + _cells(points, rows[half:])


def _blocks(points: np.ndarray) -> np.ndarray:
    """An array of cells × columns × points, for vector instructions. The last column is of zeros."""
    padded = np.pad(points, [(0, -len(points) % CELL), (0, 1)])
    return np.ascontiguousarray(padded.reshape(-1, CELL, padded.shape[1]).swapaxes(1, 2), dtype=np.float32)


@kernel
def _search(
    queries: np.ndarray, barred: np.ndarray, centres: np.ndarray, blocks: np.ndarray, points: int, count: int
) -> tuple[np.ndarray, np.ndarray]:
    n, d = queries.shape
    found, squares = np.empty((n, count), dtype=np.int64), np.empty((n, count), dtype=np.uint32)
    columns, values = np.empty(d + 4, dtype=np.uint64), np.empty(d + 4, dtype=np.float32)
    cells = np.empty(min(SEARCHED_CELLS, len(blocks)), dtype=np.uint32)
    sums = np.empty(CELL * SEARCHED_CELLS, dtype=np.float32)
    keys = sums.view(np.uint32)
    for q in range(n):
        size = _gather(queries[q], columns, values)
        for block in range(len(centres)):
            _measure(centres[block], columns, values, size, sums[block * CELL :])
        _least(keys[: len(blocks)], cells)
        for i in range(len(cells)):
            cells[i] &= PLACES
            first = cells[i] * CELL
            _measure(blocks[cells[i]], columns, values, size, sums[i * CELL :])
            for spare in range(points - first, CELL):
                sums[i * CELL + spare] = np.inf
            if first <= barred[q] < first + CELL:
                sums[i * CELL + barred[q] - first] = np.inf
        _least(keys[: len(cells) * CELL], squares[q])
        for i in range(count):
            place = squares[q, i] & PLACES
            found[q, i] = cells[place // CELL] * CELL + place % CELL
            squares[q, i] -= place
    return found, squares


@inlined
def _gather(query: np.ndarray, columns: np.ndarray, values: np.ndarray) -> int:
    """List the columns that a query has and its values there, then the column of zeros; return how many."""
    size = 0
    for j in range(len(query)):
        if not np.isnan(query[j]):
            columns[size], values[size] = j, query[j]
            size += 1
    for j in range(size, size + 4):
        columns[j], values[j] = len(query), 0
    return size


@inlined
def _measure(block: np.ndarray, columns: np.ndarray, values: np.ndarray, size: int, sums: np.ndarray) -> None:
    """The squared distances to a block's points. Four columns at a time spare most trips to memory."""
    for i in range(CELL):
        sums[i] = 0
    for j in range(0, size, 4):
        a, b, c, d = block[columns[j]], block[columns[j + 1]], block[columns[j + 2]], block[columns[j + 3]]
        w, x, y, z = values[j], values[j + 1], values[j + 2], values[j + 3]
        for i in range(len(a)):
            sums[i] += ((a[i] - w) ** 2 + (b[i] - x) ** 2) + ((c[i] - y) ** 2 + (d[i] - z) ** 2)


@inlined
def _least(keys: np.ndarray, least: np.ndarray) -> None:
    """Fill `least` with the least keys in order, each with its place in its last bits. No step branches."""
    for i in range(len(keys)):
        keys[i] = (keys[i] & ~PLACES) | np.uint32(i)
    floor = np.uint32(0)
    for k in range(len(least)):
        # Keys below the floor wrap around, to the top.
        above = NONE
        for i in range(len(keys)):
            above = min(above, np.uint32(keys[i] - floor))
        least[k] = floor + above
        floor = np.uint32(least[k] + np.uint32(1))
