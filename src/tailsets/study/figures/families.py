"""The effective dimension of each family, beside the values that have been proposed for it."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator, MultipleLocator

from tailsets.plot.style import (
    GUIDE,
    MOST_LINES,
    MOST_PANELS,
    cut_short,
    panels,
    plain,
    series,
    shared_legend,
)
from tailsets.printing import MISSING, fixed, plus_minus, rounded, within
from tailsets.study import views
from tailsets.study.figures.registry import Exhibit, exhibits
from tailsets.study.registry import Tables


@exhibits("dimensions", "tails")
def dimensions(tables: Tables) -> Iterator[Exhibit]:
    fits = views.family_verdicts(tables)
    if fits.empty:
        return

    def constant(value: float, rel_half_width: float) -> str:
        return within(rounded(value), rel_half_width)

    table = pd.DataFrame(
        {
            "family": views.family_name(fit),
            "ε": rounded(fit.eps),
            "nε²": views.window(fit),
            "V": plus_minus(fit.V, fit.V_half_width),
            "drift": plus_minus(fit.drift, fit.drift_half_width),
            "K": constant(fit.K, fit.K_rel_half_width),
            "K by rule": constant(*views.constant_by_rule(tables, fit)),
            "VC": rounded(fit.vc_dimension),
            "4.3": rounded(fit.vc_dimension) if fit.family in ("half-lines", "half-planes") else MISSING,
            "rule": rounded(fit.V_conjecture),
            "verdict": fit.verdict,
        }
        for fit in views.rows(fits)
    )
    yield Exhibit(
        "dimensions",
        table,
        "V and K of each family in its farthest window, with 95% intervals for the simulation error. The "
        "drift is the change of the local V across the window. K by rule is from the last cell alone, with "
        "V as the rule has it. The candidates for V are the VC dimension without a bound on mass, what "
        "Remark 4.3 expects of half-spaces, and the rule: 1 + m, less ½ if the mass is pinned.",
    )


@exhibits("dimensions", "tails")
def drift_and_growth(tables: Tables) -> Iterator[Exhibit]:
    families = views.groups(views.family_fits(tables), ["family", "side"])
    if not families:
        return
    shown = families[:MOST_PANELS]
    columns = 3 if len(shown) in (3, 5, 6, 9) else 4
    drift, drift_axes = panels(len(shown), columns, height=1.7)
    growth, growth_axes = panels(len(shown), columns, height=1.7)
    for fits, by_window, by_cell in zip(shown, drift_axes, growth_axes, strict=True):
        for line in views.groups(fits, views.SERIES)[:MOST_LINES]:
            first = line.iloc[0]
            look = partial(series, int(first.pinned), label="mass pinned" if first.pinned else "mass free")
            centre = np.sqrt(line.window_low * line.window_high)
            by_window.errorbar(centre, line.V, line.V_half_width, **look())
            by_window.axhline(first.V_conjecture, label="rule", **GUIDE)
            cells = views.cells(tables, first)
            by_cell.errorbar(cells.n_eps2, cells.scaled, cells.scaled * cells.rel_error, **look(linestyle=""))
            last = cells.iloc[-1]
            predicted = last.scaled * (cells.n_eps2 / last.n_eps2) ** (first.V_conjecture - 1)
            by_cell.plot(cells.n_eps2, predicted, label="slope of the rule", **GUIDE)
        if not np.isnan(first.vc_dimension):
            by_window.axhline(first.vc_dimension, label="VC dimension", color="0.8", linewidth=2.5, zorder=-1)
        title = views.family_name(first, bound=False)
        by_window.set(xscale="log", title=title, xlabel="nε²", ylabel="V")
        by_window.yaxis.set_major_locator(MultipleLocator(0.5))
        levels = [
            *fits.V_conjecture,
            *(fits.V - fits.V_half_width),
            *(fits.V + fits.V_half_width),
            first.vc_dimension,
        ]
        by_window.set_ylim(np.nanmin(levels) - 0.15, np.nanmax(levels) + 0.15)
        by_window.set_xlim(fits.window_low.min(), fits.window_high.max())
        by_cell.set(xscale="log", yscale="log", title=title, xlabel="nε²", ylabel="ρ exp(nH)")
    for figure in (drift, growth):
        shared_legend(figure)
    omitted = cut_short(len(families), MOST_PANELS)
    yield Exhibit(
        "drift",
        drift,
        "The effective dimension V in each window of nε², drawn at its geometric centre with a 95% "
        "interval, beside the VC dimension and the rule V = 1 + m, less ½ if the mass is pinned." + omitted,
    )
    yield Exhibit(
        "growth",
        growth,
        "The tail with its exponential factor removed, cell by cell, with 95% intervals. Each dotted line "
        "passes through the last cell with the slope V − 1 that the rule predicts." + omitted,
    )


@exhibits("traces")
def traces(tables: Tables) -> Iterator[Exhibit]:
    families = views.groups(tables["traces"].sort_values(["vc_dimension", "n"], kind="stable"), ["family"])
    figure, (left, right) = panels(2, height=2.3)
    for index, rows in enumerate(families[:MOST_LINES]):
        first = rows.iloc[0]
        label = plain(first.family) + ("" if pd.isna(first.vc_dimension) else f" ({first.vc_dimension:g})")
        left.errorbar(rows.n, rows.bits, rows.half_width, label=label, **series(index))
        right.plot(rows.n, rows.empirical_dimension, **series(index))
    left.set(xlabel="sample size n", ylabel="E log₂ |trace|")
    right.set(xlabel="sample size n", ylabel="empirical VC dimension")
    for axis in (left.xaxis, right.xaxis, right.yaxis):
        axis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    shared_legend(figure, 4)
    yield Exhibit(
        "traces",
        figure,
        "The entropy of Definition 5.1, with 95% intervals, and the empirical VC dimension, averaged over "
        f"{tables['traces'].samples.max():,} samples. The theoretical VC dimension is in brackets."
        + cut_short(len(families), MOST_LINES),
    )


@exhibits("tails")
def doubtful_cells(tables: Tables) -> Iterator[Exhibit]:
    doubtful = views.doubtful_cells(tables)
    if not doubtful.empty:
        table = pd.DataFrame(
            {
                "experiment": cells.experiment.iloc[0],
                "family": views.family_name(cells.iloc[0]),
                "part": cells.part.iloc[0],
                "cells": len(cells),
                "least n": fixed(cells.n.min(), 0),
                "reason": cells.problem.iloc[0],
            }
            for cells in views.groups(doubtful, ["experiment", "family", "max_mass", "side", "part"])
        )
        yield Exhibit("doubtful-cells", table, "Cells that missed their accuracy. No fit uses them.")
