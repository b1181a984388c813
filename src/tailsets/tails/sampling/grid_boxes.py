"""One pass over the boxes of a grid, strip by strip.

A box is *promising* if its excess is within the slack of the target, so that a member next to it may
exceed. The pass touches the lines of the promising boxes, sees whether one of them exceeds already, and at
the net's level lists them. Most strips are passed over: no stretch rises further than the walk's whole
range, and a column that joins a strip adds no more than its own range.
"""

from typing import NamedTuple

import numpy as np

from tailsets.families.arrays import Array
from tailsets.jit import inlined, raised
from tailsets.stopping import Flag
from tailsets.tails.sampling.count_grid import CountGrid
from tailsets.tails.sampling.grid_bounds import GridPiece, GridQuestion, Level, floor, sure_slack, surplus
from tailsets.tails.sampling.stretches import (
    Walk,
    Window,
    add_second_lap,
    any_untouched,
    fold_second_lap,
    larger,
    lines_beyond,
    touch_from_zero,
    touch_paired,
)


class StripMemory(NamedTuple):
    heights: Array  # of the walk along the present strip
    column_ranges: Array  # the range of the walk along the column that ends at each line of x
    starts: Array
    ends: Array

    @classmethod
    def with_room(cls, cells: int) -> "StripMemory":
        return cls(*(np.zeros(2 * cells, dtype=kind) for kind in (float, float, np.uint32, np.uint32)))


class Listing(NamedTuple):
    """The net boxes above their floor. Once it is full, the last entry is overwritten."""

    excess: Array
    discount: Array


class _Strip(NamedTuple):
    width: float
    top: float  # the walk's highest end
    bottom: float  # and its lowest start
    window: Window


@inlined
def _window(question: GridQuestion, piece: GridPiece, level: Level, width: float) -> Window:
    """The promising stretches of a strip of this width."""
    target, density, cell = question.target, question.density, level.cell
    # A side may move by a cell to reach a member and, while the net is still to come, by one of its steps.
    reach = cell + 1 if question.listing and cell > 1 and level.by_chance else cell
    narrowest = max(width - piece.x_ends * reach, 0.0)
    longest = min(piece.most_area / narrowest + piece.y_ends * reach, question.steps)
    slack = level.slack if level.by_chance else sure_slack(piece, width, longest, cell, density)
    # However a box is resized, an excess needs so many points and a deficit allows so many. Without these
    # limits, a tie with the target would be split for ever.
    least_points = target if piece.sign > 0 and not level.by_chance else -np.inf
    most_points = density * piece.most_area - target if piece.sign < 0 and not level.by_chance else np.inf
    return Window(target - slack, longest + 1e-9 * cell, least_points, most_points, density * width)


@inlined
def _fill_walk(
    grid: CountGrid, walk: Walk, piece: GridPiece, ny: int, left: int, right: int
) -> tuple[float, float]:
    """The walk between two lines of x. Returns its highest end and its lowest start."""
    before, after = grid.excess_below[left * (ny + 1) :], grid.excess_below[right * (ny + 1) :]
    top, depth = 0.0, 0.0
    for j in range(ny + 1):
        height = piece.sign * (after[j] - before[j])
        walk.heights[j], top, depth = height, larger(top, height), larger(depth, -height)
    return top, -depth if piece.y_ends == 2 else 0.0


@inlined
def _find_candidates(
    memory: StripMemory, walk: Walk, piece: GridPiece, ny: int, strip: _Strip
) -> tuple[int, int]:
    """Note the lines low enough to start a promising stretch, and high enough to end one. Counts them."""
    starts, ends = ny + 1 if piece.y_ends == 2 else 1, ny + 1
    if piece.laps == 2:
        starts, ends = ny, 2 * ny
    return (
        lines_beyond(walk, starts, -1.0, strip.window.lowest - strip.top, memory.starts),
        lines_beyond(walk, ends, 1.0, strip.window.lowest + strip.bottom, memory.ends),
    )


@inlined
def _touch_ys(
    memory: StripMemory, walk: Walk, question: GridQuestion, piece: GridPiece, level: Level, strip: _Strip
) -> float:
    """Touch the lines of y of the strip's promising boxes. Returns their greatest excess."""
    if piece.y_ends == 1:
        # A shorter box has a shorter side along which the sure bound must allow for points.
        taper = 0.0 if level.by_chance else question.density * min(strip.width, piece.x_ends * level.cell)
        return touch_from_zero(walk, strip.window, level.ny + 1, taper)
    if piece.laps == 2:
        add_second_lap(walk, level.ny, question.steps)
    low, high = _find_candidates(memory, walk, piece, level.ny, strip)
    starts, ends = memory.starts[:low], memory.ends[:high]
    greatest = touch_paired(walk, strip.window, starts, ends, True)
    if greatest > strip.window.lowest:
        touch_paired(walk, strip.window, ends, starts, False)
    return greatest


