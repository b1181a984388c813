"""The share of the sphere on which a `Chain` gives each cell a log-probability of at least some level.

The cells are far too many to count. But over cells drawn from the chain, the mean of 1/probability, with
0 for those outside, is the number inside. Nearly all of that comes from just inside the boundary. So the
normal variables behind a draw are tilted towards it by the cross-entropy method, and the draws weighted.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from tailsets.angular.chain import Chain, J
from tailsets.angular.grid import log_cell_count

PILOT_DRAWS = 1024
MOST_PILOTS = 6
PILOT_ERROR = 0.15
ELITE = 128
MOST_DRAWS = 32 * PILOT_DRAWS
LEAST_DRAWS = 4 * PILOT_DRAWS
WANTED_ERROR = 0.03


class Estimate(NamedTuple):
    log_volume: float
    error: float


class Tilt(NamedTuple):
    """The means of each column's two normal variables, and their spreads, which all columns share."""

    means: np.ndarray
    spreads: np.ndarray


class Draws(NamedTuple):
    normals: np.ndarray
    log_ratios: np.ndarray
    scores: np.ndarray


@dataclass(frozen=True)
class Volume:
    chain: Chain
    level: float

    @property
    def rough(self) -> float:
        """The last pilot's log-volume, raised by its standard error."""
        return sum(self._pilot[1])

    @cached_property
    def measured(self) -> Estimate:
        """From fresh draws, so that no choice made by the pilots flatters it."""
        rng, log_weights = np.random.default_rng(1), np.empty(0)
        while True:
            log_weights = np.append(log_weights, self._log_weights(self._draw(self._pilot[0], rng)))
            estimate, draws = self._estimate(log_weights), len(log_weights)
            if draws >= MOST_DRAWS or (draws >= LEAST_DRAWS and estimate.error <= WANTED_ERROR):
                return estimate

    @cached_property
    def _pilot(self) -> tuple[Tilt, Estimate]:
        rng = np.random.default_rng(0)
        tilt = Tilt(np.zeros((len(self.chain.face_shares) - 1, 2)), np.ones(2))
        for _ in range(MOST_PILOTS):
            draws = self._draw(tilt, rng)
            if (estimate := self._estimate(self._log_weights(draws))).error <= PILOT_ERROR:
                break
            tilt = self._towards_boundary(draws)
        return tilt, estimate

    def _draw(self, tilt: Tilt, rng: np.random.Generator) -> Draws:
        standard = rng.standard_normal((PILOT_DRAWS, *tilt.means.shape))
        normals = tilt.means + tilt.spreads * standard
        log_ratios = ((standard**2 - normals**2) / 2 + np.log(tilt.spreads)).sum(axis=(1, 2))
        cells = self.chain.quantiles(rng.random(PILOT_DRAWS), ndtr(np.clip(normals, -8, 8)))
        return Draws(normals, log_ratios, self.chain.log_probability(*cells))

    def _towards_boundary(self, draws: Draws) -> Tilt:
        """The moments of the draws nearest to the level. A column gets its own mean only beyond doubt."""
        distances = np.abs(draws.scores - self.level).round(6)
        elite = np.argsort(distances, kind="stable")[:ELITE]
        # Capped, so that no few draws set the next tilt.
        log_ratios = draws.log_ratios[elite]
        weights = np.exp(np.minimum(log_ratios - np.quantile(log_ratios, 0.75), 0))
        weights /= weights.sum()
        means = np.einsum("i,ijk->jk", weights, draws.normals[elite])
        shared = np.median(means, axis=0)
        means = np.where(np.abs(means - shared) > 3 * math.sqrt((weights**2).sum()), means, shared)
        variances = np.einsum("i,ijk->jk", weights, (draws.normals[elite] - means) ** 2).mean(axis=0)
        # A narrower law would give weights of infinite variance.
        return Tilt(means, np.sqrt(np.maximum(variances, 1)))

    def _log_weights(self, draws: Draws) -> np.ndarray:
        return np.where(draws.scores >= self.level, draws.log_ratios - draws.scores, -np.inf)

    def _estimate(self, log_weights: np.ndarray) -> Estimate:
        if (greatest := log_weights.max()) == -np.inf:
            return Estimate(0.0, math.inf)
        weights = np.exp(log_weights - greatest)
        log_volume = greatest + math.log(weights.mean()) - log_cell_count(len(self.chain.face_shares), J)
        error = weights.std() / weights.mean() / math.sqrt(len(weights))
        return Estimate(min(float(log_volume), 0.0), float(error))
