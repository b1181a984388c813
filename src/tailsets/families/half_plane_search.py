"""The worst half-plane of a given sample.

For a direction, a point's *level* is the area of the half-plane whose edge passes through it, and the
problem is that of half-lines. A best-first search halves ranges of directions. It bounds a range by
each point's lowest level in it, and keeps only the points whose level may still matter. So lines
through one point and through two need no separate cases.

The square is reflected so that the normal is (1 − t, t), with t in [0, 1].
"""

import heapq

import numpy as np

from tailsets.families.arrays import Array
from tailsets.families.ties import MASS_TOLERANCE
from tailsets.jit import inlined, kernel, routine

_FIRST_RANGES = 4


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
def _scan(levels: Array, base: int, n: int, least: float, most: float, best: float) -> tuple[float, ...]:
    """max of count − n · mass over masses in [least, most], its mass, and the masses that may beat `best`.

    Only the buckets of levels that could beat `best` are sorted, and they are few.
    """
    buckets = len(levels) // 2 + 1
    width = (most - least + 2 * MASS_TOLERANCE) / buckets
    sizes = np.zeros(buckets + 2, dtype=np.int64)
    places = np.empty(len(levels), dtype=np.int64)
    for i in range(len(levels)):
        places[i] = 0 if levels[i] <= least else int(min((levels[i] - least) / width, buckets)) + 1
        sizes[places[i]] += 1
    below = base + np.cumsum(sizes)
    floor = max(best, below[0] - n * least)
    for place in range(1, buckets):
        floor = max(floor, below[place] - n * (least + place * width) - 1e-6)
    wanted = np.zeros(buckets + 2, dtype=np.bool_)
    low, high = np.inf, -np.inf
    for place in range(buckets + 1):
        start = least + max(place - 1, 0) * width
        room = below[place] - n * start
        wanted[place] = room > floor
        if room > best:
            low, high = min(low, start), max(high, start + min((room - best) / n, width * (place > 0)))
    value, mass = below[0] - n * least, least
    chosen = np.flatnonzero(wanted[places] & (places > 0))
    previous, count = 0, 0
    for i in chosen[np.argsort(levels[chosen])]:
        count = count + 1 if places[i] == previous else below[places[i] - 1] + 1
        previous = places[i]
        if levels[i] <= most + MASS_TOLERANCE and count - n * levels[i] > value:
            value, mass = count - n * levels[i], levels[i]
    return value, mass, low, min(high, most)


@kernel
def worst_direction(points: Array, least: float, most: float, floor: float) -> tuple[float, ...]:
    """The greatest excess above `floor` among masses in [least, most]: (excess, corner, t, mass).

    Bit 0 of the corner reflects x, and bit 1 reflects y.
    """
    n = len(points)
    best, found = floor, (0.0, 0.0, 0.0, 1.0 if least > 0 else 0.0)
    precision = 1e-11 + n * 1e-14
    pending = []
    for corner in range(4):
        x, y = np.abs((corner & 1) - points[:, 0]), np.abs((corner >> 1) - points[:, 1])
        for part in range(_FIRST_RANGES):
            pending.append((corner, part / _FIRST_RANGES, (part + 1) / _FIRST_RANGES, x, y, 0, least, most))
    waiting, heap = pending[:0], [(0.0, 0)][:0]
    while True:
        for corner, first, last, x, y, base, low, high in pending:
            lows, highs = np.empty(len(x)), np.empty(len(x))
            for i in range(len(x)):
                lows[i], highs[i] = _level_range(x[i], y[i], first, last)
            bound, _, low, high = _scan(lows, base, n, low, high, best)
            if bound > best + precision:
                keep = np.flatnonzero((highs >= low) & (lows <= high + MASS_TOLERANCE))
                heapq.heappush(heap, (-bound, len(waiting)))
                waiting.append((corner, first, last, x[keep], y[keep], base + (highs < low).sum(), low, high))
        if not heap or -heap[0][0] <= best + precision:
            return found
        index = heapq.heappop(heap)[1]
        corner, first, last, x, y, base, low, high = waiting[index]
        waiting[index] = (corner, first, last, np.empty(0), np.empty(0), base, low, high)
        t, levels = (first + last) / 2, np.empty(len(x))
        for i in range(len(x)):
            levels[i] = area_below(t, x[i] + t * (y[i] - x[i]))
        value, mass, _, _ = _scan(levels, base, n, low, high, best)
        if value > best:
            best, found = value, (value, float(corner), t, mass)
        pending = [(corner, first, t, x, y, base, low, high), (corner, t, last, x, y, base, low, high)]
        if last - first < 1e-15:
            pending.clear()
