"""ρ = P{sup (μₙ − μ) > ε}, exactly or by importance sampling, with a word on how far to trust it."""

import math
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from tailsets import checks
from tailsets.confidence import Z95
from tailsets.families import ties
from tailsets.families.base import Family
from tailsets.families.net import Question, net_type
from tailsets.printing import format_probability
from tailsets.tails import samplers
from tailsets.tails.laws import exact_log_tail
from tailsets.tails.localisation import CriticalSets, Near, critical_sets, sided
from tailsets.tails.tally import Progress, Tally, run

METHODS = ("auto", "exact", "mixture", "tilt", "naive")
MOST_POINTS = 10**9
MOST_DRAWS = 10**10
# The default budget allows a draw this variance, relative to ρ². A sound net has under 20.
_MOST_VARIANCE = 1000
_COARSE_VARIANCE = 50
_LEAST_EFFECTIVE_DRAWS = 30
_LARGEST_SHARE = 0.1


class UnreliableEstimateWarning(UserWarning):
    """A simulated tail whose interval should not be trusted, or that missed the accuracy asked for."""


@dataclass(frozen=True)
class Tail:
    log_p: float
    log_interval: tuple[float, float]  # 95%
    rel_error: float  # the 95% half-width over the estimate
    draws: int
    method: str
    problem: str | None = None
    hits: int = 0
    effective_draws: float = 0.0
    largest_share: float = 0.0  # of the estimate, held by one draw
    net_size: int = 0

    @classmethod
    def exactly(cls, log_p: float) -> "Tail":
        return cls(log_p, (log_p, log_p), 0.0, 0, "exact")

    @property
    def p(self) -> float:
        """The probability itself, which is 0 below about 10⁻³²³: prefer `log_p`."""
        return math.exp(self.log_p)

    @property
    def reliable(self) -> bool:
        return self.problem is None

    def __str__(self) -> str:
        text = f"P = {format_probability(self.log_p)} (ln P = {self.log_p:.6g}), {self.method}"
        if self.draws:
            low, high = map(format_probability, self.log_interval)
            text += f"\n  95% interval {low} to {high}, from {self.draws:,} draws"
        return text if self.reliable else f"{text}\n  Unreliable: {self.problem}"


def tail_probability(
    family: Family,
    n: int,
    eps: float,
    method: str = "auto",
    rel_error: float = 0.05,
    draws: int | None = None,
    rng: Any = 0,
    *,
    side: str = "upper",
    workers: int = 1,
    critical: CriticalSets | None = None,
    where: Near | None = None,
    fineness: float = 1.0,
    max_draws: int | None = None,
    progress: Progress | None = None,
) -> Tail:
    """The probability that some set of `family` holds more than its mass plus `eps` of n points.

    `method` is "exact", "mixture", "tilt" (the paper's) or "naive"; "auto" is exact where a law is known
    and the mixture elsewhere. A simulation runs until its 95% half-width is `rel_error` of the estimate,
    but for at most `max_draws`; `draws` fixes their number instead. `critical` reuses a localisation,
    `where` asks for a part of the tail, `fineness` scales the net, and `progress(done, total)` is called
    after each batch.
    """
    n, eps = checks.whole("n", n, 1, MOST_POINTS), ties.checked_eps(eps)
    question = Question(sided(family, side), n, eps, where)
    checks.choice("method", method, METHODS)
    checks.fraction("rel_error", rel_error)
    checks.positive("fineness", fineness, 100)
    workers, generator = checks.whole("workers", workers, 1, 1024), checks.generator(rng)
    budget = min(MOST_DRAWS, ties.ceil(_MOST_VARIANCE * (Z95 / min(rel_error, 0.2)) ** 2))
    for name, limit in (("max_draws", max_draws), ("draws", draws)):
        budget = budget if limit is None else checks.whole(name, limit, 2, MOST_DRAWS)
    if critical and (
        ties.checked_eps(critical.eps) != eps or critical.family.pieces != question.family.pieces
    ):
        raise ValueError("critical must come from critical_sets with the same family, eps and side")
    if where and any(one.piece not in question.family.pieces for one in where.sets):
        raise ValueError("where must name sets of this family, on this side")

    if method in ("auto", "exact") and not where and (known := exact_tail(question.family, n, eps)):
        return known
    critical = critical or critical_sets(question.family, eps)
    # No set can deviate this far, or only by a tie.
    if not critical.sets or n * (1 - critical.masses[0] * math.isfinite(family.size)) <= question.target:
        return Tail.exactly(-math.inf)
    if method == "exact":
        raise ValueError(f"method must be a simulation here: no exact law is known for {question.family}")
    checks.whole(f"n, for {question.family.name},", n, 1, net_type(question).most_points)

    method = "mixture" if method == "auto" else method
    sampler = _sampler(method, question, critical, where, fineness, generator)
    goal = rel_error if draws is None else None
    tally = run(sampler, goal, budget, generator, workers, progress)
    return summarise(tally, sampler, method, goal, netted=not where and math.isinf(family.size))


