import math
import pickle
from collections import Counter

import numpy as np
import pytest
from scipy import stats
from sklearn.utils.estimator_checks import check_estimator

import tailsets as ts
from tailsets.angular import VacuousRuleWarning
from tailsets.angular.penalties import calibrated_penalty
from workflow.extremes.logistic import Logistic

ignore_vacuous = pytest.mark.filterwarnings("ignore::tailsets.angular.VacuousRuleWarning")


def logistic(n, d, seed=0, dependence=0.3):
    return Logistic(d, dependence).sample(n, np.random.default_rng(seed))


def cell_counts(V, k, J):
    """The supplement's histogram, written out."""
    extremes = V[V.max(axis=1) >= len(V) / k]
    steps = np.minimum(np.floor(J * extremes / extremes.max(axis=1, keepdims=True) + 1e-11), J - 1)
    cells = zip(extremes.argmax(axis=1), map(tuple, steps), strict=True)
    return np.array(sorted(Counter(cells).values(), reverse=True))


def paper_volume(counts, mass, k, d, J):
    """In the supplement's units, where the sphere has volume d and a mass is a count over k."""
    return np.searchsorted(np.append(0, np.cumsum(counts)) / k, mass - 1e-9) / J ** (d - 1)


def test_the_penalty_is_that_of_proposition_1():
    assert ts.angular_penalty(k=100, d=2, J=5, delta=0.05) == pytest.approx(1.79, abs=0.005)
    by_hand = math.sqrt(3 / 1000) * (2 * math.sqrt(2 * math.log(2) * 75) + 3 * math.sqrt(math.log(100)))
    assert ts.angular_penalty(k=1000, d=3, J=5, delta=0.01) == pytest.approx(by_hand)
    assert ts.angular_penalty(k=100, d=5000, J=5) == math.inf


@pytest.mark.parametrize(("d", "J", "slack"), [(2, 1, 0.1), (3, 4, 0.03), (3, 15, 0.12), (4, 12, 0.05)])
def test_the_calibrated_penalty_is_the_quantile_of_the_total_variation(d, J, slack):
    cells, n = d * J ** (d - 1), 2000
    draws = np.random.default_rng(1).integers(cells, size=(1500, n))
    distances = [np.abs(np.bincount(draw, minlength=cells) / n - 1 / cells).sum() / 2 for draw in draws]
    assert calibrated_penalty(n, d, J, 0.05) == pytest.approx(np.quantile(distances, 0.95), rel=slack)


@pytest.mark.parametrize(("n", "d", "J"), [(2000, 2, 7), (3000, 4, 3), (80_000, 3, 5), (80_000, 2, 60)])
@pytest.mark.parametrize("known", [False, True])
def test_a_fixed_grid_gives_the_supplements_set(n, d, J, known):
    X, k = logistic(n, d), math.isqrt(n)
    counts = cell_counts(X if known else (n + 1) / (n + 1 - stats.rankdata(X, axis=0)), k, J)
    region = ts.AngularMVSet(0.8, J=J, margins=stats.pareto(1) if known else "ranks").fit(X)
    extreme = region.is_extreme(X)
    assert (region.k_, region.J_, extreme.sum()) == (k, J, counts.sum())
    assert region.volume_ == pytest.approx(paper_volume(counts, 0.8 * counts.sum() / k, k, d, J) / d)
    assert region.contains(X)[extreme].mean() == pytest.approx(region.training_mass_)
    assert region.mass_ <= region.training_mass_ >= 0.8


@pytest.mark.parametrize("rule", ["penalty", "srm"])
@pytest.mark.parametrize("d", [2, 3])
def test_rules_5_and_6_are_as_printed(rule, d):
    X, k = logistic(40_000, d), 8000
    objective, volumes = {}, {}
    for J in range(1, 13):
        counts = cell_counts(X, k, J)
        psi = ts.angular_penalty(k, d, J, 0.05 * (2.0**-J if rule == "srm" else 1))
        volumes[J] = paper_volume(counts, 0.8 * counts.sum() / k - psi * (rule == "srm"), k, d, J)
        objective[J] = volumes[J] + psi * (2 if rule == "srm" else 1)
    region = ts.AngularMVSet(0.8, k, rule, margins=stats.pareto(1)).fit(X)
    assert region.J_ == min(objective, key=objective.get) > 1
    assert region.volume_ == pytest.approx(volumes[region.J_] / d)
    assert region.vacuous_ is None


def test_the_tolerance_lowers_the_mass_asked_for():
    X = logistic(40_000, 2)
    lowered = ts.AngularMVSet(0.9, 5000, 30, tolerance=0.2).fit(X)
    assert lowered.volume_ == ts.AngularMVSet(0.7, 5000, 30).fit(X).volume_
    share = ts.angular_penalty(5000, 2, 30) * 5000 / lowered.n_extremes_
    by_bound = ts.AngularMVSet(0.9, 5000, 30, tolerance="penalty").fit(X)
    assert by_bound.volume_ == ts.AngularMVSet(0.9 - share, 5000, 30).fit(X).volume_ < lowered.volume_


