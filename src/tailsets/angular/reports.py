"""The tables in which a fitted set shows its work."""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from tailsets.angular.grid import Histogram, cell_keys, cell_steps
from tailsets.angular.level_set import LevelSet
from tailsets.angular.penalties import psi
from tailsets.angular.resolution import Candidate, Problem, histograms

_OF_A_SET = ["J", "ranking", "volume", "log_volume", "log_volume_error", "mass", "training_mass"]


def path(problem: Problem, rule: str, V: np.ndarray, quota: float, chosen: Candidate | LevelSet) -> pd.DataFrame:
    grids = [Histogram(V, chosen.J, quota)] if rule == "fixed" else histograms(V, quota)
    sets: list[Candidate | LevelSet] = [problem.candidate(grid, rule) for grid in grids]
    if rule == "auto" and (smooth := chosen if isinstance(chosen, LevelSet) else problem.level_set(V)):
        sets.append(smooth)
    # With too few extremes the rule takes the whole sphere in place of the occupied faces.
    sets = [chosen if each.J == chosen.J else each for each in sets]
    return pd.DataFrame(
        {name: getattr(each, name) for name in _OF_A_SET}
        | {
            "psi": psi(problem.k, V.shape[1], each.J, math.log(problem.delta)),
            "penalty": each.penalty if isinstance(each, Candidate) else 0.0,
            "chosen": each is chosen,
        }
        for each in sets
    )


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


def stability(fits: Sequence[Any]) -> pd.DataFrame:
    names = ["k", "n_extremes", *_OF_A_SET, "vacuous"]
    return pd.DataFrame([[getattr(fit, f"{name}_") for name in names] for fit in fits], columns=names)


def groups(large: np.ndarray, labels: Sequence[Any]) -> pd.DataFrame:
    """The commonest first, and equally common ones in the order of the columns."""
    counts = Counter(tuple(np.flatnonzero(row).tolist()) for row in large)
    rows = [
        (tuple(labels[j] for j in group), len(group), counts[group], counts[group] / len(large))
        for group in sorted(counts, key=lambda group: (-counts[group], group))
    ]
    return pd.DataFrame(rows, columns=["columns", "size", "count", "share"])


def faces(
    holds: Callable[[np.ndarray], np.ndarray], directions: np.ndarray, steps: int, most_points: int
) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each face, in its own coordinates: the centres of a grid that are in a set, and some directions."""
    d = directions.shape[1]
    centres = np.array(list(itertools.product((np.arange(steps) + 0.5) / steps, repeat=d - 1)))
    shown = directions[:: math.ceil(len(directions) / most_points)]
    return [
        (
            centres[holds(np.insert(centres, face, 1, axis=1))],
            np.delete(shown[shown.argmax(axis=1) == face], face, axis=1),
        )
        for face in range(d)
    ]
