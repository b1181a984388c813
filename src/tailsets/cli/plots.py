"""The pictures behind --plot, in the style of the paper's figures."""

import math
import textwrap
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib import dates, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis as Ruler
from matplotlib.figure import Figure

from tailsets.cli.files import writing
from tailsets.plot import style
from tailsets.printing import format_probability
from tailsets.tails.scanning.axis import Axis
from tailsets.tails.scanning.null import Discrete
from tailsets.tails.scanning.result import Scan
from tailsets.tails.scanning.rounding import Reading

if TYPE_CHECKING:
    from tailsets.cli.verdicts import Verdicts

ORDINARY: dict[str, Any] = {"color": "0.6", "marker": "o", "markersize": 1.8, "markeredgewidth": 0}
MARKED: dict[str, Any] = {"color": style.COLOURS[1], "marker": "^", "markersize": 3, "markeredgewidth": 0}


def save(path: Path, draw: Callable[..., Figure], *arguments: Any) -> None:
    with style.applied(), writing(path) as draft:
        draft.write_bytes(style.rendered(draw(*arguments), path.suffix[1:].lower()))


def detection(verdicts: "Verdicts") -> Figure:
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
        pair = sorted(sorted(blamed, key=lambda name: -blamed[name])[:2], key=verdicts.columns.index)
        scored = ~np.isnan(verdicts.scores)
        rulers, rng = (panels[1].xaxis, panels[1].yaxis), np.random.default_rng(0)
        x, y = (
            _placed(verdicts.values[name][scored], ruler, rng)
            for name, ruler in zip(pair, rulers, strict=True)
        )
        _points(panels[1], x, y, flagged[scored], ("other rows", "anomalies"))
    style.shared_legend(figure)
    return figure


def _placed(column: pd.Series, ruler: Ruler, rng: np.random.Generator) -> np.ndarray:
    """A column's positions along an axis, which gets its labels. Gaps have a place below all values."""
    if column.dtype == "category":
        levels = column.value_counts().index.tolist()
        values = column.cat.reorder_categories(levels).cat.codes.where(column.notna()).to_numpy(dtype=float)
        ticks = np.arange(0, len(levels), math.ceil(len(levels) / 6) or 1)
        labels = [textwrap.fill(levels[tick], 12, max_lines=3, placeholder="…") for tick in ticks]
        # Scattered, or all rows of a level would be one mark.
        values = values + rng.uniform(-0.2, 0.2, len(values))
    else:
        values = column.to_numpy(dtype=float)
    low, high = (np.nanmin(values), np.nanmax(values)) if column.count() else (0, 1)
    if column.dtype != "category":
        ticks = np.array(ticker.MaxNLocator(5).tick_values(low, high))
        ticks = ticks[(low <= ticks) & (ticks <= high)]
        labels = [ticker.Formatter.fix_minus(f"{tick:g}") for tick in ticks]
    ruler.set_label_text(str(column.name))
    place = low - 0.2 * (high - low or 1)
    if column.hasnans:
        ruler.set_ticks([place, *ticks], ["gap", *labels])
    elif column.dtype == "category":
        ruler.set_ticks(ticks, labels)
    return np.nan_to_num(values, nan=place)


def scan(result: Scan, names: Sequence[str]) -> Figure:
    """The sample and its worst set: a histogram beside the null's counts on a line, points in the plane."""
    axes = result.axes
    figure, (panel,) = style.panels(height=2.9 if len(axes) == 1 else 4)
    grids = [_grid(result, number) for number in range(len(axes))]
    scale = np.meshgrid(*[_shares(axis, grid) for axis, grid in zip(axes, grids, strict=True)])
    region = result.worst_set.contains(np.column_stack([side.ravel() for side in scale]))
    region = region.reshape(scale[0].shape)
    shown = [_shown(axis, grid) for axis, grid in zip(axes, grids, strict=True)]
    if len(axes) == 1:
        panel.fill_between(shown[0], 0, 1, region, color=style.SHADE, transform=panel.get_xaxis_transform())
        _histogram(panel, axes[0], *grids[0][[0, -1]])
    else:
        panel.contourf(*shown, region, levels=[0.5, 1.5], colors=[style.SHADE])
        x, y = (_shown(axis, axis.column.values) for axis in axes)
        _points(panel, x, y, result.inside, ("outside", "inside"))
        panel.set_ylim(*shown[1][[0, -1]])
    panel.set_xlim(*shown[0][[0, -1]])
    panel.fill([], [], color=style.SHADE, label="worst set")
    for axis, name, ruler in zip(axes, names, (panel.xaxis, panel.yaxis), strict=False):
        ruler.set_label_text(name)
        if axis.column.period:
            ruler.set_major_locator(locator := dates.AutoDateLocator())
            ruler.set_major_formatter(dates.ConciseDateFormatter(locator))
        elif axis.cells == "atoms":
            ruler.set_major_locator(ticker.MaxNLocator(integer=True))
    p = ("≤ " if result.method == "bound" else "= ") + format_probability(result.log_p)
    panel.set_title(
        f"{result.observed:,} of {result.n:,} points where {result.expected:,.1f} are expected; p {p}"
    )
    style.shared_legend(figure)
    return figure


