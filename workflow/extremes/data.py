"""A real data set: each rule's set, the columns that are extreme together, and stability in k."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tailsets.angular import AngularMVSet, reports
from tailsets.angular.mvset import NoExtremesError
from tailsets.angular.resolution import RULES
from tailsets.confidence import Z95, wilson_interval
from tailsets.study.digests import stream
from tailsets.study.jobs import Inputs, Settings
from tailsets.study.records import Record
from workflow.extremes import shapes, sources
from workflow.extremes.results import Rows, by_table, share_half_width

LEAST_ROWS = 20
SPLITS = 5
SHUFFLES = 5
MOST_GROUPS = 8
MOST_PAIRS = 4


def run(job: Settings, inputs: Inputs) -> Record:
    return by_table(_rows(job))


def _rows(job: Settings) -> Rows:
    names, X = sources.load(job)
    rng = stream(job["seed"], "data")
    try:
        if len(X) < LEAST_ROWS:
            raise ValueError(f"it has {len(X)} rows, and the study needs {LEAST_ROWS}")
        fits = {rule: AngularMVSet(job["alpha"], job["k"], rule, delta=job["delta"]).fit(X) for rule in RULES}
    except ValueError as error:
        raise ValueError(f"{job['file'] or job['name']}, {job['tail']} tails: {error}") from None

    region = fits["auto"]
    about = {**job, "source": "data", "data": job["name"], "d": len(names), "k": region.k_, "n": len(X)}
    about |= {"columns": ", ".join(names), "bundled": None if job["file"] else job["name"]}
    for rows in (_selection(X, fits, rng), _shapes(fits, names), _over_k(X, region, names, rng)):
        for table, row in rows:
            yield table, {**about, **row}


def _summary(fit: Mapping[Any, Any]) -> dict[str, Any]:
    """From a row of `AngularMVSet.stability`."""
    return {name: fit[name] for name in ("k", "J", "volume", "mass", "training_mass")} | {
        "extremes": fit["n_extremes"],
        "volume_half_width": Z95 * fit["log_volume_error"] * fit["volume"],
        "mass_half_width": share_half_width(fit["mass"], fit["n_extremes"]),
        "by_model": float(fit["ranking"] == "model"),
    }


def _selection(X: np.ndarray, fits: dict[str, AngularMVSet], rng: np.random.Generator) -> Rows:
    halves = [rng.permutation(len(X)) < len(X) // 2 for _ in range(SPLITS)]
    for rule, fit in fits.items():
        masses = {"stated_mass": fit.mass_, "held_out_mass": _held_out_mass(X, fit, halves)}
        about = {"rule": rule, "runs": 1, "vacuous": 1.0 if fit.vacuous_ else 0.0}
        yield "selection", {**about, **_summary(reports.summary(fit)), **masses}


def _held_out_mass(X: np.ndarray, region: AngularMVSet, halves: list[np.ndarray]) -> float | None:
    """The share of one half's extremes that falls in the set fitted to the other half, at the same n/k."""
    inside: list[bool] = []
    for chosen in halves:
        with suppress(NoExtremesError):
            fit = AngularMVSet(region.alpha, max(region.k_ // 2, 1), region.J, delta=region.delta)
            others = X[~chosen]
            fit.fit(X[chosen])
            inside.extend(fit.contains(others[fit.is_extreme(others)]))
    return float(np.mean(inside)) if inside else None


def _shapes(fits: dict[str, AngularMVSet], names: list[str]) -> Rows:
    yield from shapes.sphere(fits["auto"], names)
    yield from shapes.mass_volume(fits["auto"])
    paths = (fits[rule].path().to_dict("records") for rule in ("penalty", "calibrated"))
    for point in shapes.penalised_volumes(*paths):
        yield "resolutions", point


def _over_k(X: np.ndarray, region: AngularMVSet, names: list[str], rng: np.random.Generator) -> Rows:
    stability = region.stability(X)
    for row in stability.to_dict("records"):
        yield "stability", _summary(row)
    # Which columns are large together depends on the margins alone, so any grid will do.
    fits = [AngularMVSet(k=k, J=1).fit(X) for k in stability.k]
    # Shuffling each column on its own shows what chance alone puts together. It leaves the margins alone.
    shuffled: dict[int, list[pd.DataFrame]] = {fit.k_: [] for fit in fits}
    for _ in range(SHUFFLES):
        independent = rng.permuted(X, axis=0)
        for fit in fits:
            shuffled[fit.k_].append(fit.together(independent))
    events = _common_events(region)
    for fit in fits:
        groups, chance = fit.together(), pd.concat(shuffled[fit.k_])
        for event in events:
            if event.kind != "group" or fit.k_ == region.k_:
                yield "together", {"k": fit.k_, **_frequency(event, groups, chance, names)}


def _frequency(
    event: "Event", groups: pd.DataFrame, chance: pd.DataFrame, names: list[str]
) -> dict[str, Any]:
    count, extremes = event.count(groups), int(groups["count"].sum())
    low, high = wilson_interval(count, extremes)
    return {
        "kind": event.kind,
        "rank": event.rank,
        "columns": " + ".join(names[j] for j in event.columns),
        "count": count,
        "share": count / extremes,
        "low": low,
        "high": high,
        "shuffled_share": event.count(chance) / chance["count"].sum(),
    }


@dataclass(frozen=True)
class Event:
    """Extremes in which all of `columns` are large, and `least` to `most` columns in all."""

    kind: str
    rank: int
    columns: tuple[int, ...]
    least: int
    most: float = np.inf

    def count(self, groups: pd.DataFrame) -> int:
        happens = groups["columns"].map(set(self.columns).issubset) & groups["size"].between(
            self.least, self.most
        )
        return int(groups["count"][happens].sum())


def _common_events(region: AngularMVSet) -> list[Event]:
    """Any two or three columns together, and the commonest of the pairs and exact groups that recur."""
    both = np.triu(region.pair_counts().to_numpy(), 1)
    pairs = sorted(map(tuple, np.argwhere(both > 1).tolist()), key=lambda pair: -both[pair])[:MOST_PAIRS]
    groups = region.together().query("size > 1 and count > 1")["columns"][:MOST_GROUPS]
    return [
        *(Event("joint", size - 1, (), size) for size in (2, 3) if size <= len(both)),
        *(Event("pair", rank, pair, 2) for rank, pair in enumerate(pairs, 1)),
        *(Event("group", rank, group, len(group), len(group)) for rank, group in enumerate(groups, 1)),
    ]
