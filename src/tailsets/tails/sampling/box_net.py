"""The net of a family of boxes: all the boxes of a grid, in classes of like width and height."""

import math
from typing import cast

import numpy as np

from tailsets.families import ties
from tailsets.families.arrays import Array
from tailsets.families.base import Family, Member
from tailsets.families.extents import AROUND, BETWEEN, FROM_ZERO, Extent, in_plane, sides_of
from tailsets.families.spaces import Cube
from tailsets.families.structures import AllBoxes
from tailsets.families.ties import tie_margin
from tailsets.jit import kernel
from tailsets.tails.sampling import zoom
from tailsets.tails.sampling.count_grid import workspace
from tailsets.tails.sampling.grid_boxes import Setting, Shape, floor
from tailsets.tails.sampling.net import Classes, Design, Net, Survey, TooFineError

_COUNTABLE = [
    AllBoxes(extents)
    for extents in [(FROM_ZERO,), (BETWEEN,), (AROUND,), (FROM_ZERO, FROM_ZERO), (BETWEEN, BETWEEN)]
]

# Past these, a class is a block of neighbouring widths and heights.
_MOST_WIDTHS, _MOST_HEIGHTS = 512, 256
# By dimension. Areas in steps must stay whole numbers in floating point.
_MOST_STEPS = {1: 2**50, 2: 2**26}
_MOST_CELLS = {1: 2**22, 2: 2**13}
_MOST_ENTRIES = 2**24
# For each step past the bound on mass. Such boxes exceed more easily than any member does.
_DISCOUNT = 0.5
# One square grid must resolve thin rectangles as well as square ones, and below this mass that takes hours.
_LEAST_RECTANGLE = 0.005


@kernel
def _floors(shape: Shape, setting: Setting, widths: Array, heights: Array) -> Array:
    floors = np.empty(len(widths))
    for i in range(len(widths)):
        floors[i] = floor(shape, setting, widths[i], heights[i])
    return floors


