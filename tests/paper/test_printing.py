import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tailsets.printing import fixed, listed, plus_minus, rounded, span, within


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (fixed(-0.001), "0.00"),
        (fixed(-1234.5, 1), "−1,234.5"),
        (fixed(math.nan), "–"),
        (rounded(939.8, 2), "940"),
        (rounded(9.9999e-8), "10⁻⁷"),
        (rounded(-2.5e6), "−2.5×10⁶"),
        (plus_minus(0.5, 0.0), "0.50"),
        (within("0.95", 0.23), "0.95 ± 23%"),
        (span([2.0001, 2]), "2"),
        (span([3, 1, 2]), "1 to 3"),
        (listed("aab"), "a and b"),
        (listed(range(10), most=3), "0, 1 and 8 more"),
    ],
)
def test_numbers_print_as_a_reader_expects(text, expected):
    assert text == expected


@settings(deadline=None, derandomize=True)
@given(st.floats(1e-6, 10))
def test_a_printed_interval_is_never_narrower_than_the_true_one(half_width):
    printed = float(plus_minus(1, half_width).split(" ± ")[1])
    assert half_width - 1e-8 <= printed < half_width + 0.01
