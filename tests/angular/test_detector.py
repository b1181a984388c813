import pickle
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata
from sklearn.datasets import load_digits
from sklearn.exceptions import NotFittedError
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import tailsets as ts
from tailsets.angular import SmallSampleWarning
from workflow.extremes.detection import split

LAWS = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "cauchy": lambda rng, shape: rng.standard_cauchy(shape),
    "counts": lambda rng, shape: rng.poisson(30, shape),
    "linked": lambda rng, shape: rng.normal(size=(shape[0], 1)) + 0.2 * rng.normal(size=shape),
}
both_estimators = pytest.mark.parametrize("estimator", [ts.ExtremeDetector, ts.AngularMVSet])
both_scores = pytest.mark.parametrize("scoring", ["neighbours", "paper"])


def draw(n, d, law="normal", seed=0):
    return LAWS[law](np.random.default_rng(seed), (n, d))


@pytest.mark.filterwarnings("ignore::tailsets.angular.SmallSampleWarning")
def test_scikit_learns_checks():
    check_estimator(ts.ExtremeDetector(), on_skip=None)


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize(
    ("n", "d", "options", "runs"),
    [
        (200, 30, {"false_alarm_rate": 0.05}, 30),
        (1000, 3, {"false_alarm_rate": 0.01}, 30),
        (6000, 4, {"false_alarm_rate": 0.02}, 8),
        (12_000, 2, {"false_alarm_rate": 0.3}, 5),
        (2000, 3, {"false_alarm_rate": 0.05, "scoring": "paper"}, 20),
    ],
)
def test_false_alarms_are_close_to_the_rate_and_not_above(law, n, d, options, runs):
    rates = [
        np.mean(
            ts.ExtremeDetector(**options).fit(draw(n, d, law, run)).predict(draw(2000, d, law, 99 + run)) < 0
        )
        for run in range(runs)
    ]
    error = 2.5 * np.std(rates, ddof=1) / np.sqrt(runs)
    assert 0.65 * options["false_alarm_rate"] <= np.mean(rates) <= options["false_alarm_rate"] + error


def test_a_small_sample_warns_and_flags_only_the_gross():
    with pytest.warns(SmallSampleWarning, match="40 rows are too few .* 0.01, which takes 99"):
        detector = ts.ExtremeDetector().fit(draw(40, 3))
    assert detector.predict([[0, 0, 50]]) == -1
    assert np.mean(detector.predict(draw(2000, 3, seed=1)) < 0) < 0.025


@pytest.mark.parametrize(("n", "d"), [(1000, 1), (2000, 40), (40_000, 6)])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_far_value_is_flagged_and_its_column_named(n, d, sign):
    names = [f"sensor {j}" for j in range(d)]
    detector = ts.ExtremeDetector().fit(pd.DataFrame(draw(n, d), columns=names))
    new = pd.DataFrame(draw(d, d, seed=1) * (1 - np.eye(d)) + 12 * sign * np.eye(d), columns=names)
    assert (detector.predict(new) == -1).all()
    assert detector.explain(new) == [[name] for name in names]


def test_an_unusual_direction_is_flagged_at_a_usual_radius():
    detector = ts.ExtremeDetector().fit(np.hstack([draw(3000, 2, "linked"), draw(3000, 1, seed=5)]))
    assert detector.predict([[2.2, 2.2, 0], [2.2, -2.2, 0], [1, -1, 0]]).tolist() == [1, -1, -1]
    assert sorted(detector.explain([[2.2, -2.2, 0]])[0]) == [0, 1]


def test_scores_keep_falling_beyond_the_range_and_never_overflow():
    detector = ts.ExtremeDetector().fit(draw(500, 2))
    scores = detector.score_samples([[value, 0] for value in (5, 10, 1e3, 1e20, 1e40, 1e100)])
    assert (np.diff(scores) < 0).all()
    assert np.isfinite(detector.score_samples([[1.7e308, -1.7e308]])).all()


@both_scores
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("unit", [2.0**-900, 2.0**1020])
def test_scores_do_not_depend_on_units(unit, scoring):
    train, new = draw(500, 2), draw(300, 2, seed=1)
    plain, scaled = (
        ts.ExtremeDetector(scoring=scoring).fit(train * [1, u]).score_samples(new * [1, u]) for u in (1, unit)
    )
    np.testing.assert_allclose(scaled, plain)


