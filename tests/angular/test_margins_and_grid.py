from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import rankdata

from tailsets.angular.grid import Histogram, cell_keys
from tailsets.angular.margins import RankMargins


def tables(least, most):
    shapes = st.tuples(st.integers(5, 40), st.integers(1, 4))
    return arrays(float, shapes, elements=st.integers(least, most).map(float))


@given(tables(-5, 5))
def test_ranks_are_scipys_mid_ranks(X):
    margins = RankMargins(X, k=2, depth=0)
    np.testing.assert_array_equal(margins.ranks(X), rankdata(X, axis=0))
    np.testing.assert_array_equal(margins.ranks(X + 0.5), (X[:, None] >= X).sum(axis=1) + 0.5)
    assert (margins.ranks(X - 99) == 0.5).all()


@pytest.mark.parametrize("order", ["random", "rising", "falling"])
def test_a_large_table_keeps_exact_tails_and_close_middles(order):
    n, depth = 150_000, 9000
    X = np.random.default_rng(0).standard_cauchy((n, 2))
    X = {"random": X, "rising": np.sort(X, axis=0), "falling": np.sort(X, axis=0)[::-1]}[order]
    found, exact = RankMargins(X, k=100, depth=depth).ranks(X), rankdata(X, axis=0)
    tails = np.minimum(exact, n + 1 - exact) < depth
    np.testing.assert_array_equal(found[tails], exact[tails])
    assert np.abs(found - exact).max() < 0.006 * n


def test_a_large_table_with_ties_has_the_exact_threshold():
    X = np.random.default_rng(0).poisson([0.01, 3, 1000], (60_000, 3)).astype(float)
    np.testing.assert_array_equal(RankMargins(X, k=50, depth=0).threshold, np.sort(X, axis=0)[-51])


@given(tables(1, 12), st.integers(1, 7))
def test_rows_share_a_key_exactly_when_they_share_a_cell(V, J):
    cells = [
        (int(row.argmax()), *(min(int(Fraction(int(v), int(row.max())) * J), J - 1) for v in row))
        for row in V
    ]
    keys = cell_keys(V, J).tolist()
    assert len(set(zip(cells, keys, strict=True))) == len(set(cells)) == len(set(keys))
    assert Histogram(V, J).counts.tolist() == sorted(Counter(cells).values(), reverse=True)


def test_the_mass_of_all_occupied_cells_is_the_good_turing_estimate():
    histogram = Histogram(np.random.default_rng(0).random((300, 3)), 12)
    assert histogram.honest_mass[-1] == pytest.approx(1 - np.sum(histogram.counts == 1) / 300)
