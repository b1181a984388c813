"""How often the intervals of each estimator hold the truth."""

import pandas as pd
from matplotlib.axes import Axes

from tailsets.plot.style import GUIDE, MOST_LINES, cut_short, panels, plain, series, shared_legend
from tailsets.printing import listed, rounded
from workflow import views, wanted
from workflow.columns import APPROACH, PROBLEM
from workflow.exhibits import Exhibit, figure
from workflow.views import Tables

ESTIMATORS = {"mixture": "mixture", "tilt": "single tilt", "naive": "naive", "exact": "exact law"}
REFERENCES = {"exact": "the exact law", "pooled mixture": "the mean of the mixture's runs"}


@figure("coverage", "coverage", when=wanted.whole_coverage)
def coverage_against_n(tables: Tables) -> Exhibit | None:
    runs = views.whole_coverage(tables)
    if runs.empty:
        return None
    drawing, (left, right) = panels(2)
    lines = views.groups(runs, APPROACH)
    _draw_runs(left, right, lines, "n", "sample size n")
    shared_legend(drawing, 3)
    return Exhibit(
        drawing,
        "Coverage of nominal 95% intervals for the whole tail, with Wilson's intervals, and the median "
        f"estimate over the truth. {_setting(runs)}" + cut_short(len(lines), MOST_LINES),
    )


@figure("local-coverage", "coverage", when=wanted.local_coverage)
def coverage_against_radius(tables: Tables) -> Exhibit | None:
    runs = views.local_coverage(tables)
    if runs.empty:
        return None
    drawing, (shares, left, right) = panels(3)
    lines = views.groups(runs.sort_values(["method", "radius"], kind="stable"), [*APPROACH, "n", "part"])
    _draw_runs(left, right, lines, "radius", "radius δ")
    for line in [line for line in lines if line.method.iloc[0] == "mixture"][:MOST_LINES]:
        shares.plot(line.radius, line.share, **series(0))
    shares.set(xscale="log", ylim=(0, 1.05), xlabel="radius δ", ylabel="share of the whole tail")
    shared_legend(drawing, 3)
    return Exhibit(
        drawing,
        "The part of the tail in which the worst set is within δ of one critical set: its share of the "
        "whole, the coverage of nominal 95% intervals for it, with Wilson's intervals, and the median "
        "estimate "
        f"over the truth, at n = {listed(f'{n:,}' for n in runs.n)}. {_setting(runs)}"
        + cut_short(len(lines), MOST_LINES),
    )


def _draw_runs(covered: Axes, ratios: Axes, lines: list[pd.DataFrame], x: str, xlabel: str) -> None:
    firsts = pd.DataFrame([line.iloc[0] for line in lines])
    varying = [key for key in (*PROBLEM, "n", "part") if key != x and firsts[key].nunique() > 1]
    for index, line in enumerate(lines[:MOST_LINES]):
        first = line.iloc[0]
        label = plain(", ".join([ESTIMATORS[first.method], *(f"{key} {first[key]}" for key in varying)]))
        errors = [(line.coverage - line.coverage_low).abs(), (line.coverage_high - line.coverage).abs()]
        covered.errorbar(line[x], line.coverage, errors, label=label, **series(index))
        ratios.plot(line[x], line.median_ratio, **series(index))
    covered.axhline(0.95, **GUIDE)
    ratios.axhline(1, **GUIDE)
    covered.set(xscale="log", ylim=(0, 1.05), xlabel=xlabel, ylabel="coverage")
    ratios.set(xscale="log", ylim=(0, None), xlabel=xlabel, ylabel="median estimate / truth")


def _setting(runs: pd.DataFrame) -> str:
    return (
        f"Family: {listed(map(views.family_name, views.rows(runs)))}; ε = {listed(map(rounded, runs.eps))}; "
        f"{listed(f'{count:,}' for count in runs.replicates)} runs a point. "
        f"The truth is {listed(REFERENCES[name] for name in runs.reference)}."
    )
