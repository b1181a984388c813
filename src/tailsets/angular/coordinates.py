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
LEFT_OUT = np.array([[0, 0], [0, 1], [1, 0]])[:, :, None]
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
        tails = np.array([[_tail(side) for side in sides] for sides in (-z, z[:, ::-1])]).reshape(2, d, 2, 2)
        self._tail_ends, self._tail_power = tails[:, :, 0].copy(), tails[:, :, 1].copy()
        self._surprise_at_end = max(math.log(n / (2 * d * TAIL_END + 1)), 0)

    def standardised(self, X: np.ndarray) -> np.ndarray:
        """The distance from the median, in standard deviations."""
        return _standardised(np.ascontiguousarray(X), self._median, self._deviation, math.sqrt(self._rarest))

    def points(self, z: np.ndarray, own: np.ndarray) -> np.ndarray:
        """The coordinates of `_tables`. `own` marks rows that are among those given, and are left out."""
        return _interpolated(z, self._tables, own)

    def surprises(self, z: np.ndarray, own: np.ndarray) -> np.ndarray:
        """−ln of the chance that some value of a row is so far past the end of its tail; 0 short of it."""
        return _tail_surprises(
            z, np.where(own, 1, 0), self._tail_ends, self._tail_power, self._surprise_at_end
        )

    def _spread(self, deviations: np.ndarray) -> tuple[float, float]:
        """The root mean square within the fence, and the fence in that unit."""
        moved = deviations[deviations > 0]
        if len(moved) < np.clip(len(deviations) // 20, 1, FEWEST_MOVED):
            return 0.0, math.inf
        bulk = float(np.quantile(moved, 0.95, method="lower"))
        within = np.sort(moved[moved / FENCE <= bulk])
        # Uncapped, the outermost rows would widen their own scale, and look nearer than new rows like them.
        cap = float(within[-TAIL_END:][0])
        share = max(len(within) / len(deviations), 1 / self._rarest)
        spread = math.sqrt(np.mean((np.minimum(within, cap) / cap) ** 2) * share)
        return cap * spread, bulk / cap * FENCE / spread


def _tail(falling: np.ndarray) -> np.ndarray:
    """The end and the power of a tail of standardised values, each for a new row and for one of its own.

    Up to √n values are no part of it if the step to them is twice the span of the next √n, in logarithms.
    """
    most = math.isqrt(len(falling))
    outer = np.log(np.maximum(np.pad(falling, (0, TAIL_END + 2), mode="edge")[: 2 * most + TAIL_END + 2], 1))
    steps, spans = outer[:most] - outer[1 : most + 1], outer[1 : most + 1] - outer[most + 1 : 2 * most + 1]
    # The step from a tie at the median up to a column's few other values cuts nothing off.
    wide = (steps > np.maximum(2 * spans, math.log(2))) & (falling[1 : most + 1] > 0)
    outer = outer[np.max(np.flatnonzero(wide) + 1, initial=0) :]
    ends = np.array([TAIL_END, TAIL_END + 1])
    rises = (outer[ends] - outer[ends + most]) / math.log(1 + most / TAIL_END)
    return np.array([np.exp(outer[ends]), 1 / np.maximum(rises, 1 / STEEPEST_TAIL)])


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
    """logit(mid-rank) + 12 arsinh(z/3) along the grid, in an array of 3 × columns × sides × knots.

    Ranks treat both tails and ties alike, and the second term keeps the gaps that they forget. The first
    table counts all rows. The second leaves out one row beyond each knot, and the third one short of it.
    """
    tables, stretch = np.empty((3, len(z), 2, len(GRID)), dtype=np.float32), 12 * np.arcsinh(GRID / 3)
    for j, column in enumerate(z):
        for side, (sign, rising) in enumerate([(1, column), (-1, -column[::-1])]):
            short = (np.searchsorted(rising, GRID, "left") + np.searchsorted(rising, GRID, "right")) / 2
            counts = np.maximum(np.array([short, len(rising) - short]) - LEFT_OUT, 0) + 1
            tables[:, j, side] = sign * (np.log(counts[:, 0] / counts[:, 1]) + stretch)
    return tables


@kernel
def _interpolated(z: np.ndarray, tables: np.ndarray, own: np.ndarray) -> np.ndarray:
    """The bits of a float give its step on the grid, and how far along that step it is."""
    points, size = np.empty(z.shape, dtype=np.float32), np.empty(z.shape[1])
    bits, last = size.view(np.int64), (tables.shape[3] - 1 << SPARE_BITS) - 1
    for i in range(len(z)):
        inner, outer = (1, 2) if own[i] else (0, 0)
        for j in range(len(size)):
            size[j] = abs(z[i, j]) + SMALLEST
        for j in range(len(size)):
            place = min(bits[j] - FIRST_BITS, last)
            step, along = place >> SPARE_BITS, (place & (2**SPARE_BITS - 1)) / 2**SPARE_BITS
            side = 1 if z[i, j] < 0 else 0
            start, end = tables[inner, j, side, step], tables[outer, j, side, step + 1]
            points[i, j] = np.nan if np.isnan(z[i, j]) else start + along * (end - start)
    return points


@kernel
def _tail_surprises(
    z: np.ndarray, kind: np.ndarray, ends: np.ndarray, power: np.ndarray, at_end: float
) -> np.ndarray:
    surprises = np.zeros(z.shape)
    for i in range(len(z)):
        for j in range(z.shape[1]):
            side = 1 if z[i, j] > 0 else 0
            end = ends[side, j, kind[i]]
            # A tie with the end must not pass it by a rounding error.
            if abs(z[i, j]) > end * (1 + 1e-9):
                surprises[i, j] = at_end + power[side, j, kind[i]] * math.log(abs(z[i, j]) / end)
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
        """−ln of the share of rows whose level has at most twice as many other rows.

        So levels of about one size surprise alike. A `seen` row is not its own other.
        """
        counts = self._counts[np.nan_to_num(codes).astype(int)]
        as_rare = np.searchsorted(self._in_order, 2 * np.where(seen, counts - 1, counts) + 1, side="right")
        others = self._rows_as_rare[as_rare - 1]
        # A tenth of a row stands for none.
        shares = (np.where(seen, np.maximum(others - 1, 0), others) + 0.1) / (self._rows_as_rare[-1] + 0.1)
        return np.where(np.isnan(codes), 0, -np.log(shares))
