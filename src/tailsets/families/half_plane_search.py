"""The worst half-plane of a given sample.

For a direction, a point's *level* is the area of the half-plane whose edge passes through it, and the
problem is that of half-lines. A best-first search halves ranges of directions. It bounds a range by
each point's lowest level in it, and keeps only the points whose level may still matter. So lines
through one point and through two need no separate cases.

The square is reflected so that the normal is (1 − t, t), with t in [0, 1].
"""

import heapq
from typing import Any

import numpy as np

from tailsets.families.arrays import Array
from tailsets.families.best_first import BY_BOUND, FEW_POINTS, next_tier
from tailsets.families.ties import MASS_TOLERANCE, WHOLE_TOLERANCE
from tailsets.jit import inlined, kernel, raised, routine
from tailsets.stopping import Flag, watching

# For each corner. A wider range of directions is seldom ruled out, so bounding it would be wasted.
_FIRST_RANGES = 4
# A crowded heap: the points that its branches keep take about 270 MB. A branch itself weighs as 16 points.
_MOST_KEPT, _BRANCH_WEIGHT = 2**24, 16


@inlined
def area_below(t: float, z: float) -> float:
    """The area of {(1 − t)x + ty ≤ z} in the unit square."""
    short = min(t, 1 - t)
    near = max(min(z, 1 - z), 0.0)
    corner = near * near / (2 * short * (1 - short)) if near < short else (near - short / 2) / (1 - short)
    return corner if z <= 0.5 else 1 - corner


@inlined
def _level_range(x: float, y: float, first: float, last: float) -> tuple[float, float]:
    """A level turns only where the point bisects the long side of a corner triangle."""
    one, other = area_below(first, x + first * (y - x)), area_below(last, x + last * (y - x))
    low, high = min(one, other), max(one, other)
    if (max(x, y) <= 0.5) & (first * (x + y) <= x) & (x <= last * (x + y)):
        low = 2 * x * y
    if (min(x, y) >= 0.5) & (first * (2 - x - y) <= 1 - x) & (1 - x <= last * (2 - x - y)):
        high = 1 - 2 * (1 - x) * (1 - y)
    return low, high


@routine
def _buckets(levels: Array, least: float, width: float, buckets: int) -> tuple[Array, Array]:
    """The bucket of each level, and their sizes. Bucket 0 is up to `least`, and one more follows the last."""
    sizes = np.zeros(buckets + 2, dtype=np.int64)
    places = np.empty(len(levels), dtype=np.int64)
    for i in range(len(levels)):
        places[i] = 0 if levels[i] <= least else int(min((levels[i] - least) / width, buckets)) + 1
        sizes[places[i]] += 1
    return places, sizes


@routine
def _best_mass(levels: Array, base: int, n: int, least: float, most: float, best: float) -> tuple[float, ...]:
    """max of count − n · mass over masses in [least, most], its mass, and the masses that may beat `best`.

    `base` points lie below all these levels. Only the buckets that could hold the maximum are sorted.
    """
    buckets = len(levels) // 2 + 1
    width = (most - least + 2 * MASS_TOLERANCE) / buckets
    places, sizes = _buckets(levels, least, width, buckets)
    below = base + np.cumsum(sizes)
    # The excess at the end of a bucket is attained, and within a bucket it is at most its `ceiling`.
    attained = max(best, below[0] - n * least)
    for place in range(1, buckets):
        attained = max(attained, below[place] - n * (least + place * width) - WHOLE_TOLERANCE)
    wanted = np.zeros(buckets + 2, dtype=np.bool_)
    low, high = np.inf, -np.inf
    if below[0] - n * least > best:
        low, high = least, least
    for place in range(1, buckets + 1):
        start = least + (place - 1) * width
        ceiling = below[place] - n * start
        wanted[place] = ceiling > attained
        if ceiling > best:
            low, high = min(low, start), max(high, start + min((ceiling - best) / n, width))
    value, mass = below[0] - n * least, least
    chosen = np.flatnonzero(wanted[places])
    previous, count = 0, 0
    for i in chosen[np.argsort(levels[chosen])]:
        count = count + 1 if places[i] == previous else below[places[i] - 1] + 1
        previous = places[i]
        if levels[i] <= most + MASS_TOLERANCE and count - n * levels[i] > value:
            value, mass = count - n * levels[i], levels[i]
    return value, mass, low, min(high, most)


def worst_direction(points: Array, least: float, most: float, floor: float) -> tuple[float, ...]:
    """The greatest excess above `floor` among masses in [least, most]: (excess, corner, t, mass).

    Bit 0 of the corner reflects x, and bit 1 reflects y.
    """
    return watching(_search, points, least, most, floor, _MOST_KEPT, brief=len(points) <= FEW_POINTS)


@kernel
def _search(
    stop: Flag, points: Array, least: float, most: float, floor: float, most_kept: int
) -> tuple[float, ...]:
    n = len(points)
    best, found = floor, (0.0, 0.0, 0.0, 1.0 if least > 0 else 0.0)
    # A little finer than the margin within which excesses tie.
    precision = 1e-11 + n * 1e-14
    pending = []
    for corner in range(4):
        x, y = np.abs((corner & 1) - points[:, 0]), np.abs((corner >> 1) - points[:, 1])
        for part in range(_FIRST_RANGES):
            pending.append((corner, part / _FIRST_RANGES, (part + 1) / _FIRST_RANGES, x, y, 0, least, most))
    # The heap holds places in `waiting`, which are used again once they are `free`.
    waiting, free, heap = pending[:0], [0][:0], [(0, 0.0, 0, 0)][:0]
    tier, kept, pushed = BY_BOUND, 0, 0
    while not raised(stop):
        tier = next_tier(tier, kept > most_kept)
        for corner, first, last, x, y, base, low, high in pending:
            lows, highs = np.empty(len(x)), np.empty(len(x))
            for i in range(len(x)):
                lows[i], highs[i] = _level_range(x[i], y[i], first, last)
            bound, _, low, high = _best_mass(lows, base, n, low, high, best)
            if bound > best + precision:
                keep = np.flatnonzero((highs >= low) & (lows <= high + MASS_TOLERANCE))
                surely_inside = base + int(np.count_nonzero(highs < low))
                place = _store(
                    waiting, free, (corner, first, last, x[keep], y[keep], surely_inside, low, high)
                )
                heapq.heappush(heap, (tier, -bound, pushed, place))
                kept, pushed = kept + len(keep) + _BRANCH_WEIGHT, pushed + 1
        pending = pending[:0]  # numba's `clear` would never free the arrays.
        if not heap:
            break
        tier, negated, _, index = heapq.heappop(heap)
        corner, first, last, x, y, base, low, high = waiting[index]
        waiting[index] = (corner, first, last, np.empty(0), np.empty(0), base, low, high)
        free.append(index)
        kept -= len(x) + _BRANCH_WEIGHT
        if -negated <= best + precision:
            if tier == BY_BOUND:
                break
            continue
        t, levels = (first + last) / 2, np.empty(len(x))
        for i in range(len(x)):
            levels[i] = area_below(t, x[i] + t * (y[i] - x[i]))
        value, mass, _, _ = _best_mass(levels, base, n, low, high, best)
        if value > best:
            best, found = value, (value, float(corner), t, mass)
        if last - first >= 1e-15:
            pending = [(corner, first, t, x, y, base, low, high), (corner, t, last, x, y, base, low, high)]
    return found


@routine
def _store(waiting: list[Any], free: list[int], branch: Any) -> int:
    if not free:
        waiting.append(branch)
        return len(waiting) - 1
    place = free.pop()
    waiting[place] = branch
    return place
