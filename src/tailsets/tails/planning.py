"""The tail, inverted: the sample size for a deviation, and the deviation for a sample size."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from tailsets import checks
from tailsets.confidence import Z95
from tailsets.families import ties
from tailsets.families.base import Family
from tailsets.tails.bounds import log_vc_bound
from tailsets.tails.localisation import critical_sets, sided
from tailsets.tails.probability import MOST_POINTS, Tail, exact_tail, tail_probability
from tailsets.tails.rate import Tilt
from tailsets.tails.sampling.tally import Progress

# A simulated tail counts as below δ only if it is this many standard errors below.
_STANDARD_ERRORS = 3.0
_ROUGH_ERROR, _FINAL_ERROR = 0.5, 0.1
_WORDS = {"upper": "μₙ − μ", "lower": "μ − μₙ", "both": "|μₙ − μ|"}


@dataclass(frozen=True)
class _Plan:
    n: int
    eps: float
    delta: float
    side: str
    method: str
    log_p: float  # the tail at (n, eps), or a bound on it
    interval: tuple[float, float]  # holds the least answer that would do, with a confidence of 95% or more

    def _describe(self, answer: str, classical: float | None, style: str) -> str:
        low, high = (format(end, style) for end in self.interval)
        how = "exact" if self.method == "exact" else f"simulated; the least that would do is {low} to {high}"
        other = "none, as the VC dimension is unknown" if classical is None else format(classical, style)
        promise = f"P(sup {_WORDS[self.side]} > {self.eps:.6g}) ≤ {self.delta:g} at n = {self.n:,}"
        return f"{answer} ({how})\n  {promise}; side: {self.side}\n  classical VC bound: {other}"


@dataclass(frozen=True)
class SampleSize(_Plan):
    classical_n: int | None

    def __str__(self) -> str:
        return self._describe(f"n = {self.n:,} or more", self.classical_n, ",.0f")


@dataclass(frozen=True)
class DeviationBound(_Plan):
    classical_eps: float | None  # 1 where the bound says nothing

    def __str__(self) -> str:
        return self._describe(f"ε = {self.eps:.6g}", self.classical_eps, ".4g")


def sample_size(
    family: Family,
    eps: float,
    delta: float,
    side: str = "both",
    rng: Any = 0,
    *,
    workers: int = 1,
    progress: Progress | None = None,
) -> SampleSize:
    """The n from which on no set deviates by more than `eps`, but with probability `delta`.

    It is the least such n where a law is known. Elsewhere it errs on the safe side.
    """
    sets, eps, delta = sided(family, side), ties.checked_eps(eps), checks.fraction("delta", delta)
    critical, generator = critical_sets(sets, eps), checks.generator(rng)
    classical = _least(lambda n: _classical(family, n, eps) <= math.log(delta), 10**30, math.ceil)
    classical_n = None if classical is None else int(classical)
    if not critical.sets:
        return SampleSize(1, eps, delta, side, "exact", -math.inf, (1, 1), classical_n)
    saw = _is_saw(sets)

    def tail(n: Any, error: float) -> Tail:
        # One count less than needed lies above every tooth of the saw.
        lowered = max(eps - saw / n, eps / 1000)
        return exact_tail(sets, n, eps) or tail_probability(
            sets, n, lowered, rel_error=error, rng=generator, workers=workers, progress=progress
        )

    scale = _Scale(
        lambda n: n * critical.rate, lambda exponent: max(1, ties.ceil(exponent / critical.rate)), 1
    )
    if scale.inverse(-math.log(delta)) > 0.8 * MOST_POINTS:
        raise ValueError(
            f"eps must be larger: {eps:g} needs about as many as the limit of {MOST_POINTS:,} points"
        )
    n, found, interval = _invert(tail, scale, math.log(delta), critical.dimension, math.inf)
    if found.method == "exact":
        # A tooth is one count high, and the trend takes θ/H more points to fall as far.
        span = 2 + saw * math.ceil(1.5 * Tilt.of(critical.mass, eps).theta / critical.rate)
        later = n + 1
        while later <= n + span:
            if _upper(tail(later, _FINAL_ERROR)) > math.log(delta):
                n = later + 1
            later += 1
        found, interval = tail(n, _FINAL_ERROR), (n, n)
    elif saw:
        interval = (max(1, interval[0] - ties.ceil(2 / eps)), interval[1])
    return SampleSize(n, eps, delta, side, found.method, found.log_p, interval, classical_n)


def deviation_bound(
    family: Family,
    n: int,
    delta: float,
    side: str = "both",
    rng: Any = 0,
    *,
    workers: int = 1,
    progress: Progress | None = None,
) -> DeviationBound:
    """The ε by more than which no set deviates in n points, but with probability `delta`.

    It is the least such ε where a law is known. Elsewhere it errs on the safe side.
    """
    sets, n = sided(family, side), checks.whole("n", n, 1, MOST_POINTS)
    delta, generator = checks.fraction("delta", delta), checks.generator(rng)

    def tail(eps: float, error: float) -> Tail:
        return tail_probability(
            sets, n, eps, rel_error=error, rng=generator, workers=workers, progress=progress
        )

    def exponent(eps: float) -> float:
        return n * critical_sets(sets, eps).rate if eps < 1 else math.inf

    scale = _Scale(exponent, lambda goal: _least(lambda eps: exponent(eps) >= goal, 1.0, float) or 1.0, 1e-12)
    eps, found, interval = _invert(tail, scale, math.log(delta), sets.freedom - 1, 1.0)
    if found.method != "exact" and _is_saw(sets):
        interval = (max(0.0, interval[0] - 1 / n), eps)
    classical = _least(lambda eps: eps == 1 or _classical(family, n, eps) <= math.log(delta), 1.0, float)
    known = classical if _classical(family, n, 1.0) < math.inf else None
    return DeviationBound(n, eps, delta, side, found.method, found.log_p, interval, known)


def _is_saw(family: Family) -> bool:
    """Where a set's mass cannot give way, the count needed moves in jumps, and so does the tail."""
    return math.isfinite(family.size) or any(piece.family.max_mass < 1 for piece in family.pieces)