def exact_tail(family: Family, n: int, eps: float) -> Tail | None:
    log_p = exact_log_tail(Question(family, n, eps))
    return None if log_p is None else Tail.exactly(log_p)


def _sampler(
    method: str,
    question: Question,
    critical: CriticalSets,
    where: Near | None,
    fineness: float,
    rng: np.random.Generator,
) -> samplers.Sampler:
    centre = where.sets[0] if where and not where.outside else critical.sets[len(critical.sets) // 2]
    if method == "tilt":
        return samplers.single_set(question, centre, samplers.Tilt.of(centre.mass, question.eps).theta)
    if method == "naive" or question.n * critical.rate < 2 + 2 * question.family.freedom:
        flat = samplers.single_set(question, centre, 0.0)
        # For an event as common as this, the best weight is the flat one.
        if method == "naive" or len(flat.draw(64, rng)) >= 64 / (1 + question.family.freedom):
            return flat
    return samplers.mixture(question, critical, where, fineness)


def _problem(tally: Tally, method: str, goal: float | None, netted: bool) -> str | None:
    if not tally.hits:
        return f"no hit in {tally.draws:,} draws, so the probability is too small for this run to see"
    if method == "tilt":
        return "a single tilt has weights so heavy-tailed that its interval is often false; use the mixture"
    if ties.floor(tally.effective_draws) < _LEAST_EFFECTIVE_DRAWS or tally.largest_share > _LARGEST_SHARE:
        return (
            f"a few weights dominate: {tally.effective_draws:.0f} effective draws, "
            f"and one holds {tally.largest_share:.0%} of the estimate"
        )
    if method == "mixture" and netted and tally.variance > _COARSE_VARIANCE:
        return f"a few weights dominate (relative variance {tally.variance:.0f}), so the net is too coarse"
    if goal is not None and tally.rel_error > goal:
        return f"the budget of {tally.draws:,} draws left an error of {tally.rel_error:.2g}, not {goal:g}"
    return None


def summarise(tally: Tally, sampler: samplers.Sampler, method: str, goal: float | None, netted: bool) -> Tail:
    """The estimate and its interval, with a warning if they are not to be trusted."""
    problem = _problem(tally, method, goal, netted)
    if problem:
        warnings.warn(problem, UnreliableEstimateWarning, stacklevel=3)
    log_p, error = min(tally.log_mean, 0.0), tally.rel_error
    if not tally.hits:
        # With no hit, only unweighted draws bound the probability.
        low, high = -math.inf, math.log(3 / tally.draws) if method == "naive" else 0.0
    elif method == "tilt":
        low, high = log_p + (math.log1p(-error) if error < 1 else -math.inf), log_p + math.log1p(error)
    else:
        low, high = log_p - error, log_p + error
    diagnostics = tally.hits, tally.effective_draws, tally.largest_share, sampler.net_size
    return Tail(log_p, (low, min(high, 0.0)), error, tally.draws, method, problem, *diagnostics)
