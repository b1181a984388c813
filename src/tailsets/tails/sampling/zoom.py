"""Decide "sup > ε" for boxes from counts alone, at a cost that does not grow with n.

A member lies between boxes of a grid, so their excesses bound its own. Each level drops the grid
lines that no promising box touches, and halves the cells beside the others by binomial draws. The
level with cells one step wide is the net; levels go on until a box exceeds or none can.
"""

import math

from tailsets.families.arrays import Array
from tailsets.jit import inlined, kernel
from tailsets.tails.sampling.count_grid import Work, accumulate, cut, fullest_strip, place, refine, retire
from tailsets.tails.sampling.grid_boxes import Setting, Shape, scan

# The k points left undecided between grid boxes lift a box above the best of them by more than
# √(safety · k) with a chance of order exp(−2 · safety), by the Dvoretzky–Kiefer–Wolfowitz inequality.
# By the number of free sides, as more sides have more ways to do it.
SAFETY = {1: 4.5, 2: 6.0, 4: 6.0}
# The sure bound is worked out for the largest box, and a typical box needs this share of it.
SURE_SHARE = 0.8
FINISHED, MISS, NEEDS_CELLS, NEEDS_ENTRIES = 0, -1, -2, -3


@inlined
def _slack(work: Work, setting: Setting, nx: int, ny: int, cell: float) -> float:
    """The allowance for chance at this level, or 0 where the sure bound is the tighter one."""
    density = setting.n / setting.steps
    sure = density * (setting.x_ends + setting.y_ends) * cell
    if setting.listing and cell == 1:
        return setting.net_slack
    if sure < setting.safety:
        return 0.0
    undecided = setting.y_ends * fullest_strip(work.y, ny, work.field[nx * (ny + 1) :], 1, density)
    if setting.x_ends:
        undecided += setting.x_ends * fullest_strip(work.x, nx, work.field[ny:], ny + 1, density)
    slack = math.sqrt(setting.safety * max(undecided, 1.0))
    if setting.listing and cell > 1:
        # Above the net, the net sets that carry weight must not be dropped either.
        if setting.net_slack > 0:
            return math.sqrt(slack**2 + setting.net_slack**2)
        slack += sure / cell
    return slack if slack < SURE_SHARE * sure else 0.0


@inlined
def _test(
    stream: Array, work: Work, setting: Setting, shapes: Array, box: Array, inside: int, listed: int
) -> int:
    """Zoom in on one sample. Returns the new number of entries if it exceeds, else MISS or NEEDS_CELLS."""
    x, y, steps = work.x, work.y, float(setting.steps)
    nx, ny = cut(x, steps if setting.x_ends else 1.0, box[0], box[1]), cut(y, steps, box[2], box[3])
    place(stream, work.counts, x.edges, y.edges, nx, ny, box, inside, setting.n)
    cell, found, counts, turned = setting.largest, False, work.counts, work.turned
    while cell > setting.smallest and not (found and (cell <= 1 or not setting.listing)):
        if 4 * max(nx, ny) >= len(y.edges):
            return NEEDS_CELLS
        cell /= 2
        ny = refine(stream, counts, turned, y, work.plan, ny, nx, cell)
        if setting.x_ends:
            nx = refine(stream, turned, counts, x, work.plan, nx, ny, cell)
        else:
            counts, turned = turned, counts
        if cell > max(steps / 8, 1.0):
            continue
        accumulate(counts, work.field, x.edges, y.edges, nx, ny, setting.density)
        slack = _slack(work, setting, nx, ny, cell)
        for row in shapes:
            shape = Shape(row[0], row[1], row[2], row[3], row[4])
            beaten, listed = scan(work, setting, shape, nx, ny, cell, slack, listed)
            found |= beaten
        lean = setting.lean * (slack == 0)
        if not (retire(x, nx, lean) & retire(y, ny, lean)):
            break
    return listed if found else MISS


@kernel
def survey(
    stream: Array,
    work: Work,
    setting: Setting,
    shapes: Array,
    boxes: Array,
    inside: Array,
    exceeds: Array,
    starts: Array,
) -> int:
    """For each box (left, right, bottom, top), test a sample with `inside` points in it.

    Fills in which samples exceed and where their entries start; returning arrays would turn Ctrl-C into a
    SystemError. Returns FINISHED, or what the workspace lacks.
    """
    for draw in range(len(boxes)):
        listed = _test(stream, work, setting, shapes, boxes[draw], inside[draw], starts[draw])
        if listed == NEEDS_CELLS or listed >= len(work.excess):
            return NEEDS_CELLS if listed < 0 else NEEDS_ENTRIES
        exceeds[draw], starts[draw + 1] = listed != MISS, max(listed, starts[draw])
    return FINISHED