def _points(panel: Axes, x: np.ndarray, y: np.ndarray, marked: np.ndarray, labels: tuple[str, str]) -> None:
    for rows, look, label in zip((~marked, marked), (ORDINARY, MARKED), labels, strict=True):
        panel.plot(x[rows], y[rows], linestyle="", label=label, rasterized=len(x) > 5000, **look)


def _histogram(panel: Axes, axis: Axis, low: float, high: float) -> None:
    """Bins hold whole cells, or rounding would draw a comb. Heights are for a bin of the usual width."""
    values, reading = axis.column.values, axis.readings[0]
    bins = np.clip(round(math.sqrt(len(values))), 10, 60)
    if axis.cells == "atoms":
        width = math.ceil((high - low) / bins)
        edges = np.arange(low, high + width, width)
        shares = reading.law.cdf(edges - 0.5)
    else:
        edges = np.linspace(low, high, bins + 1)
        if axis.cells != "none":
            edges = _between_cells(reading, edges)
        shares = reading.law.cdf(edges)
    centres = (reading.low + reading.high)[axis.index] / 2
    counts = np.bincount(shares[1:-1].searchsorted(centres % 1), minlength=len(edges) - 1)
    width = float(f"{np.median(np.diff(edges)):.2g}")
    scale, shown = width / np.diff(edges), _shown(axis, edges)
    panel.stairs(counts * scale, shown, color=style.COLOURS[0], linewidth=1.1, label="observed")
    expected = len(values) * np.diff(shares) * scale
    panel.stairs(expected, shown, baseline=None, color=style.COLOURS[1], linestyle="--", label="expected")
    panel.set(ylabel=f"points per {width:g}{' days' if axis.column.period else ''}", ylim=(0, None))


def _between_cells(reading: Reading, edges: np.ndarray) -> np.ndarray:
    """Each inner edge that cuts a cell moves to the cell's start."""
    moved = []
    for edge, share in zip(edges[1:-1], reading.law.cdf(edges[1:-1]), strict=True):
        cut = (reading.low < share) & (share < reading.high)
        moved.append(reading.law.quantile(max(reading.low[cut].max(), 0)) if cut.any() else edge)
    low, high = edges[[0, -1]]
    return np.unique([low, *np.clip(moved, low, high).round(10), high])


def _grid(result: Scan, number: int) -> np.ndarray:
    """Positions across the null's support or, where that is unbounded, across its bulk and the data."""
    axis = result.axes[number]
    law, (least, most) = axis.readings[0].law, axis.distinct[[0, -1]]
    low, high = law.support
    if axis.cells == "atoms":
        low, high = min(least, law.quantile(0.001)) - 0.5, max(most, law.quantile(0.999)) + 0.5
        return np.linspace(low, high, 1600)
    low = low if np.isfinite(low) else min(least, law.quantile(0.01))
    high = high if np.isfinite(high) else max(most, law.quantile(0.99))
    # A narrow set could fall between even positions.
    on_axes = zip(result.worst_set.row, result.worst_set.piece.family.axes or (), strict=False)
    sides = np.clip([law.quantile(side) for side, on in on_axes if on == number], low, high)
    return np.union1d(np.linspace(low, high, 800), np.add.outer(sides / 2, sides / 2))


def _shares(axis: Axis, positions: np.ndarray) -> np.ndarray:
    """Positions on the probability scale. Those around an atom go to the middle of its cell."""
    law = axis.readings[0].law
    if isinstance(law, Discrete):
        atoms = axis.distinct[0] + (positions - axis.distinct[0]).round()
        return np.mean(law.cells(atoms), axis=0)
    return law.cdf(positions)


def _shown(axis: Axis, values: np.ndarray) -> np.ndarray:
    """Matplotlib also counts dates in days, from another origin."""
    period = axis.column.period
    return values + dates.date2num(period.start) if period else values
