"""The set with the greatest excess in a sample, and how often chance alone gives as much."""

import hashlib
import math
import sys
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tailsets import checks
from tailsets.families.base import MASS_TOLERANCE, Family, Member
from tailsets.families.spaces import Array, Atoms, as_rows
from tailsets.families.ties import tie_margin
from tailsets.printing import format_probability
from tailsets.tails.localisation import critical_sets, sided
from tailsets.tails.null import ROUNDINGS, Reading, laws, rounding_step
from tailsets.tails.probability import Tail, answer, most_points
from tailsets.tails.question import Question
from tailsets.tails.sampling.net import TooFineError
from tailsets.tails.sampling.tally import Progress

# By the number of parameters. The search for the worst set grows like n, n^1.5 and n².
_MOST_ROWS = {1: 10**8, 2: 10**7}
_MOST_ROWS_OTHERWISE = 10**5


@dataclass(frozen=True)
class Scan:
    deviation: float
    worst_set: Member  # on the probability scale
    bounds: dict[str, float]  # its parameters, in the data's units where they are positions
    inside: Array = field(repr=False, compare=False)  # for each row
    side: str
    resolution: tuple[float, ...]  # the rounding step of each axis
    uniform: bool  # whether the null is, so that the probability scale only changes units
    tail: Tail  # P{sup ≥ deviation}

    n = property(lambda self: len(self.inside))
    observed = property(lambda self: int(self.inside.sum()))
    expected = property(lambda self: self.n * self.worst_set.mass)
    log_p = property(lambda self: self.tail.log_p)
    p = property(lambda self: self.tail.p)
    log_interval = property(lambda self: self.tail.log_interval)
    method = property(lambda self: self.tail.method)
    reliable = property(lambda self: self.tail.reliable)

    def __str__(self) -> str:
        p_value, low, high = map(format_probability, (self.log_p, *self.log_interval))
        how = {"exact": "exact", "bound": "an upper bound"}.get(self.method, f"95% interval {low} to {high}")
        lines = [
            f"Worst set: {self.worst_set.describe(self.bounds)}",
            f"{self.observed:,} of {self.n:,} points, where {self.expected:.6g} are expected",
            f"deviation {self.deviation:.6g}, p-value {p_value} ({how}); side: {self.side}",
        ]
        if not self.uniform:
            lines.append("Sets and their masses are those of the null's probability scale.")
        if any(self.resolution):
            steps = " and ".join(f"{step:g}" for step in self.resolution)
            lines.append(f"Values are taken as rounded to steps of {steps}, and the p-value is conservative.")
        return "\n  ".join(lines + [f"Unreliable: {self.tail.problem}"] * (not self.reliable))


class _Finding(NamedTuple):
    deviation: float
    worst_set: Member
    bounds: dict[str, float]
    inside: Array


def scan_test(
    family: Family,
    sample: ArrayLike,
    null: Any = None,
    rng: Any = 0,
    *,
    side: str = "upper",
    resolution: Any = None,
    rounding: Any = None,
    rel_error: float = 0.05,
    workers: int = 1,
    progress: Progress | None = None,
) -> Scan:
    """Find the set whose share of `sample` most exceeds its mass under `null`, and its p-value.

    `null` is a range (low, high) on which the law is uniform, a scipy.stats distribution, or a list with
    one of these for each independent axis; the default is the range (0, 1). Sets are those of the
    probability scale, on which the null is uniform. `resolution` is the step to which values were rounded,
    one number or one an axis, and 0 if they were not. By default, ties or whole numbers reveal it.
    `rounding` is "down", "up" or "nearest", likewise; by default the least significant of them stands.
    """
    sets, generator = sided(family, side), checks.generator(rng)
    points = as_rows(sample, sets.space.dimension)
    n = len(points)
    limit = min(_MOST_ROWS.get(sets.freedom, _MOST_ROWS_OTHERWISE), most_points(sets))
    checks.whole(f"the sample's size, for {sets.name},", n, 1, limit)
    if isinstance(sets.space, Atoms):
        if null is not None:
            raise ValueError("null must be None for a finite family, whose weights are the null")
        deviation, worst = sets.worst_set(points)
        found, steps, uniform = (
            _Finding(deviation, worst, worst.parameters, worst.contains(points)),
            [0.0],
            True,
        )
    else:
        axes, steps = laws(null, points.shape[1]), _steps(resolution, points)
        ways = [
            way and checks.choice("rounding", way, ROUNDINGS)
            for way in _each("rounding", rounding, len(axes))
        ]
        readings = [law.readings(points[:, i], steps[i], ways[i], i) for i, law in enumerate(axes)]
        jitter = _jitter(points, generator) if any(steps) else None
        found = min(
            (_find(sets, reading, jitter) for reading in product(*readings)), key=lambda f: f.deviation
        )
        uniform = all(law.uniform for law in axes)
    # The tail is strict and a p-value is not.
    question = Question(sets, n, found.deviation - 3 * tie_margin(n) / n)
    tail = _p_value(question, checks.fraction("rel_error", rel_error), generator, workers, progress)
    return Scan(*found, side, tuple(steps), uniform, tail)


