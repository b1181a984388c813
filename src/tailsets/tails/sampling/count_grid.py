"""A sample as a table of counts on a grid that is refined only where it is *live*.

Positions are in steps of the net. A family on the line has one cell across x, and lives on y. Tables
are flat arrays, x first.
"""

from typing import NamedTuple

import numpy as np

from tailsets.families.arrays import Array
from tailsets.jit import inlined, routine
from tailsets.tails.sampling.binomial import binomial, thin


class Axis(NamedTuple):
    edges: Array
    live: Array  # for each cell
    touched: Array  # for each edge


class Plan(NamedTuple):
    """How one axis is to be split."""

    edges: Array
    live: Array
    chances: Array  # that a point of a cell goes to its first half
    places: Array  # of that half
    # The same for each occupied cell of the grid.
    counts: Array
    cell_chances: Array
    cell_places: Array
    drawn: Array


class Work(NamedTuple):
    """Memory that one survey reuses for all its samples."""

    x: Axis
    y: Axis
    plan: Plan
    counts: Array
    turned: Array
    field: Array
    walk: Array
    gains: Array
    starts: Array
    ends: Array
    excess: Array
    discount: Array


def workspace(dimension: int, cells: int, entries: int) -> Work:
    def lines(*kinds: type) -> list[Array]:
        return [np.zeros(2 * cells, dtype=kind) for kind in kinds]

    def grids(*kinds: type) -> list[Array]:
        return [np.empty((cells + 1) * (cells + 1 if dimension == 2 else 2), dtype=kind) for kind in kinds]

    x, y = Axis(*lines(float, bool, bool)), Axis(*lines(float, bool, bool))
    plan = Plan(*lines(float, bool, float, np.uint32), *grids(np.int32, float, np.uint32, np.int32))
    lists = [np.empty(entries), np.empty(entries)]
    return Work(
        x, y, plan, *grids(np.int32, np.int32, float) + lines(float, float, np.uint32, np.uint32) + lists
    )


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
def place(
    stream: Array, counts: Array, xs: Array, ys: Array, nx: int, ny: int, box: Array, inside: int, n: int
) -> None:
    """Put `inside` points in the box, which is one cell, and spread the rest by area."""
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


@routine
def refine(
    stream: Array, counts: Array, out: Array, axis: Axis, plan: Plan, cells: int, others: int, cell: float
) -> int:
    """Split the live cells of one axis at the multiples of `cell`, merge runs of dead ones, and count them.

    `counts` is (others × cells), and `out` is transposed, ready for the other axis.
    """
    edges, live, chances, places = axis.edges, axis.live, plan.chances, plan.places
    made, per_cell, was_dead = 0, 1 / cell, False
    for i in range(cells):
        low, high = edges[i], edges[i + 1]
        middle = (np.floor(low * per_cell) + 1) * cell
        split = live[i] & (middle < high)
        made -= was_dead & ~live[i]
        chances[i], places[i] = (middle - low) / (high - low) if split else 1.0, made * others
        first, second = np.uint64(made), np.uint64(made + split)
        plan.edges[first] = middle
        plan.edges[second], plan.live[first], plan.live[second] = high, live[i], live[i]
        made, was_dead = made + 1 + split, not live[i]
    for i in range(made):
        edges[i + 1], live[i] = plan.edges[i], plan.live[i]
    for i in range((made + 1) * others):
        out[i] = 0
    filled = 0
    for j in range(others):
        row = counts[j * cells :]
        for i in range(cells):
            slot = np.uint64(filled)
            plan.counts[slot], plan.cell_chances[slot], plan.cell_places[slot] = (
                row[i],
                chances[i],
                places[i] + j,
            )
            filled += row[i] > 0
    thin(stream, plan.counts[:filled], plan.cell_chances, plan.drawn)
    second_halves = out[others:]
    for k in range(filled):
        out[plan.cell_places[k]] += plan.drawn[k]
        second_halves[plan.cell_places[k]] += plan.counts[k] - plan.drawn[k]
    return made


@inlined
def retire(axis: Axis, cells: int, lean: int) -> bool:
    """Keep alive only the cells beside a touched line, and clear the marks. Returns whether any is left.

    A `lean` of 1 keeps only the cell before the line, and −1 only the one after it.
    """
    alive = False
    for i in range(cells):
        axis.live[i] &= (axis.touched[i] & (lean <= 0)) | (axis.touched[i + 1] & (lean >= 0))
        alive |= axis.live[i]
        axis.touched[i] = False
    axis.touched[cells] = False
    return alive


@inlined
def accumulate(counts: Array, field: Array, xs: Array, ys: Array, nx: int, ny: int, density: float) -> None:
    """The excess of [0, x] × [0, y] at each node of the grid."""
    for j in range(ny + 1):
        field[j] = 0.0
    for i in range(nx):
        row, before, after = counts[i * ny :], field[i * (ny + 1) + 1 :], field[(i + 1) * (ny + 1) :]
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
        fullest = max(fullest, axis.live[i] * (excess + density * (axis.edges[i + 1] - axis.edges[i])))
    return fullest