@inlined
def _any_exceeds(
    walk: Walk, question: GridQuestion, piece: GridPiece, strip: _Strip, starts: Array, ends: Array
) -> bool:
    """Whether a box of the strip is a member that exceeds, or can be shrunk to one."""
    first = 0
    for start in starts:
        while first < len(ends) and ends[first] < start:
            first += 1
        if strip.top - walk.heights[start] <= question.target:
            continue
        for end in ends[first:]:
            height, excess = walk.ys[end] - walk.ys[start], walk.heights[end] - walk.heights[start]
            if height > strip.window.longest:
                break
            too_much = surplus(question, piece, strip.width, height)
            # Shrinking to the bound costs a deficit at most the surplus, but may cost an excess any points.
            if excess - too_much > question.target and (too_much == 0 or piece.sign < 0):
                return True
    return False


@inlined
def _list_boxes(
    walk: Walk,
    question: GridQuestion,
    piece: GridPiece,
    strip: _Strip,
    starts: Array,
    ends: Array,
    listing: Listing,
    listed: int,
) -> int:
    """Enter the strip's boxes that are above their floor. Returns the new number of entries."""
    first = 0
    for start in starts:
        while first < len(ends) and ends[first] < start:
            first += 1
        for end in ends[first:]:
            height, excess = walk.ys[end] - walk.ys[start], walk.heights[end] - walk.heights[start]
            if height > strip.window.longest:
                break
            entry = np.uint64(min(listed, len(listing.excess) - 1))
            listing.excess[entry] = excess
            listing.discount[entry] = question.discount * surplus(question, piece, strip.width, height)
            if excess > floor(question, piece, strip.width, height):
                listed += 1
    return listed


@inlined
def _touches_nothing_new(grid: CountGrid, walk: Walk, ny: int, left: int, right: int, strip: _Strip) -> bool:
    """Most strips of a rectangle could only touch lines that other strips have touched."""
    if not (grid.x.touched[left] & grid.x.touched[right]):
        return False
    return not any_untouched(
        walk, ny + 1, strip.top - strip.window.lowest, strip.bottom + strip.window.lowest
    )


@inlined
def _find_column_ranges(
    grid: CountGrid, memory: StripMemory, walk: Walk, piece: GridPiece, level: Level
) -> None:
    for right in range(1, level.nx + 1):
        top, bottom = _fill_walk(grid, walk, piece, level.ny, right - 1, right)
        memory.column_ranges[right] = top - bottom


@inlined
def scan(
    stop: Flag,
    grid: CountGrid,
    memory: StripMemory,
    question: GridQuestion,
    piece: GridPiece,
    level: Level,
    listing: Listing,
    listed: int,
) -> tuple[bool, int]:
    """The pass for one piece. Returns whether a member exceeds, and the new number of entries."""
    walk, nx, ny = Walk(grid.y.edges, memory.heights, grid.y.touched), level.nx, level.ny
    lists, left_moves, exceeds = question.listing and level.cell == 1, piece.x_ends == 2, False
    if left_moves:
        _find_column_ranges(grid, memory, walk, piece, level)
    for left in range(nx + 1 if left_moves else 1):
        if raised(stop):
            break
        ceiling = np.inf  # on the excess of any stretch of the strip
        for right in range(left if piece.x_ends > 0 else nx, nx + 1):
            width = grid.x.edges[right] - grid.x.edges[left]
            window = _window(question, piece, level, width)
            ceiling += memory.column_ranges[right] if left_moves else np.inf
            if ceiling <= window.lowest:
                continue
            top, bottom = _fill_walk(grid, walk, piece, ny, left, right)
            strip, ceiling = _Strip(width, top, bottom, window), top - bottom
            only_touches = ceiling <= question.target and not lists
            if ceiling <= window.lowest or (
                only_touches and _touches_nothing_new(grid, walk, ny, left, right, strip)
            ):
                continue
            greatest = _touch_ys(memory, walk, question, piece, level, strip)
            if greatest <= window.lowest:
                continue
            grid.x.touched[left] |= left_moves
            grid.x.touched[right] = True
            may_exceed = greatest > question.target and not exceeds
            if may_exceed or lists:
                low, high = _find_candidates(memory, walk, piece, ny, strip)
                starts, ends = memory.starts[:low], memory.ends[:high]
                if may_exceed:
                    exceeds = _any_exceeds(walk, question, piece, strip, starts, ends)
                if lists:
                    listed = _list_boxes(walk, question, piece, strip, starts, ends, listing, listed)
    if piece.laps == 2:
        fold_second_lap(walk.touched, ny)
    return exceeds, listed
