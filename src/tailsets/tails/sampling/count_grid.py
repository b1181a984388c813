"""A sample as a table of counts on a grid that is refined only where it is *live*.

Given the count of a cell, its points are uniform in it, so the count of one half is binomial. A sample can
thus be drawn as finely as a question needs, and no more. Cells that can no longer matter are *dead*, and
neighbouring dead cells merge, so the table stays small however fine its live cells get.

Positions are in steps of the net. A family on the line has one cell across x, and lives on y. Tables are
flat arrays, x first. An unsigned index spares numba's test for a negative one.
"""

from typing import NamedTuple

import numpy as np

from tailsets.families.arrays import Array
from tailsets.jit import inlined, routine
from tailsets.tails.sampling.binomial import binomial, thin


class Axis(NamedTuple):
    edges: Array
    live: Array  # for each cell
    touched: Array  # for each edge: whether a promising box has a side there


class _Splits(NamedTuple):
    """The axis that a refinement makes, and what becomes of each old cell."""

    edges: Array
    live: Array
    middles: Array
    chances: Array  # that a point goes to the cell's first half
    places: Array  # of that half in the new table


class _Occupied(NamedTuple):
    """The cells of the table that hold points, each with the chance and the place of its split."""

    counts: Array
    chances: Array
    places: Array
    first_halves: Array  # the points drawn for them


class CountGrid(NamedTuple):
    """Memory that one survey reuses for all its samples."""

    x: Axis
    y: Axis
    counts: Array
    transposed: Array  # the counts between the refinements of y and of x
    excess_below: Array  # the excess of [0, x] × [0, y] at each node
    splits: _Splits
    occupied: _Occupied

    @classmethod
    def with_room(cls, dimension: int, cells: int) -> "CountGrid":
        def lines(*kinds: type) -> list[Array]:
            return [np.zeros(2 * cells, dtype=kind) for kind in kinds]

        def tables(*kinds: type) -> list[Array]:
            return [
                np.empty((cells + 1) * (cells + 1 if dimension == 2 else 2), dtype=kind) for kind in kinds
            ]

        x, y = Axis(*lines(float, bool, bool)), Axis(*lines(float, bool, bool))
        counts, transposed, excess_below = tables(np.int32, np.int32, float)
        splits = _Splits(*lines(float, bool, float, float, np.uint32))
        occupied = _Occupied(*tables(np.int32, float, np.uint32, np.int32))
        return cls(x, y, counts, transposed, excess_below, splits, occupied)


@inlined
def cut(axis: Axis, length: float, start: float, end: float) -> int:
    """Cut an axis at a box's two sides. Returns the number of cells."""
    edges, live, cells = axis.edges, axis.live, 0
    for edge in (start, end, length):
        if edge > edges[cells]:
            live[cells] = True
            cells += 1
            edges[cells] = edge
    return cells


@inlined
def place(stream: Array, grid: CountGrid, nx: int, ny: int, box: Array, inside: int, n: int) -> None:
    """Put `inside` points in the box, which is one cell, and spread the rest by area."""
    counts, xs, ys = grid.counts, grid.x.edges, grid.y.edges
    rest, area = n - inside, xs[nx] * ys[ny] - (box[1] - box[0]) * (box[3] - box[2])
    last = 0
    for i in range(nx):
        for j in range(ny):
            if box[0] <= xs[i] < box[1] and box[2] <= ys[j] < box[3]:
                counts[i * ny + j] = inside
            else:
                last, cell = i * ny + j, (xs[i + 1] - xs[i]) * (ys[j + 1] - ys[j])
                counts[last] = binomial(stream, rest, cell / area)
                rest, area = rest - counts[last], area - cell
    counts[last] += rest