@both_scores
@pytest.mark.parametrize("n", [400, 30_000])
def test_a_score_depends_on_its_row_alone(n, scoring):
    detector, new = ts.ExtremeDetector(scoring=scoring).fit(draw(n, 9, "counts")), draw(700, 9, "counts", 1)
    scores = detector.score_samples(new)
    assert [detector.score_samples(row[None])[0] for row in new[:100]] == scores[:100].tolist()
    np.testing.assert_array_equal(detector.score_samples(np.asfortranarray(new[::-1])), scores[::-1])
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(detector)).score_samples(new), scores)
    assert detector.score_samples(new[:0]).shape == (0,)


def test_a_refit_forgets_the_first_fit():
    counts = draw(500, 2, "counts")
    refitted = ts.ExtremeDetector().fit(draw(900, 5, "cauchy")).fit(counts)
    np.testing.assert_array_equal(
        refitted.decision_function(counts), ts.ExtremeDetector().fit(counts).decision_function(counts)
    )
    with pytest.raises(ValueError, match="infinity"):
        refitted.fit([[np.inf], [1]])
    with pytest.raises(NotFittedError):
        refitted.predict([[1]])


@pytest.mark.parametrize("constant", [0.0, 0.1])
def test_a_constant_column_changes_little_until_it_moves(constant):
    train, new = draw(800, 2), draw(500, 2, seed=1)
    detector = ts.ExtremeDetector().fit(np.insert(train, 1, constant, axis=1))
    np.testing.assert_allclose(
        detector.p_values(np.insert(new, 1, constant, axis=1)),
        ts.ExtremeDetector().fit(train).p_values(new),
        atol=0.01,
    )
    assert detector.predict([[0, 0.2, 0]]) == -1
    assert detector.explain([[0, 0.2, 0]]) == [[1]]


@both_scores
def test_a_table_of_one_repeated_row(scoring):
    detector = ts.ExtremeDetector(scoring=scoring).fit(np.ones((200, 2)))
    assert detector.predict([[1, 1], [1, 2]]).tolist() == [1, -1]
    assert not detector.training_anomalies_.any()


@pytest.mark.parametrize("n", [1000, 30_000])
def test_training_rows_vouch_neither_for_themselves_nor_for_their_copies(n):
    X = draw(n, 4)
    X[:6] = [0, 0, 10, 0]
    detector = ts.ExtremeDetector().fit(X)
    assert detector.training_anomalies_[:6].all()
    assert detector.training_anomalies_.sum() == n // 100
    assert [blamed[0] for blamed in detector.explain(X, training=True, rows=np.arange(6))] == [2] * 6
    assert detector.explain(X, training=True)[3::50] == detector.explain(
        X, training=True, rows=slice(3, n, 50)
    )


@pytest.mark.filterwarnings("ignore::tailsets.angular.SmallSampleWarning")
@pytest.mark.parametrize(("n", "gross"), [(60, [50, -70]), (300, [999] * 9), (500, np.linspace(50, 51, 20))])
def test_the_audit_flags_gross_outliers_that_outnumber_the_rate(n, gross):
    X = draw(n, 3)
    assert ts.ExtremeDetector().fit(X).training_anomalies_.sum() == n // 100
    X[: len(gross), 1] = gross
    assert np.flatnonzero(ts.ExtremeDetector().fit(X).training_anomalies_).tolist() == list(range(len(gross)))


@pytest.mark.parametrize("law", LAWS)
def test_the_audit_of_a_large_clean_table_flags_the_rate(law):
    flagged = ts.ExtremeDetector().fit(draw(50_000, 5, law)).training_anomalies_
    assert 490 <= flagged.sum() <= 500


def test_the_audit_does_not_take_a_rare_category_for_gross():
    X = np.column_stack([draw(1000, 2), np.arange(1000) < 40])
    assert ts.ExtremeDetector().fit(X).training_anomalies_.sum() == 10


def test_the_papers_score_is_the_cells_share_over_the_squared_radius():
    n, k, X = 3000, 54, draw(3000, 3, "linked")
    V = (n + 1) / (n + 1 - rankdata(X, axis=0))
    extreme = V.max(axis=1) >= n / k
    radius = V[extreme].max(axis=1)
    steps = np.minimum(np.floor(3 * V[extreme] / radius[:, None] + 1e-11), 2)
    _, cell, counts = np.unique(
        np.c_[V[extreme].argmax(axis=1), steps], axis=0, return_inverse=True, return_counts=True
    )
    scores = ts.ExtremeDetector(scoring="paper").fit(X).score_samples(X)
    np.testing.assert_allclose(scores[extreme], counts[cell] / extreme.sum() / radius**2)
    assert scores[~extreme].min() > scores[extreme].max()


