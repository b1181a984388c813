import math

import numpy as np
import pytest
from scipy import optimize

from tailsets.families.exact import half_line_log_tail
from tailsets.tails.rate import relative_entropy
from tailsets.tails.regression import fit_dimension

EPS, RATE = 0.1, 0.02
N = np.array([500, 1000, 2000, 4000, 8000, 16_000])
X = np.log(N * EPS**2)
LINE = math.log(3) + 1.5 * X - N * RATE


@pytest.mark.parametrize(
    ("q", "V", "K"), [(1, 1.000, 0.981), (0.6, 1.038, 0.812), (0.4, 0.779, 0.527), (0.1, 0.568, 0.230)]
)
def test_the_exact_law_gives_the_exact_columns_of_table_1(q, V, K):
    n = np.round(np.linspace(0.5, 5, 8) / 0.03**2)
    free = optimize.minimize_scalar(lambda p: relative_entropy(p + 0.03, p), bounds=(0.1, 0.9)).x
    rate = relative_entropy(min(free, q) + 0.03, min(free, q))
    fit = fit_dimension(n, 0.03, [half_line_log_tail(size, 0.03, q) for size in n], rate)
    assert max(abs(fit.V - V), abs(fit.K - K)) < 6e-4
    assert fit.V_half_width == fit.K_rel_half_width == 0
    assert math.isnan(fit.misfit_p)


def test_intervals_cover_and_the_test_of_fit_keeps_its_level():
    rng, rel_error = np.random.default_rng(0), np.linspace(0.01, 0.1, N.size)
    fits = [fit_dimension(N, EPS, rng.normal(LINE, rel_error / 1.96), RATE, rel_error) for _ in range(1500)]
    events = [
        (
            abs(fit.V - 2.5) < fit.V_half_width,
            abs(math.log(fit.K / 3)) < fit.K_rel_half_width,
            abs(fit.drift) < fit.drift_half_width,
            abs(fit.V_limit - 2.5) < fit.V_limit_half_width,
            fit.misfit_p > 0.05,
        )
        for fit in fits
    ]
    assert np.mean(events, axis=0) == pytest.approx(0.95, abs=0.02)


def test_a_bend_shows_as_misfit_and_drift():
    fit = fit_dimension(N, EPS, LINE + 0.1 * X**2, RATE, 0.01)
    assert fit.misfit > 0.05
    assert fit.misfit_p < 1e-6
    assert fit.drift == pytest.approx(0.2 * np.ptp(X))


def test_the_limit_removes_a_first_order_correction():
    fit = fit_dimension(N, EPS, LINE + 4 / (N * EPS**2), RATE)
    assert fit.V < 2.4
    assert fit.V_limit == pytest.approx(2.5)


def test_two_cells_give_a_line_and_no_judgement_of_it():
    fit = fit_dimension(N[:2], EPS, LINE[:2], RATE, 0.05)
    assert fit.tau == pytest.approx(1.5)
    assert np.isnan([fit.misfit, fit.misfit_p, fit.drift, fit.V_limit]).all()
    assert str(fit).startswith("V = 2.500 ± ")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (([100, 100], EPS, [-1, -2], RATE), "2 different values"),
        (([100, 200], EPS, [-1, -np.inf], RATE), "log_p must be finite"),
        (([100, 200], EPS, [-1, -2, -3], RATE), "one a cell"),
        (([100, 200], EPS, [-1, -2], RATE, -1), "rel_error must"),
    ],
)
def test_cells_that_cannot_be_fitted_are_refused(arguments, words):
    with pytest.raises(ValueError, match=words):
        fit_dimension(*arguments)
