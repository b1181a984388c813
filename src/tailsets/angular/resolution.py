"""The minimum-volume set on each grid, and the rules that choose among the grids.

Everything that leaves this module is in shares: of the sphere's volume and of the angular mass.
Rules (5) and (6) are stated in the supplement's units, where the sphere has volume d and the mass is
a count over k. `Problem` alone converts.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tailsets.angular.grid import Histogram, cell_keys, cells_to_reach, find
from tailsets.angular.level_set import LevelSet, smallest_level_set
from tailsets.angular.penalties import calibrated_penalty, psi

RULES = ("auto", "cv", "calibrated", "penalty", "srm")
# Every J up to 20, then steps of a tenth: neighbouring fine grids differ by little but noise.
RESOLUTIONS = (*range(1, 20), *(round(20 * 1.1**step) for step in range(25)))


def histograms(V: np.ndarray, quota: float = math.inf) -> Iterator[Histogram]:
    """Ever finer grids, up to the first on which most extremes have a cell of their own."""
    for J in RESOLUTIONS:
        histogram = Histogram(V, J, quota)
        yield histogram
        if histogram.d == 1 or 2 * np.count_nonzero(histogram.counts == 1) > histogram.total:
            return


@dataclass(frozen=True)
class Candidate:
    """The first `cells` cells of a histogram, with the `mass` they will hold and what a rule charges."""

    histogram: Histogram
    cells: int
    asked: float
    mass: float
    penalty: float = 0.0
    mass_error: float = 0.0

    ranking = "counts"
    log_volume_error = 0.0

    @property
    def J(self) -> int:
        return self.histogram.J

    @property
    def log_volume(self) -> float:
        return self.histogram.log_volume(self.cells)

    @property
    def volume(self) -> float:
        return min(math.exp(self.log_volume), 1.0)

    @property
    def training_mass(self) -> float:
        return float(self.histogram.training_mass[min(self.cells, len(self.histogram.keys))])

    @cached_property
    def keys(self) -> np.ndarray:
        return self.histogram.first(self.cells)

    def holds(self, V: np.ndarray) -> np.ndarray:
        """Whether each row points at one of the cells. Rows may have any positive radius."""
        return find(cell_keys(V, self.J), self.keys, np.ones(len(self.keys), dtype=bool))

    def mass_volume_curve(self) -> tuple[np.ndarray, np.ndarray]:
        return self.histogram.mass_volume_curve()


@dataclass(frozen=True)
class Choice:
    """A rule's set, and a sentence if the rule has nothing to go on."""

    best: Candidate | LevelSet
    vacuous: str | None


@dataclass(frozen=True)
class Problem:
    """Find a small set that holds `alpha` − `tolerance` of the extremes."""

    alpha: float
    k: int
    delta: float = 0.05
    tolerance: float | str = 0.0

    def candidate(self, histogram: Histogram, rule: str) -> Candidate:
        """The set that `rule` takes on one grid. Any other name, such as "fixed", charges nothing."""
        d, J, total_mass = histogram.d, histogram.J, histogram.total / self.k
        bound = psi(self.k, d, J, math.log(self.delta) - (J * math.log(2) if rule == "srm" else 0))
        use_bound = rule == "srm" or self.tolerance == "penalty"
        asked = self.alpha - (bound / total_mass if use_bound else float(self.tolerance))
        if rule in ("auto", "cv"):
            cells = cells_to_reach(histogram.cautious_mass, asked)
            return Candidate(histogram, cells, asked, float(histogram.cautious_mass[cells]))
        cells = cells_to_reach(histogram.training_mass, asked)
        penalty = mass_error = 0.0
        if rule == "calibrated":
            penalty = mass_error = calibrated_penalty(histogram.total, d, J, self.delta)
        elif rule in ("penalty", "srm"):
            penalty, mass_error = (2 if rule == "srm" else 1) * bound / d, bound / total_mass
        return Candidate(histogram, cells, asked, float(histogram.honest_mass[cells]), penalty, mass_error)

    def level_set(self, V: np.ndarray, rival: float = math.inf) -> LevelSet | None:
        """The smooth model's set. On its grid ψ_k exceeds any mass, so that tolerance leaves none."""
        if self.tolerance == "penalty":
            return None
        return smallest_level_set(V, self.alpha - float(self.tolerance), rival)

    def choose(self, V: np.ndarray, grids: Iterable[Histogram], rule: str) -> Choice:
        """The best set for the extremes `V`, whose grids come from coarse to fine. The coarser wins a tie."""
        if rule in ("calibrated", "penalty", "srm"):
            return self._least_penalised(grids, rule)
        counted = self._smallest(grids, rule)
        if rule == "auto" and (smooth := self.level_set(V, rival=counted.best.log_volume - 1e-9)):
            return Choice(smooth, None)
        return counted

    def _smallest(self, grids: Iterable[Histogram], rule: str) -> Choice:
        candidates = [self.candidate(histogram, rule) for histogram in grids]
        if rule != "fixed":
            enough = [each for each in candidates if each.mass >= each.asked - 1e-12]
            if not enough:
                faces, asked = candidates[0].histogram, candidates[0].asked
                reason = f"{faces.total} extremes are too few to vouch for less than the whole sphere"
                return Choice(Candidate(faces, faces.d, asked, mass=1.0), reason)
            candidates = enough
        best = min(candidates, key=lambda each: round(each.log_volume, 10))
        return Choice(best, self._no_guarantee(best))

    def _least_penalised(self, grids: Iterable[Histogram], rule: str) -> Choice:
        candidates = (self.candidate(histogram, rule) for histogram in grids)
        best, forced = next(candidates), False
        for candidate in candidates:
            # Penalties grow with J, so no finer grid can win from here on, even with an empty set.
            if candidate.penalty >= best.volume + best.penalty:
                forced = candidate.J == 2
                break
            best = min(best, candidate, key=lambda each: each.volume + each.penalty)
        reason = "its penalty rules out every J above 1, whatever the directions" if forced else None
        return Choice(best, self._no_guarantee(best) or reason)

    def _no_guarantee(self, best: Candidate) -> str | None:
        if not best.cells:
            tolerance = self.alpha - best.asked
            return f"the tolerance, {tolerance:.3g}, exceeds the mass asked for, so the set is empty"
        if best.mass_error >= self.alpha:
            return f"its bound on the error in mass, {best.mass_error:.3g}, exceeds the mass asked for"
        return None
