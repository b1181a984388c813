"""The tables in which a fitted set shows its work."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from tailsets.angular.grid import cell_keys, cell_steps
from tailsets.angular.level_set import LevelSet
from tailsets.angular.penalties import psi
from tailsets.angular.resolution import Candidate, Problem

_OF_A_SET = ["J", "ranking", "volume", "log_volume", "log_volume_error", "mass", "training_mass"]
SUMMARY = ["k", "n_extremes", *_OF_A_SET, "vacuous"]


def path(problem: Problem, sets: Iterable[Candidate | LevelSet], d: int) -> list[dict[str, Any]]:
    return [
        {name: getattr(each, name) for name in _OF_A_SET}
        | {"psi": psi(problem.k, d, each.J, math.log(problem.delta)), "penalty": each.penalty}
        for each in sets
    ]


def cells(V: np.ndarray, chosen: Candidate | LevelSet, labels: Sequence[Any]) -> pd.DataFrame:
    _, rows, counts = np.unique(cell_keys(V, chosen.J), return_index=True, return_counts=True)
    faces, steps = cell_steps(V[rows], chosen.J)
    table = {
        "face": [labels[face] for face in faces],
        "steps": list(map(tuple, steps.tolist())),
        "count": counts,
        "inside": chosen.holds(V[rows]),
    }
    return pd.DataFrame(table).sort_values("count", ascending=False, kind="stable", ignore_index=True)


def summary(region: Any) -> dict[str, Any]:
    return {name: getattr(region, f"{name}_") for name in SUMMARY}


def groups(large: np.ndarray, labels: Sequence[Any]) -> pd.DataFrame:
    """The commonest first, and equally common ones in the order of the columns."""
    counts = Counter(tuple(np.flatnonzero(row).tolist()) for row in large)
    rows = [
        (tuple(labels[j] for j in group), len(group), counts[group], counts[group] / len(large))
        for group in sorted(counts, key=lambda group: (-counts[group], group))
    ]
    return pd.DataFrame(rows, columns=["columns", "size", "count", "share"])


def faces(region: Any, steps: int, most_points: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each face, in its own coordinates: the centres of a grid that are in the set, and some extremes."""
    directions = region.directions()
    d, shown = directions.shape[1], directions[:: math.ceil(len(directions) / most_points)]
    centres = np.array(list(itertools.product((np.arange(steps) + 0.5) / steps, repeat=d - 1)))
    return [
        (
            centres[region.contains_directions(np.insert(centres, face, 1, axis=1))],
            np.delete(shown[shown.argmax(axis=1) == face], face, axis=1),
        )
        for face in range(d)
    ]
