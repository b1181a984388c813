"""Each column on a common scale, and the surprise of each value by itself. Gaps stay NaN throughout."""

import math

import numpy as np

from tailsets.jit import kernel

# Values past so many times the 95% quantile of a column's deviations are no part of its spread.
FENCE = 10.0
# A light or tied tail is taken to fall off as this power, at the most.
STEEPEST_TAIL = 12.0
# A tail ends at the value with so many beyond it.
TAIL_END = 3
# Fewer values off the median give a column no scale. Any such value then counts the same.
FEWEST_MOVED = 5
# Far enough for any use, and near enough for squares to stay finite.
FARTHEST = 1e100
# Coordinates are tabulated where |z| + SMALLEST is a float with 5 bits after the point, up to 4 million.
SMALLEST = 2.0**-10
SPARE_BITS = 52 - 5
FIRST_BITS = int(np.float64(SMALLEST).view(np.int64))
GRID = (FIRST_BITS + (np.arange(1024) << SPARE_BITS)).view(float) - SMALLEST
# A change of category counts as about two standard deviations do.
CATEGORY_RADIUS = 8.0
CATEGORY_AXES = 8


class NumberScale:
    """The columns of numbers. Nothing here depends on a column's unit or origin."""

    def __init__(self, X: np.ndarray) -> None:
        n, d = X.shape
        # Halves, so that no difference overflows. Each column is stretched over its gaps.
        columns, filled = np.sort(X.T / 2), np.count_nonzero(~np.isnan(X), axis=0)
        columns = np.take_along_axis(columns, np.arange(n) * filled[:, None] // n, axis=1)
        columns = np.nan_to_num(columns)
        self._median = columns[:, n // 2].copy()
        # In a column that is all but constant, a value's size in deviations is that of one row in so many.
        self._rarest = max(n / 8, 100)
        spreads = [self._spread(column) for column in np.abs(columns - self._median[:, None])]
        self._deviation, self.fence = np.reshape(spreads, (d, 2)).T.copy()

        z = self.standardised(2 * columns.T).T
        self._tables = _tables(z)
        tails = np.array([[_tail(side) for side in sides] for sides in (-z, z[:, ::-1])]).reshape(2, d, 2)
        self._tail_end, self._tail_power = tails[:, :, 0].copy(), tails[:, :, 1].copy()
        self._surprise_at_end = max(math.log(n / (2 * d * TAIL_END + 1)), 0)

    def standardised(self, X: np.ndarray) -> np.ndarray:
        """The distance from the median, in standard deviations."""
        return _standardised(np.ascontiguousarray(X), self._median, self._deviation, math.sqrt(self._rarest))

    def points(self, z: np.ndarray, own: np.ndarray) -> np.ndarray:
        """The coordinates of `_tables`. `own` marks rows that are among those given, and are left out."""
        return _interpolated(z, self._tables, np.where(own, 1, 0))

    def surprises(self, z: np.ndarray) -> np.ndarray:
        """−ln of the chance that some value of a row is so far past the end of its tail; 0 short of it."""
        return _tail_surprises(z, self._tail_end, self._tail_power, self._surprise_at_end)

    def _spread(self, deviations: np.ndarray) -> tuple[float, float]:
        """The root mean square within the fence, and the fence in that unit."""
        moved = deviations[deviations > 0]
        if len(moved) < np.clip(len(deviations) // 20, 1, FEWEST_MOVED):
            return 0.0, math.inf
        unit = np.quantile(moved, 0.95, method="lower")
        within = np.sort(moved[moved / FENCE <= unit] / unit)
        # Else the outermost rows would widen their own scale, and look nearer than new rows like them.
        within = np.minimum(within, within[-TAIL_END:][0])
        spread = math.sqrt(np.mean(within**2) * max(len(within) / len(deviations), 1 / self._rarest))
        return unit * spread, FENCE / spread


def _tail(falling: np.ndarray) -> tuple[float, float]:
    """Where a column's tail ends, and the power by which it falls off, from its standardised values.

    Up to √n of them are no part of the tail if the step to them is twice the span of the next √n, in logarithms.
    """
    most = math.isqrt(len(falling))
    outer = np.log(np.maximum(np.pad(falling, (0, TAIL_END + 1), mode="edge")[: 2 * most + TAIL_END + 1], 1))
    steps, spans = outer[:most] - outer[1 : most + 1], outer[1 : most + 1] - outer[most + 1 : 2 * most + 1]
    # The step from a tie at the median up to a column's few other values cuts nothing off.
    wide = (steps > np.maximum(2 * spans, math.log(2))) & (falling[1 : most + 1] > 0)
    outer = outer[np.max(np.flatnonzero(wide) + 1, initial=0) :]
    rise = (outer[TAIL_END] - outer[TAIL_END + most]) / math.log(1 + most / TAIL_END)
    return math.exp(outer[TAIL_END]), 1 / max(rise, 1 / STEEPEST_TAIL)


@kernel
def _standardised(X: np.ndarray, median: np.ndarray, deviation: np.ndarray, moved: float) -> np.ndarray:
    z = np.empty(X.shape)
    for i in range(len(X)):
        for j in range(len(median)):
            offset = X[i, j] / 2 - median[j]
            value = offset / deviation[j] if deviation[j] > 0 else np.sign(offset) * moved
            z[i, j] = np.copysign(FARTHEST, value) if abs(value) > FARTHEST else value
    return z


def _tables(z: np.ndarray) -> np.ndarray:
    """logit(mid-rank) + 12 arsinh(z/3) along the grid: for new and own rows × columns × sides.

    Ranks treat both tails and ties alike, and the second term keeps the gaps that they forget.
    """
    grid, n = np.array([GRID, -GRID]), z.shape[1]
    tables, stretch = np.empty((2, len(z), *grid.shape), dtype=np.float32), 12 * np.arcsinh(grid / 3)
    for j, column in enumerate(z):
        below = (np.searchsorted(column, grid, "left") + np.searchsorted(column, grid, "right")) / 2
        tables[0, j] = np.log((below + 1) / (n - below + 1)) + stretch
        tables[1, j] = np.log((below + 0.5) / (n - below + 0.5)) + stretch
    return tables


@kernel
def _interpolated(z: np.ndarray, tables: np.ndarray, table: np.ndarray) -> np.ndarray:
    """The bits of a float give its step on the grid, and how far along that step it is."""
    points, size = np.empty(z.shape, dtype=np.float32), np.empty(z.shape[1])
    bits, last = size.view(np.int64), (tables.shape[3] - 1 << SPARE_BITS) - 1
    for i in range(len(z)):
        for j in range(len(size)):
            size[j] = abs(z[i, j]) + SMALLEST
        for j in range(len(size)):
            place = min(bits[j] - FIRST_BITS, last)
            step, along = place >> SPARE_BITS, (place & (2**SPARE_BITS - 1)) / 2**SPARE_BITS
            knots = tables[table[i], j, 1 if z[i, j] < 0 else 0]
            value = knots[step] + along * (knots[step + 1] - knots[step])
            points[i, j] = np.nan if np.isnan(z[i, j]) else value
    return points


@kernel
def _tail_surprises(z: np.ndarray, end: np.ndarray, power: np.ndarray, at_end: float) -> np.ndarray:
    surprises = np.zeros(z.shape)
    for i in range(len(z)):
        for j in range(z.shape[1]):
            if z[i, j] < -end[0, j]:
                surprises[i, j] = at_end + power[0, j] * math.log(-z[i, j] / end[0, j])
            elif z[i, j] > end[1, j]:
                surprises[i, j] = at_end + power[1, j] * math.log(z[i, j] / end[1, j])
    return surprises


@kernel
def row_max(values: np.ndarray) -> np.ndarray:
    """The largest of 0 and a row's values, less its gaps. NumPy is slow along so short an axis."""
    largest = np.zeros(len(values))
    for i in range(len(values)):
        for value in values[i]:
            largest[i] = value if value > largest[i] else largest[i]
    return largest


class CategoryScale:
    """One column of codes from 0 to `levels`, the last of which is the unseen level."""

    def __init__(self, codes: np.ndarray, levels: int) -> None:
        counts = np.bincount(codes[~np.isnan(codes)].astype(int), minlength=levels + 1)
        self._counts, self._in_order = counts, np.sort(counts)
        self._rows_as_rare = np.cumsum(self._in_order)

        # Levels lie about equally far apart. One that was seen once lies with the unseen, as it would unseen.
        known = np.flatnonzero(counts > 1)
        if len(known) < CATEGORY_AXES:
            places = np.eye(len(known) + 1)
        else:
            places = np.random.default_rng(0).normal(size=(len(known) + 1, CATEGORY_AXES))
            places /= np.sqrt((places**2).sum(axis=1, keepdims=True))
        self.axes = places.shape[1]
        self._places = np.tile(CATEGORY_RADIUS * places[-1], (levels + 2, 1)).astype(np.float32)
        self._places[known], self._places[-1] = CATEGORY_RADIUS * places[:-1], np.nan

    def points(self, codes: np.ndarray) -> np.ndarray:
        return self._places[np.nan_to_num(codes, nan=-1).astype(int)]

    def surprises(self, codes: np.ndarray, seen: np.ndarray) -> np.ndarray:
        """−ln of the share of rows whose level has no more other rows. A `seen` row is not its own other."""
        counts = self._counts[np.nan_to_num(codes).astype(int)]
        as_rare = np.searchsorted(self._in_order, np.where(seen, counts, counts + 1), side="right")
        others = self._rows_as_rare[as_rare - 1]
        # A tenth of a row stands for none.
        shares = (np.where(seen, np.maximum(others - 1, 0), others) + 0.1) / (self._rows_as_rare[-1] + 0.1)
        return np.where(np.isnan(codes), 0, -np.log(shares))
