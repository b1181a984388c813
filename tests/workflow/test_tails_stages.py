"""The stages' tables against values worked out apart from them."""

import json

import numpy as np
import pandas as pd
import pytest
from harness import REPOSITORY
from scipy import special, stats

from tailsets.study.tables import read_table
from workflow.experiments.bounds import BOUNDS
from workflow.experiments.coverage import COVERAGE
from workflow.experiments.parts import PARTS
from workflow.experiments.traces import TRACES
from workflow.tails.cells import CRITICAL, TAILS
from workflow.tails.dimensions import DIMENSIONS
from workflow.tails.localisation import localize

# max_mass: Vayatis's V and its half-width, his K and its relative half-width, and V and K by the exact law.
TABLE_1 = {
    1.0: (1.00, 0.22, 0.95, 0.23, 1.000, 0.981),
    0.9: (0.99, 0.20, 0.97, 0.23, 1.001, 0.979),
    0.8: (0.99, 0.14, 0.95, 0.15, 1.015, 0.961),
    0.7: (1.03, 0.14, 0.90, 0.16, 1.042, 0.909),
    0.6: (1.06, 0.18, 0.80, 0.20, 1.038, 0.812),
    0.5: (0.98, 0.14, 0.67, 0.16, 0.935, 0.668),
    0.4: (0.78, 0.09, 0.53, 0.10, 0.779, 0.527),
    0.3: (0.68, 0.06, 0.42, 0.07, 0.685, 0.423),
    0.2: (0.62, 0.04, 0.33, 0.05, 0.621, 0.333),
    0.1: (0.57, 0.04, 0.23, 0.04, 0.568, 0.230),
}


def test_the_tracked_table_1_comes_from_simulation_and_matches_the_paper_and_the_law():
    fits = read_table(REPOSITORY / "results/tables/dimensions.csv").query("experiment == 'table1'")
    assert sorted(fits.max_mass) == sorted(TABLE_1)
    for fit in fits.itertuples():
        v, v_width, k, k_width, v_exact, k_exact = TABLE_1[fit.max_mass]
        assert (fit.method, fit.cells) == ("mixture", 8)
        assert pytest.approx(v, abs=v_width) == fit.V
        assert pytest.approx(k, rel=k_width) == fit.K
        assert pytest.approx((v_exact, k_exact), abs=0.02) == (fit.V, fit.K)
        assert (fit.V_exact, fit.K_exact) == pytest.approx((v_exact, k_exact), abs=0.001)


def test_cells_and_fits_agree_with_smirnovs_law(reference):
    cells = reference.table("tails").query("experiment == 'table1'")
    truth = np.log(special.smirnov(cells.n, cells.eps))
    assert set(cells.method) == {"exact", "mixture"}
    assert (abs(cells.log_p - truth) < 2 * cells.rel_error + 1e-5).all()
    assert np.allclose(cells.exact_log_p, truth, atol=1e-5)

    slope, intercept = np.polyfit(np.log(cells.n * cells.eps**2), cells.n * cells.rate + truth, 1)
    fits = reference.table("dimensions").query("experiment == 'table1'")
    assert (abs(fits.V - 1 - slope) < 2 * fits.V_half_width + 1e-3).all()
    assert np.allclose(fits.K_exact, np.exp(intercept), atol=1e-3)
    assert set(fits.V_conjecture) == {1}


def test_the_parts_and_the_residue_add_up_to_the_whole(reference):
    (row,) = reference.table("parts").itertuples()
    assert (row.parts, row.disjoint) == (2, True)
    assert 0 < row.residue_share < row.parts_share
    assert abs(row.ratio - 1) < 2 * row.ratio_half_width < 0.5
    assert row.log_whole == pytest.approx(stats.kstwo.logsf(row.eps, row.n), abs=0.2)


def test_simulation_reads_what_localisation_wrote(finished):
    (critical,) = (path for path in (finished.results / "critical").iterdir() if "eps0.2" in path.name)
    record = json.loads(critical.read_text())
    record["critical"]["sets"] = record["critical"]["sets"][:1]
    critical.write_text(json.dumps(record))
    assert "has only 1 critical set" in finished.run("simulate", "--cores", "1", fails=True)


def cell(method, intervals, exact=None):
    runs = [
        {"log_p": (low + high) / 2, "log_low": low, "log_high": high, "draws": 9} for low, high in intervals
    ]
    place = dict.fromkeys(["family", "max_mass", "side", "eps", "n"], 1)
    return {**place, "part": "whole", "radius": None, "method": method, "runs": runs, "exact_log_p": exact}


def test_coverage_counts_the_intervals_that_hold_the_reference():
    cells = [cell("tilt", [(-6, -4), (-8, -6), (-9, -7), (-5.5, -4.5)], exact=-5)]
    (row,) = COVERAGE.frame({}, {"a": [{"cells": cells}]}).itertuples()
    assert (row.reference, row.coverage) == ("exact", 0.5)
    interval = stats.binomtest(2, 4).proportion_ci(method="wilson")
    assert (row.coverage_low, row.coverage_high) == tuple(np.round(interval, 3))

    cells = [cell("tilt", [(-6, -4), (-1, 1)]), cell("mixture", [(-1, 1), (np.log(3) - 1, np.log(3) + 1)])]
    rows = COVERAGE.frame({}, {"a": [{"cells": cells}]})
    assert set(rows.reference_log_p) == {round(np.log(2), 3)}
    assert dict(zip(rows.method, rows.coverage, strict=True)) == {"tilt": 0.5, "mixture": 1}


def test_each_window_is_fitted_to_its_own_cells():
    n = np.array([100, 200, 400, 800, 1600])
    series = dict.fromkeys(["experiment", "family", "side", "method", "part"], "a")
    columns = {"max_mass": 1, "eps": 0.1, "radius": np.nan, "rate": 0, "rel_error": 0, "exact_log_p": np.nan}
    tails = pd.DataFrame({**series, **columns, "n": n, "log_p": abs(np.log(n / 400)), "reliable": True})
    fits = DIMENSIONS.frame(
        {"windows": {"a": [(1, 4), (4, 16)]}}, {"tails": [tails], "critical": [pd.DataFrame()]}
    )
    assert np.allclose(fits[["tau", "cells"]].astype(float), [[-1, 3], [1, 3]])


@pytest.mark.parametrize("family", ["intervals", "arcs", "half-planes", "rectangles"])
def test_the_boxes_of_a_critical_set_have_its_mass(family):
    for drawing in localize({"source": family, "max_mass": 0.3, "side": "upper", "eps": 0.1}, {})["drawings"]:
        assert sum((x1 - x0) * (y1 - y0) for x0, x1, y0, y1 in drawing["boxes"]) == pytest.approx(
            0.3, abs=0.015
        )


def test_every_column_is_documented():
    page = (REPOSITORY / "docs/results.md").read_text()
    columns = " ".join(
        table.columns for table in (TAILS, CRITICAL, DIMENSIONS, BOUNDS, COVERAGE, PARTS, TRACES)
    ).split()
    assert [column for column in columns if f"`{column}`" not in page] == []
