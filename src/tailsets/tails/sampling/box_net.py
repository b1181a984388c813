"""The net of uniform boxes on the line or in the plane: all the boxes of a grid. No point is drawn.

`box_sizes` draws a box of the net, and `zoom` tests the sample. This module puts the question in the
grid's units, and finds the memory.
"""

import math
from typing import cast

import numpy as np

from tailsets.families import ties
from tailsets.families.arrays import Array
from tailsets.families.base import Family, Member, Piece
from tailsets.families.extents import AROUND, BETWEEN, FROM_ZERO, Extent, in_plane, sides_of
from tailsets.families.spaces import Cube
from tailsets.families.structures import AllBoxes
from tailsets.stopping import watching
from tailsets.tails.sampling import grid_bounds, zoom
from tailsets.tails.sampling.box_sizes import BoxSizes
from tailsets.tails.sampling.count_grid import CountGrid
from tailsets.tails.sampling.grid_bounds import GridPiece, GridQuestion
from tailsets.tails.sampling.grid_boxes import Listing, StripMemory
from tailsets.tails.sampling.net import Classes, Design, Net, Survey, TooFineError

_COUNTABLE = [
    AllBoxes(extents)
    for extents in [(FROM_ZERO,), (BETWEEN,), (AROUND,), (FROM_ZERO, FROM_ZERO), (BETWEEN, BETWEEN)]
]
# By dimension. Areas in steps must stay whole numbers in floating point.
_MOST_STEPS = {1: 2**50, 2: 2**26}
# Limits on memory, which grows fourfold from its first size whenever a survey runs out.
_FIRST_CELLS = 512
_MOST_CELLS = {1: 2**22, 2: 2**13}
_MOST_ENTRIES = 2**24
# One square grid must resolve thin rectangles as well as square ones. Below this mass that takes hours,
# unless the grid is a coarse one.
_LEAST_RECTANGLE, _COARSE_STEPS = 0.005, 200

# benchmarks/tuning.py tries other values for these.
# ln f falls by this for each step past the bound on mass. Such boxes exceed more easily than any member.
DISCOUNT = 0.5
# The edge of a box of mass m is between the √m of a square's side and the 1 of a thin box's.
EDGE_POWER = 0.25
# Samples in a survey, by the free ends on x: enough to hide NumPy's overhead, and a fraction of a second.
BATCH = {0: 4096, 1: 4096, 2: 128}


