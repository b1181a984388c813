"""What a fitted set shows of its work."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.exceptions import NotFittedError

import tailsets as ts
from workflow.extremes.logistic import Logistic

pytestmark = pytest.mark.filterwarnings("ignore::tailsets.angular.VacuousRuleWarning")


def table(d, n=4000):
    names = [f"$c_{j}^$" for j in range(d)]
    return pd.DataFrame(Logistic(d, 0.3).sample(n, np.random.default_rng(0)), columns=names)


@pytest.mark.parametrize("rule", ["auto", "cv", "calibrated", "penalty", "srm", 4])
@pytest.mark.parametrize("d", [2, 6])
def test_the_path_passes_through_the_set(rule, d):
    region = ts.AngularMVSet(0.8, 400, rule).fit(table(d))
    path = region.path()
    (chosen,) = path[path.chosen].itertuples()
    assert (chosen.J, chosen.volume, chosen.mass) == (region.J_, region.volume_, region.mass_)
    assert list(path.psi) == pytest.approx([ts.angular_penalty(400, d, J) for J in path.J])
    assert (path.ranking == "model").sum() == (rule == "auto")
    if rule in ("calibrated", "penalty", "srm"):
        assert (path.volume + path.penalty).idxmin() == chosen.Index


def test_the_cells_make_up_the_set():
    X = table(3)
    region = ts.AngularMVSet(J=4).fit(X)
    cells = region.cells()
    assert cells.inside.sum() / 48 == pytest.approx(region.volume_)
    assert cells["count"][cells.inside].sum() / region.n_extremes_ == pytest.approx(region.training_mass_)
    centres = np.where(
        cells.face.to_numpy()[:, None] == X.columns.to_numpy(), 1, (np.stack(cells.steps) + 0.5) / 4
    )
    np.testing.assert_array_equal(region.contains_directions(centres), cells.inside)


def test_the_curve_of_a_models_sets_rises_through_the_set():
    region = ts.AngularMVSet(0.83).fit(table(6))
    mass, volume = region.mass_volume_curve()
    assert region.ranking_ == "model"
    assert np.interp(region.mass_, mass, volume) == region.volume_
    assert (np.diff(mass) > 0).all()
    assert (np.diff(volume) >= 0).all()
    assert np.interp(0.5, mass, volume) == pytest.approx(ts.AngularMVSet(0.5).fit(table(6)).volume_, rel=0.2)


def test_stability_refits_and_skips_a_k_that_ties_leave_empty():
    X = table(2).clip(upper=100)
    rows = ts.AngularMVSet(0.8, 200).fit(X).stability(X, [5, 100, 400])
    assert list(rows.k) == [100, 400]
    assert list(rows.volume) == [ts.AngularMVSet(0.8, k).fit(X).volume_ for k in (100, 400)]


def test_planted_columns_are_large_together():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(5000, 4)), columns=list("abcd"))
    X["d"] = X.b + 0.01 * X.d
    region = ts.AngularMVSet().fit(X)
    groups, pairs = region.together(), region.pair_counts()
    assert groups.query("size > 1")["columns"].iloc[0] == ("b", "d")
    assert groups["count"].sum() == region.n_extremes_
    large = region.directions(X[region.is_extreme(X)]) >= 0.5 - 1e-12
    assert pairs.loc["b", "d"] == (large[:, 1] & large[:, 3]).sum() >= 70
    pd.testing.assert_frame_equal(region.together(X), groups)
    assert region.together(X[:0]).empty


@pytest.mark.parametrize("point", [[0, 0], [1, -0.5]])
def test_a_point_that_is_no_direction_is_refused(point):
    with pytest.raises(ValueError, match="a direction needs"):
        ts.AngularMVSet().fit(table(2)).contains_directions([point])


@pytest.mark.parametrize(
    ("d", "J"), [(1, "auto"), (2, "auto"), (2, "srm"), (3, "auto"), (6, "auto"), (70, 2)]
)
def test_any_set_is_drawn_with_its_names_as_text(d, J):
    region, figure = ts.AngularMVSet(J=J).fit(table(d, 900)), Figure()
    axes = figure.add_subplot()
    assert ts.plot(region, axes) is axes
    figure.draw_without_rendering()
    texts = [*axes.texts, *axes.get_xticklabels(), axes.xaxis.label]
    assert "$c_0^$" in [text.get_text() for text in texts]


def test_what_cannot_be_drawn_is_named():
    with pytest.raises(TypeError, match=r"no picture of a list; it draws .*AngularMVSet"):
        ts.plot([1, 2])
    with pytest.raises(NotFittedError):
        ts.plot(ts.AngularMVSet(), Figure().add_subplot())


@pytest.mark.parametrize("first", ["pass", "from tailsets.plot import style", "from tailsets import plot"])
def test_plot_is_a_function_and_a_package_whatever_comes_first(first):
    script = (
        f"import os; os.environ['MPLBACKEND'] = 'agg'; {first}\n"
        "import numpy as np, tailsets as ts\n"
        "region = ts.AngularMVSet(J=2).fit(np.random.default_rng(0).random((100, 2)))\n"
        "ts.plot(region)\n"
        "from tailsets.plot import style\n"
        "print(type(ts.plot(region)).__name__, style.SHADE)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).startswith("Axes ")
