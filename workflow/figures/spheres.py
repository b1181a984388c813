"""Sets on the sphere of directions, for two and three columns, and their mass–volume curves."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from tailsets.plot.style import COLOURS, GUIDE, cut_short, panels, series, shared_legend
from tailsets.printing import listed, shortened
from workflow import views, wanted
from workflow.exhibits import Exhibit, figure
from workflow.figures.rules import model_rows
from workflow.views import Tables

CELL = "0.78"
MOST_MODELS = 3
# Seen along the diagonal, the three faces are the rhombi of a hexagon, and equal cells stay equal.
VIEW = np.array([[-np.sqrt(3) / 2, -0.5], [np.sqrt(3) / 2, -0.5], [0.0, 1.0]])
SQUARE = np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]])
SPHERE_KEY = (
    "Grey cells are the set and dots are some of the extremes. With two columns the sphere is two sides of "
    "a square; with three it is three faces of a cube, seen along the diagonal, and a labelled corner is "
    "that column alone."
)


def draw_sphere(axes: Axes, sphere: pd.DataFrame) -> None:
    names = [shortened(name, 10) for name in sphere.face_name.dropna()]
    for face in range(len(names)):
        here = sphere[sphere.face == face + 1]
        cells, extremes = (here.loc[here.kind == kind, ["u", "v"]].to_numpy() for kind in ("cell", "extreme"))
        (_draw_side if len(names) == 2 else _draw_face)(axes, face, cells, extremes, sphere.J.iloc[0])
    axes.set_aspect("equal")
    if len(names) == 2:
        ticks = [0, 0.5, 1]
        axes.set(xlabel=names[0], ylabel=names[1], xlim=(0, 1.1), ylim=(0, 1.1), xticks=ticks, yticks=ticks)
        return None
    for name, corner, across in zip(names, VIEW, ("right", "left", "center"), strict=True):
        axes.annotate(name, tuple(1.06 * corner), ha=across, va="bottom" if across == "center" else "top")
    axes.set(xlim=(-1.2, 1.2), ylim=(-1.05, 1.3))
    axes.set_axis_off()


def _draw_side(axes: Axes, face: int, cells: np.ndarray, extremes: np.ndarray, J: int) -> None:
    order = slice(None, None, 1 if face else -1)
    boxes = [([u, 1] + SQUARE * [1 / J, 0.12])[:, order] for u in cells[:, 0]]
    axes.add_collection(PolyCollection(boxes, color=CELL, linewidth=0.2))
    axes.plot(*np.array([[0, 1], [1, 1]])[order], color="black", linewidth=0.5)
    # Dots are spread across the band, so that their density shows.
    across = 1 + 0.08 * (np.arange(len(extremes)) * 0.618 % 1 - 0.5)
    axes.plot(*[extremes[:, 0], across][order], ".", color=COLOURS[0], markersize=1.2)


def _draw_face(axes: Axes, face: int, cells: np.ndarray, extremes: np.ndarray, J: int) -> None:
    def seen(points: np.ndarray) -> np.ndarray:
        return np.insert(points, face, 1, axis=-1) @ VIEW

    axes.add_collection(PolyCollection(list(seen(cells[:, None] + SQUARE / J)), color=CELL, linewidth=0.2))
    axes.fill(*seen(SQUARE + 0.5).T, fill=False, linewidth=0.5)
    axes.plot(*seen(extremes).T, ".", color=COLOURS[0], markersize=1.2)


def draw_mass_volume(axes: Axes, curve: pd.DataFrame, index: int = 0, label: str | None = None) -> None:
    curve = curve[curve.volume > 0]
    axes.errorbar(curve.mass, curve.volume, xerr=curve.mass_half_width, label=label, **series(index))
    axes.set(xlabel="mass", ylabel="volume", xlim=(0, 1.03), yscale="log")


@figure("spheres", "selection", "spheres", when=wanted.models)
def model_spheres(tables: Tables) -> Exhibit | None:
    if not (models := views.groups(model_rows(tables, "spheres"), ["data"])):
        return None
    shown = pd.concat(models[:MOST_MODELS]).sort_values("d", kind="stable")
    spheres = views.groups(shown, ["d", "data"])
    drawing, axes = panels(len(spheres), columns=max(min(len(models), MOST_MODELS), 2), height=1.9)
    for panel, sphere in zip(axes, spheres, strict=True):
        draw_sphere(panel, sphere)
        panel.set_title(f"{shortened(sphere.data.iloc[0])}, J = {sphere.J.iloc[0]}")
    sizes = listed(f"{k:,}" for k in shown.k)
    caption = f"The cross-validated set for one sample of each model, at k = {sizes}. {SPHERE_KEY}"
    return Exhibit(drawing, caption + cut_short(len(models), MOST_MODELS))


@figure("mass-volume", "selection", "mass_volume", when=wanted.models)
def model_mass_volume(tables: Tables) -> Exhibit | None:
    if not (models := views.groups(curves := model_rows(tables, "mass_volume"), ["data"])):
        return None
    drawing, axes = panels(min(len(models), MOST_MODELS))
    for panel, model in zip(axes, models, strict=False):
        for curve in views.groups(model, ["d"]):
            d = curve.d.iloc[0]
            draw_mass_volume(panel, curve, sorted(set(curves.d)).index(d), f"d = {d}")
            panel.plot(curve.alpha, curve.least_volume, **{**GUIDE, "linestyle": "-"})
        panel.set(title=shortened(model.data.iloc[0]), ylim=(model.volume.min() / 5, 1.3))
    shared_legend(drawing)
    sizes = listed(f"{k:,}" for k in curves.k)
    return Exhibit(
        drawing,
        f"Mass–volume curves on the cross-validated grid, for one sample at k = {sizes}, "
        "with 95% intervals for the left-out mass. Thin grey lines are the least possible volumes."
        + cut_short(len(models), MOST_MODELS),
    )
