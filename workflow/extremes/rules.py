"""Each rule for J on a model whose angular measure is known, so that its risk can be measured.

Directions are drawn from the limit measure itself. That is the theory's setting: known margins, and
none of the bias of a finite threshold.
"""

import math
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from tailsets.angular import reports
from tailsets.angular.level_set import LevelSet
from tailsets.angular.penalties import psi
from tailsets.angular.resolution import RULES, Candidate, Problem, histograms
from tailsets.study.digests import stream
from tailsets.study.jobs import Inputs, Settings
from tailsets.study.records import Record
from workflow.extremes import shapes
from workflow.extremes.logistic import Logistic
from workflow.extremes.results import Rows, by_table, means, summary
from workflow.extremes.truth import Truth, fitted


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
        # The rules share the grids, which each fit of an AngularMVSet would count anew.
        grids = list(histograms(directions))
        for rule in RULES:
            choice = problem.choose(directions, grids, rule)
            outcomes[rule].append(_outcome(choice.best, problem, truth, run, vacuous=bool(choice.vacuous)))
        offered = (problem.candidate(grid, rule) for grid in grids for rule in ("fixed", "cv"))
        best = min(offered, key=lambda each: sum(truth.errors(each.volume, truth.mass(each), problem.alpha)))
        outcomes["hindsight"].append(_outcome(best, problem, truth, run, vacuous=False))
        coarse = [grid for grid in grids if grid.J <= shapes.FINEST_TABULATED]
        paths = (
            reports.path(problem, [problem.candidate(grid, rule) for grid in coarse], truth.model.d)
            for rule in ("penalty", "calibrated")
        )
        for point in shapes.penalised_volumes(*paths):
            curves[int(point["J"])].append(point)
        if pictured and run == 0:
            region = fitted(directions, problem.alpha, problem.k, "auto", problem.delta)
            yield from shapes.sphere(region, [f"θ{index}" for index in "₁₂₃"])
            for table, row in shapes.mass_volume(region):
                yield table, {**row, "least_volume": truth.least_volume(row["alpha"])}

    biases, d = truth.biases(problem.alpha), truth.model.d
    oracle = min(
        d * bias + 2 * psi(problem.k, d, J, math.log(problem.delta) - J * math.log(2))
        for J, bias in biases.items()
    )
    for rule, runs in outcomes.items():
        known = {"least_volume": truth.least_volume(problem.alpha), "oracle_term": oracle}
        yield "selection", {"rule": rule, "extremes": len(directions), **summary(runs), **known}
    for J, points in curves.items():
        if len(points) == len(outcomes["cv"]):
            yield "resolutions", {**means(points), "J": J, "bias": biases.get(J)}


def _outcome(
    candidate: Candidate | LevelSet, problem: Problem, truth: Truth, run: int, vacuous: bool
) -> dict[str, float]:
    mass = truth.share(candidate.holds, run) if isinstance(candidate, LevelSet) else truth.mass(candidate)
    excess, missing = truth.errors(candidate.volume, mass, problem.alpha)
    return {
        "J": candidate.J,
        "volume": candidate.volume,
        "mass": mass,
        "risk": excess + missing,
        "unscaled_risk": truth.model.d * excess + truth.model.total_mass * missing,
        "stated_mass": candidate.mass,
        "training_mass": candidate.training_mass,
        "vacuous": vacuous,
        "by_model": candidate.ranking == "model",
    }
