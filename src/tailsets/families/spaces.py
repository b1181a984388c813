"""Where the points live, and their law μ. Nothing else draws a point or knows how mass is spread."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache, cached_property, reduce

import numpy as np
from numpy.typing import ArrayLike

from tailsets.families.arrays import Array
from tailsets.families.extents import Sides
from tailsets.families.ties import MASS_TOLERANCE


class Space(ABC):
    """A law μ. Families can be joined only if their spaces are equal."""

    dimension: int

    @abstractmethod
    def draw(self, n: int, rng: np.random.Generator) -> Array:
        """An (n, dimension) array of independent points."""

    @abstractmethod
    def points(self, sample: ArrayLike) -> Array:
        """`sample` as such an array, checked to lie in the space."""

    @abstractmethod
    def quadrature(self, size: int) -> tuple[Array, Array]:
        """About `size` fixed points and their weights, whose sum over a set is near its mass."""


@dataclass(frozen=True)
class Cube(Space):
    """The uniform law on the unit interval, square or cube."""

    dimension: int

    def draw(self, n: int, rng: np.random.Generator) -> Array:
        return rng.random((n, self.dimension))

    def points(self, sample: ArrayLike) -> Array:
        points = as_rows(sample, self.dimension)
        if not ((points >= 0) & (points <= 1)).all():
            raise ValueError("sample must lie in [0, 1] on every axis")
        return points

    def box_masses(self, sides: Sides) -> Array:
        return reduce(np.multiply, (np.maximum(end - start, 0.0) for start, end in sides))

    @cache  # noqa: B019
    def quadrature(self, size: int) -> tuple[Array, Array]:
        """Midpoints on one axis, irrational steps on the rest."""
        primes = (5, 2, 3, 7, 11, 13, 17)[: self.dimension - 1]
        steps = [1 / size, *((1 + np.sqrt(primes)) / 2)]
        # The shift keeps a midpoint off the edge of a set with round parameters.
        return np.outer(np.arange(size) + 0.5, steps) % 1 + MASS_TOLERANCE, np.full(size, 1 / size)


@dataclass(frozen=True)
class Atoms(Space):
    """A law on the atoms 0, 1, 2, …; a point is an atom's index."""

    probabilities: tuple[float, ...]
    dimension = 1

    @cached_property
    def weights(self) -> Array:
        return np.array(self.probabilities)

    def draw(self, n: int, rng: np.random.Generator) -> Array:
        return rng.choice(len(self.weights), size=(n, 1), p=self.weights)

    def points(self, sample: ArrayLike) -> Array:
        points = as_rows(sample, 1)
        if not np.isin(points, np.flatnonzero(self.weights)).all():
            last = len(self.weights) - 1
            raise ValueError(f"sample must hold indices, from 0 to {last}, of atoms with a weight above 0")
        return points.astype(np.int64)

    def quadrature(self, size: int) -> tuple[Array, Array]:
        return np.arange(len(self.weights))[:, None], self.weights


def as_rows(sample: ArrayLike, dimension: int) -> Array:
    """A non-empty (n, dimension) array of finite numbers."""
    try:
        if np.asarray(sample).dtype.kind in "mMc":
            raise TypeError("convert dates and times to numbers first")
        points = np.array(sample, dtype=float, order="C")
    except (TypeError, ValueError) as error:
        raise ValueError(f"sample must hold real numbers: {error}") from error
    if points.ndim == 1 and dimension == 1:
        points = points[:, None]
    if points.ndim != 2 or points.shape[1] != dimension or not len(points):
        wanted = "(n,)" if dimension == 1 else f"(n, {dimension})"
        raise ValueError(f"sample must have shape {wanted} with n ≥ 1, not {np.shape(sample)}")
    if not np.isfinite(points).all():
        row = np.flatnonzero(~np.isfinite(points).all(axis=1))[0]
        raise ValueError(f"sample must be finite, but row {row} has a missing or infinite value")
    return points
