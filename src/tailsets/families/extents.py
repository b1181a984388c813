"""How a box extends along one axis: from a start to an end, each of which moves or stays at its wall.

A box has an extent for each axis. Its parameters are the ends that move, axis by axis. Its *sides* are
all its ends, as an (axes × 2) array.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tailsets.families import ties
from tailsets.families.arrays import Array


@dataclass(frozen=True)
class Extent:
    start_moves: bool
    end_moves: bool
    wraps: bool = False  # the axis is a circle, and a stretch passes through 0 if start > end

    @property
    def free_ends(self) -> int:
        return [self.start_moves, self.end_moves].count(True)

    def passes_zero(self, start: Array, end: Array) -> Array:
        return (start > end) & self.wraps

    def holds(self, start: Array, end: Array, values: Array) -> Array:
        if not self.wraps:
            return (start <= values) & (values <= end)
        after, before = start <= values % 1, values % 1 <= end
        return np.where(start > end, after | before, after & before)

    def stretches(self, places: Array, with_points: bool) -> Array:
        """Every (start, end) that moves to these places. Those of no length count if `with_points`."""
        starts = places if self.start_moves else np.zeros(1)
        ends = places if self.end_moves else np.ones(1)
        start, end = (grid.ravel() for grid in np.meshgrid(starts, ends))
        keep = start <= end if with_points else start < end
        if self.wraps:
            # On a circle 1 is 0, so it is no new start, and 0 is no new end.
            keep = (keep | ((start > end) & (end > 0))) & (start < 1)
        return np.column_stack([start, end])[keep]

    def placed(self, length: Array, position: Array) -> Array:
        """(start, end) of stretches of these lengths, at positions from 0 to 1 along the room they have."""
        if self.wraps:
            # The last position stops one place short of the first.
            start = (1 - 1 / len(position)) * position
        elif self.start_moves:
            start = (1 - length) * (position if self.end_moves else 1)
        else:
            start = np.zeros_like(length)
        end = start + length
        return np.column_stack([start, np.where(ties.at_most(end, 1), end.clip(max=1), end - 1)])


WHOLE = Extent(start_moves=False, end_moves=False)
FROM_ZERO = Extent(start_moves=False, end_moves=True)
BETWEEN = Extent(start_moves=True, end_moves=True)
AROUND = Extent(start_moves=True, end_moves=True, wraps=True)


def sides_of(extents: Sequence[Extent], sets: Array) -> Array:
    """The (sets × axes × 2) sides of the boxes whose parameters begin these rows."""
    sides, moves = np.zeros((len(sets), len(extents), 2)), _moves(extents)
    sides[:, :, 1] = 1
    sides[:, moves] = sets[:, : np.count_nonzero(moves)]
    return sides


def parameters_of(extents: Sequence[Extent], sides: Array) -> Array:
    return sides[..., _moves(extents)]


def in_plane(extents: Sequence[Extent]) -> tuple[Extent, Extent]:
    """The extents along x and y. A stretch of the line is the box that has it on y and is whole across x."""
    across, along = (WHOLE, *extents) if len(extents) == 1 else extents
    return across, along


def _moves(extents: Sequence[Extent]) -> Array:
    return np.array([(extent.start_moves, extent.end_moves) for extent in extents])