def test_a_vacuous_rule_says_so():
    X = logistic(2500, 5)
    with pytest.warns(VacuousRuleWarning, match="the set is empty"):
        empty = ts.AngularMVSet(J="srm").fit(X)
    assert empty.volume_ == empty.mass_ == empty.contains(X).sum() == 0
    with pytest.warns(VacuousRuleWarning, match="J='penalty' is vacuous at k = 50 and d = 5"):
        assert ts.AngularMVSet(J="penalty").fit(X).J_ == 1
    with pytest.warns(VacuousRuleWarning, match="too few"):
        whole = ts.AngularMVSet(k=5, J="cv").fit(wide := logistic(25, 60))
    assert (whole.J_, whole.volume_, whole.mass_, whole.training_mass_) == (1, 1, 1, 1)
    assert whole.contains(1 + 1e9 * np.eye(60)).all()
    assert whole.contains(wide).all()


@pytest.mark.parametrize(
    ("d", "k", "J"),
    [
        (2, 100, "auto"),
        (3, 100, "auto"),
        (2, 100, "cv"),
        (3, 100, "cv"),
        (3, 500, "cv"),
        (3, 100, 10),
        (8, 100, 1),
    ],
)
def test_mass_is_what_new_extremes_see(d, k, J):
    new = logistic(150_000, d, seed=1000, dependence=0.6)
    stated, seen = [], []
    for seed in range(40):
        region = ts.AngularMVSet(0.8, k, J).fit(logistic(20 * k, d, seed, dependence=0.6))
        stated.append(region.mass_)
        seen.append(region.contains(new[region.is_extreme(new)]).mean())
    assert np.mean(stated) == pytest.approx(np.mean(seen), abs=0.025)
    assert J not in ("auto", "cv") or np.mean(seen) >= 0.8 - 0.015


def test_only_the_order_within_each_column_matters():
    X = logistic(5000, 3)
    region, other = ts.AngularMVSet().fit(X), ts.AngularMVSet().fit(np.log(X[::-1]) * [1, 1e200, 1e-200])
    assert (region.J_, region.volume_, region.mass_) == (other.J_, other.volume_, other.mass_)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(region)).contains(X), region.contains(X))


def test_contains_ignores_the_radius():
    X = logistic(5000, 3)
    region = ts.AngularMVSet(k=500, margins=[stats.pareto(1)] * 3).fit(X)
    assert 0 < region.contains(X).mean() < 1
    np.testing.assert_array_equal(region.contains(X), region.contains(1024 * X))
    np.testing.assert_allclose(region.directions(X), X / X.max(axis=1, keepdims=True))


def test_the_mass_volume_curve_passes_through_the_set():
    region = ts.AngularMVSet(J=6).fit(logistic(5000, 3))
    mass, volume = region.mass_volume_curve()
    assert np.interp(region.volume_, volume, mass) == pytest.approx(region.mass_)
    assert (np.diff(mass) >= 0).all()


@ignore_vacuous
@pytest.mark.parametrize("J", [10_000, "auto", "cv", "calibrated", "penalty", "srm"])
def test_a_hundred_columns(J):
    X = logistic(3000, 100)
    region = ts.AngularMVSet(J=J).fit(X)
    assert region.contains(X[region.is_extreme(X)]).mean() == pytest.approx(region.training_mass_)
    assert J != 10_000 or (region.mass_ < 0.05 and -1000 < region.log_volume_ < -800)


def test_constant_and_single_columns():
    x = logistic(900, 1)
    assert ts.AngularMVSet().fit(np.hstack([x, np.ones_like(x)])).n_extremes_ == 30
    alone = ts.AngularMVSet().fit(x)
    assert (alone.J_, alone.volume_, alone.mass_) == pytest.approx((1, 1, 1))
    with pytest.raises(ValueError, match="no row of X is extreme"):
        ts.AngularMVSet().fit(np.ones((100, 2)))


@pytest.mark.parametrize(
    ("name", "value"),
    [("alpha", 0), ("k", 100), ("J", 0), ("J", "best"), ("delta", 1), ("tolerance", -1), ("margins", "rank")],
)
def test_a_bad_argument_is_named(name, value):
    with pytest.raises(ValueError, match=f"^{name}"):
        ts.AngularMVSet(**{name: value}).fit(logistic(100, 4))


@ignore_vacuous
def test_scikit_learns_checks():
    check_estimator(ts.AngularMVSet(), on_skip=None)