def _p_value(
    question: Question, rel_error: float, rng: np.random.Generator, workers: int, progress: Progress | None
) -> Tail:
    try:
        return answer(question, rel_error=rel_error, rng=rng, workers=workers, progress=progress)
    except TooFineError:
        bound = _log_box_bound(question.family, question.n, question.eps)
        if bound > math.log(0.01):
            raise
        return Tail(bound, (-math.inf, bound), math.inf, 0, "bound")


def _log_box_bound(family: Family, n: int, eps: float) -> float:
    """A union bound: s points or walls fix the worst box, and the other points obey Chernoff's bound."""
    rest = n - family.freedom
    reduced = (n * eps - family.freedom) / max(rest, 1)
    if rest < 1 or reduced <= 0:
        return 0.0
    return (
        math.log(len(family.pieces))
        + family.freedom * math.log(n + 2)
        - rest * critical_sets(family, reduced).rate
    )


def _each(name: str, value: Any, dimension: int) -> list[Any]:
    values = list(value) if np.iterable(value) and not isinstance(value, str) else [value] * dimension
    if len(values) != dimension:
        raise ValueError(f"{name} must be one value, or one for each of the {dimension} axes, not {value!r}")
    return values


def _steps(resolution: Any, points: Array) -> list[float]:
    steps = _each("resolution", resolution, points.shape[1])
    return [
        rounding_step(axis)
        if step is None
        else step and checks.positive("resolution", step, sys.float_info.max)
        for step, axis in zip(steps, points.T, strict=True)
    ]


def _jitter(points: Array, rng: np.random.Generator) -> Array:
    """Uniforms that depend on the data but not on its order, so one seed is fair to every sample."""
    order = np.lexsort(points.T)
    digest = int.from_bytes(hashlib.sha256(points[order].tobytes()).digest(), "little")
    jitter = np.empty_like(points)
    jitter[order] = np.random.default_rng([digest, int(rng.integers(2**63))]).random(points.shape)
    return jitter


def _find(family: Family, readings: tuple[Reading, ...], jitter: Array | None) -> _Finding:
    """The worst set under one reading. Its deviation is at most, in law, that of the unrounded sample.

    A box is searched for among evenly spread points, then moved to the cells' edges, where rounding
    cannot change its count. Other sets see points drawn at random in their cells, which restores the null.
    """
    low, high = (np.column_stack([getattr(one, end) for one in readings]) for end in ("low", "high"))
    boxes = all(piece.family.axes for piece in family.pieces)
    if jitter is not None and boxes:
        jitter = np.column_stack([_spread_evenly(*axis) for axis in zip(low.T, jitter.T, strict=True)])
    points = low if jitter is None else (low + jitter * (high - low)).clip(0, 1)
    deviation, worst = family.worst_set(points)
    inside = worst.contains(points)
    if jitter is not None and boxes:
        _check_room(family, low, high)
        candidates = (
            (_surely_inside(one, low, high).mean() - one.mass, one) for one in _snapped(worst, low, high)
        )
        deviation, worst = max(candidates, key=lambda pair: pair[0])
        inside = _surely_inside(worst, low, high)
    bounds = worst.parameters
    for name, axis in zip(worst.parameters, worst.piece.family.axes or (), strict=False):
        bounds[name] = float(f"{readings[axis].law.quantile(bounds[name]):.12g}")
    return _Finding(float(deviation), worst, bounds, inside)


def _check_room(family: Family, low: Array, high: Array) -> None:
    largest, cell = max(piece.family.max_mass for piece in family.pieces), (high - low).prod(axis=1).min()
    if cell > largest + MASS_TOLERANCE:
        raise ValueError(
            f"max_mass must be at least the mass of one rounding step, {cell:.3g}, not {largest:g}"
        )


def _surely_inside(box: Member, low: Array, high: Array) -> Array:
    """Which rows' cells lie wholly in the set, as their centres and corners show."""
    corners = np.array([*product((1e-6, 1 - 1e-6), repeat=low.shape[1]), [0.5] * low.shape[1]])
    return np.all([box.contains(low + corner * (high - low)) for corner in corners], axis=0)


def _spread_evenly(cells: Array, tiebreak: Array) -> Array:
    """(j + ½)/k for the j-th of the k points in a cell."""
    order = np.lexsort((tiebreak, cells))
    _, first, sizes = np.unique(cells[order], return_index=True, return_counts=True)
    places = np.empty(len(cells))
    places[order] = (np.arange(len(cells)) - first.repeat(sizes) + 0.5) / sizes.repeat(sizes)
    return places


def _snapped(worst: Member, low: Array, high: Array) -> list[Member]:
    """The boxes with each side of `worst` moved out of any occupied cell, and an empty one."""
    basic, choices = worst.piece.family, []
    for side, axis in zip(worst.row, basic.axes or (), strict=True):
        cut = (low[:, axis] < side) & (side < high[:, axis])
        choices.append((low[cut, axis].min(), high[cut, axis].max()) if cut.any() else (side,))
    rows = np.array([*product(*choices), np.zeros(len(choices))])
    mass = basic.mass(rows)
    return [worst.piece.member(row) for row in rows[(mass >= 0) & (mass <= basic.max_mass + MASS_TOLERANCE)]]
