"""Decide "sup > ε" for boxes from counts alone, at a cost that does not grow with n.

A member lies between boxes of a grid, so their excesses bound its own. Each level drops the grid
lines that no promising box touches, and halves the cells beside the others by binomial draws. The
level with cells one step wide is the net; levels go on until a box exceeds or none can.
"""

from tailsets.families.arrays import Array
from tailsets.jit import inlined, kernel, raised
from tailsets.stopping import Flag
from tailsets.tails.sampling.count_grid import CountGrid, accumulate, cut, place, refine, retire
from tailsets.tails.sampling.grid_bounds import GridPiece, GridQuestion, Level, level_of
from tailsets.tails.sampling.grid_boxes import Listing, StripMemory, scan

FINISHED, NEEDS_CELLS, NEEDS_ENTRIES = range(3)
_EXCEEDS, _FALLS_SHORT = 3, 4
# With fewer cells on an axis nearly every box is promising, so a pass would drop nothing.
_LEAST_CELLS_SCANNED = 8


@inlined
def _retire(grid: CountGrid, question: GridQuestion, level: Level) -> bool:
    """Whether live cells are left on both axes. By chance, a side may move either way."""
    before, after = question.keeps_before or level.by_chance, question.keeps_after or level.by_chance
    x_alive = retire(grid.x, level.nx, before, after)
    y_alive = retire(grid.y, level.ny, before, after)
    return x_alive and y_alive


@inlined
def _zoom(
    stop: Flag,
    stream: Array,
    grid: CountGrid,
    memory: StripMemory,
    question: GridQuestion,
    pieces: Array,
    nx: int,
    ny: int,
    listing: Listing,
    listed: int,
) -> tuple[int, int]:
    """Refine one sample until it is settled. Returns the outcome, and the new number of entries."""
    cell, found, counts, transposed = question.widest_cell, False, grid.counts, grid.transposed
    while cell > question.narrowest_cell and not raised(stop):
        # A level can double the cells, and a circle has two laps.
        if 4 * max(nx, ny) >= len(grid.y.edges):
            return NEEDS_CELLS, listed
        cell /= 2
        ny = refine(stream, counts, transposed, grid.y, grid.splits, grid.occupied, ny, nx, cell)
        if question.x_ends > 0:
            nx = refine(stream, transposed, counts, grid.x, grid.splits, grid.occupied, nx, ny, cell)
        else:
            counts, transposed = transposed, counts
        if cell > max(question.steps / _LEAST_CELLS_SCANNED, 1.0):
            continue
        accumulate(grid, counts, nx, ny, question.density)
        level = level_of(grid, question, nx, ny, cell)
        for row in pieces:
            piece = GridPiece(row[0], row[1], row[2], row[3], row[4])
            exceeds, listed = scan(stop, grid, memory, question, piece, level, listing, listed)
            found |= exceeds
        net_is_to_come = question.listing and cell > 1
        if not _retire(grid, question, level) or (found and not net_is_to_come):
            break
    return _EXCEEDS if found else _FALLS_SHORT, listed


@kernel
def survey(
    stop: Flag,
    stream: Array,
    grid: CountGrid,
    memory: StripMemory,
    question: GridQuestion,
    pieces: Array,
    boxes: Array,
    inside: Array,
    listing: Listing,
    exceeds: Array,
    starts: Array,
) -> int:
    """For each box (left, right, bottom, top), test a sample with `inside` points in it.

    Fills in which samples exceed and where their entries start. Returns FINISHED, or what the memory lacks.
    """
    steps = float(question.steps)
    for draw in range(len(boxes)):
        box = boxes[draw]
        nx = cut(grid.x, steps if question.x_ends > 0 else 1.0, box[0], box[1])
        ny = cut(grid.y, steps, box[2], box[3])
        place(stream, grid, nx, ny, box, inside[draw], question.n)
        outcome, listed = _zoom(stop, stream, grid, memory, question, pieces, nx, ny, listing, starts[draw])
        if outcome == NEEDS_CELLS:
            return NEEDS_CELLS
        exceeds[draw] = outcome == _EXCEEDS
        starts[draw + 1] = listed if exceeds[draw] else starts[draw]
        if starts[draw + 1] >= len(listing.excess):
            return NEEDS_ENTRIES
    return FINISHED
