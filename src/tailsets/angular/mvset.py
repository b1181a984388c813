"""The smallest set of directions that holds a given share of the extremes."""

import warnings
from collections.abc import Iterable
from contextlib import suppress
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_is_fitted

from tailsets import checks
from tailsets.angular import reports
from tailsets.angular.grid import MAX_J, Histogram, large_columns
from tailsets.angular.inputs import batches, new_table, tail_size, training_table
from tailsets.angular.margins import KnownMargins, RankMargins, exceeds
from tailsets.angular.resolution import RESOLUTIONS, RULES, Problem, histograms


class VacuousRuleWarning(UserWarning):
    """The rule for J, or the tolerance, says nothing about the data at hand."""


class NoExtremesError(ValueError):
    """Ties, or known margins, leave no row beyond the threshold."""


class AngularMVSet(BaseEstimator):
    """A minimum-volume set of the directions of large values (Thomas et al., 2017).

    Parameters
    ----------
    alpha : the share of extremes to hold.
    k : a row is extreme if it has one of the k largest values of a column. None is ⌊√n⌋.
    J : the number of steps along each side of the grid, or the rule that chooses it: "cv"
        (leave-one-out cross-validation), "calibrated", "penalty" (rule 5) or "srm" (rule 6). All take
        occupied cells by count. "auto" takes the set of "cv" or, if it is smaller, the cells that a
        smooth model ranks highest.
    delta : the probability with which a penalty may fail.
    tolerance : the share of mass that the set may lack, or "penalty" for ψ_k. Rule 6 sets its own.
    margins : "ranks", or the known margins: a frozen `scipy.stats` distribution, or one for each column.

    Attributes
    ----------
    J_, k_, n_extremes_ : the grid, the tail size and the number of extreme training rows.
    ranking_ : what ranked the cells, "counts" or "model".
    volume_, log_volume_ : the set's share of the sphere. Only the logarithm survives many columns.
    log_volume_error_ : its standard error. A model's volume is simulated, and the others are exact.
    mass_ : the share of new extremes that the set holds, estimated by leaving each row out.
    training_mass_ : the share of the training extremes in the set, which flatters it.
    vacuous_ : None, or the reason why the rule says nothing here.
    """

    def __init__(
        self,
        alpha: float = 0.9,
        k: int | None = None,
        J: int | str = "auto",
        *,
        delta: float = 0.05,
        tolerance: float | str = 0.0,
        margins: Any = "ranks",
    ) -> None:
        self.alpha = alpha
        self.k = k
        self.J = J
        self.delta = delta
        self.tolerance = tolerance
        self.margins = margins

    def fit(self, X: Any, y: None = None) -> Self:
        alpha, delta = checks.fraction("alpha", self.alpha, closed=True), checks.fraction("delta", self.delta)
        if self.tolerance != "penalty" and not (isinstance(self.tolerance, Real) and 0 <= self.tolerance < 1):
            raise ValueError(f"tolerance must be a number in [0, 1) or 'penalty', not {self.tolerance!r}")
        rule = checks.choice("J, if not a number,", self.J, RULES) if isinstance(self.J, str) else "fixed"
        finest = checks.whole("J", self.J, 1, MAX_J) if rule == "fixed" else RESOLUTIONS[-1]
        X = training_table(self, X)
        k = tail_size(self.k, len(X))

        margins: RankMargins | KnownMargins
        if isinstance(self.margins, str) and self.margins == "ranks":
            # Below the (k + 1)·J largest values, a coordinate of an extreme is in the first step anyway.
            margins = RankMargins(X, k, depth=(k + 1) * finest + 1)
        else:
            margins = KnownMargins(self.margins, X.shape, k)
        V = margins.pareto(X[exceeds(X, margins.threshold)])
        if not len(V):
            raise NoExtremesError(
                f"no row of X is extreme at k = {k}: each column's largest values are tied, or stay below "
                "the threshold of the given margins; raise k"
            )
        grids = [Histogram(V, finest, margins.quota)] if rule == "fixed" else histograms(V, margins.quota)
        problem = Problem(alpha, k, delta, self.tolerance)
        choice = problem.choose(V, grids, rule)

        best = choice.best
        self._margins, self._set = margins, best
        self._extremes, self._problem, self._rule = V, problem, rule
        self.J_, self.k_, self.n_extremes_ = best.J, k, len(V)
        self.volume_, self.log_volume_, self.mass_ = best.volume, best.log_volume, best.mass
        self.training_mass_, self.ranking_ = best.training_mass, best.ranking
        self.log_volume_error_ = best.log_volume_error
        self.vacuous_ = choice.vacuous
        if choice.vacuous:
            message = f"J={self.J!r} is vacuous at k = {k} and d = {X.shape[1]}: {choice.vacuous}"
            warnings.warn(message, VacuousRuleWarning, stacklevel=2)
        return self

    def is_extreme(self, X: Any) -> np.ndarray:
        """Whether each row's radius reaches n/k."""
        return exceeds(new_table(self, X), self._margins.threshold)

    def contains(self, X: Any) -> np.ndarray:
        """Whether each row's direction is in the set, whatever its radius."""
        X = new_table(self, X)
        inside = np.empty(len(X), dtype=bool)
        for rows in batches(*X.shape):
            inside[rows] = self._set.holds(self._margins.pareto(X[rows]))
        return inside

    def contains_directions(self, directions: Any) -> np.ndarray:
        """Whether each point θ of the sphere is in the set."""
        # Directions are on no column's scale, so an array of them needs no labels.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "X does not have valid feature names")
            directions = new_table(self, directions)
        if (directions < 0).any() or not directions.any(axis=1).all():
            raise ValueError("a direction needs a positive coordinate, and cannot have a negative one")
        return self._set.holds(directions)

    def directions(self, X: Any = None) -> np.ndarray:
        """Each row's point θ on the sphere, or each training extreme's. Its largest coordinate is 1."""
        check_is_fitted(self, "k_")
        V = self._extremes if X is None else self._margins.pareto(new_table(self, X))
        return V / V.max(axis=1, keepdims=True)

    def mass_volume_curve(self) -> tuple[np.ndarray, np.ndarray]:
        """The leave-one-out masses and the volumes of ever more cells, ranked as the set's own are."""
        check_is_fitted(self, "k_")
        return self._set.mass_volume_curve()

    def path(self) -> pd.DataFrame:
        """The set that the rule would take on each grid, with ψ_k and the rule's own penalty."""
        check_is_fitted(self, "k_")
        V, chosen, quota = self._extremes, self._set, self._margins.quota
        grids = [] if self._rule == "fixed" else histograms(V, quota)
        others = [self._problem.candidate(grid, self._rule) for grid in grids if grid.J != chosen.J]
        smooth = self._problem.level_set(V) if self._rule == "auto" and self.ranking_ == "counts" else None
        sets = sorted([chosen, *others, *([smooth] if smooth else [])], key=lambda each: each.J)
        table = pd.DataFrame(reports.path(self._problem, sets, V.shape[1]))
        return table.assign(chosen=table.J == chosen.J)

    def cells(self) -> pd.DataFrame:
        """The cells that hold training extremes, the fullest first, and whether each is in the set."""
        check_is_fitted(self, "k_")
        return reports.cells(self._extremes, self._set, self.columns_)

    def stability(self, X: Any, k: Iterable[int] | None = None) -> pd.DataFrame:
        """The set fitted to `X` at each k, by default from a quarter to four times `k_`.

        A k at which ties leave no row extreme is left out.
        """
        n = len(new_table(self, X))
        if k is None:
            around = (round(self.k_ * 2 ** (step / 2)) for step in range(-4, 5))
            k = sorted({self.k_, *(size for size in around if 0 < size <= n / 2)})
        rows = []
        for size in k:
            # The table says which are vacuous.
            with (
                warnings.catch_warnings(action="ignore", category=VacuousRuleWarning),
                suppress(NoExtremesError),
            ):
                rows.append(reports.summary(clone(self).set_params(k=size).fit(X)))
        return pd.DataFrame(rows, columns=reports.SUMMARY)

    def together(self, X: Any = None) -> pd.DataFrame:
        """Each group of columns that is large (θ ≥ ½) in some training extreme, or in some extreme of `X`."""
        return reports.groups(self._large_columns(X), self.columns_)

    def pair_counts(self, X: Any = None) -> pd.DataFrame:
        """For each two columns, the number of those extremes in which both are large."""
        large = self._large_columns(X).astype(float)
        return pd.DataFrame((large.T @ large).astype(int), self.columns_, self.columns_)

    def _large_columns(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "k_")
        if X is None:
            return large_columns(self._extremes)
        X = new_table(self, X)
        return large_columns(self._margins.pareto(X[exceeds(X, self._margins.threshold)]))