def test_it_beats_nearest_neighbours_on_the_extremes_of_digits():
    X, digits = load_digits(return_X_y=True)
    ours, theirs = [], []
    for digit in range(10):
        train, test, labels = split(X, digits == digit, np.random.default_rng(digit))
        ours.append(roc_auc_score(labels, -ts.ExtremeDetector().fit(train).score_samples(test)))
        scale = StandardScaler().fit(train).transform
        distances, _ = NearestNeighbors().fit(scale(train)).kneighbors(scale(test))
        theirs.append(roc_auc_score(labels, distances.mean(axis=1)))
    assert np.mean(ours) > np.mean(theirs) + 0.02


def test_it_works_in_a_pipeline():
    train, new = (
        pd.DataFrame(draw(500, 3), columns=list("abc")),
        pd.DataFrame([[0, 0, 0], [0, 9, 0]], columns=list("abc")),
    )
    pipeline = make_pipeline(StandardScaler(), ts.ExtremeDetector()).set_output(transform="pandas").fit(train)
    assert pipeline.predict(new).tolist() == [1, -1]
    assert pipeline[-1].explain(pipeline[:-1].transform(new))[1] == ["b"]


@both_estimators
@pytest.mark.parametrize("labels", [["a", "b"], [10, 20]])
def test_reordered_columns_are_refused(estimator, labels):
    frame = pd.DataFrame(draw(500, 2), columns=labels)
    fitted = estimator().fit(frame)
    with pytest.raises(ValueError, match="order"):
        getattr(fitted, "predict", getattr(fitted, "contains", None))(frame[labels[::-1]])


@pytest.mark.parametrize(
    ("estimator", "value"),
    [
        *product([ts.ExtremeDetector, ts.AngularMVSet], [np.inf, -np.inf, "n/a", pd.Timestamp(2020, 1, 1)]),
        *product([ts.AngularMVSet], [np.nan, "3", None, pd.NA]),
    ],
)
def test_a_cell_that_is_no_number_names_its_column(estimator, value):
    frame = pd.DataFrame({"height": np.arange(200.0), "weight": [*range(7), value, *range(192)]})
    with pytest.raises(ValueError, match=r"column 'weight' .* row 7"):
        estimator().fit(frame)


@pytest.mark.parametrize(
    "X",
    [
        [[1, 2], [3, "four"]],
        np.array([[1, 2], [3, np.inf]]),
        pd.DataFrame({0: [1, 3], 1: pd.to_datetime(["2020-01-01", "2020-01-02"])}),
    ],
)
def test_new_rows_are_checked_too(X):
    with pytest.raises(ValueError, match="column 1 "):
        ts.ExtremeDetector().fit(draw(200, 2)).score_samples(X)


@both_estimators
@pytest.mark.parametrize("shape", [(10**8 + 1, 1), (5, 10**4 + 1)])
def test_a_table_past_the_limits_is_refused_at_once(estimator, shape):
    with pytest.raises(ValueError, match="the limits are 100,000,000 rows and 10,000 columns"):
        estimator().fit(np.broadcast_to(np.int8(0), shape))


@pytest.mark.parametrize(
    ("name", "value"), [("false_alarm_rate", 1), ("k", 0), ("scoring", "grid"), ("J", 2.5), ("ignore", [2])]
)
def test_a_bad_detector_argument_is_named(name, value):
    with pytest.raises(ValueError, match=f"^{name} must be"):
        ts.ExtremeDetector(**{name: value}).fit(draw(200, 2))


@pytest.mark.parametrize("rows", [300, 5000])
def test_the_last_bit_of_a_logarithm_decides_nothing(monkeypatch, rows):
    """Symmetric, discrete columns make many rows equally near, and many columns equally guilty."""
    rng = np.random.default_rng(0)
    half = rng.integers(-4, 5, (rows // 2, 6)).astype(float)
    train, new = np.vstack([half, -half]), rng.integers(-5, 6, (500, 6))

    def results():
        detector = ts.ExtremeDetector().fit(train)
        return np.r_[detector.training_scores_, detector.score_samples(new)], detector.explain(new)

    (scores, blame), log = results(), np.log
    monkeypatch.setattr(np, "log", lambda x: np.nextafter(log(x), np.inf))
    np.testing.assert_allclose(results()[0], scores, rtol=0, atol=1e-11)
    assert results()[1] == blame
