"""One estimator, Z = 1{sup > ε} · U / Σ f, for every method. A method is a net and a weight f.

naive      one set   f = 1
tilt       one set   f = exp(θe), where e is the set's excess over nε
mixture    a net     f = exp(A(θe + s)) up to 1, then level or slowly falling; 0 below the set's floor
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tailsets.families import ties
from tailsets.families.base import Member
from tailsets.families.net import Design, Question, net_type
from tailsets.families.spaces import Array
from tailsets.tails.localisation import CriticalSets, Near
from tailsets.tails.proposal import Proposal, Weight, draw_counts, log_sums


class Tuning(NamedTuple):
    """What gave the least time to a fixed error. Any values leave the estimator unbiased."""

    steps: float  # of the net, for each unit of the peak's sharpness
    steepness: float  # A
    lowering: float  # s, in units of the expected drop from a peak to its best net set


# By the dimension of the space and the number of parameters of a set.
TUNING = {
    (1, 1): Tuning(1.3, 2.1, 1.2),
    (1, 2): Tuning(0.75, 1.7, 1.4),
    (2, 2): Tuning(0.6, 1.8, 1.0),
    (2, 4): Tuning(0.38, 1.7, 1.2),
}
_LEAST_STEPS = 8
_FALL = 0.6


class Sampler(NamedTuple):
    """`draw(size, rng)` returns ln Z for the draws with Z > 0."""

    draw: Callable[[int, np.random.Generator], Array]
    batch: int
    net_size: int


class Tilt(NamedTuple):
    """The densities inside and outside a set of mass p that holds p + ε."""

    inside: float
    outside: float

    @classmethod
    def of(cls, mass: float, eps: float) -> "Tilt":
        return cls(1 + eps / mass, max(1 - eps / (1 - mass), 1e-16))

    @property
    def theta(self) -> float:
        return math.log(self.inside / self.outside)


def single_set(question: Question, centre: Member, theta: float) -> Sampler:
    """The paper's tilt towards `centre`; naive simulation if θ = 0."""
    net = net_type(question)(question, Design(_LEAST_STEPS))
    weight, row, n = Weight(theta, question.target, cap=math.inf), net.row(centre), question.n

    def draw(size: int, rng: np.random.Generator) -> Array:
        masses, floors = np.full(size, centre.mass), np.full(size, -np.inf)
        counts, totals = draw_counts(n, masses, floors, weight, 1, rng.random((size, 2)))
        exceeds = net.survey(np.tile(row, (size, 1)), counts, rng, listing=False).exceeds
        return (totals * (theta > 0) - theta * (counts - n * masses - weight.top))[exceeds]

    return Sampler(draw, net.batch, 1)


def mixture(question: Question, critical: CriticalSets, where: Near | None, fineness: float) -> Sampler:
    tilt, kind, freedom = Tilt.of(critical.mass, question.eps), net_type(question), question.family.freedom
    # The two agree at a free critical mass, where the difference survives rounding and the ratio may not.
    theta = tilt.theta if critical.pinned else tilt.inside - tilt.outside
    # Once every point is inside, a steeper weight only harms.
    theta = min(theta, max(tilt.inside, math.log(2 * question.n * tilt.inside)))
    # How fast a set's log-likelihood falls as its edge moves off the worst set.
    sharpness = question.n * min(theta, 2.0) * (tilt.inside - tilt.outside)
    edge = kind.edge(critical.sets[0])
    tuning = TUNING.get((question.family.space.dimension, freedom), TUNING[2, 4])
    # Steep tilts leave so few points by an edge that coarser steps do as well.
    steps = max(_LEAST_STEPS, edge * sharpness * tuning.steps / (1 + min(theta, 2.0) / 2))
    steps = max(2, ties.floor(fineness * steps + 0.5))
    design = Design(steps, (0.0, 1.0) if where else critical.near_critical(question.n), tilt.inside)
    net = kind(question, design)
    if where:
        where.narrow(net, design)
    # A random walk's peak is about 0.58 standard deviations of one step above its best grid point.
    drop = 0.58 * freedom * math.sqrt(edge * sharpness * fineness / net.steps)
    # Around a nearly empty box, a count's worth of mass matters less than a point does.
    slope = min(theta, tilt.inside - tilt.outside)
    top = question.target - tuning.lowering * drop / math.sqrt(theta * slope)
    # A high peak has many sets above the top, and letting f fall there evens out Σ f.
    fall = 0.0 if critical.pinned or where else _FALL * slope
    weight = Weight(tuning.steepness * slope, top, fall=fall)
    proposal = Proposal(net, weight, block=max(1, int(0.4 / theta)))

    def draw(size: int, rng: np.random.Generator) -> Array:
        sets, counts, ratios = proposal.draw(size, rng)
        survey = net.survey(sets, counts, rng, listing=True)
        return (ratios - log_sums(weight, survey))[survey.exceeds]

    return Sampler(draw, net.batch, int(net.classes.multiplicity.sum()))
