"""Tight linear relations between columns, and how far a row breaks them.

Neighbours cannot see a relation that is much tighter than the distance between them, as it is beside
many other columns.
"""

from collections.abc import Iterator

import numpy as np

from tailsets.jit import inlined, kernel

# Trimming settles in a few rounds. Filling gaps takes more, as each removes a share of the error.
ROUNDS = 3
ROUNDS_WITH_GAPS = 12


class Relations:
    """The mean and the scatter S of standardised rows, by EM where they have gaps, without the far rows."""

    def __init__(self, z: np.ndarray) -> None:
        (n, d), gaps = z.shape, np.isnan(z)
        # The ridge is small unless the rows are too few for so many columns.
        ridge = np.eye(d) * max(d * d / n, n * 1e-8)
        self._mean, self._fitted = np.zeros(d), ~(np.abs(z) > 1e3).any(axis=1)
        self._inverse, self._diagonal, self._rows = np.eye(d) / n, np.full(d, float(n)), n
        for rounds_left in reversed(range(ROUNDS_WITH_GAPS if gaps.any() else ROUNDS)):
            if not self._fitted.any():
                break
            rows, self._rows = self._completed(z[self._fitted]), np.count_nonzero(self._fitted)
            shift = rows.mean(axis=0)
            rows -= shift
            scatter = rows.T @ rows + self._scatter_of_gaps(gaps[self._fitted]) + ridge
            self._mean += shift
            self._inverse, self._diagonal = np.linalg.inv(scatter), np.diag(scatter).copy()
            if rounds_left:
                # A group that holds a share s of the rows lies at a square of about 1/s at most.
                rows = self._completed(z)
                self._fitted = self._rows * (rows @ self._inverse * rows).sum(axis=1) < 3 * d + 40

    def strain(self, z: np.ndarray, own: np.ndarray) -> np.ndarray:
        """The squared Mahalanobis distance, less twice the one for independent columns.

        So a row that is merely far out has none. It is relative to the row's largest square, since errors
        grow with values. `own` is a row's place among those given, or −1: Sherman and Morrison's formula
        takes it out of S.
        """
        rows = self._completed(z)
        fitted = (own >= 0) & self._fitted[own]
        return _strain(z, rows, _product(rows, self._inverse), self._diagonal, self._rows, fitted)

    def blame(self, z: np.ndarray) -> np.ndarray:
        """How much a row's squared Mahalanobis distance would fall without each column."""
        return _product(self._completed(z), self._inverse) ** 2 / np.diag(self._inverse)

    def _completed(self, z: np.ndarray) -> np.ndarray:
        """Centred rows, each gap filled with its conditional mean. That adds nothing to the distance."""
        gaps = np.isnan(z)
        rows = z - self._mean
        rows[gaps] = 0
        for chosen, columns, blocks in self._by_gaps(gaps):
            pull = np.take_along_axis(_product(rows[chosen], self._inverse), columns, axis=1)
            rows[chosen[:, None], columns] = -np.linalg.solve(blocks, pull[:, :, None])[:, :, 0]
        return rows

    def _scatter_of_gaps(self, gaps: np.ndarray) -> np.ndarray:
        """The sum of the conditional covariances, which conditional means lack."""
        total = np.zeros_like(self._inverse)
        for _, columns, blocks in self._by_gaps(gaps):
            np.add.at(total, (columns[:, :, None], columns[:, None, :]), np.linalg.inv(blocks) / self._rows)
        return total

    def _by_gaps(self, gaps: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """For each number of gaps: the rows, their missing columns, and those columns' blocks of S⁻¹."""
        if gaps.any():
            counts = gaps.sum(axis=1)
            for count in np.unique(counts[counts > 0]):
                chosen = np.flatnonzero(counts == count)
                columns = np.nonzero(gaps[chosen])[1].reshape(-1, count)
                yield chosen, columns, self._inverse[columns[:, :, None], columns[:, None, :]]


@kernel
def _strain(
    z: np.ndarray, rows: np.ndarray, pull: np.ndarray, diagonal: np.ndarray, n: int, fitted: np.ndarray
) -> np.ndarray:
    strain, weights = np.empty(len(z)), 1 / diagonal
    for i in range(len(z)):
        together = apart = largest = 0.0
        for j in range(len(weights)):
            together += rows[i, j] * pull[i, j]
            alone = 0.0 if np.isnan(z[i, j]) else _left_out(rows[i, j] ** 2 * weights[j], fitted[i])
            apart, largest = apart + alone, max(largest, alone)
        strain[i] = max(_left_out(together, fitted[i]) - 2 * apart, 0) / (1 / n + largest)
    return strain


@inlined
def _left_out(leverage: float, fitted: bool) -> float:
    return leverage / max(1 - leverage, 1e-9) if fitted else leverage


@kernel
def _product(rows: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """rows @ matrix, rounded alike in any batch."""
    product = np.zeros(rows.shape)
    for i in range(len(rows)):
        for j in range(len(matrix)):
            value = rows[i, j]
            for k in range(len(matrix)):
                product[i, k] += value * matrix[j, k]
    return product
