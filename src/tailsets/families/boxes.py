"""Boxes: products of one stretch for each axis. Half-lines, intervals and arcs have one axis."""

import math
from collections.abc import Callable, Iterator
from functools import reduce
from itertools import product
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from tailsets.families.arrays import Array
from tailsets.families.base import BasicFamily
from tailsets.families.box_search import worst_box
from tailsets.families.extents import (
    AROUND,
    BETWEEN,
    FROM_ZERO,
    Extent,
    Sides,
    in_plane,
    parameters_of,
    sides_of,
)
from tailsets.families.spaces import Cube
from tailsets.families.structures import AllBoxes

_SEARCHED = [(FROM_ZERO,), (BETWEEN,), (AROUND,), *product((FROM_ZERO, BETWEEN), repeat=2)]


class Boxes(BasicFamily):
    """Closed boxes in any number of axes. A subclass gives their `extents` and finds the `worst` one."""

    extents: ClassVar[tuple[Extent, ...]]

    @property
    def space(self) -> Cube:
        return Cube(len(self.extents))

    def _axes(self, sets: Array) -> Iterator[tuple[Extent, Array, Array]]:
        """Each axis's extent, and the starts and ends of these sets on it."""
        for extent, (start, end) in zip(self.extents, sides_of(self.extents, sets), strict=True):
            yield extent, start, end

    def mass(self, sets: Array) -> Array:
        return self.space.box_masses([extent.unrolled(start, end) for extent, start, end in self._axes(sets)])

    def contains(self, sets: Array, points: Array) -> Array:
        along = (
            extent.holds(start[:, None], end[:, None], points[:, axis])
            for axis, (extent, start, end) in enumerate(self._axes(sets))
        )
        return reduce(np.logical_and, along)

    def net(self, steps: int) -> Array:
        places = np.linspace(0, 1, steps + 1)
        return self._products([extent.stretches(places, with_points=False) for extent in self.extents])

    def witnesses(self, points: Array) -> Array:
        # The place below all the points is there for the empty subset.
        places = (np.unique([0, *values, values.min() / 2]) for values in points.T)
        axes = zip(self.extents, places, strict=True)
        return self._products([extent.stretches(at, with_points=True) for extent, at in axes])

    def _products(self, stretches: Sides) -> Array:
        """Every box that takes one of these stretches on each axis."""
        choices = np.indices([len(start) for start, _ in stretches]).reshape(len(stretches), -1)
        sides = [
            (start[chosen], end[chosen]) for (start, end), chosen in zip(stretches, choices, strict=True)
        ]
        return parameters_of(self.extents, sides)

    def with_mass(self, mass: float, count: int) -> Array:
        progress = np.linspace(0, 1, count if len(self.parameters) > 1 else 1)
        *leading, last = (axis for axis, extent in enumerate(self.extents) if extent.free_ends)
        # From set to set, the last axis goes from its whole length to the least that it can have.
        lengths = np.ones((len(self.extents), len(progress)))
        for axis in leading:
            lengths[axis] = mass ** ((1 - progress) / len(leading))
        lengths[last] = mass / lengths.prod(axis=0)
        positions = _scattered(*lengths.shape) if leading else np.broadcast_to(progress, lengths.shape)
        axes = zip(self.extents, lengths, positions, strict=True)
        sides = [extent.placed(length, position) for extent, length, position in axes]
        return parameters_of(self.extents, sides)

    def counter(self, sets: Array) -> Callable[[Array], Array]:
        """Count the points below each node of the grid of all sides, and add up each box from its corners."""
        lines = [np.unique(np.r_[start, end, 1]) for _, start, end in self._axes(sets)]
        shape = [len(axis) for axis in lines]
        terms = [_signed_ends(*axis, at) for axis, at in zip(self._axes(sets), lines, strict=True)]
        corners = []
        for corner in product(*terms):
            indices, signs = zip(*corner, strict=True)
            corners.append((np.ravel_multi_index(indices, shape), reduce(np.multiply, signs)))

        def count(points: Array) -> Array:
            cells = [axis.searchsorted(values) for axis, values in zip(lines, points.T, strict=True)]
            below = np.bincount(np.ravel_multi_index(cells, shape), minlength=math.prod(shape)).reshape(shape)
            for axis in range(len(shape)):
                below = below.cumsum(axis)
            return reduce(np.add, (signs * below.take(nodes) for nodes, signs in corners))

        return count


class PlaneBoxes(Boxes):
    """Boxes on the line or in the plane, whose worst one a built-in search finds."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.extents not in _SEARCHED:
            raise ValueError(f"{self.name} must subclass Boxes and find its own worst box, given its extents")

    def worst(self, points: Array, sign: int, beyond: float) -> tuple[float, ArrayLike]:
        extents = in_plane(self.extents)
        deviation, sides = worst_box(points, *extents, sign, self.max_mass, beyond)
        return deviation, parameters_of(extents, [*sides])

    def structure(self) -> AllBoxes:
        return AllBoxes(self.extents)


def _scattered(axes: int, count: int) -> Array:
    """Positions on each axis. The middle set is centred, and steps like the golden one scatter the rest."""
    order = np.arange(1, axes + 1)
    steps = ((np.sqrt(order**2 + 4) - order) / 2).round(6)
    return (0.5 + np.outer(steps, np.arange(count) - count // 2)) % 1


def _signed_ends(extent: Extent, start: Array, end: Array, lines: Array) -> list[tuple[Array, ArrayLike]]:
    """A stretch is all up to its end, less all up to its start, plus the whole axis if it passes zero."""
    start, end = lines.searchsorted(start), lines.searchsorted(end)
    terms: list[tuple[Array, ArrayLike]] = [(end, 1)]
    if extent.start_moves:
        terms.append((start, -1))
    if extent.wraps:
        terms.append((np.full_like(end, len(lines) - 1), np.where(start > end, 1, 0)))
    return terms
