"""Rounding never makes a sample more significant, and a real cluster survives it."""

import functools
import itertools

import numpy as np
import pytest
from scipy import stats

import tailsets as ts
from tailsets.tails.scanning import search
from tailsets.tails.scanning.axis import axis_of, columns_of

WAYS = ("down", "up", "nearest")
LINES = [ts.HalfLines(), ts.Intervals(), ts.Arcs(), ts.HalfLines(0.6), ts.Intervals(0.5), ts.Arcs(0.5)]
BOXES = [*LINES, ts.Quadrants(), ts.Rectangles(), ts.Quadrants(0.6), ts.Rectangles(0.5)]


def on_grid(values, grid, way):
    above = grid.searchsorted(values)
    if way == "nearest":
        return np.where(grid[above] - values < values - grid[above - 1], grid[above], grid[above - 1])
    return grid[above] if way == "up" else grid[above - 1]


def uneven_grid(rng, most):
    widths = rng.gamma(rng.choice([0.3, 1, 10]), size=rng.integers(1, most + 1)) + 1e-6
    return np.append(0, widths.cumsum() / widths.cumsum()[-1])


def deviation(family, sample, null=(0, 1), resolution=None, rounding=None):
    """The statistic of a scan, without the cost of its p-value."""
    wraps = isinstance(family.pieces[0].family, ts.Arcs)
    columns = columns_of(sample, [null] * family.space.dimension)
    axes = [axis_of(column, resolution, rounding, wraps) for column in columns]
    try:
        return search.worst_set(family, axes, np.random.default_rng(0)).deviation
    except ValueError as refusal:
        assert "max_mass must be at least" in str(refusal)
        return 0.0


@functools.cache
def critical_deviation(family, n):
    """What a tenth of unrounded null samples exceed."""
    samples = np.random.default_rng(1).random((2000, n, family.space.dimension))
    return np.quantile([family.worst_set(sample)[0] for sample in samples], 0.9)


def assert_few_false_alarms(family, draw, runs=400, **options):
    """At a nominal 10%, more than 14% of 400 runs fail."""
    rng = np.random.default_rng(0)
    samples = [draw(rng) for _ in range(runs)]
    critical = critical_deviation(family, len(samples[0]))
    alarms = sum(deviation(family, sample, **options) > critical for sample in samples)
    assert alarms <= stats.binom.isf(0.005, runs, 0.1)


