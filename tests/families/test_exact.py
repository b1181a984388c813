import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

from tailsets.families import exact
from tailsets.families.exact import arc_log_tail, half_line_log_tail

HALF_LINES = [
    (1, 1, 0.3, -0.35667494393873),
    (1, 10, 0.25, -1.4068492739893),
    (1, 1000, 0.1, -20.107084181392),
    (0.3, 20, 0.2, -2.5600058360791),
    (0.3, 50, 0.1, -1.8368996776956),
    (0.1, 40, 0.073, -1.9785422012947),
    (0.55, 90, 0.31, -17.86763929349),
    (0.5, 1111, 0.03, -2.4061416350368),
    (0.2, 500, 0.4, -193.71883340689),
    (0.05, 2000, 0.1, -143.6792194984),
    (0.4, 1500, 0.5, -798.67674684471),
    (0.9, 30, 0.4, -10.175160383136),
]


def rational_tail(n, eps, q, side):
    """One less the chance that every order statistic keeps its limits, by Steck's determinant."""
    eps, q = Fraction(str(eps)), Fraction(str(q))
    low = [max(0, min(Fraction(i, n) - eps, q)) if side != "lower" else 0 for i in range(1, n + 1)]
    high = [Fraction(i, n) + eps for i in range(n)]
    high = [limit if limit < q and side != "upper" else 1 for limit in high]
    minors = [Fraction(1)]
    for j in range(n):
        minors.append(
            sum(
                (-1) ** (j - i)
                * Fraction(max(high[i] - low[j], 0)) ** (j - i + 1)
                / math.factorial(j - i + 1)
                * minors[i]
                for i in range(j + 1)
            )
        )
    return 1 - math.factorial(n) * minors[-1]


@pytest.mark.parametrize(("q", "n", "eps", "log_p"), HALF_LINES)
def test_half_lines_match_high_precision_values(q, n, eps, log_p):
    assert half_line_log_tail(n, eps, q) == pytest.approx(log_p, abs=1e-10)


@pytest.mark.parametrize("n", [1, 2, 7, 100, 12_289, 20_000, 100_000])
@pytest.mark.parametrize("scale", [0.001, 0.3, 5, 300])
def test_free_half_lines_match_smirnov(n, scale):
    eps = min(math.sqrt(scale / n), 0.9)
    assert half_line_log_tail(n, eps) == pytest.approx(math.log(special.smirnov(n, eps)), abs=1e-9)


@settings(max_examples=300, deadline=None, derandomize=True)
@given(
    st.integers(1, 20), st.integers(1, 19), st.integers(1, 20), st.sampled_from(["upper", "lower", "both"])
)
def test_lattice_cases_match_rational_arithmetic(n, eps, q, side):
    log_p = half_line_log_tail(n, eps / 20, q / 20, side)
    if log_p is None:
        assert side == "both" and q < 20
    else:
        truth = rational_tail(n, eps / 20, q / 20, side)
        assert log_p == pytest.approx(math.log(truth) if truth else -math.inf, abs=1e-9)


def test_a_deficit_that_only_equals_eps_is_not_in_the_event():
    # In floating point 10 × (0.4 − 0.1) is above 3, which would add a term.
    assert half_line_log_tail(10, 0.1, 0.4, "lower") == pytest.approx(
        math.log(rational_tail(10, 0.1, 0.4, "lower"))
    )
    assert half_line_log_tail(10, 0.3, 0.3, "lower") == -math.inf


@pytest.mark.parametrize(("n", "eps"), [(3, 0.2), (30, 0.03), (50, 0.17), (140, 0.1), (140, 0.16)])
def test_both_sides_match_kolmogorov(n, eps):
    assert half_line_log_tail(n, eps, side="both") == pytest.approx(stats.kstwo.logsf(eps, n), abs=1e-8)


def test_the_two_ways_to_both_sides_meet():
    n, eps = 20_000, 0.0183
    assert half_line_log_tail(n, eps) > math.log(1e-6)
    assert half_line_log_tail(n, eps, side="both") == pytest.approx(
        math.log(2) + half_line_log_tail(n, eps), abs=1e-8
    )


LONG_SUMS = [(60_000, 0.001, 0.3), (60_000, 0.02, 0.49), (60_001, 0.3, 0.6), (150_000, 0.9, 1)]


@pytest.mark.parametrize(
    ("n", "eps", "q", "side"),
    [(*cell, side) for cell in LONG_SUMS for side in ("upper", "lower")] + [(10**5, 0.6, 0.13, "upper")],
)
def test_the_integral_equals_the_sum_term_by_term(monkeypatch, n, eps, q, side):
    integrated = half_line_log_tail(n, eps, q, side)
    assert math.isfinite(integrated)
    monkeypatch.setattr(exact, "_END_TERMS", n)
    assert integrated == pytest.approx(half_line_log_tail(n, eps, q, side), abs=1e-9)


@pytest.mark.parametrize("side", ["upper", "lower"])
@pytest.mark.parametrize("q", [0.2, 0.5, 0.9])
def test_a_billion_points_behave_like_the_brownian_bridge(q, side):
    n, level = 10**9, 1.2
    spread = math.sqrt(q * (1 - q))
    bridge = special.ndtr(-level / spread) + math.exp(-2 * level**2) * special.ndtr(
        -level * (1 - 2 * q) / spread
    )
    assert half_line_log_tail(n, level / math.sqrt(n), q, side) == pytest.approx(math.log(bridge), abs=5e-4)


@pytest.mark.parametrize(("n", "eps", "log_p"), [(100, 0.501, -48.5555886), (1100, 0.51, -603.6109384)])
def test_arcs_match_reference_values(n, eps, log_p):
    assert arc_log_tail(n, eps) == pytest.approx(log_p, abs=1e-7)


@pytest.mark.parametrize(
    ("n", "eps"), [(1, 0.9), (2, 0.5), (2, 0.7), (3, 0.5), (4, 0.5), (6, 0.55), (5, 0.2)]
)
def test_arcs_match_kuipers_statistic_on_samples(n, eps):
    gaps = np.arange(1, n + 1) / n - np.sort(np.random.default_rng(n).random((200_000, n)))
    share = np.mean(np.ptp(gaps, axis=1) + 1 / n > eps)
    assert math.exp(arc_log_tail(n, eps)) == pytest.approx(share, abs=0.005)


def test_no_law_is_claimed_where_none_is_exact():
    assert arc_log_tail(100, 0.07) is None
    assert half_line_log_tail(100, 0.05, 0.5, "both") is None


@pytest.mark.parametrize(
    ("arguments", "name"),
    [((0, 0.1), "n"), ((5, 1.0), "eps"), ((5, 0.1, 0), "max_mass"), ((5, 0.1, 1, "left"), "side")],
)
def test_a_bad_argument_is_named(arguments, name):
    with pytest.raises(ValueError, match=f"^{name} must"):
        half_line_log_tail(*arguments)