class BoxNet(Net):
    @staticmethod
    def suits(family: Family, finds_worst: bool) -> bool:
        countable = all(piece.family.structure() in _COUNTABLE for piece in family.pieces)
        return countable and family.space == Cube(family.space.dimension) and not finds_worst

    def _build(self, design: Design) -> None:
        self._dimension = self.question.family.space.dimension
        self.steps = min(design.steps, _MOST_STEPS[self._dimension])
        self._grid_question = asked = self._on_grid(design.crowding)
        largest = min(design.masses[1], max(piece.family.max_mass for piece in self.pieces))
        if asked.x_ends == 2 and largest < _LEAST_RECTANGLE and self.steps > _COARSE_STEPS:
            raise TooFineError(self.question)

        self._sizes = [
            BoxSizes(_extents(piece), asked, self._piece_on_grid(piece), design.masses)
            for piece in self.pieces
        ]
        classes = [sizes.classes() for sizes in self._sizes]
        self._first = np.cumsum([0, *(len(one.mass) for one in classes)])
        self.classes = Classes(*map(np.concatenate, zip(*classes, strict=True)))
        # Small boxes in the plane keep many more lines alive, and a batch should stay short.
        smallness = min(1.0, 3 * largest) ** asked.x_ends
        self.batch = max(2, ties.floor(BATCH[asked.x_ends] * smallness))
        self._cells, self._entries = _FIRST_CELLS, 8 * self.batch * 4 ** (asked.x_ends + asked.y_ends)

    def _on_grid(self, crowding: float) -> GridQuestion:
        n, steps = self.question.n, self.steps
        x_ends, y_ends = (max(_extents(piece)[axis].free_ends for piece in self.pieces) for axis in (0, 1))
        safety = grid_bounds.SAFETY[x_ends + y_ends]
        # The two bounds at the net's level, where each free side leaves a strip of one step undecided.
        sure = n * (x_ends + y_ends) / steps
        chance = math.sqrt(safety * sure * crowding)
        # A quadrant lies inside the grid box that bounds its excess, and around the one for its deficit.
        signs = {piece.sign for piece in self.pieces} if x_ends == 1 else {1, -1}
        return GridQuestion(
            n=n,
            steps=steps,
            density=n / float(steps**self._dimension),
            target=self.question.target,
            x_ends=x_ends,
            y_ends=y_ends,
            keeps_before=1 in signs,
            keeps_after=-1 in signs,
            widest_cell=2.0 ** steps.bit_length(),
            narrowest_cell=min(ties.tie_margin(n) / sure / 4, 0.5),
            safety=safety,
            sure_share=grid_bounds.SURE_SHARE,
            net_by_chance=not ties.at_most(grid_bounds.SURE_SHARE, chance / sure),
            net_slack=chance,
            discount=DISCOUNT * steps / n,
            listing=True,
        )

    def _piece_on_grid(self, piece: Piece) -> GridPiece:
        across, along = _extents(piece)
        return GridPiece(
            x_ends=float(across.free_ends),
            y_ends=float(along.free_ends),
            laps=2.0 if along.wraps else 1.0,
            sign=float(piece.sign),
            most_area=ties.as_typed(piece.family.max_mass * self.steps**self._dimension),
        )

    @staticmethod
    def edge(member: Member) -> float:
        if member.piece.family.dimension == 1 or member.complement:
            return 1.0
        return min(1.0, 2 * member.mass) ** EDGE_POWER

    def pick(self, classes: Array, rng: np.random.Generator) -> tuple[Array, Classes]:
        rows = np.empty((len(classes), self.row_length))
        facts = np.empty((len(Classes._fields), len(classes)))
        for index, sizes in enumerate(self._sizes):
            own = (self._first[index] <= classes) & (classes < self._first[index + 1])
            sets, facts[:, own] = sizes.pick(classes[own] - self._first[index], rng)
            rows[own] = self.rows(index, sets)
        return rows, Classes(*facts)

    def survey(self, sets: Array, counts: Array, rng: np.random.Generator, listing: bool) -> Survey:
        boxes, inside = self._boxes_on_grid(sets, counts, are_net_sets=listing)
        seed, pieces = rng.integers(2**64, size=1, dtype=np.uint64), np.array([s.piece for s in self._sizes])
        asked = self._grid_question._replace(listing=listing)
        exceeds, starts = np.zeros(len(sets), dtype=bool), np.zeros(len(sets) + 1, dtype=np.int64)
        # A survey that outgrows its memory starts again from the same seed, so its result is the same.
        while True:
            cells, entries = self._cells, self._entries
            grid, memory = CountGrid.with_room(self._dimension, cells), StripMemory.with_room(cells)
            listed = Listing(np.empty(entries), np.empty(entries))
            status = watching(
                zoom.survey, seed.copy(), grid, memory, asked, pieces, boxes, inside, listed, exceeds, starts
            )
            if status == zoom.FINISHED:
                return Survey(exceeds, starts, *listed)
            if status == zoom.NEEDS_ENTRIES and entries < _MOST_ENTRIES:
                self._entries = min(4 * entries, _MOST_ENTRIES)
            elif status == zoom.NEEDS_CELLS and cells < _MOST_CELLS[self._dimension]:
                self._cells = 4 * cells
            else:
                raise TooFineError(self.question)

    def _boxes_on_grid(self, sets: Array, counts: Array, are_net_sets: bool) -> tuple[Array, Array]:
        """For each set, the box (left, right, bottom, top) that it is or is outside of, and its count."""
        boxes, outside = np.empty((len(sets), 4)), np.empty(len(sets), dtype=bool)
        for index, piece in enumerate(self.pieces):
            own = sets[:, 0] == index
            boxes[own] = np.vstack(sides_of(self._sizes[index].extents, sets[own, 1:])).T
            outside[own] = piece.complement
        # An arc through zero is the complement of an interval.
        outside ^= boxes[:, 2] > boxes[:, 3]
        boxes[:, 2], boxes[:, 3] = np.minimum(*boxes.T[2:]), np.maximum(*boxes.T[2:])
        boxes[:, 4 - 2 * self._dimension :] *= self.steps
        boxes = boxes.round() if are_net_sets else ties.without_last_bits(boxes + self.steps) - self.steps
        inside = np.where(outside, self.question.n - counts, counts)
        # A side of no length, or an arc that closes on itself, leaves one region for all the points.
        inside[(boxes[:, 0] == boxes[:, 1]) | (boxes[:, 2] == boxes[:, 3])] = 0
        return boxes, inside


def _extents(piece: Piece) -> tuple[Extent, Extent]:
    return in_plane(cast(AllBoxes, piece.family.structure()).extents)
