"""A real data set: each rule's set, the columns that are extreme together, and stability in k."""

import warnings
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from tailsets.angular import AngularMVSet, VacuousRuleWarning
from tailsets.angular.resolution import RULES, Problem, histograms
from tailsets.confidence import wilson_interval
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
K_FACTORS = 2.0 ** np.arange(-2, 2.5, 0.5)


def run(job: Settings, inputs: Inputs) -> Record:
    # The tables say which rules are vacuous.
    with warnings.catch_warnings(action="ignore", category=VacuousRuleWarning):
        return by_table(_rows(job))


def _rows(job: Settings) -> Rows:
    names, X = sources.load(job)
    rng = stream(job["seed"], "data")
    try:
        if len(X) < LEAST_ROWS:
            raise ValueError(f"it has {len(X)} rows, and the study needs {LEAST_ROWS}")
        region = AngularMVSet(job["alpha"], job["k"], delta=job["delta"]).fit(X)
    except ValueError as error:
        raise ValueError(f"{job['file'] or job['name']}, {job['tail']} tails: {error}") from None

    about = {**job, "source": "data", "data": job["name"], "d": len(names), "k": region.k_, "n": len(X)}
    about |= {"columns": ", ".join(names), "bundled": None if job["file"] else job["name"]}
    for rows in (_selection(X, region, rng), _shapes(X, region, names), _over_k(X, region, names, rng)):
        for table, row in rows:
            yield table, {**about, **row}


def _refitted(region: AngularMVSet, X: np.ndarray, k: int, J: int | str) -> AngularMVSet | None:
    """The set with another k and J, or None if ties leave no row extreme."""
    try:
        return AngularMVSet(region.alpha, k, J, delta=region.delta).fit(X)
    except ValueError:
        return None


def _extremes(region: AngularMVSet, X: np.ndarray) -> np.ndarray:
    return region.directions(X[region.is_extreme(X)])


def _summary(region: AngularMVSet) -> dict[str, Any]:
    mass = {"mass": region.mass_, "mass_half_width": share_half_width(region.mass_, region.n_extremes_)}
    return {"k": region.k_, "extremes": region.n_extremes_, "J": region.J_, "volume": region.volume_, **mass}


def _selection(X: np.ndarray, region: AngularMVSet, rng: np.random.Generator) -> Rows:
    halves = [rng.permutation(len(X)) < len(X) // 2 for _ in range(SPLITS)]
    for rule in RULES:
        fit = AngularMVSet(region.alpha, region.k_, rule, delta=region.delta).fit(X)
        masses = {
            "stated_mass": fit.mass_,
            "training_mass": fit.training_mass_,
            "held_out_mass": _held_out_mass(X, fit, halves),
        }
        vacuous = 1.0 if fit.vacuous_ else 0.0
        yield "selection", {"rule": rule, "runs": 1, "vacuous": vacuous, **_summary(fit), **masses}


def _held_out_mass(X: np.ndarray, region: AngularMVSet, halves: list[np.ndarray]) -> float | None:
    """The share of one half's extremes that falls in the set fitted to the other half, at the same n/k."""
    inside: list[bool] = []
    for chosen in halves:
        if fit := _refitted(region, X[chosen], max(region.k_ // 2, 1), region.J):
            others = X[~chosen]
            inside.extend(fit.contains(others[fit.is_extreme(others)]))
    return float(np.mean(inside)) if inside else None


def _shapes(X: np.ndarray, region: AngularMVSet, names: list[str]) -> Rows:
    directions = _extremes(region, X)
    yield from shapes.sphere(region.J_, region.contains_directions, directions, names)
    yield from shapes.mass_volume(region.J_, *region.mass_volume_curve(), region.n_extremes_)
    problem = Problem(region.alpha, region.k_, region.delta)
    for point in shapes.penalised_volumes(histograms(directions, region.k_), problem):
        yield "resolutions", point


def _over_k(X: np.ndarray, region: AngularMVSet, names: list[str], rng: np.random.Generator) -> Rows:
    around = np.rint(region.k_ * K_FACTORS).astype(int).tolist()
    sizes = sorted({region.k_, *(k for k in around if 0 < k <= len(X) / 2)})
    fits = [fit for k in sizes if (fit := _refitted(region, X, k, "cv"))]
    # Shuffling each column on its own shows what chance alone puts together. It leaves the margins alone.
    shuffled: dict[int, list[np.ndarray]] = {fit.k_: [] for fit in fits}
    for _ in range(SHUFFLES):
        independent = rng.permuted(X, axis=0)
        for fit in fits:
            shuffled[fit.k_].append(_taking_part(_extremes(fit, independent)))
    events = _common_events(_taking_part(_extremes(region, X)))
    for fit in fits:
        yield "stability", _summary(fit)
        parts, chance = _taking_part(_extremes(fit, X)), np.concatenate(shuffled[fit.k_])
        for event in events:
            if event.kind != "group" or fit.k_ == region.k_:
                yield "together", {"k": fit.k_, **_frequency(event, parts, chance, names)}


def _frequency(event: "Event", parts: np.ndarray, chance: np.ndarray, names: list[str]) -> dict[str, Any]:
    count = int(event.happens(parts).sum())
    low, high = wilson_interval(count, len(parts))
    return {
        "kind": event.kind,
        "rank": event.rank,
        "columns": " + ".join(names[j] for j in event.columns),
        "count": count,
        "share": count / len(parts),
        "low": low,
        "high": high,
        "shuffled_share": event.happens(chance).mean(),
    }


def _taking_part(directions: np.ndarray) -> np.ndarray:
    """A column takes part in an extreme if its θ is at least ½, as on the grid with J = 2."""
    return directions >= 0.5 - 1e-12


@dataclass(frozen=True)
class Event:
    """Extremes in which all of `columns` take part, and `least` to `most` columns in all."""

    kind: str
    rank: int
    columns: tuple[int, ...]
    least: int
    most: float = np.inf

    def happens(self, parts: np.ndarray) -> np.ndarray:
        size = parts.sum(axis=1)
        return parts[:, list(self.columns)].all(axis=1) & (self.least <= size) & (size <= self.most)


def _common_events(parts: np.ndarray) -> list[Event]:
    """Any two or three columns together, the commonest pairs, and the commonest exact groups."""
    both = np.triu(parts.T.astype(float) @ parts, 1)
    pairs = _commonest({(i, j): both[i, j] for i, j in np.argwhere(both).tolist()}, MOST_PAIRS)
    several = parts[parts.sum(axis=1) > 1]
    groups = _commonest(Counter(tuple(np.flatnonzero(row).tolist()) for row in several), MOST_GROUPS)
    return [
        *(Event("joint", size - 1, (), size) for size in (2, 3) if size <= parts.shape[1]),
        *(Event("pair", rank, pair, 2) for rank, pair in enumerate(pairs, 1)),
        *(Event("group", rank, group, len(group), len(group)) for rank, group in enumerate(groups, 1)),
    ]


def _commonest(counts: Mapping[tuple[int, ...], float], most: int) -> list[tuple[int, ...]]:
    repeated = (columns for columns, count in counts.items() if count > 1)
    return sorted(repeated, key=lambda columns: (-counts[columns], columns))[:most]
