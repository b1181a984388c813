"""Which boxes of a grid could lead to a member that exceeds.

Two lines of x bound a strip. Along it the excess is a walk, and a box is a stretch of that walk.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir

from tailsets.families.arrays import Array
from tailsets.jit import inlined, instruction
from tailsets.tails.sampling.count_grid import Work


class Setting(NamedTuple):
    n: int
    steps: int
    density: float  # points expected in a unit cell
    target: float
    x_ends: int  # the most free ends that any piece has on each axis
    y_ends: int
    lean: int  # for quadrants: 1 if each member lies inside its sure bound's box, −1 if around it, else 0
    largest: float  # a cell that covers an axis
    smallest: float  # cells this narrow cannot change the answer
    safety: float
    net_slack: float  # what the net allows for chance, or 0 if it uses the sure bound
    discount: float  # for each point expected in the part of a box that breaks the bound on mass
    listing: bool


class Shape(NamedTuple):
    """One piece of the family."""

    x_ends: float
    y_ends: float
    y_kind: float
    sign: float  # −1 for complements
    most_area: float


class Window(NamedTuple):
    """Which stretches of a strip are promising: those within these limits, with an excess above `lowest`."""

    longest: float
    least_points: float
    most_points: float
    density: float
    lowest: float


@instruction
def _larger(context: Any, one: Any, other: Any) -> Any:
    """max, in the one form whose loops the compiler turns into vector instructions."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = args[0].type
        function = builder.module.declare_intrinsic(
            "llvm.maxnum", [kind], ir.FunctionType(kind, [kind, kind])
        )
        return builder.call(function, args, fastmath=("nnan", "nsz"))

    return one(one, other), build


@inlined
def _area(shape: Shape, width: float, height: float, inwards: float) -> float:
    """The area that is left when each free side moves in."""
    return max(width - shape.x_ends * inwards, 0.0) * max(height - shape.y_ends * inwards, 0.0)


@inlined
def sure_slack(shape: Shape, width: float, height: float, cell: float, density: float) -> float:
    """How much more excess a member can have than this grid box, if the box is its hull or its core."""
    return density * shape.sign * (width * height - _area(shape, width, height, shape.sign * cell))


@inlined
def floor(shape: Shape, setting: Setting, width: float, height: float) -> float:
    """The excess above which a net box is listed; ∞ for one more than a step past the bound on mass."""
    if _area(shape, width, height, 1.0) > shape.most_area:
        return np.inf
    if setting.net_slack:
        return setting.target - setting.net_slack
    slack = sure_slack(shape, width, height, 1.0, setting.density)
    if shape.sign < 0:
        slack = min(slack, setting.density * (shape.most_area - width * height))
    return setting.target - slack


@inlined
def _walk(work: Work, shape: Shape, ny: int, left: int, right: int) -> tuple[float, float]:
    """Fill in the walk of a strip. Returns its highest end and its lowest start."""
    before, after = work.field[left * (ny + 1) :], work.field[right * (ny + 1) :]
    top, depth = 0.0, 0.0
    for j in range(ny + 1):
        excess = shape.sign * (after[j] - before[j])
        work.walk[j], top, depth = excess, _larger(top, excess), _larger(depth, -excess)
    return top, -depth if shape.y_ends == 2 else 0.0


@inlined
def _too_far(walk: Array, ys: Array, window: Window, start: int, end: int) -> bool:
    length = ys[end] - ys[start]
    return (length > window.longest) | (
        window.density * length - walk[end] + walk[start] >= window.most_points
    )


@inlined
def _too_near(walk: Array, ys: Array, window: Window, start: int, end: int) -> bool:
    points = window.density * (ys[end] - ys[start]) + walk[end] - walk[start]
    return (end < start) | (points <= window.least_points)


@inlined
def _sweep(work: Work, ys: Array, window: Window, own: Array, partners: Array, forward: bool) -> float:
    """Touch each line of `own` that starts (or ends) a promising stretch. Returns the greatest excess.

    The partners within reach are a window that only moves on, so its best is seldom sought anew.
    """
    walk, sign = work.walk, 1.0 if forward else -1.0
    first, stop, best, level, greatest = 0, 0, -1, -np.inf, -np.inf
    for line in own:
        for partner in partners[stop:]:
            if (
                _too_far(walk, ys, window, line, partner) & (partner > line)
                if forward
                else _too_near(walk, ys, window, partner, line)
            ):
                break
            if sign * walk[partner] >= level:
                best, level = stop, sign * walk[partner]
            stop += 1
        for partner in partners[first:stop]:
            if not (
                _too_near(walk, ys, window, line, partner)
                if forward
                else _too_far(walk, ys, window, partner, line)
            ):
                break
            first += 1
        if best < first:
            level = -np.inf
            for index in range(first, stop):
                if sign * walk[partners[index]] >= level:
                    best, level = index, sign * walk[partners[index]]
        work.y.touched[line] |= level - sign * walk[line] > window.lowest
        greatest = max(greatest, level - sign * walk[line])
    return greatest


@inlined
def _sweep_from_zero(work: Work, ys: Array, window: Window, lines: int, taper: float) -> float:
    """The same with one start. Each unit that a stretch is shorter takes `taper` from its slack."""
    greatest = -np.inf
    for end in range(lines):
        within = work.walk[end] > window.lowest + taper * (window.longest - ys[end])
        within &= not (_too_far(work.walk, ys, window, 0, end) | _too_near(work.walk, ys, window, 0, end))
        work.y.touched[end] |= within
        greatest = _larger(greatest, work.walk[end] if within else -np.inf)
    return greatest


