"""The default's second kind of set: the cells that a smooth model ranks highest."""

import math
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

import tailsets as ts
from tailsets.angular.chain import J
from tailsets.angular.chain_fit import _ridge, cells_of, fit_chain
from tailsets.angular.level_set import smallest_level_set
from workflow.extremes.logistic import Logistic
from workflow.extremes.truth import fitted


def blocks(n, sizes, dependence, rng):
    return np.hstack([Logistic(size, dependence).sample(n, rng) for size in sizes])


def every_cell(d):
    steps = np.indices((J,) * (d - 1), dtype=np.int32).reshape(d - 1, -1).T
    return np.repeat(np.arange(d), len(steps)), np.tile(steps, (d, 1))


@pytest.mark.parametrize("roughness", [0.001, 0.5])
def test_a_chain_is_a_law_and_its_draws_follow_it(roughness):
    rng = np.random.default_rng(0)
    chain, _ = fit_chain(Logistic(3, 0.3, 3).directions(300, rng)).mixed(roughness)

    def coarse(faces, steps):
        return faces * 100 + steps // 100 @ [10, 1]

    cells = every_cell(3)
    expected = 100_000 * np.bincount(coarse(*cells), np.exp(chain.log_probability(*cells)))
    assert expected.sum() == pytest.approx(100_000, rel=1e-9)
    seen = np.bincount(coarse(*chain.quantiles(rng.random(100_000), rng.random((100_000, 2, 2)))), None, 300)
    often = expected > 5
    assert stats.chi2.sf(((seen - expected) ** 2 / expected)[often].sum(), often.sum()) > 0.001


def test_leverages_give_the_residuals_of_refits():
    rng = np.random.default_rng(0)
    terms, targets, penalties = rng.normal(size=(2, 12, 3)), rng.normal(size=(2, 12)), rng.random((2, 3))
    residuals = _ridge(terms, targets, penalties)[1]
    for column, row in np.ndindex(2, 12):
        A = np.vstack([np.delete(terms[column], row, axis=0), np.diag(penalties[column] ** 0.5)])
        solution = np.linalg.lstsq(A, np.append(np.delete(targets[column], row), np.zeros(3)))[0]
        assert residuals[column, row] == pytest.approx(targets[column, row] - terms[column, row] @ solution)


def test_the_volume_is_the_count_of_the_cells():
    found = smallest_level_set(Logistic(3, 0.2, 3).directions(500, np.random.default_rng(0)), 0.8)
    counted = np.mean(found.chain.log_probability(*every_cell(3)) >= found.level)
    assert math.log(counted) == pytest.approx(found.log_volume, abs=3.5 * found.log_volume_error)


@pytest.mark.parametrize(
    ("d", "dependence", "alpha"), [(6, 0.3, 0.8), (12, 0.3, 0.9), (10, 0.6, 0.5), (8, 0.7, 0.98)]
)
def test_the_volume_is_that_of_the_directions_accepted(d, dependence, alpha):
    """By importance sampling under a mixture of the true law and the uniform one."""
    model, rng, n = Logistic(d, dependence), np.random.default_rng(0), 150_000
    region = fitted(model.directions(800, rng), alpha, 200, "auto", 0.05)
    uniform = rng.random((n, d))
    uniform[np.arange(n), rng.integers(d, size=n)] = 1
    points = np.vstack([model.directions(n, rng), uniform])
    weights = region.contains_directions(points) * 2 / (1 + model.density(points))
    error = math.hypot(region.log_volume_error_, weights.std() / weights.mean() / math.sqrt(2 * n))
    assert region.ranking_ == "model"
    assert error < 0.08
    assert math.log(weights.mean()) == pytest.approx(region.log_volume_, abs=3.5 * error)


@pytest.mark.parametrize(("sizes", "dependence"), [([8], 0.4), ([14], 0.7), ([1, 3, 5], 0.3)])
def test_sets_hold_their_mass_and_are_far_smaller_than_occupied_cells(sizes, dependence):
    rng, masses, ratios = np.random.default_rng(0), [], []
    new = blocks(30_000, sizes, dependence, rng)
    for _ in range(12):
        X = blocks(3000, sizes, dependence, rng)
        region = ts.AngularMVSet(0.8, 150).fit(X)
        masses.append(region.contains(new[region.is_extreme(new)]).mean())
        ratios.append(region.volume_ / ts.AngularMVSet(0.8, 150, "cv").fit(X).volume_)
        assert 0.8 <= region.mass_ <= region.training_mass_
        assert region.contains(X[region.is_extreme(X)]).mean() == pytest.approx(region.training_mass_)
    assert np.mean(masses) == pytest.approx(0.8, abs=0.025)
    assert max(ratios) < 0.25


@pytest.mark.filterwarnings("ignore::tailsets.angular.VacuousRuleWarning")
@pytest.mark.parametrize("seed", range(12))
def test_awkward_tables_never_get_more_volume_than_occupied_cells(seed):
    rng = np.random.default_rng(seed)
    X = np.floor(Logistic(rng.integers(2, 9), 0.5).sample(rng.integers(30, 2000), rng) * rng.choice([1, 100]))
    X = np.column_stack([X, X[:, 0], np.ones(len(X))])[:, : X.shape[1] + seed % 3]
    alpha = rng.choice([0.05, 0.5, 0.9, 1])
    region, counted = (ts.AngularMVSet(alpha, J=rule).fit(X) for rule in ("auto", "cv"))
    assert region.log_volume_ <= counted.log_volume_
    assert alpha - 1e-9 <= region.mass_ <= 1
    assert region.contains(X[region.is_extreme(X)]).mean() == pytest.approx(region.training_mass_)


def test_a_set_is_made_of_cells_and_ignores_the_order_of_rows():
    rng = np.random.default_rng(0)
    X = blocks(40_000, [3, 3], 0.4, rng)
    region, other = (ts.AngularMVSet(k=2000).fit(rows) for rows in (X, rng.permutation(X)))
    assert (region.ranking_, region.J_) == ("model", J)
    assert (region.log_volume_, region.mass_) == (other.log_volume_, other.mass_)
    directions = region.directions()
    faces, steps = cells_of(directions)
    moved = np.ones(directions.shape)
    moved[np.arange(6) != faces[:, None]] = ((steps + rng.uniform(0.01, 0.99, steps.shape)) / J).ravel()
    restored = pickle.loads(pickle.dumps(region))
    np.testing.assert_array_equal(restored.contains_directions(moved), region.contains_directions(directions))


def test_another_processors_kernels_give_the_same_digits():
    script = (
        "import numpy as np, tailsets as ts\n"
        "rng = np.random.default_rng(0)\n"
        "for d, top in (3, 10**6), (7, 30), (15, 10**6):\n"
        "    X = rng.integers(top, size=(4000, d)) + rng.integers(2 * top, size=(4000, 1))\n"
        "    fit = ts.AngularMVSet(k=200).fit(X)\n"
        "    print(fit.J_, f'{fit.log_volume_:.8f} {fit.mass_:.8f}', fit.contains(X).sum())"
    )
    old = {"OPENBLAS_CORETYPE": "Nehalem", "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4"}
    here, there = (
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | extra) for extra in ({}, old)
    )
    assert here == there
    assert b"1000 " in here
