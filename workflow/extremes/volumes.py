"""Each rule's volume as the columns grow in number, beside the least possible."""

from collections import defaultdict

from tailsets.angular.resolution import RULES
from tailsets.study.digests import stream
from tailsets.study.jobs import Inputs, Settings
from tailsets.study.records import Record
from workflow.extremes.logistic import Logistic
from workflow.extremes.results import Rows, by_table, summary
from workflow.extremes.truth import Truth, fitted


def run(job: Settings, inputs: Inputs) -> Record:
    return by_table(_rows(job))


def _rows(job: Settings) -> Rows:
    for d in job["d"]:
        model, law = Logistic(d, job["dependence"], job["modes"]), (d, job["dependence"], job["modes"])
        truth = Truth(model, job["reference"], stream(job["seed"], "reference", *law))
        outcomes, rng = defaultdict(list), stream(job["seed"], "volumes", *law, job["k"])
        for run in range(job["runs"]):
            directions = model.directions(round(job["k"] * model.total_mass), rng)
            for rule in RULES:
                region = fitted(directions, job["alpha"], job["k"], rule, job["delta"])
                mass, by_model = truth.share(region.contains_directions, run), region.ranking_ == "model"
                outcomes[rule].append(
                    {"J": region.J_, "volume": region.volume_, "mass": mass, "by_model": by_model}
                )
        cell = {"data": job["name"], "d": d, "least_volume": truth.least_volume(job["alpha"])}
        for rule, runs in outcomes.items():
            yield "volumes", {**job, **cell, "rule": rule, **summary(runs)}
