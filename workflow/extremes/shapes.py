"""What the figures need of a fitted set: its cells, its mass–volume curve and its volume against J."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from tailsets.angular.grid import Histogram, cells_to_reach
from tailsets.angular.resolution import Problem
from workflow.extremes.results import Rows, share_half_width

FINEST_TABULATED = 20
POINTS_SHOWN = 200
LEVELS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)


def penalised_volumes(grids: Iterable[Histogram], problem: Problem) -> Iterator[dict[str, float]]:
    """The terms that rule (5) and the calibrated rule add up, on each grid, in shares."""
    for grid in itertools.takewhile(lambda grid: grid.J <= FINEST_TABULATED, grids):
        candidate = problem.candidate(grid, "penalty")
        yield {
            "J": grid.J,
            "volume": candidate.volume,
            "penalty": candidate.penalty,
            "calibrated": problem.candidate(grid, "calibrated").penalty,
            "mass": candidate.mass,
            "training_mass": candidate.training_mass,
        }


def mass_volume(J: int, masses: np.ndarray, volumes: np.ndarray, extremes: int) -> Rows:
    """The volume that each level of mass takes on the chosen grid, as far as the sample can vouch."""
    for alpha in LEVELS:
        cells = cells_to_reach(masses, alpha)
        if (mass := masses[cells]) >= alpha - 1e-12:
            level = {"J": J, "alpha": alpha, "volume": volumes[cells], "mass": mass}
            yield "mass_volume", {**level, "mass_half_width": share_half_width(mass, extremes)}


def sphere(
    J: int, holds: Callable[[np.ndarray], np.ndarray], directions: np.ndarray, names: Sequence[str]
) -> Rows:
    """For two or three columns, face by face: the centres of the cells in a set, and some extremes."""
    d = directions.shape[1]
    if d not in (2, 3):
        return
    centres = np.array(list(itertools.product((np.arange(J) + 0.5) / J, repeat=d - 1)))
    shown = directions[:: -(-len(directions) // POINTS_SHOWN)]
    for face in range(d):
        cells = centres[holds(np.insert(centres, face, 1, axis=1))]
        # Ratios of ranks are often a half of the last digit, where the last bit must not decide.
        extremes = np.delete(shown[shown.argmax(axis=1) == face], face, axis=1).round(12).round(3)
        labels = dict(
            zip(
                ("face_name", "u_name", "v_name"),
                [names[face], *names[:face], *names[face + 1 : d]],
                strict=False,
            )
        )
        yield "spheres", {"J": J, "face": face + 1, "kind": "face", **labels}
        for kind, points in (("cell", cells), ("extreme", extremes)):
            for point in points.tolist():
                yield (
                    "spheres",
                    {"J": J, "face": face + 1, "kind": kind, **dict(zip("uv", point, strict=False))},
                )
