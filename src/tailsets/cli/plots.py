"""The pictures behind --plot, in the style of the paper's figures."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import dates, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tailsets.cli.axes import Axis
from tailsets.cli.detect import Verdicts
from tailsets.cli.files import writing
from tailsets.plot import style
from tailsets.printing import format_probability
from tailsets.tails.scan import Scan

ORDINARY: dict[str, Any] = {"color": "0.6", "marker": "o", "markersize": 1.8, "markeredgewidth": 0}
MARKED: dict[str, Any] = {"color": style.COLOURS[1], "marker": "^", "markersize": 3, "markeredgewidth": 0}


def save(path: Path, draw: Callable[..., Figure], *arguments: Any) -> None:
    with style.applied(), writing(path) as draft:
        draft.write_bytes(style.rendered(draw(*arguments), path.suffix[1:].lower()))


def detection(verdicts: Verdicts) -> Figure:
    """Each row's score, and the rows in the plane of the two columns most to blame."""
    figure, panels = style.panels(min(len(verdicts.columns), 2), height=2.8)
    flagged = np.isin(np.arange(len(verdicts.scores)), list(verdicts.blame))
    _points(panels[0], verdicts.table.lines, verdicts.scores, flagged, ("other rows", "anomalies"))
    panels[0].axhline(verdicts.threshold, color="black", linestyle="--", linewidth=0.7, label="threshold")
    panels[0].set(xlabel="line of the file", ylabel="score (low is anomalous)")
    panels[0].xaxis.set_major_locator(ticker.MaxNLocator(5, integer=True))
    if len(panels) == 2:
        blamed = dict.fromkeys(verdicts.columns, 0.0)
        for row, names in verdicts.blame.items():
            for name in names:
                blamed[name] += verdicts.threshold - verdicts.scores[row]
        pair = sorted(sorted(range(len(verdicts.columns)), key=lambda j: -blamed[verdicts.columns[j]])[:2])
        x, y = verdicts.values[:, pair].T
        _points(panels[1], x, y, flagged, ("other rows", "anomalies"))
        panels[1].set(xlabel=verdicts.columns[pair[0]], ylabel=verdicts.columns[pair[1]])
    style.shared_legend(figure)
    return figure


def scan(result: Scan, axes: Sequence[Axis]) -> Figure:
    """The sample and its worst set: a histogram beside the null's counts on a line, points in the plane."""
    figure, (panel,) = style.panels(height=2.9 if len(axes) == 1 else 4)
    grids = [_grid(axis, result) for axis in axes]
    scale = np.meshgrid(*[_cdf(axis, grid) for axis, grid in zip(axes, grids, strict=True)])
    points = np.column_stack([side.ravel() for side in scale]).squeeze()
    region = result.worst_set.contains(points).reshape(scale[0].shape)
    shown = [_shown(axis, grid) for axis, grid in zip(axes, grids, strict=True)]
    if len(axes) == 1:
        panel.fill_between(shown[0], 0, 1, region, color=style.SHADE, transform=panel.get_xaxis_transform())
        _histogram(panel, axes[0], grids[0][[0, -1]], result.resolution[0])
    else:
        panel.contourf(*shown, region, levels=[0.5, 1.5], colors=[style.SHADE])
        x, y = (_shown(axis, axis.values) for axis in axes)
        _points(panel, x, y, result.inside, ("outside", "inside"))
        panel.set_ylim(*shown[1][[0, -1]])
    panel.set_xlim(*shown[0][[0, -1]])
    panel.fill([], [], color=style.SHADE, label="worst set")
    for axis, ruler in zip(axes, (panel.xaxis, panel.yaxis), strict=False):
        ruler.set_label_text(axis.name)
        if axis.calendar:
            ruler.set_major_locator(locator := dates.AutoDateLocator())
            ruler.set_major_formatter(dates.ConciseDateFormatter(locator))
    p = ("≤ " if result.method == "bound" else "= ") + format_probability(result.log_p)
    panel.set_title(
        f"{result.observed:,} of {result.n:,} points where {result.expected:,.1f} are expected; p {p}"
    )
    style.shared_legend(figure)
    return figure


def _points(panel: Axes, x: np.ndarray, y: np.ndarray, marked: np.ndarray, labels: tuple[str, str]) -> None:
    for rows, look, label in zip((~marked, marked), (ORDINARY, MARKED), labels, strict=True):
        panel.plot(x[rows], y[rows], linestyle="", label=label, rasterized=len(x) > 5000, **look)


def _histogram(panel: Axes, axis: Axis, ends: np.ndarray, step: float) -> None:
    values = axis.values
    width = (ends[1] - ends[0]) / np.clip(round(math.sqrt(len(values))), 10, 60)
    if step:  # Bins of equal numbers of steps, or rounding would draw a comb.
        width = step * math.ceil(width / step)
    starts = np.arange(ends[0], ends[1] - width / 1000, width)
    edges = np.append(starts if axis.edges is None else axis.edges[: -1 : round(width / step)], ends[1])
    counts = np.histogram(values + step / 1000, np.append(edges[:-1], np.inf))[0]
    expected = len(values) * np.diff(_cdf(axis, edges))
    panel.stairs(counts, _shown(axis, edges), color=style.COLOURS[0], linewidth=1.1, label="observed")
    panel.stairs(
        expected, _shown(axis, edges), baseline=None, color=style.COLOURS[1], linestyle="--", label="expected"
    )
    panel.set(ylabel=f"points in a bin of {width:.3g}{' days' if axis.calendar else ''}", ylim=(0, None))


def _grid(axis: Axis, result: Scan) -> np.ndarray:
    """Positions across the null's support or, where that is unbounded, across its bulk and the data."""
    low, high = axis.support
    low = low if np.isfinite(low) else min(axis.values.min(), axis.null.ppf(0.01))
    high = high if np.isfinite(high) else max(axis.values.max(), axis.null.ppf(0.99))
    # A narrow set could fall between even positions.
    bounds = np.clip(list(result.bounds.values()), low, high)
    return np.union1d(np.linspace(low, high, 800), np.add.outer(bounds / 2, bounds / 2))


def _cdf(axis: Axis, values: np.ndarray) -> np.ndarray:
    return np.interp(values, axis.null, (0, 1)) if isinstance(axis.null, tuple) else axis.null.cdf(values)


def _shown(axis: Axis, values: np.ndarray) -> np.ndarray:
    """Matplotlib also counts dates in days, from another origin."""
    return values + dates.date2num(axis.calendar.start) if axis.calendar else values
