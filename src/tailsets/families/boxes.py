"""What half-lines, intervals, arcs, quadrants and rectangles share: each is a product of stretches."""

from collections.abc import Callable
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from tailsets.families import ties
from tailsets.families.axes import AROUND, BETWEEN, FREE_ENDS, WHOLE
from tailsets.families.base import BasicFamily, Piece
from tailsets.families.box_net import BoxNet
from tailsets.families.box_search import worst_box
from tailsets.families.net import Net
from tailsets.families.spaces import Array


class Boxes(BasicFamily):
    """Closed boxes with sides (left, right, bottom, top), of which the free ones are the parameters.

    A family on the line is whole across x, and its points are the y.
    """

    kinds: ClassVar[tuple[int, int]]

    @property
    def _free(self) -> list[int]:
        return [2 * axis + end for axis in (0, 1) for end in range(2 - FREE_ENDS[self.kinds[axis]], 2)]

    def sides(self, sets: Array) -> Array:
        boxes = np.zeros((len(sets), 4))
        boxes[:, 1] = 1
        boxes[:, self._free] = sets[:, : len(self.parameters)]
        return boxes

    def mass(self, sets: Array) -> Array:
        left, right, bottom, top = self.sides(sets).T
        lap = (top < bottom) & (self.kinds[1] == AROUND)
        return (right - left).clip(0) * (top - bottom + lap).clip(0)

    def contains(self, sets: Array, points: Array) -> Array:
        left, right, bottom, top = self.sides(sets).T[:, :, None]
        x, y = points[:, 0], points[:, -1]
        if self.kinds[1] == AROUND:
            y = y % 1
            return np.where(bottom <= top, (bottom <= y) & (y <= top), (bottom <= y) | (y <= top))
        return (bottom <= y) & (y <= top) & (left <= x) & (x <= right)

    def net(self, steps: int) -> Array:
        return self._between([np.linspace(0, 1, steps + 1)] * 2, empty=False)

    def witnesses(self, points: Array) -> Array:
        # Places between the points are there for the empty subset.
        places = [np.unique([0, *axis, axis.min() / 2]) for axis in (points[:, 0], points[:, -1])]
        return self._between(places, empty=True)

    def _between(self, places: list[Array], empty: bool) -> Array:
        """Every set with its sides at these places on x and on y."""
        stretches = []
        for kind, ends in zip(self.kinds, places, strict=True):
            starts = ends[ends < 1 + (kind == BETWEEN)] if FREE_ENDS[kind] == 2 else [0.0]
            start, end = (grid.ravel() for grid in np.meshgrid(starts, [1.0] if kind == WHOLE else ends))
            keep = (start < end) | (empty & (start == end)) | ((kind == AROUND) & (start > end) & (end > 0))
            stretches.append(np.column_stack([start, end])[keep])
        across, along = stretches
        return np.hstack([across.repeat(len(along), axis=0), np.tile(along, (len(across), 1))])[:, self._free]

    def with_mass(self, mass: float, count: int) -> Array:
        share = np.linspace(0, 1, count if len(self.parameters) > 1 else 1)
        width = np.ones_like(share) if self.dimension == 1 else mass ** (1 - share)
        height = mass / width
        x_kind, y_kind = self.kinds
        # The middle set is centred, and golden steps scatter the others over their places.
        scatter = (0.5 + np.outer(np.arange(len(share)) - count // 2, [0.618034, 0.414214])) % 1
        left = (1 - width) * scatter[:, 0] * (x_kind == BETWEEN)
        room = 1 - 1 / count if y_kind == AROUND else (1 - height) * (y_kind == BETWEEN)
        bottom = room * (share if self.dimension == 1 else scatter[:, 1])
        top = bottom + height
        top = np.where(ties.at_most(top, 1), top.clip(max=1), top - 1)
        return np.column_stack([left, left + width, bottom, top])[:, self._free]

    def counter(self, sets: Array) -> Callable[[Array], Array]:
        boxes = self.sides(sets)
        xs, across = np.unique(boxes[:, :2], return_inverse=True)
        ys, along = np.unique(boxes[:, 2:], return_inverse=True)
        rows = len(ys) + 1
        corners = (across.reshape(-1, 2, 1) * rows + along.reshape(-1, 1, 2)).reshape(-1, 4).T.copy()
        through_zero = boxes[:, 2] > boxes[:, 3]

        def count(points: Array) -> Array:
            cells = xs.searchsorted(points[:, 0]) * rows + ys.searchsorted(points[:, -1])
            below = np.bincount(cells, minlength=(len(xs) + 1) * rows).reshape(-1, rows).cumsum(0).cumsum(1)
            low_low, low_high, high_low, high_high = below.ravel()[corners]
            return high_high - high_low - low_high + low_low + len(points) * through_zero

        return count

    def worst(self, points: Array, sign: int, beyond: float) -> tuple[float, ArrayLike]:
        deviation, box = worst_box(points, self.kinds, sign, self.max_mass, beyond)
        return deviation, box[self._free]

    def counting_net(self, pieces: tuple[Piece, ...]) -> type[Net] | None:
        return BoxNet if all(isinstance(piece.family, Boxes) for piece in pieces) else None
