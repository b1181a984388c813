"""The cells to which a `Chain` gives most probability, whether or not an extreme lies in them."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tailsets.angular.chain import Chain, J
from tailsets.angular.chain_fit import cells_of, fit_chain
from tailsets.angular.grid import cell_keys
from tailsets.angular.volume import Volume

MOST_COLUMNS = 500
# The chain learns from so many extremes at most. The others only help to set the level.
ROWS_PER_COLUMN = 600
MOST_ROWS = 30_000
ROUGHNESSES = (0.001, 0.4, 0.95)
CAUTION = 1.5
# Beyond this, a few draws carry the estimate, and its error is itself in doubt.
GREATEST_ERROR = 0.15
CURVE_MASSES = (*(np.arange(1, 20) / 20).tolist(), 0.99)


@dataclass(frozen=True)
class LevelSet:
    """The likeliest cells that hold `asked` of new extremes. Scores are sorted logarithms of probability."""

    chain: Chain
    left_out_scores: np.ndarray
    training_scores: np.ndarray
    asked: float

    J = J
    ranking = "model"
    penalty = 0.0

    @cached_property
    def level(self) -> float:
        """A new extreme is as likely to fall in any of the n + 1 gaps between the left-out scores.

        Where many extremes share a cell, its fitted score must not slip under its left-out ones.
        """
        n = len(self.left_out_scores)
        place = n - _rows_to_hold(self.asked, n)
        return float(min(self.left_out_scores[place], self.training_scores[place])) - 1e-9

    @property
    def mass(self) -> float:
        return int(np.sum(self.left_out_scores >= self.level)) / (len(self.left_out_scores) + 1)

    @property
    def training_mass(self) -> float:
        return float(np.mean(self.training_scores >= self.level))

    @property
    def log_volume(self) -> float:
        return self.simulation.measured.log_volume

    @property
    def log_volume_error(self) -> float:
        """The standard error of the simulation."""
        return self.simulation.measured.error

    @property
    def volume(self) -> float:
        return math.exp(self.log_volume)

    def holds(self, V: np.ndarray) -> np.ndarray:
        """Whether each row points at one of the cells. Rows may have any positive radius."""
        return self.chain.log_probability(*cells_of(V)) >= self.level

    def mass_volume_curve(self) -> tuple[np.ndarray, np.ndarray]:
        """The empty set, this one, and those other level sets that can be vouched for."""
        n = len(self.left_out_scores)
        others = [replace(self, asked=mass) for mass in CURVE_MASSES if _rows_to_hold(mass, n) <= n]
        sets = {each.mass: each for each in [*others, self] if each.log_volume_error <= GREATEST_ERROR}
        masses = np.array([0, *sorted(sets)])
        volumes = np.array([0, *(sets[mass].volume for mass in masses[1:])])
        # The sets are nested, whatever the errors of their volumes.
        volumes = np.where(masses < self.mass, np.minimum(volumes, self.volume), volumes)
        return masses, np.maximum.accumulate(volumes)

    @cached_property
    def simulation(self) -> Volume:
        return Volume(self.chain, self.level)


def smallest_level_set(V: np.ndarray, mass: float, rival: float = math.inf) -> LevelSet | None:
    """The set for the extremes `V`, if it can be vouched for and is clearly below the log-volume `rival`.

    The smallest of several sets is in part the one whose mass is most overrated. So a set replaces another
    only if it is still the smaller when it holds `CAUTION` standard errors more.
    """
    n, d = V.shape
    if not (2 <= d <= MOST_COLUMNS and 0 < _rows_to_hold(mass, n) <= n):
        return None
    V, fitted = V[np.argsort(cell_keys(V, J), kind="stable")], min(n, ROWS_PER_COLUMN * d, MOST_ROWS)
    # Keys know nothing of the order of the rows, but keep the rows of a cell together: step through them.
    learns = np.zeros(n, dtype=bool)
    learns[np.arange(fitted) * n // fitted] = True
    fit, cautious = fit_chain(V[learns]), mass + CAUTION * math.sqrt(mass * (1 - mass) / n)

    def trial(roughness: float, asked: float) -> LevelSet:
        chain, left_out = fit.mixed(roughness)
        scores = np.sort(left_out)
        return LevelSet(chain, scores, scores, min(asked, fitted / (fitted + 1)))

    trials = {roughness: trial(roughness, cautious) for roughness in ROUGHNESSES}
    # A set has at most e^(−level) cells, so only one with a level about as high is worth measuring.
    least_level = trials[ROUGHNESSES[0]].level - 0.1
    raised = {key: each.simulation.rough for key, each in trials.items() if each.level >= least_level}
    best = min(raised, key=raised.__getitem__)
    if raised[best] >= rival:
        return None
    if best != ROUGHNESSES[0] and raised[best] >= trial(ROUGHNESSES[0], mass).simulation.rough:
        best = ROUGHNESSES[0]
    chain, left_out = fit.mixed(best)
    scores = chain.log_probability(*cells_of(V))
    found = LevelSet(chain, np.sort(np.append(left_out, scores[~learns])), np.sort(scores), mass)
    return found if found.log_volume_error <= GREATEST_ERROR and found.log_volume < rival else None


def _rows_to_hold(mass: float, n: int) -> int:
    return math.ceil(max(mass, 0) * (n + 1) - 1e-9)