@inlined
def _split_axis(axis: Axis, splits: _Splits, cells: int, others: int, cell: float) -> int:
    """Split the live cells at the multiples of `cell`, and merge runs of dead ones. Returns their number."""
    edges, live, per_cell = axis.edges, axis.live, 1 / cell
    # Two loops, as the first becomes vector instructions, and the second then needs no branch.
    for i in range(cells):
        low, high = edges[i], edges[i + 1]
        middle = (np.floor(low * per_cell) + 1) * cell
        first_share = (middle - low) / (high - low)
        splits.middles[i], splits.chances[i] = middle, first_share if live[i] & (middle < high) else 1.0
    made, was_dead = 0, False
    for i in range(cells):
        first = made - 1 if was_dead & (not live[i]) else made
        last = first + 1 if splits.chances[i] < 1 else first
        splits.places[i] = first * others
        # In a cell that stays whole, the second half overwrites the first.
        splits.edges[np.uint64(first)], splits.live[np.uint64(first)] = splits.middles[i], live[i]
        splits.edges[np.uint64(last)], splits.live[np.uint64(last)] = edges[i + 1], live[i]
        made, was_dead = last + 1, not live[i]
    for i in range(made):
        edges[i + 1], live[i] = splits.edges[i], splits.live[i]
    return made


@inlined
def _list_occupied(counts: Array, splits: _Splits, occupied: _Occupied, cells: int, others: int) -> int:
    filled = 0
    for j in range(others):
        row = counts[j * cells :]
        for i in range(cells):
            # Writing every cell and keeping some takes no branch, which would be mispredicted.
            slot, count = np.uint64(filled), row[i]
            occupied.counts[slot], occupied.chances[slot] = count, splits.chances[i]
            occupied.places[slot] = splits.places[i] + j
            if count > 0:
                filled += 1
    return filled


@routine
def refine(
    stream: Array,
    counts: Array,
    out: Array,
    axis: Axis,
    splits: _Splits,
    occupied: _Occupied,
    cells: int,
    others: int,
    cell: float,
) -> int:
    """Make the live cells of one axis at most `cell` wide, and draw their counts. Returns their number.

    `counts` is (others × cells), and `out` is transposed, ready for the other axis.
    """
    made = _split_axis(axis, splits, cells, others, cell)
    filled = _list_occupied(counts, splits, occupied, cells, others)
    thin(stream, occupied.counts[:filled], occupied.chances, occupied.first_halves)
    for i in range((made + 1) * others):
        out[i] = 0
    second_halves = out[others:]
    for k in range(filled):
        out[occupied.places[k]] += occupied.first_halves[k]
        second_halves[occupied.places[k]] += occupied.counts[k] - occupied.first_halves[k]
    return made


@inlined
def retire(axis: Axis, cells: int, keeps_before: bool, keeps_after: bool) -> bool:
    """Keep alive only the cells before or after a touched line, and clear the marks. Is any left?"""
    alive = False
    for i in range(cells):
        axis.live[i] &= (axis.touched[i] & keeps_after) | (axis.touched[i + 1] & keeps_before)
        alive |= axis.live[i]
        axis.touched[i] = False
    axis.touched[cells] = False
    return alive


@inlined
def accumulate(grid: CountGrid, counts: Array, nx: int, ny: int, density: float) -> None:
    """Fill in `excess_below`."""
    excess, xs, ys = grid.excess_below, grid.x.edges, grid.y.edges
    for j in range(ny + 1):
        excess[j] = 0.0
    for i in range(nx):
        row, before, after = counts[i * ny :], excess[i * (ny + 1) + 1 :], excess[(i + 1) * (ny + 1) :]
        below, expected, after[0] = 0, density * (xs[i + 1] - xs[i]), 0.0
        for j in range(ny):
            below += row[j]
            after[j + 1] = before[j] + (below - expected * ys[j + 1])


@inlined
def fullest_strip(axis: Axis, cells: int, margin: Array, stride: int, density: float) -> float:
    """The most points in a live strip, from the excess along the far edge of the grid."""
    fullest = 0.0
    for i in range(cells):
        excess = margin[np.uint64((i + 1) * stride)] - margin[np.uint64(i * stride)]
        points = excess + density * (axis.edges[i + 1] - axis.edges[i])
        fullest = max(fullest, points if axis.live[i] else 0.0)
    return fullest
