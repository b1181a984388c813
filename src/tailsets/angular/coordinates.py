"""The space in which the detector measures distances: each column's tails, stretched to a common scale."""

import math

import numpy as np

from tailsets.angular.margins import RankMargins

# So many tail scales past the training range, growth turns from linear to logarithmic. An exponential
# tail gets this far with a chance of e⁻¹⁰/n, so beyond it only the order of values matters.
LINEAR_REACH = 10.0
# A constant column has no scale but its own size, and takes this share of it for its tails:
# a change of 1% is then ten tail scales or more, and one of 0.001% is next to nothing.
CONSTANT_SCALE = 1e-3
# The share of each tail that the audit of the training rows does not trust: five times the
# default false-alarm rate, and still so little that the rest has the shape of a tail.
SUSPECT_SHARE = 0.05
# Logarithms differ in their last bit between processors. Coordinates are rounded to multiples of this,
# so that no such bit decides between equally near rows or equally guilty columns.
PRECISION = 2.0**-30


class TailCoordinates:
    """Each value as the sum of three terms, none of which depends on its column's unit or origin.

    - Its logit mid-rank: ln V in the upper tail, and the mirror image in the lower.
    - Twice the arsinh of its distance from the median, in standard deviations. Ranks alone
      forget the gaps between values.
    - Past the training range, the logit of an exponential tail fitted to the √n outermost values.
    """

    def __init__(self, margins: RankMargins) -> None:
        self._margins, n = margins, margins.n
        # Dividing by a power of two is exact, and keeps every square below finite.
        self._unit = np.ldexp(0.5, np.frexp(np.maximum(margins.largest(1), -margins.smallest(1)))[1])
        self._median = self._ends((n + 1) // 2).mean(axis=0)
        self._variance = self._variance_within(self._ends(1))
        self._tails = self._fit_tails(skip=0)
        skip = 1 + int(n * SUSPECT_SHARE)
        without_record, trimmed = self._fit_tails(skip=1), self._fit_tails(skip)
        # Beyond a tied tail lie a column's rare categories, which trimming would make look gross.
        tied = self._excess(skip) == 0
        self._trimmed_tails = [without_record, np.where(tied, without_record, trimmed)]

    def of_training(self, X: np.ndarray) -> np.ndarray:
        return self._points(X, self._variance, 0.0, [self._tails])[0]

    def of_new(self, X: np.ndarray) -> list[np.ndarray]:
        return self._points(X, None, 0.0, [self._tails])

    def of_left_out(self, X: np.ndarray) -> list[np.ndarray]:
        """Training rows, placed twice: as a new row would be among the n − 1 others, and then as if the
        outermost values of each column were anomalies, which must not widen its range."""
        return self._points(X, self._variance, 0.5, self._trimmed_tails)

    def _points(
        self, X: np.ndarray, variance: np.ndarray | None, own_rank: float, ranges: list[np.ndarray]
    ) -> list[np.ndarray]:
        X = np.asfortranarray(X)
        n, ranks = self._margins.n, self._margins.ranks(X)
        with np.errstate(over="ignore"):
            x = np.clip(X / self._unit, -1e150, 1e150)
        deviation = x - self._median
        if variance is None:
            # A new value joins the variance as a training value did, which also serves a constant column.
            variance = (n * self._variance + deviation**2) / (n + 1)
        standardised = deviation / np.sqrt(np.maximum(variance, 1e-300))
        points = np.log((ranks - own_rank) / (n + 1 - ranks - own_rank)) + 2 * np.arcsinh(standardised)
        _round(points)
        return [_extended(points, x, *tails) for tails in ranges]

    def _ends(self, place: int) -> np.ndarray:
        """The values so many places from the bottom (first row) and from the top (second row)."""
        return np.array([self._margins.smallest(place), self._margins.largest(place)]) / self._unit

    def _variance_within(self, ends: np.ndarray) -> np.ndarray:
        values = np.clip(self._margins.values / self._unit[:, None], ends[0, :, None], ends[1, :, None])
        weights = np.diff(self._margins.edges) / self._margins.n
        return np.einsum("ij,j->i", (values - self._median[:, None]) ** 2, weights)

    def _excess(self, skip: int) -> np.ndarray:
        """The median excess of each tail's √n outermost values, once `skip` are gone."""
        # Far inside a large table, ranks are too coarse to resolve as few as √n values.
        k = max(math.isqrt(self._margins.n), skip // 4)
        return np.abs(self._ends((k + 1) // 2 + skip) - self._ends(k + 1 + skip))

    def _fit_tails(self, skip: int) -> np.ndarray:
        """The ends of the range and the scales of the tails, once `skip` values are gone from either end."""
        # An exponential law's scale is its median over ln 2.
        ends, scales = self._ends(1 + skip), self._excess(skip) / math.log(2)
        spread = np.sqrt(self._variance_within(ends))
        # A bounded or tied tail has next to no scale of its own, and a constant column has no spread either.
        scales = np.where(scales > 0, np.maximum(scales, spread / 4), spread)
        return np.array([ends, np.where(scales > 1e-150, scales, CONSTANT_SCALE)])


def _extended(points: np.ndarray, x: np.ndarray, ends: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """A copy of the points in which each value past an end has moved out by its excess."""
    columns, rows = np.nonzero(((x < ends[0]) | (x > ends[1])).T)
    side = np.where(x[rows, columns] > ends[1, columns], 1, 0)
    excess = (x[rows, columns] - ends[side, columns]) / scales[side, columns]
    shifts = LINEAR_REACH * np.arcsinh(excess / LINEAR_REACH)
    _round(shifts)
    moved = np.array(points, order="C")
    moved[rows, columns] += shifts
    return moved


def _round(values: np.ndarray) -> None:
    """In place. A sum with this offset has PRECISION as its last bit."""
    offset = 1.5 * 2**52 * PRECISION
    values += offset
    values -= offset
