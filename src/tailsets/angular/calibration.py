"""From the training rows' leave-one-out scores to p-values, a threshold, and an audit of those rows."""

import math

import numpy as np

# A score is −surprise, so the step above the j-th lowest passes this with a chance near e^(−10j).
WIDE_GAP = 10.0
# Values are gross if they lie so many times as far out as all others.
GROSS_RATIO = 5.0
# The audit takes up to this share of the rows as gross.
MOST_GROSS = 0.05


class Calibration:
    """Conformal p-values: (1 + the number of training scores as low)/(n + 1), which ties only raise.

    Gross training rows, if at most `gross_share` of all, may use up half of the alarms that the rate allows.
    Any more are counted as ordinary rows, or they would set the threshold and hide every lesser anomaly.
    """

    def __init__(self, scores: np.ndarray, farthest: np.ndarray, rate: float, gross_share: float) -> None:
        self._rows, self._rate, self.alarms = len(scores), rate, _alarms(len(scores), rate)
        gross = np.flatnonzero(_gross(scores, farthest, gross_share))
        self._scores = np.sort(np.delete(scores, gross[np.argsort(scores[gross])][self.alarms // 2 :]))
        if self.alarms:
            self.threshold = float(self._scores[: self.alarms][-1])
        else:  # Go past the lowest score by the logarithm of the shortfall in rows.
            self.threshold = float(self._scores[0] + math.log(rate * (self._rows + 1)))

    def p_values(self, scores: np.ndarray) -> np.ndarray:
        p = (1 + np.searchsorted(self._scores, scores, side="right")) / (self._rows + 1)
        return _agreeing(p, scores < self.threshold, self._rate)


def audit(scores: np.ndarray, farthest: np.ndarray, rate: float) -> tuple[np.ndarray, np.ndarray]:
    """Scores with the gross rows put lowest, and p-values that flag the rate's share, or all gross rows."""
    gross = _gross(scores, farthest, MOST_GROSS)
    if gross.any():
        scores = np.where(gross, scores + min(scores[~gross].min() - scores[gross].max() - 1, 0), scores)
    order = np.argsort(scores)
    in_order, p = scores[order], np.empty(len(scores))
    p[order] = np.searchsorted(in_order, in_order, side="right") / len(scores)
    flagged = max(_alarms(len(scores) - 1, rate), int(np.count_nonzero(gross)))
    return scores, _agreeing(p, scores < in_order[flagged], rate)


def _alarms(n: int, rate: float) -> int:
    """The m for which a new score is below the m-th lowest of n with a chance of at most the rate."""
    return min(math.floor(rate * (n + 1) + 1e-9), n)


def _agreeing(p: np.ndarray, flagged: np.ndarray, rate: float) -> np.ndarray:
    """A row flagged for lying far past all others gets the rate as its p-value, if ranks give no less."""
    return np.where(flagged, np.minimum(p, rate), np.maximum(p, np.nextafter(rate, 1)))


def _gross(scores: np.ndarray, farthest: np.ndarray, share: float) -> np.ndarray:
    """The rows that a wide gap parts from the rest, by their score or by their farthest value in fences."""
    most = min(math.ceil(share * len(scores)), (len(scores) - 1) // 2)
    nearness = -np.log(np.maximum(farthest, 0.1))
    return _cut_off(scores, most, WIDE_GAP) | _cut_off(nearness, most, math.log(GROSS_RATIO))


def _cut_off(values: np.ndarray, most: int, gap: float) -> np.ndarray:
    lowest = np.sort(np.partition(values, most)[: most + 1])
    return values < lowest[1:][np.diff(lowest) > gap].max(initial=-np.inf)
