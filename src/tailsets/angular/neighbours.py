"""Near neighbours among some thousands of points, in a fixed time for each query.

The points are dealt into small cells, and a query searches the cells with the nearest centres. That may miss
a neighbour, but misses alike for training rows and new ones. No matrix product is used, since it would round
a row differently from one batch or processor to the next.
"""

import numpy as np

from tailsets.jit import inlined, kernel

COUNT = 5
CELL = 64
# Every query searches a few cells. The share that still looks lone, where a miss matters, searches more.
FEW_CELLS, MANY_CELLS = 2, 16
LONE_SHARE = 0.1
# A square's last bits give way to its place, so that one minimum of whole numbers finds both.
PLACES = np.uint32(CELL * MANY_CELLS - 1)
NONE = np.uint32(2**32 - 1)


class Neighbours:
    """An index of up to 65,536 points. A query's gaps are skipped, and a point's count as random values."""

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
        own = np.arange(len(points))
        self._lone = np.quantile(self._nearest(points, own, FEW_CELLS)[1], 1 - LONE_SHARE)
        self.spacing = self._nearest(points, own, MANY_CELLS)[1]

    def nearest(self, queries: np.ndarray, barred: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The nearest points but the one `barred`, if that is not −1, and the mean distance to them.

        It is good to four digits, and is divided by the root of the number of the query's values.
        """
        if len(self._blocks) <= MANY_CELLS:
            return self._nearest(queries, barred, MANY_CELLS)
        found, distance = self._nearest(queries, barred, FEW_CELLS)
        lone = np.flatnonzero(distance >= self._lone)
        found[lone], distance[lone] = self._nearest(queries[lone], barred[lone], MANY_CELLS)
        return found, distance

    def _nearest(self, queries: np.ndarray, barred: np.ndarray, cells: int) -> tuple[np.ndarray, np.ndarray]:
        if len(self._gappy):
            queries = np.hstack([queries, 0 * queries[:, self._gappy]])
        others = len(self.points) - 1
        barred = np.where((barred >= 0) & (others > 0), self._place[barred], -1)
        found = np.empty((len(queries), min(COUNT, others or 1)), dtype=np.int64)
        queries, cells = np.ascontiguousarray(queries, dtype=np.float32), min(cells, len(self._blocks))
        distance = _search(queries, barred, self._centres, self._blocks, self._order, cells, found)
        return found, distance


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
    queries: np.ndarray,
    barred: np.ndarray,
    centres: np.ndarray,
    blocks: np.ndarray,
    order: np.ndarray,
    searched: int,
    found: np.ndarray,
) -> np.ndarray:
    """Fill `found`, and return the mean distances."""
    n, d = queries.shape
    columns, values = np.empty(d + 4, dtype=np.uint64), np.empty(d + 4, dtype=np.float32)
    cells, least = np.empty(searched, dtype=np.uint32), np.empty(found.shape[1], dtype=np.uint32)
    distance, squares = np.zeros(n), least.view(np.float32)
    sums = np.empty(CELL * MANY_CELLS, dtype=np.float32)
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
            for spare in range(len(order) - first, CELL):
                sums[i * CELL + spare] = np.inf
            if first <= barred[q] < first + CELL:
                sums[i * CELL + barred[q] - first] = np.inf
        _least(keys[: searched * CELL], least)
        for i in range(len(least)):
            place = least[i] & PLACES
            found[q, i] = order[cells[place // CELL] * CELL + place % CELL]
            least[i] -= place
            distance[q] += np.sqrt(squares[i] / max(size, 1)) / len(least)
    return distance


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
        for i in range(CELL):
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