def _classical(family: Family, n: int, eps: float) -> float:
    """ln of the VC bound, for both sides. A finite family has a VC dimension of at most log₂ of its size."""
    dimension = int(math.log2(family.size)) if math.isfinite(family.size) else family.vc_dimension
    return math.inf if dimension is None else log_vc_bound(dimension, n, eps)


def _least(holds: Callable[[Any], bool], high: Any, kind: Callable[[Any], Any]) -> float | None:
    """By bisection, the least whole or real x in (0, high] from which on `holds` is true."""
    if not holds(high):
        return None
    low = 0
    while (middle := (low + high) // 2 if kind is math.ceil else (low + high) / 2) > low * (1 + 1e-14):
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high


class _Scale(NamedTuple):
    """The exponent n·H as a function of the unknown. Against it, ln ρ is nearly a line of slope −1."""

    exponent: Callable[[Any], float]
    inverse: Callable[[float], Any]
    resolution: float


def _upper(tail: Tail) -> float:
    if not tail.reliable:
        raise ValueError(f"the tail cannot be estimated well enough to plan with: {tail.problem}")
    # An exact tail that ties with δ is not above it.
    return tail.log_p + _STANDARD_ERRORS * tail.rel_error / Z95 - ties.MASS_TOLERANCE


def _invert(
    tail: Callable[[Any, float], Tail], scale: _Scale, goal: float, dimension: int, safe: Any
) -> tuple[Any, Tail, tuple[float, float]]:
    """The least x whose tail is surely below exp(goal): Newton's steps, kept inside a bracket.

    Rough runs find the place, and only full ones move the bracket.
    """
    unsafe, best = 0, Tail.exactly(-math.inf)
    exponent, slope = 1 - goal + dimension * math.log(2 - goal) * 1.5, 1.0
    for attempt in range(1, 1000):
        x = scale.inverse(exponent)
        if not unsafe < x < safe or (attempt > 8 and attempt % 2):
            x = 2 * unsafe if safe == math.inf else (unsafe + safe) / 2
            x = math.ceil(x) if scale.resolution == 1 else x
        rough = attempt <= 2
        found = tail(x, _ROUGH_ERROR if rough else _FINAL_ERROR)
        # Aim far enough below the goal for a full run to confirm it.
        margin = 0.0 if found.method == "exact" else (_STANDARD_ERRORS + 1) * _FINAL_ERROR / Z95
        if not (rough and margin):
            if _upper(found) > goal:
                unsafe = x
            else:
                safe, best = x, found
            close = margin and (
                safe - unsafe < 1e-3 * x or (best is found and found.log_p > goal - 2 * margin)
            )
            if close or safe - unsafe <= scale.resolution:
                break
        exponent = scale.exponent(x)
        slope = max(0.25, 1 - dimension / exponent)
        exponent = max(exponent + (found.log_p - goal + margin) / slope, exponent / 3)
        exponent = exponent if math.isfinite(exponent) else scale.exponent(unsafe or x / 2)
    if best.method == "exact":
        return safe, best, (safe, safe)
    low = scale.inverse(max(scale.exponent(safe) + (best.log_interval[0] - goal) / slope, 1e-9))
    return safe, best, (min(low, safe), safe)
