"""Half-planes. An edge cuts a triangle or a trapezium off the square, so masses are explicit."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from tailsets.families import ties
from tailsets.families.arrays import Array
from tailsets.families.base import BasicFamily
from tailsets.families.half_plane_search import area_below, worst_direction
from tailsets.jit import kernel

# The edge returned passes this far from the points that define it, so rounding cannot move them.
_NUDGE = 1e-14


class HalfPlanes(BasicFamily):
    """The parts of the unit square with x cos(angle) + y sin(angle) ≤ offset."""

    dimension = 2
    vc_dimension = 3
    parameters = ("angle", "offset")
    closed_under_complement = True

    def mass(self, sets: Array) -> Array:
        t, origin, length = _frame(sets[:, 0])
        return _areas(t, (sets[:, 1] - origin) / length)

    def contains(self, sets: Array, points: Array) -> Array:
        angle, offset = sets[:, :1], sets[:, 1:2]
        return np.cos(angle) * points[:, 0] + np.sin(angle) * points[:, 1] <= offset

    def net(self, steps: int) -> Array:
        # Turning an edge by an angle moves a quarter of that much mass, so a turn has 1.6 · steps angles.
        angles = np.linspace(0, 2 * np.pi, 4 * max(1, round(0.4 * steps)), endpoint=False)
        masses = self.max_mass * np.linspace(0, 1, ties.floor(self.max_mass * steps) + 2)[1:]
        return _sets(angles.repeat(len(masses)), np.tile(masses, len(angles)))

    def with_mass(self, mass: float, count: int) -> Array:
        return _sets(np.linspace(0, 2 * np.pi, count, endpoint=False), np.full(count, mass))

    def witnesses(self, points: Array) -> Array:
        # Just either side of each direction where two points swap order, or a point's level turns.
        i, j = np.triu_indices(len(points), 1)
        swaps = np.arctan2(points[i, 0] - points[j, 0], points[j, 1] - points[i, 1])
        corners = np.array([[0, 0], [1, 0], [0, 1], [1, 1]])
        x, y = (points - corners[:, None]).reshape(-1, 2).T
        turns = np.arctan2(np.copysign(x, y), np.copysign(y, x))
        angles = np.concatenate(
            [swaps + shift for shift in (-1e-9, 1e-9, np.pi - 1e-9, np.pi + 1e-9)] + [turns]
        )
        offsets = np.column_stack([np.cos(angles), np.sin(angles)]) @ points.T + _NUDGE
        return np.vstack([np.column_stack([angles.repeat(len(points)), offsets.ravel()]), [0, -1]])

    def counter(self, sets: Array) -> Callable[[Array], Array]:
        order = np.lexsort((sets[:, 1], sets[:, 0]))
        angles, firsts = np.unique(sets[order, 0], return_index=True)
        runs, offsets, back = np.append(firsts, len(sets)), sets[order, 1], order.argsort()
        return lambda points: _counts(angles, runs, offsets, points)[back]

    def worst(self, points: Array, sign: int, beyond: float) -> tuple[float, ArrayLike]:
        # A deficit is the excess of the opposite half-plane.
        least, most = (0.0, self.max_mass) if sign > 0 else (1 - self.max_mass, 1.0)
        excess, corner, t, mass = worst_direction(points, least, most, len(points) * max(beyond, 0.0))
        angle = np.arctan2(-t if int(corner) >> 1 else t, t - 1 if int(corner) & 1 else 1 - t)
        offset = _sets(np.array([angle]), np.array([mass]))[0, 1] + _NUDGE
        if sign < 0:
            angle, offset = angle + np.pi, -offset
        return excess / len(points), [angle % (2 * np.pi), offset]


def _frame(angles: Array) -> tuple[Array, Array, Array]:
    """The t of the normal (1 − t, t), and the least offset in the square and the range of offsets."""
    cos, sin = np.cos(angles), np.sin(angles)
    length = abs(cos) + abs(sin)
    return abs(sin) / length, np.minimum(cos, 0) + np.minimum(sin, 0), length


def _sets(angles: Array, masses: Array) -> Array:
    """The half-planes with these angles and masses, by inverting `area_below`."""
    t, origin, length = _frame(angles)
    short, corner = np.minimum(t, 1 - t), np.minimum(masses, 1 - masses).clip(0)
    triangle = np.sqrt(2 * short * (1 - short) * corner)
    near = np.where(triangle < short, triangle, corner * (1 - short) + short / 2)
    return np.column_stack([angles, origin + length * np.where(masses <= 0.5, near, 1 - near)])


@kernel
def _areas(t: Array, z: Array) -> Array:
    areas = np.empty(len(t))
    for i in range(len(t)):
        areas[i] = area_below(t[i], z[i])
    return areas


@kernel
def _counts(angles: Array, runs: Array, offsets: Array, points: Array) -> Array:
    """The points in each set. The sets of one angle are a run of rising offsets."""
    counts = np.zeros(len(offsets), dtype=np.int64)
    for run, angle in enumerate(angles):
        first, last = runs[run], runs[run + 1] - 1
        cos, sin = np.cos(angle), np.sin(angle)
        scale = (last - first) / max(offsets[last] - offsets[first], 1e-300)
        for point in range(len(points)):
            position = cos * points[point, 0] + sin * points[point, 1]
            # Offsets are nearly evenly spaced, so a guess is nearly right.
            place = first + int(min(max((position - offsets[first]) * scale + 1, 0), last - first))
            while place < last and offsets[place] < position:
                place += 1
            while place > first and offsets[place - 1] >= position:
                place -= 1
            if position <= offsets[place]:
                counts[place] += 1
        for place in range(first, last):
            counts[place + 1] += counts[place]
    return counts