@inlined
def _any_untouched(walk: Array, touched: Array, lines: int, low: float, high: float) -> bool:
    untouched = 0
    for j in range(lines):
        untouched += ((walk[j] < low) | (walk[j] > high)) & (not touched[j])
    return untouched > 0


@inlined
def _above(walk: Array, lines: int, sign: float, level: float, out: Array) -> int:
    found = 0
    for j in range(lines):
        out[np.uint64(found)] = j
        found += sign * walk[j] > level
    return found


@inlined
def _judge(
    work: Work,
    setting: Setting,
    shape: Shape,
    width: float,
    window: Window,
    starts: Array,
    ends: Array,
    top: float,
    lists: bool,
    listed: int,
) -> tuple[bool, int]:
    """Whether a box of this strip exceeds. If `lists`, enter those above their floor."""
    ys, walk, exceeds, first = work.y.edges, work.walk, False, 0
    for start in starts:
        while first < len(ends) and ends[first] < start:
            first += 1
        if not lists and (exceeds or top - walk[start] <= setting.target):
            continue
        for end in ends[first:]:
            height, excess = ys[end] - ys[start], walk[end] - walk[start]
            if height > window.longest:
                break
            surplus = max(width * height - shape.most_area, 0.0) * setting.density
            # A complement can shrink its box to the bound; a box that shrinks may lose points.
            exceeds |= (excess - surplus > setting.target) & ((surplus == 0) | (shape.sign < 0))
            entry = np.uint64(min(listed, len(work.excess) - 1))
            work.excess[entry], work.discount[entry] = excess, surplus * setting.discount
            listed += lists and excess > floor(shape, setting, width, height)
    return exceeds, listed


@inlined
def scan(
    work: Work, setting: Setting, shape: Shape, nx: int, ny: int, cell: float, slack: float, listed: int
) -> tuple[bool, int]:
    """Touch the lines of every promising grid box, and at the net's level list the boxes above their floor.

    `slack` is the allowance for chance, or 0 to use the sure bound. Returns whether a member exceeds,
    and the new number of entries.
    """
    xs, ys, walk = work.x.edges, work.y.edges, work.walk
    target, density, steps = setting.target, setting.density, setting.steps
    lists = setting.listing and cell == 1
    reach = cell + 1 if setting.listing and cell > 1 and slack > 0 else cell
    around, anchored, exceeds = shape.y_kind == 1, shape.y_ends == 1, False
    # However a box is resized, an excess needs so many points and a deficit allows so many. Without these
    # limits, a tie with the target would be split for ever.
    least_points = target if shape.sign > 0 and slack == 0 else -np.inf
    most_points = density * shape.most_area - target if shape.sign < 0 and slack == 0 else np.inf
    # A strip gains no more than a column's own best stretch when the column joins it.
    for i in range(nx if shape.x_ends == 2 else 0):
        top, bottom = _walk(work, shape, ny, i, i + 1)
        work.gains[i + 1] = top - bottom
    for left in range(nx + 1 if shape.x_ends == 2 else 1):
        ceiling = np.inf
        for right in range(left if shape.x_ends else nx, nx + 1):
            width = xs[right] - xs[left]
            narrowest = max(width - shape.x_ends * reach, 0.0)
            longest = min(shape.most_area / narrowest + shape.y_ends * reach, steps)
            lowest = target - (slack or sure_slack(shape, width, longest, cell, density))
            ceiling += work.gains[right] if shape.x_ends == 2 else np.inf
            if ceiling <= lowest:
                continue
            top, bottom = _walk(work, shape, ny, left, right)
            ceiling = top - bottom
            if ceiling <= lowest:
                continue
            # Most strips of a rectangle can only touch lines that other strips have touched.
            known = work.x.touched[left] & work.x.touched[right] & (ceiling <= target) & (not lists)
            if known and not _any_untouched(walk, work.y.touched, ny + 1, top - lowest, bottom + lowest):
                continue
            window = Window(longest + 1e-9 * cell, least_points, most_points, density * width, lowest)
            if anchored:
                taper = density * min(width, shape.x_ends * cell) * (slack == 0)
                greatest = _sweep_from_zero(work, ys, window, ny + 1, taper)
                work.x.touched[right] |= greatest > lowest
                if greatest <= (lowest if lists else target):
                    continue
            # On a circle, a second lap of ends follows the first.
            for j in range(1, ny * around):
                walk[ny + j], ys[ny + j] = walk[j], ys[j] + steps
            lines = 1 if anchored else ny + (not around)
            starts = work.starts[: _above(walk, lines, -1.0, lowest - top, work.starts)]
            ends = work.ends[: _above(walk, 2 * ny if around else ny + 1, 1.0, lowest + bottom, work.ends)]
            if not anchored:
                greatest = _sweep(work, ys, window, starts, ends, True)
                if greatest <= lowest:
                    continue
                _sweep(work, ys, window, ends, starts, False)
                work.x.touched[left] = work.x.touched[right] = True
            if lists or (greatest > target and not exceeds):
                beaten, listed = _judge(work, setting, shape, width, window, starts, ends, top, lists, listed)
                exceeds |= beaten
    for j in range(ny * around):
        work.y.touched[j] |= work.y.touched[ny + j]
        work.y.touched[ny + j] = j == 0 and work.y.touched[0]
    return exceeds, listed
