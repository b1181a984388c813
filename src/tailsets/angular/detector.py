"""An outlier detector for the rows that lie far out in some column."""

import math
import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, OutlierMixin

from tailsets import checks
from tailsets.angular.box import Box
from tailsets.angular.coordinates import SUSPECT_SHARE
from tailsets.angular.grid import MAX_J
from tailsets.angular.inputs import MAX_COLUMNS, batches, in_batches, new_table, tail_size, training_table
from tailsets.angular.margins import RankMargins
from tailsets.angular.scores import NeighbourScore, PaperScore

# A matter of brevity: `explain` leaves out a column with less than this share of the first one's blame.
LEAST_SHARE_OF_BLAME = 1 / 3
# The default k lets about twice so many training rows be scored in full, which takes a tenth of a second.
AFFORDABLE_ROWS = 10_000
# Audit scores that lie this far below all the rest, and half as far out again, are cut off from them.
# Scores are in logits, where the gap above the lowest is about 1, and passes 10 with a chance near e⁻¹⁰.
WIDE_GAP = 10.0


class SmallSampleWarning(UserWarning):
    """The training rows are too few to measure the false-alarm rate asked for."""


class ExtremeDetector(OutlierMixin, BaseEstimator):
    """Flag rows that are extreme in an unusual way: too far out, or in a direction seldom seen.

    An extreme row is scored against the extreme training rows. Every other row scores higher than all
    of those, by its radius alone. As in scikit-learn, low scores are anomalous and `predict` gives −1.

    Parameters
    ----------
    false_alarm_rate : the probability of flagging a new row from the law of the training rows.
    k : a row is extreme if it is among the k outermost in a tail of some column. None is ⌊√n⌋, which
        the neighbour score raises to 10,000/d, so that in a small table every row is scored in full.
    scoring : "neighbours", or "paper" for the histogram of directions over the squared radius.
    J : the grid of the paper's score.

    Attributes
    ----------
    offset_ : new rows that score below it are flagged.
    training_scores_, training_anomalies_ : an audit of the training rows, on a scale of its own.
        Under `predict` each of them would vouch for itself; here neither it nor a few like it can.
    columns_ : the labels that `explain` uses: a DataFrame's own, or else the columns' positions.
    """

    def __init__(
        self, false_alarm_rate: float = 0.01, *, k: int | None = None, scoring: str = "neighbours", J: int = 3
    ) -> None:
        self.false_alarm_rate = false_alarm_rate
        self.k = k
        self.scoring = scoring
        self.J = J

    def fit(self, X: Any, y: None = None) -> Self:
        rate = checks.fraction("false_alarm_rate", self.false_alarm_rate)
        paper = checks.choice("scoring", self.scoring, ("neighbours", "paper")) == "paper"
        J = checks.whole("J", self.J, 1, MAX_J)
        X = training_table(self, X)
        n, d = X.shape
        k = tail_size(self.k, n)
        if self.k is None and not paper:
            k = min(max(k, AFFORDABLE_ROWS // d), n - 1)

        margins = RankMargins(X, k, depth=max((k + 2) * (J if paper else 1), math.isqrt(n)) + 2)
        self.k_, self._box = k, Box(margins, k, both_tails=not paper)
        # Without itself, a training row has one value fewer to pass.
        self._training_box = Box(margins, k + 1, both_tails=not paper)
        extreme, radius = self._training_box.locate(X)
        self._scorer = PaperScore(X, margins, J) if paper else NeighbourScore(X, margins, extreme)

        left_out, audit = self._bulk_scores(radius), self._bulk_scores(radius)
        for rows in in_batches(extreme, d):
            left_out[rows], audit[rows] = self._scorer.score(X[rows], rows)
        self.offset_, self.training_scores_ = _threshold(left_out, rate), audit
        self.training_anomalies_ = audit < _audit_threshold(audit, rate)
        if _alarms(n, rate) == 0:
            warnings.warn(
                f"{n:,} rows are too few to measure a false-alarm rate of {rate:g}, which takes "
                f"{math.ceil(1 / rate) - 1:,}: only rows far beyond all training rows are flagged",
                SmallSampleWarning,
                stacklevel=2,
            )
        return self

    def score_samples(self, X: Any) -> np.ndarray:
        """Each row's score. Low is anomalous."""
        X = new_table(self, X)
        extreme, radius = self._box.locate(X)
        scores = self._bulk_scores(radius)
        for rows in in_batches(extreme, X.shape[1]):
            scores[rows], _ = self._scorer.score(X[rows], None)
        return scores

    def decision_function(self, X: Any) -> np.ndarray:
        """The score less `offset_`: negative for an anomaly."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: Any) -> np.ndarray:
        """−1 for an anomaly and 1 for a normal row."""
        return np.where(self.decision_function(X) < 0, -1, 1)

    def explain(self, X: Any, top: int = 3, *, training: bool = False, rows: Any = None) -> list[list[Any]]:
        """For each row, flagged or not, one to `top` columns that lower its score, the most to blame first.

        With `training`, X is the whole table given to `fit`, and the answer goes with `training_scores_`.
        `rows`, positions or a mask, picks the rows to explain.
        """
        top = checks.whole("top", top, 1, MAX_COLUMNS)
        X = new_table(self, X)
        if training and len(X) != (n := len(self.training_scores_)):
            raise ValueError(f"with training=True, X must be the {n:,} rows given to fit")
        chosen = np.arange(len(X))[slice(None) if rows is None else rows].ravel()
        box = self._training_box if training else self._box
        named = []
        for batch in batches(len(chosen), X.shape[1]):
            values = X[chosen[batch]]
            blame, (extreme, _) = box.reach(values), box.locate(values)
            blame[extreme] = self._scorer.blame(values[extreme], chosen[batch][extreme] if training else None)
            named += self._most_to_blame(blame, top)
        return named

    def _most_to_blame(self, blame: np.ndarray, top: int) -> list[list[Any]]:
        order = np.argsort(-blame, axis=1, kind="stable")[:, :top]
        ranked = np.take_along_axis(blame, order, axis=1)
        counts = 1 + np.count_nonzero(ranked[:, 1:] > LEAST_SHARE_OF_BLAME * ranked[:, :1], axis=1)
        labels = np.fromiter(self.columns_, dtype=object)[order].tolist()
        return [row[:count] for row, count in zip(labels, counts.tolist(), strict=True)]

    def _bulk_scores(self, radius: np.ndarray) -> np.ndarray:
        return self._scorer.ceiling + 1 - radius


def _alarms(n: int, rate: float) -> int:
    return min(math.floor(rate * (n + 1) + 1e-9), n)


def _threshold(scores: np.ndarray, rate: float) -> float:
    """The m-th lowest of n scores, with m = ⌊rate·(n + 1)⌋: one more falls below it with probability ≤ rate.

    If m is 0, go past the lowest score by the logarithm of the shortfall, as distances are in logits.
    """
    if m := _alarms(len(scores), rate):
        return float(np.partition(scores, m - 1)[m - 1])
    return float(scores.min() + math.log(rate * (len(scores) + 1)))


def _audit_threshold(scores: np.ndarray, rate: float) -> float:
    """Above the rate's share of the scores, or above the last wide gap: gross outliers may outnumber it."""
    quota = _alarms(len(scores) - 1, rate)
    most = min(max(int(2 * SUSPECT_SHARE * len(scores)), quota) + 1, len(scores) - 1)
    lowest = np.sort(np.partition(scores, most)[: most + 1])
    wide = (np.diff(lowest) > WIDE_GAP) & (lowest[:-1] < 1.5 * lowest[1:])
    wide &= lowest[1:] < NeighbourScore.ceiling  # The step up to the inner rows is no gap in the data.
    return float(lowest[1:][wide].max(initial=lowest[quota]))
