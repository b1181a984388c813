"""Proposition 1 by simulation: the quantile of the worst deviation that ψ_k bounds."""

import itertools
from collections import defaultdict

import numpy as np
from scipy.stats import binom

from tailsets.angular.grid import Histogram
from tailsets.angular.margins import RankMargins, exceeds
from tailsets.angular.penalties import angular_penalty, calibrated_penalty
from tailsets.study.digests import stream
from tailsets.study.jobs import Inputs, Settings
from tailsets.study.records import Record
from workflow.extremes.logistic import Logistic
from workflow.extremes.results import Rows, by_table

REFERENCE_BLOCK = 200_000


def run(job: Settings, inputs: Inputs) -> Record:
    return by_table(_rows(job))


def _rows(job: Settings) -> Rows:
    ratio, delta = job["n_over_k"], job["delta"]
    for d in job["d"]:
        model, law = Logistic(d, job["dependence"], job["modes"]), (d, job["dependence"], job["modes"], ratio)
        extremes, total_mass = _reference(
            model, ratio, job["reference"], stream(job["seed"], "measure", *law)
        )
        truths = {J: Histogram(extremes, J) for J in job["J"]}
        for k in job["k"]:
            found, rng = defaultdict(list), stream(job["seed"], "deviations", *law, k)
            for _ in range(job["runs"]):
                samples = _extremes(model.sample(k * ratio, rng), k)
                for (margins, V), J in itertools.product(samples.items(), truths):
                    found[margins, J].append(worst_deviations(Histogram(V, J), k, truths[J], total_mass))
            for (margins, J), runs in found.items():
                in_counts, in_shares = np.transpose(runs)
                cell = {"data": job["name"], "d": d, "k": k, "J": J, "margins": margins, "n": k * ratio}
                bounds = {
                    "penalty": angular_penalty(k, d, J, delta),
                    "calibrated": calibrated_penalty(round(k * total_mass), d, J, delta),
                    "share_quantile": _quantile(in_shares, 1 - delta)["quantile"],
                }
                yield "deviations", {**job, **cell, **bounds, **_quantile(in_counts, 1 - delta)}


def worst_deviations(sample: Histogram, k: int, truth: Histogram, total_mass: float) -> tuple[float, float]:
    """The greatest |Φ̂ − Φ| over unions of cells, in counts over k and in shares.

    The worst union is that of the cells in excess, or that of the cells in deficit.
    """
    true_shares = truth.count(sample.keys) / truth.total
    excess = np.maximum(sample.counts / k - total_mass * true_shares, 0).sum()
    deficit = excess + total_mass - sample.total / k
    return max(excess, deficit), np.maximum(sample.counts / max(sample.total, 1) - true_shares, 0).sum()


def _extremes(V: np.ndarray, k: int) -> dict[str, np.ndarray]:
    """One sample's extremes, with its margins known and with them estimated by ranks."""
    ranks = RankMargins(V, k, depth=len(V))
    return {
        "known": V[exceeds(V, np.full(V.shape[1], len(V) / k))],
        "ranks": ranks.pareto(V[exceeds(V, ranks.threshold)]),
    }


def _reference(model: Logistic, ratio: int, size: int, rng: np.random.Generator) -> tuple[np.ndarray, float]:
    """At least `size` rows beyond the radius n/k, and the total mass of the angular measure there."""
    kept: list[np.ndarray] = []
    while sum(map(len, kept)) < size:
        V = model.sample(min(REFERENCE_BLOCK, size * ratio), rng)
        kept.append(V[exceeds(V, np.full(model.d, float(ratio)))])
    # P(every column below its threshold) is (1 − k/n) to the power of the limit's total mass.
    return np.concatenate(kept), ratio * (1 - (1 - 1 / ratio) ** model.total_mass)


def _quantile(values: np.ndarray, level: float) -> dict[str, float]:
    """The sample quantile, between the order statistics that hold the true one with probability 0.95."""
    ordered = np.sort(values)
    places = binom.ppf([0.025, 0.975], len(values), level).astype(int) + np.array([-1, 0])
    low, high = ordered[np.clip(places, 0, len(values) - 1)]
    return {"quantile": float(np.quantile(values, level, method="inverted_cdf")), "low": low, "high": high}
