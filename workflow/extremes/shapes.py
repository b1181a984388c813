"""A fitted set's own reports, as rows of the study's tables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from tailsets.angular import AngularMVSet
from tailsets.angular.grid import cells_to_reach
from tailsets.angular.reports import faces
from workflow.extremes.results import Rows, share_half_width

FINEST_TABULATED = 20
FINEST_PICTURED = 40
POINTS_SHOWN = 200
LEVELS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)

Path = Iterable[Mapping[Any, Any]]


def penalised_volumes(rule_5: Path, calibrated: Path) -> Iterator[dict[str, float]]:
    """The terms that the two rules add up on each grid, from their paths."""
    for point, other in zip(rule_5, calibrated, strict=True):
        if point["J"] <= FINEST_TABULATED:
            terms = {name: point[name] for name in ("J", "volume", "penalty", "mass", "training_mass")}
            yield {**terms, "calibrated": other["penalty"]}


def mass_volume(region: AngularMVSet) -> Rows:
    """The volume that each level of mass takes, as far as the sample can vouch."""
    masses, volumes = region.mass_volume_curve()
    for alpha in LEVELS:
        place = cells_to_reach(masses, alpha)
        if (mass := masses[place]) >= alpha - 1e-12:
            level = {"J": region.J_, "alpha": alpha, "volume": volumes[place], "mass": mass}
            yield "mass_volume", {**level, "mass_half_width": share_half_width(mass, region.n_extremes_)}


def sphere(region: AngularMVSet, names: Sequence[str]) -> Rows:
    """For two or three columns, face by face: the centres of the cells in a set, and some extremes."""
    if (d := len(region.columns_)) not in (2, 3):
        return
    steps = min(region.J_, FINEST_PICTURED)
    for face, (cells, extremes) in enumerate(faces(region, steps, POINTS_SHOWN)):
        about = {"J": region.J_, "steps": steps, "face": face + 1}
        in_turn = [names[face], *names[:face], *names[face + 1 : d]]
        labels = dict(zip(("face_name", "u_name", "v_name"), in_turn, strict=False))
        yield "spheres", {**about, "kind": "face", **labels}
        # Ratios of ranks are often a half of the last digit, where the last bit must not decide.
        for kind, points in (("cell", cells), ("extreme", extremes.round(12).round(3))):
            for point in points.tolist():
                yield "spheres", {**about, "kind": kind, **dict(zip("uv", point, strict=False))}