class _Sizes:
    """The widths and heights of one piece's boxes that are within a step of a wanted member.

    A height is counted from the least one wanted at its width, so a block follows the curve of equal mass.
    """

    def __init__(
        self, extents: tuple[Extent, Extent], shape: Shape, setting: Setting, masses: tuple[float, float]
    ) -> None:
        self.extents, self.shape, self.setting = extents, shape, setting
        self.area = setting.n / setting.density
        least, most = masses if shape.sign > 0 else (1 - masses[1], 1 - masses[0])
        self._least, self._most = least * self.area, min(most * self.area, shape.most_area)
        first, last = 1, 1
        if shape.x_ends:
            first, last = max(0, ties.floor(least * setting.steps - shape.x_ends - 1)), setting.steps
        self._widths = 1 + (last - first) // _MOST_WIDTHS
        starts = np.arange(first, last + 1.0, self._widths)
        widths = (starts[:, None] + np.unique(np.linspace(0, self._widths - 1, 9).round())).clip(max=last)
        spans = (self._highest(widths) - self._lowest(widths) + 1).max(axis=1).clip(0) + 2 * (
            self._widths > 1
        )
        heights = 1 + spans.astype(np.int64) // _MOST_HEIGHTS
        blocks = np.ceil(spans / heights).astype(np.int64)
        self._width, self._heights = starts.repeat(blocks), heights.repeat(blocks)
        self._offset = self._heights * (np.arange(blocks.sum()) - (blocks.cumsum() - blocks).repeat(blocks))

    def _lowest(self, widths: Array) -> Array:
        lowest = ties.floors(self._least / (widths + self.shape.x_ends) - self.shape.y_ends)
        return lowest.clip(0, self.setting.steps)

    def _highest(self, widths: Array) -> Array:
        highest = self._most / (widths - self.shape.x_ends).clip(1e-200) + self.shape.y_ends + 1
        return ties.floors(highest.clip(max=self.setting.steps))

    def _places(self, kind: Extent, lengths: Array) -> Array:
        """The number of places on an axis for a side of each length."""
        steps = self.setting.steps
        return (lengths <= steps) * (
            steps + 1 - lengths if kind == BETWEEN else steps if kind == AROUND else 1
        )

    def _describe(self, width: Array, height: Array, sizes: Array) -> Classes:
        mass = (width * height / self.area).clip(max=1)
        places = self._places(self.extents[0], width) * self._places(self.extents[1], height)
        surplus = (width * height - self.shape.most_area).clip(0) * self.setting.density
        return Classes(
            mass=mass if self.shape.sign > 0 else 1 - mass,
            multiplicity=places * sizes.astype(float),
            floor=_floors(self.shape, self.setting, width, height),
            discount=surplus * self.setting.discount,
        )

    def classes(self) -> Classes:
        """Each class as its middle box shows it. That box's floor says nothing of the others in a block."""
        steps, sizes = self.setting.steps, self._widths * self._heights
        width = (self._width + self._widths // 2).clip(max=steps)
        height = (self._lowest(width) + self._offset + self._heights // 2).clip(max=steps)
        classes = self._describe(width, height, sizes)
        return classes._replace(floor=np.where(sizes > 1, -np.inf, classes.floor))

    def pick(self, classes: Array, rng: np.random.Generator) -> tuple[Array, Classes]:
        heights = self._heights[classes]
        width = self._width[classes] + rng.integers(self._widths, size=len(classes))
        height = self._lowest(width) + self._offset[classes] + (rng.random(len(classes)) * heights) // 1
        steps, columns = self.setting.steps, []
        for kind, length in zip(self.extents, (width.clip(max=steps), height.clip(max=steps)), strict=True):
            start = np.floor(rng.random(len(length)) * self._places(kind, length))
            end = start + length
            columns += [start, np.where(end > steps, end - steps, end)][2 - kind.free_ends :]
        return np.column_stack(columns) / steps, self._describe(width, height, self._widths * heights)


class BoxNet(Net):
    @staticmethod
    def suits(family: Family, finds_worst: bool) -> bool:
        countable = all(piece.family.structure() in _COUNTABLE for piece in family.pieces)
        return countable and family.space == Cube(family.space.dimension) and not finds_worst

    def _build(self, design: Design) -> None:
        self._dimension = self.question.family.space.dimension
        self._boxes = [in_plane(cast(AllBoxes, piece.family.structure()).extents) for piece in self.pieces]
        self.steps = min(design.steps, _MOST_STEPS[self._dimension])
        n, area = self.question.n, float(self.steps**self._dimension)
        ends = np.array([[kind.free_ends for kind in box] for box in self._boxes])
        x_ends, y_ends = ends.max(axis=0).tolist()
        largest = min(design.masses[1], max(piece.family.max_mass for piece in self.pieces))
        if x_ends == 2 and largest < _LEAST_RECTANGLE and self.steps > 200:
            raise TooFineError(self.question)
        sure = n * (x_ends + y_ends) / self.steps
        safety = zoom.SAFETY[x_ends + y_ends]
        chance = math.sqrt(safety * sure * design.crowding)
        self._setting = Setting(
            n=n,
            steps=self.steps,
            density=n / area,
            target=self.question.target,
            x_ends=x_ends,
            y_ends=y_ends,
            lean=sum({1 - 2 * piece.complement for piece in self.pieces}) * (x_ends == 1),
            largest=2.0 ** self.steps.bit_length(),
            smallest=min(tie_margin(n) / sure / 4, 0.5),
            safety=safety,
            net_slack=0.0 if ties.at_most(zoom.SURE_SHARE, chance / sure) else chance,
            discount=_DISCOUNT * self.steps / n,
            listing=True,
        )
        self._sizes = []
        for free, box, piece in zip(ends, self._boxes, self.pieces, strict=True):
            most_area = ties.as_typed(piece.family.max_mass * area)
            shape = Shape(*map(float, [*free, box[1].wraps, 1 - 2 * piece.complement, most_area]))
            self._sizes.append(_Sizes(box, shape, self._setting, design.masses))
        classes = [sizes.classes() for sizes in self._sizes]
        self._first = np.cumsum([0, *(len(one.mass) for one in classes)])
        self.classes = Classes(*map(np.concatenate, zip(*classes, strict=True)))
        # Small boxes in the plane keep many more lines alive, and a batch should stay short.
        smallness = min(1.0, 3 * largest) ** x_ends
        self.batch = max(2, ties.floor((128 if x_ends == 2 else 4096) * smallness))
        self._cells, self._entries = 512, self.batch * 4 ** (x_ends + y_ends) * 8

    @staticmethod
    def edge(member: Member) -> float:
        # In the plane, between the √mass of a square's side and the 1 of a thin box's.
        return min(1.0, 2 * member.mass) ** (
            0.25 * (member.piece.family.dimension - 1) * (not member.complement)
        )

    def pick(self, classes: Array, rng: np.random.Generator) -> tuple[Array, Classes]:
        rows, facts = (
            np.empty((len(classes), self.row_length)),
            np.empty((len(Classes._fields), len(classes))),
        )
        for index, sizes in enumerate(self._sizes):
            own = (self._first[index] <= classes) & (classes < self._first[index + 1])
            sets, facts[:, own] = sizes.pick(classes[own] - self._first[index], rng)
            rows[own] = self.rows(index, sets)
        return rows, Classes(*facts)

    def survey(self, sets: Array, counts: Array, rng: np.random.Generator, listing: bool) -> Survey:
        boxes, flipped = np.empty((len(sets), 4)), np.empty(len(sets), dtype=bool)
        for index, piece in enumerate(self.pieces):
            own = sets[:, 0] == index
            boxes[own], flipped[own] = (
                sides_of(self._boxes[index], sets[own, 1:]).reshape(-1, 4),
                piece.complement,
            )
        # An arc through zero is the complement of an interval.
        flipped ^= boxes[:, 2] > boxes[:, 3]
        boxes[:, 2], boxes[:, 3] = np.minimum(*boxes.T[2:]), np.maximum(*boxes.T[2:])
        boxes[:, 4 - 2 * self._dimension :] *= self.steps
        boxes = boxes.round() if listing else ties.without_last_bits(boxes + self.steps) - self.steps
        inside = np.where(flipped, self.question.n - counts, counts)
        # A side of no length, or an arc that closes on itself, leaves one region for all the points.
        inside[(boxes[:, 0] == boxes[:, 1]) | (boxes[:, 2] == boxes[:, 3])] = 0
        seed, shapes = rng.integers(2**64, size=1, dtype=np.uint64), np.array([s.shape for s in self._sizes])
        setting = self._setting._replace(listing=listing)
        exceeds, starts = np.zeros(len(sets), dtype=bool), np.zeros(len(sets) + 1, dtype=np.int64)
        # A survey that outgrows its memory starts again from the same seed, so its result is the same.
        while True:
            cells, entries = self._cells, self._entries
            work = workspace(self._dimension, cells, entries)
            status = zoom.survey(seed.copy(), work, setting, shapes, boxes, inside, exceeds, starts)
            if status == zoom.FINISHED:
                return Survey(exceeds, starts, work.excess, work.discount)
            if status == zoom.NEEDS_ENTRIES and entries < _MOST_ENTRIES:
                self._entries = min(4 * entries, _MOST_ENTRIES)
            elif status == zoom.NEEDS_CELLS and cells < _MOST_CELLS[self._dimension]:
                self._cells = 4 * cells
            else:
                raise TooFineError(self.question)