@pytest.mark.parametrize("side", ["upper", "lower", "both"])
@pytest.mark.parametrize("family", BOXES, ids=repr)
def test_no_rounding_raises_the_deviation_of_any_sample(family, side):
    sets, rng = family.sided(side), np.random.default_rng(0)
    for _ in range(25):
        n = rng.choice([8, 15, 60, 200] if family.dimension == 1 else [8, 15, 40])
        true = rng.random((n, family.dimension)) ** rng.choice([1, 1, 2])
        # Fewer cells than points, so that values tie.
        columns = [on_grid(axis, uneven_grid(rng, n * 3 // 4 - 1), rng.choice(WAYS)) for axis in true.T]
        assert deviation(sets, np.column_stack(columns)) <= sets.worst_set(true)[0] + 1e-9


@pytest.mark.parametrize("way", WAYS)
def test_cells_wrap_around_a_circle(way):
    rng = np.random.default_rng(0)
    for _ in range(60):
        true, turn = rng.random(300), rng.random()
        rounded = (on_grid(true, uneven_grid(rng, 12), way) % 1 + turn) % 1
        assert deviation(ts.Arcs(), rounded) <= ts.Arcs().worst_set(true)[0] + 1e-9


@pytest.mark.parametrize(
    "rounded",
    [
        np.trunc,
        np.round,
        np.floor,
        lambda x: [float(f"{v:.1g}") for v in x],
        lambda x: x.round(1) + x * 1e-15,
    ],
    ids=["towards zero", "nearest", "down", "one digit", "blurred"],
)
def test_roundings_under_an_unbounded_law(rounded):
    rng, family, law = np.random.default_rng(0), ts.Intervals().sided("both"), stats.norm(0.5, 2)
    for _ in range(20):
        true = law.rvs(2000, rng)
        assert deviation(family, rounded(true), law) <= family.worst_set(law.cdf(true))[0] + 1e-9


MONTHS = np.cumsum([0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
ONE_DIGIT = np.vectorize(lambda value: float(f"{value:.1g}"))
EITHER = ts.HalfLines().sided("both")
NULL_SAMPLES = {
    "one digit": (ts.Intervals(), lambda r: ONE_DIGIT(r.exponential(10, 200)), stats.expon(scale=10)),
    "months": (ts.Intervals(0.1), lambda r: on_grid(r.uniform(0, 365, 60), MONTHS, "down"), (0, 365)),
    "four cells": (EITHER, lambda r: 25 * r.integers(0, 4, 15), (0, 100)),
    "three points": (EITHER, lambda r: 25 * r.integers(0, 4, 3), (0, 100)),
    "few ties": (EITHER, lambda r: on_grid(r.random(15), uneven_grid(r, 200), "down"), (0, 1)),
    "both ends": (EITHER, lambda r: r.integers(1, 8, 1000), (1, 7)),
    "a stray half": (ts.Intervals(), lambda r: np.append(r.integers(0, 9, 999), 2.5), (0, 9)),
    "twelfths": (ts.Intervals(), lambda r: (r.integers(0, 12, 1000) / 12).round(2), (0, 1)),
    "hours on a clock": (ts.Arcs(0.05), lambda r: r.uniform(0, 24, 1000).round() % 24, (0, 24)),
}


@pytest.mark.parametrize("name", NULL_SAMPLES)
def test_rounded_data_gives_few_false_alarms(name):
    family, draw, null = NULL_SAMPLES[name]
    assert_few_false_alarms(family, draw, null=null)


@pytest.mark.parametrize("share", [0.1, 0.5, 0.95])
@pytest.mark.parametrize("family", [EITHER, ts.Intervals(0.1)], ids=repr)
def test_a_mix_of_rounded_and_unrounded_values_gives_few_false_alarms(family, share):
    def draw(rng):
        true = rng.random(200)
        grid = np.concatenate([[0], np.sort(rng.random(rng.integers(4, 30))), [1]])
        return np.where(rng.random(200) < share, on_grid(true, grid, rng.choice(WAYS)), true)

    assert_few_false_alarms(family, draw)


def test_half_planes_give_few_false_alarms():
    def draw(rng):
        return np.column_stack(
            [on_grid(rng.random(20), uneven_grid(rng, 12), rng.choice(WAYS)) for _ in "xy"]
        )

    assert_few_false_alarms(ts.HalfPlanes(), draw, runs=200)


@pytest.mark.parametrize("family", [ts.Intervals(0.3), ts.Arcs(0.3), ts.HalfLines(0.5)], ids=repr)
@pytest.mark.parametrize("side", ["upper", "lower"])
def test_a_known_rounding_gives_the_worst_run_of_cells(family, side):
    rng = np.random.default_rng(0)
    for _ in range(10):
        days = rng.integers(0, 20, 200)
        excess = (np.bincount(days, minlength=20) / 200 - 1 / 20) * (1 if side == "upper" else -1)
        starts = [0] if isinstance(family, ts.HalfLines) else range(20)
        laps = np.tile(excess, 2 if isinstance(family, ts.Arcs) else 1)
        runs = itertools.product(starts, range(round(20 * family.max_mass) + 1))
        worst = max(laps[start : start + length].sum() for start, length in runs)
        assert deviation(family.sided(side), days, (0, 20), 1, "down") == pytest.approx(worst)


@pytest.mark.parametrize("options", [{}, {"rounding": "down"}, {"resolution": 1}])
def test_a_short_outbreak_is_found(options):
    rng = np.random.default_rng(58)
    days = np.concatenate([rng.integers(0, 365, 2000), rng.integers(200, 203, 50)])
    scan = ts.scan_test(ts.Intervals(0.01), days, (0, 365), **options)
    assert (scan.observed, scan.resolution) == (62, (1,))
    assert scan.p == pytest.approx(3e-12, rel=0.1, abs=0)


def test_a_cluster_of_whole_days_is_found_whatever_the_order():
    rng = np.random.default_rng(1)
    days = np.concatenate([rng.integers(0, 365, 500), rng.integers(100, 110, 150)])
    scan, shuffled = (
        ts.scan_test(ts.Intervals(0.03), x, (0, 365), rounding="down") for x in (days, days[::-1])
    )
    assert scan.bounds == pytest.approx({"start": 100, "end": 110})
    assert scan.inside.tolist() == ((days >= 100) & (days < 110)).tolist()
    assert scan.log_p == shuffled.log_p < -100


def test_likely_empty_days_are_not_shown_but_count_in_the_p_value():
    days = np.append(np.setdiff1d(np.arange(100), [10, 11]), np.arange(10).repeat(3))
    scan = ts.scan_test(ts.HalfLines(), days, (0, 100), rounding="down")
    assert (scan.bounds, scan.deviation) == ({"end": 10}, pytest.approx(40 / 128 - 0.1))
    assert scan.p == pytest.approx(stats.ksone.sf(40 / 128 - 0.12, 128))


def test_one_accidental_duplicate_costs_next_to_no_power():
    rng, losses = np.random.default_rng(0), []
    for _ in range(100):
        sample = np.append(rng.random(80), rng.uniform(0.3, 0.35, 20))
        clean = ts.Intervals().worst_set(np.append(sample, sample[0] + 1e-7))[0]
        losses.append(101 * (clean - deviation(ts.Intervals(), np.append(sample, sample[0]))))
    assert np.mean(losses) < 0.1  # In points.
    assert max(losses) <= 2


def test_a_spike_among_unrounded_values_is_found():
    sample = np.append(np.random.default_rng(0).random(200), [0.5] * 40)
    assert ts.scan_test(ts.Intervals(0.1), sample).p < 1e-9


def test_whole_numbers_without_a_tie_keep_their_power():
    seconds = np.random.default_rng(0).integers(0, 10**6, 30)
    scan = ts.scan_test(ts.HalfLines(), seconds, (0, 2 * 10**6))
    assert scan.deviation == pytest.approx(1 - seconds.max() / 2e6, abs=0.002)


def test_one_distinct_value_is_a_cluster_only_if_the_step_is_known():
    assert ts.scan_test(ts.Intervals(), [200] * 30, (0, 365)).p == 1
    assert ts.scan_test(ts.Intervals(), [200] * 30, (0, 365), resolution=1).p < 1e-50


@pytest.mark.filterwarnings("error")
def test_a_wrong_law_is_seen_through_rounding():
    sample = np.random.default_rng(4).exponential(5, 5000).round()
    assert ts.scan_test(ts.Intervals(), sample, stats.expon(scale=5)).p > 0.01
    assert ts.scan_test(ts.Intervals(), sample, stats.expon(scale=4)).p < 1e-9


@pytest.mark.parametrize("family", [ts.Rectangles(), ts.HalfPlanes()], ids=repr)
def test_a_cluster_on_a_grid_in_the_plane_is_found(family):
    rng = np.random.default_rng(0)
    cells = np.vstack([rng.integers(0, 8, (60, 2)), rng.integers(0, 2, (60, 2))])
    scan = ts.scan_test(family, cells, (0, 8), rounding="down", rel_error=0.3)
    assert scan.p < 1e-9
    assert scan.inside[60:].mean() > 0.9


def test_cells_too_far_out_to_have_a_mass_still_count():
    assert deviation(ts.Intervals(), [50, 60, 60, 70], stats.norm()) == pytest.approx(0.75)


def test_a_bound_is_not_called_exact():
    scan = ts.scan_test(ts.HalfLines(), [1, 1, 2, 3], (0, 10), resolution=1, rounding="down")
    assert (scan.method, scan.deviation) == ("bound", pytest.approx(0.6))
    assert "exact" not in str(scan)


@pytest.mark.parametrize("counts", [(5, 5, 10), (2, 28), (10, 10, 10)])
def test_an_outbreak_on_consecutive_dates_is_found_without_a_background(counts):
    days = np.datetime64("2024-07-01") + np.repeat(np.arange(len(counts)), counts)
    scan = ts.scan_test(ts.Intervals(), days, null=("2024-01-01", "2024-12-31"))
    assert scan.p < 1e-20
    assert scan.observed == len(days)
    assert scan.days["end"] - scan.days["start"] < np.timedelta64(15, "D")


@pytest.mark.parametrize("days", [[100] * 5 + [101] * 5 + [102] * 10, [100] * 20])
def test_a_verdict_that_hangs_on_the_resolution_says_so(days):
    told = str(ts.scan_test(ts.Intervals(), days, null=(0, 365)))
    assert "an upper bound" in told
    bound = float(told.partition("if the resolution is 1, the p-value is below ")[2].split()[0].rstrip("."))
    assert ts.scan_test(ts.Intervals(), days, null=(0, 365), resolution=1).p <= bound < 1e-10
    assert "hangs" not in str(ts.scan_test(ts.Intervals(), np.arange(0, 365, 5).repeat(3), null=(0, 365)))


def test_degrees_are_not_taken_for_radians():
    with pytest.raises(ValueError, match="convert degrees"):
        ts.scan_test(ts.Arcs(), np.linspace(40, 320, 50), null=stats.vonmises(2, loc=3))
