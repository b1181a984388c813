"""The worst box of a given sample, exactly.

Along y the best stretch takes one pass. Across x a best-first search halves the ranges of the two
sides, and bounds a range by the points of its widest strip and the width of its narrowest (the
reverse for a deficit).
"""

import heapq

import numpy as np

from tailsets.families import extents as kinds_of
from tailsets.families.arrays import Array
from tailsets.families.extents import Extent
from tailsets.families.ties import MASS_TOLERANCE
from tailsets.jit import kernel, routine

# A deficit is attained by an open box; the closed box returned stops this short of the points.
_NUDGE = 1e-14
WHOLE, FROM_ZERO, BETWEEN, AROUND = range(4)
_KINDS = (kinds_of.WHOLE, kinds_of.FROM_ZERO, kinds_of.BETWEEN, kinds_of.AROUND)


@routine
def _best_stretch(
    ys: Array, count: int, queue: Array, kind: int, sign: int, density: float, longest: float
) -> tuple[float, float, float]:
    """max sign · (points − density · length) over stretches no longer than `longest`, and its ends.

    `ys` holds 0, the `count` sorted points, then 1.
    """
    best, start, end = 0.0, 0.0, 0.0
    # The queue holds the starts within reach, the best one first.
    head, tail, passed = 0, 0, -1
    first = 0 if kind == FROM_ZERO or sign < 0 else 1
    for j in range(first, count + 1 + (sign < 0)):
        level = sign * (j - density * ys[j])
        if kind != FROM_ZERO or j == 0:
            while tail > head and sign * (queue[tail - 1] - density * ys[queue[tail - 1]]) >= level:
                tail -= 1
            queue[tail] = j
            tail += 1
        while tail > head and ys[j] - ys[queue[head]] > longest:
            head += 1
        if tail > head and (queue[head] < j or (sign > 0 and j > 0)):
            i = queue[head]
            # The origin is an end but not a point.
            points = j - i + sign - (sign > 0 and i == 0)
            value = sign * (points - density * (ys[j] - ys[i]))
            if value > best:
                best, start, end = value, ys[i], ys[j]
        if sign < 0:
            # A gap that is too long still holds a stretch of the greatest length.
            while passed + 1 < j and ys[j] - ys[passed + 1] > longest and (kind != FROM_ZERO or passed < 0):
                passed += 1
            if passed >= 0 and density * longest - (j - passed - 1) > best:
                best, start, end = density * longest - (j - passed - 1), ys[passed], ys[passed] + longest
            if j > 0 and kind != FROM_ZERO and density * min(ys[j] - ys[j - 1], longest) > best:
                start, end = ys[j - 1], min(ys[j], ys[j - 1] + longest)
                best = density * (end - start)
    return best, start, end


@kernel
def _search(
    xs: Array,
    ranks: Array,
    ys: Array,
    kinds: tuple[int, int],
    sign: int,
    n: int,
    max_mass: float,
    floor: float,
) -> tuple[float, ...]:
    """The greatest excess above `floor`, and its box. `xs` are the places for a side; `ranks` index them."""
    strip, queue = np.zeros(len(ys) + 2), np.empty(len(ys) + 2, dtype=np.int64)
    laps, last = 1 + (kinds[1] == AROUND), len(xs) - 1
    bound = max_mass + MASS_TOLERANCE * (sign > 0)
    ranges = [(0, last if kinds[0] == BETWEEN else 0, last if kinds[0] == WHOLE else 0, last)]
    heap = [(0.0, 0, ranges[0], 0.0, 0.0)][:0]
    while True:
        for a, b, c, d in ranges:
            low, high = (a, d) if sign > 0 else (b + 1, c - 1)
            width = max(xs[c] - xs[b], 0.0) if sign > 0 else xs[d] - xs[a]
            count = 0
            for point in range(len(ys)):
                strip[count + 1] = ys[point]
                count += (low <= ranks[point]) & (ranks[point] <= high)
            strip[count + 1] = laps
            # A closed arc of length 1 would count a point twice.
            longest = min(bound / width, 1 - 1e-9 * (laps - 1) * (sign > 0))
            value, start, end = _best_stretch(strip, count, queue, kinds[1], sign, n * width, longest)
            if value > floor and a <= d:
                heapq.heappush(heap, (-value, b - a + d - c, (a, b, c, d), start, end))
        if not heap:
            return 0.0, 0.0, 0.0, 0.0, 0.0
        value, size, (a, b, c, d), start, end = heapq.heappop(heap)
        if size == 0:
            return -value, xs[a], xs[d], start, end
        if b - a > d - c:
            ranges = [(a, (a + b) // 2, c, d), ((a + b) // 2 + 1, b, c, d)]
        else:
            ranges = [(a, b, c, (c + d) // 2), (a, b, (c + d) // 2 + 1, d)]


def worst_box(
    points: Array, extents: tuple[Extent, Extent], sign: int, max_mass: float, beyond: float
) -> tuple[float, Array]:
    """sup sign · (μₙ − μ), and the sides of its box."""
    n, kinds = len(points), tuple(map(_KINDS.index, extents))
    if kinds[0] == WHOLE:
        ys = np.sort(points[:, 0] % 1 if kinds[1] == AROUND else points[:, 0])
        ys = np.concatenate([ys, ys + 1]) if kinds[1] == AROUND else ys
        xs, ranks = np.array([0.0, 0.5, 1.0]), np.ones(len(ys), dtype=np.int32)
    else:
        order = points[:, 1].argsort()
        distinct, inverse = np.unique(points[order, 0], return_inverse=True)
        xs, ranks, ys = np.concatenate([[0], distinct, [1]]), inverse.astype(np.int32) + 1, points[order, 1]
    excess, *sides = _search(xs, ranks, ys, kinds, sign, n, max_mass, n * max(beyond, 0.0))
    box = np.array(sides)
    if sign < 0 and excess > 0:
        box += _NUDGE * np.array([1, -1, 1, -1])
    if kinds[1] == AROUND:
        # Rounding on the second lap must not push an end past its point.
        box[2:] = np.where(box[2:] > 1, box[2:] - 1 + sign * _NUDGE / 10 * np.array([-1, 1]), box[2:]).clip(0)
    return excess / n, box.reshape(2, 2)
