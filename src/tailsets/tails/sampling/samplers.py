"""One estimator, Z = 1{sup > ε} · U / Σ f, for every method. A method is a net and a weight f.

Draw a net set and its count N in proportion to P{N} f(N), whose sum is U, and then the points given that
count. A sample then comes Σ f / U times as often as it would from μ, so E Z = ρ whatever the net.

| method  | net     | f, where e is a set's excess over nε                                       |
| ------- | ------- | -------------------------------------------------------------------------- |
| naive   | one set | 1                                                                          |
| tilt    | one set | exp(θe)                                                                    |
| mixture | many    | exp(A(θe + s)) up to 1, then level or slowly falling; 0 below a set's floor |
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tailsets.families import ties
from tailsets.families.arrays import Array
from tailsets.families.base import Member
from tailsets.tails.localisation import CriticalSets
from tailsets.tails.question import Question
from tailsets.tails.rate import Tilt
from tailsets.tails.sampling.net import Design, Net
from tailsets.tails.sampling.nets import net_type
from tailsets.tails.sampling.proposal import Proposal
from tailsets.tails.sampling.weights import Weight, log_sums


class Tuning(NamedTuple):
    steps: float  # of the net, for each unit of the peak's sharpness
    steepness: float  # A
    lowering: float  # s, in units of the expected drop from a peak to its best net set


# These public constants gave the least time to a fixed error, and benchmarks/tuning.py tries others. Any
# values leave the estimator unbiased. The key is the dimension of the space and the parameters of a set.
TUNING = {
    (1, 1): Tuning(1.3, 2.1, 1.2),
    (1, 2): Tuning(0.75, 1.7, 1.4),
    (2, 2): Tuning(0.6, 1.8, 1.0),
    (2, 4): Tuning(0.38, 1.7, 1.2),
}
LEAST_STEPS = 8
FALL = 0.6  # of ln f past its top, as a share of θ
BLOCK_DROP = 0.4  # how far ln P{N} falls across one block of counts
STEEP_TILT = 2.0  # a steeper θ leaves so few points by an edge that finer steps gain nothing

# A Brownian peak is on average −ζ(½)/√(2π) standard deviations of one step above its best grid point.
_PEAK_ABOVE_GRID = 0.58
_TRIAL_DRAWS = 64


class Sampler(NamedTuple):
    """`draw(size, rng)` returns ln Z for the draws with Z > 0."""

    draw: Callable[[int, np.random.Generator], Array]
    batch: int
    net_size: int
    leverage: float = 1.0


def naive(question: Question, centre: Member) -> Sampler:
    """Plain simulation. Any set will do as the `centre`, whose count is drawn first."""
    return _single_set(question, centre, Weight(cap=math.inf))


def tilt(question: Question, centre: Member) -> Sampler:
    """The paper's estimator, which puts a mass of p + ε on one set."""
    theta = Tilt.of(centre.mass, question.eps).theta
    return _single_set(question, centre, Weight(theta, question.target, cap=math.inf))


def best(
    question: Question, centre: Member, critical: CriticalSets, fineness: float, rng: np.random.Generator
) -> Sampler:
    """The mixture, or for a common event the flat weight."""
    # The mixture's relative variance is about the number k of parameters, and the flat weight's is 1/ρ − 1,
    # which is less if ρ > 1/(1 + k). As ρ is near (nH)^(k−1) exp(−nH), that needs nH < 2 + 2k.
    freedom = question.family.freedom
    if question.n * critical.rate < 2 + 2 * freedom:
        flat = naive(question, centre)
        if len(flat.draw(_TRIAL_DRAWS, rng)) >= _TRIAL_DRAWS / (1 + freedom):
            return flat
    return _mixture(question, critical, fineness)


def _net_type(question: Question) -> type[Net]:
    return net_type(question.family, finds_worst=question.where is not None)


def _single_set(question: Question, centre: Member, weight: Weight) -> Sampler:
    net = _net_type(question)(question, Design(LEAST_STEPS))
    row = net.row(centre)

    def draw(size: int, rng: np.random.Generator) -> Array:
        masses, floors = np.full(size, centre.mass), np.full(size, -np.inf)
        counts, log_totals = net.draw_counts(masses, floors, weight, rng.random((size, 2)))
        exceeds = net.survey(np.tile(row, (size, 1)), counts, rng, listing=False).exceeds
        if weight.slope == 0:
            return np.zeros(np.count_nonzero(exceeds))  # U is 1, which its table gives only to rounding.
        return (log_totals - weight.slope * (counts - question.n * masses - weight.top))[exceeds]

    return Sampler(draw, net.batch, 1)


class _Peak(NamedTuple):
    """How the excess behaves around the worst set of a sample that just exceeds."""

    crowding: float  # the density of points inside the set
    theta: float  # how fast ln P falls as the excess grows
    slope: float  # the same for a neighbour, whose excess differs by mass as well as by points
    sharpness: float  # how fast θ times the excess falls as the set's edge moves, for each 1/steps of the way

    @classmethod
    def of(cls, question: Question, critical: CriticalSets) -> "_Peak":
        densities = Tilt.of(critical.mass, question.eps)
        contrast = densities.inside - densities.outside
        # The two agree at a free critical mass, where the difference survives rounding and the ratio may not.
        theta = densities.theta if critical.pinned else contrast
        # Once every point is inside, a steeper weight only harms.
        theta = min(theta, max(densities.inside, math.log(2 * question.n * densities.inside)))
        edge = _net_type(question).edge(critical.sets[0])
        sharpness = edge * question.n * min(theta, STEEP_TILT) * contrast
        return cls(densities.inside, theta, min(theta, contrast), sharpness)


def _mixture(question: Question, critical: CriticalSets, fineness: float) -> Sampler:
    family, where, peak = question.family, question.where, _Peak.of(question, critical)
    tuning = TUNING.get((family.space.dimension, family.freedom), TUNING[2, 4])
    # A step is about the width of the peak, and up to twice that for a steep tilt.
    steps = tuning.steps * peak.sharpness / (1 + min(peak.theta / STEEP_TILT, 1))
    steps = max(2, ties.floor(fineness * max(LEAST_STEPS, steps) + 0.5))
    masses = (0.0, 1.0) if where else critical.near_critical(question.n)
    net = _net_type(question)(question, Design(steps, masses, peak.crowding, where))

    drop = _PEAK_ABOVE_GRID * family.freedom * math.sqrt(peak.sharpness * fineness / net.steps)
    weight = Weight(
        slope=tuning.steepness * peak.slope,
        top=question.target - tuning.lowering * drop / math.sqrt(peak.theta * peak.slope),
        # A high peak has many sets above the top, and letting f fall there evens out Σ f.
        fall=0.0 if critical.pinned or where else FALL * peak.slope,
        block=max(1, int(BLOCK_DROP / peak.theta)),
    )
    proposal = Proposal(net, weight)

    def draw(size: int, rng: np.random.Generator) -> Array:
        sets, counts, log_ratios = proposal.draw(size, rng)
        survey = net.survey(sets, counts, rng, listing=True)
        return (log_ratios - log_sums(weight, survey.starts, survey.excess, survey.discount))[survey.exceeds]

    return Sampler(draw, net.batch, int(net.classes.multiplicity.sum()), net.leverage(proposal.chances()))
