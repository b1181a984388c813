"""Each rule for J on a model whose angular measure is known, so that its risk can be measured.

Directions are drawn from the limit measure itself. That is the theory's setting: known margins, and
none of the bias of a finite threshold.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

import numpy as np

from tailsets.angular.grid import Histogram, cells_to_reach, log_cell_count
from tailsets.angular.penalties import psi
from tailsets.angular.resolution import RESOLUTIONS, RULES, Candidate, Problem, histograms
from tailsets.study.digests import stream
from tailsets.study.jobs import Inputs, Settings
from tailsets.study.records import Record
from workflow.extremes import shapes
from workflow.extremes.logistic import Logistic
from workflow.extremes.results import Rows, by_table, mean_of

# The bias is given for grids with at least so many reference draws a cell.
DRAWS_PER_CELL = 20


class Truth:
    """A model's masses and least volumes, from a large reference sample and the exact density."""

    def __init__(self, model: Logistic, size: int, rng: np.random.Generator) -> None:
        self.model, self._directions = model, model.directions(size, rng)
        # The best set is a level set of the density f, and its volume is the mean of 1/f over it.
        self._volumes = np.cumsum(1 / np.sort(model.density(self._directions))[::-1]) / size
        self._histogram = cache(lambda J: Histogram(self._directions, J))

    def least_volume(self, alpha: float) -> float:
        return float(self._volumes[math.ceil(alpha * len(self._volumes)) - 1])

    def mass(self, candidate: Candidate) -> float:
        return float(self._histogram(candidate.J).count(candidate.keys).sum() / len(self._directions))

    def errors(self, candidate: Candidate, alpha: float) -> tuple[float, float]:
        """The two parts of the risk, in shares: volume in excess, and mass that is missing."""
        return max(candidate.volume - self.least_volume(alpha), 0), max(alpha - self.mass(candidate), 0)

    def biases(self, alpha: float) -> dict[int, float]:
        """For each grid, the volume in excess of the best union of cells that holds α."""
        found, most = {}, max(len(self._directions) / DRAWS_PER_CELL, self.model.d)
        for J in RESOLUTIONS:
            if log_cell_count(self.model.d, J) <= math.log(most):
                histogram = self._histogram(J)
                volume = math.exp(histogram.log_volume(cells_to_reach(histogram.honest_mass, alpha)))
                found[J] = max(volume - self.least_volume(alpha), 0)
        return found


def run(job: Settings, inputs: Inputs) -> Record:
    return by_table(_rows(job))


def _rows(job: Settings) -> Rows:
    for d in job["d"]:
        model, law = Logistic(d, job["dependence"], job["modes"]), (d, job["dependence"], job["modes"])
        truth = Truth(model, job["reference"], stream(job["seed"], "reference", *law))
        for k in job["k"]:
            problem, rng = Problem(job["alpha"], k, job["delta"]), stream(job["seed"], "rules", *law, k)
            samples = (model.directions(round(k * model.total_mass), rng) for _ in range(job["runs"]))
            # Pictures are of the middle k, where the grid is neither trivial nor too fine to see.
            pictured = k == job["k"][(len(job["k"]) - 1) // 2]
            for table, row in _runs(samples, problem, truth, pictured):
                yield table, {**job, "source": "model", "data": job["name"], "d": d, "k": k, **row}


def _runs(samples: Iterable[np.ndarray], problem: Problem, truth: Truth, pictured: bool) -> Rows:
    outcomes, curves = defaultdict(list), defaultdict(list)
    for run, directions in enumerate(samples):
        grids = list(histograms(directions))
        for rule in RULES:
            choice = problem.choose(grids, rule)
            outcomes[rule].append(_outcome(choice.best, problem, truth, vacuous=bool(choice.vacuous)))
        offered = (problem.candidate(grid, rule) for grid in grids for rule in ("fixed", "cv"))
        best = min(offered, key=lambda candidate: sum(truth.errors(candidate, problem.alpha)))
        outcomes["hindsight"].append(_outcome(best, problem, truth, vacuous=False))
        for point in shapes.penalised_volumes(grids, problem):
            curves[int(point["J"])].append(point)
        if pictured and run == 0:
            chosen = problem.choose(grids, "cv").best
            yield from shapes.sphere(chosen.J, chosen.holds, directions, [f"θ{index}" for index in "₁₂₃"])
            for table, row in shapes.mass_volume(
                chosen.J, *chosen.histogram.mass_volume_curve(), len(directions)
            ):
                yield table, {**row, "least_volume": truth.least_volume(row["alpha"])}

    biases, d = truth.biases(problem.alpha), truth.model.d
    oracle = min(
        d * bias + 2 * psi(problem.k, d, J, math.log(problem.delta) - J * math.log(2))
        for J, bias in biases.items()
    )
    for rule, runs in outcomes.items():
        known = {"least_volume": truth.least_volume(problem.alpha), "oracle_term": oracle}
        yield "selection", {"rule": rule, "extremes": len(directions), **_summary(runs), **known}
    for J, points in curves.items():
        if len(points) == len(outcomes["cv"]):
            yield "resolutions", {**_means(points), "J": J, "bias": biases.get(J)}


def _outcome(candidate: Candidate, problem: Problem, truth: Truth, vacuous: bool) -> dict[str, float]:
    excess, missing = truth.errors(candidate, problem.alpha)
    return {
        "J": candidate.J,
        "volume": candidate.volume,
        "mass": truth.mass(candidate),
        "risk": excess + missing,
        "unscaled_risk": truth.model.d * excess + truth.model.total_mass * missing,
        "stated_mass": candidate.mass,
        "training_mass": candidate.training_mass,
        "vacuous": vacuous,
    }


def _means(runs: list[dict[str, float]]) -> dict[str, float]:
    return {key: mean for name in runs[0] for key, mean in mean_of(name, [run[name] for run in runs]).items()}


def _summary(runs: list[dict[str, float]]) -> dict[str, float]:
    """Means over the runs, but the median and the quartiles of J."""
    low, middle, high = np.quantile([run["J"] for run in runs], [0.25, 0.5, 0.75], method="lower").tolist()
    return {**_means(runs), "J": middle, "J_low": low, "J_high": high}
