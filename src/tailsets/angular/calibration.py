"""From the training rows' leave-one-out scores to p-values, a threshold, and an audit of those rows."""

import math

import numpy as np

# Scores are −surprises, so the step above the j-th lowest passes this with a chance near e^(−5j).
WIDE_GAP = 5.0
# The audit takes values for errors if they lie so many times as far out as all but this share of the rows.
GROSS_RATIO = 5.0
GROSS_SHARE = 0.05


class Calibration:
    """Conformal p-values: (1 + the number of training scores as low)/(n + 1), which ties only raise.

    Gross outliers among the training rows may use up half of the alarms that the rate allows. Any more are
    counted as ordinary rows, or they would set the threshold and hide every lesser anomaly.
    """

    def __init__(self, scores: np.ndarray, rate: float, gross_share: float) -> None:
        n, self._rate, self._scores = len(scores), rate, np.sort(scores)
        self.alarms, self.gross = _alarms(n, rate), _cut_off(self._scores, gross_share, WIDE_GAP)
        self._scores = np.delete(self._scores, slice(self.alarms // 2, self.gross))
        self._rows = n
        # With too few rows for one alarm, go past the lowest score by the logarithm of the shortfall.
        shortfall = 0 if self.alarms else math.log(rate * (n + 1))
        self.threshold = float(self._scores[np.clip(self.alarms - 1, 0, len(self._scores) - 1)] + shortfall)

    def p_values(self, scores: np.ndarray) -> np.ndarray:
        p = (1 + np.searchsorted(self._scores, scores, side="right")) / (self._rows + 1)
        return np.where(scores < self.threshold, np.minimum(p, self._rate), np.maximum(p, np.nextafter(self._rate, 1)))


def audit(scores: np.ndarray, farthest: np.ndarray, rate: float) -> tuple[np.ndarray, np.ndarray]:
    """Scores with the gross values put lowest, and the rows to flag: the rate's share, or all gross ones.

    A value that recurs often enough is normal to `predict`, as a code like −999 can be. Here it is not.
    """
    nearness = -np.log(np.maximum(farthest, 0.1))
    in_order = np.sort(nearness)
    gross = nearness < in_order[_cut_off(in_order, GROSS_SHARE, math.log(GROSS_RATIO))]
    lowest = scores[~gross].min()
    scores = np.where(gross, np.minimum(scores, lowest) + nearness - nearness[~gross].min(), scores)
    in_order = np.sort(scores)
    flagged = max(_alarms(len(scores) - 1, rate), _cut_off(in_order, GROSS_SHARE, WIDE_GAP), gross.sum())
    return scores, scores < in_order[flagged]


def _alarms(n: int, rate: float) -> int:
    """The m for which a new score is below the m-th lowest of n with a chance of at most the rate."""
    return min(math.floor(rate * (n + 1) + 1e-9), n)


def _cut_off(in_order: np.ndarray, share: float, gap: float) -> int:
    """How many of the lowest values a gap parts from the rest, if they are at most about this share."""
    steps = np.diff(in_order[: math.ceil(share * len(in_order)) + 1])
    return int(np.max(np.flatnonzero(steps > gap) + 1, initial=0))
