"""95% intervals: for a normal estimate, for a mean over runs, and for a share of trials."""

import math
from collections.abc import Sequence

import numpy as np

Z95 = 1.96


def student_half_width(values: Sequence[float]) -> float:
    """The half-width of the interval for the mean, by Student's law. One value gives NaN."""
    from scipy.special import stdtrit  # A fifth of a second that a tail query does not need.

    n = len(values)
    return float(stdtrit(n - 1, 0.975) * np.std(values, ddof=1) / math.sqrt(n)) if n > 1 else math.nan


def wilson_interval(successes: float, trials: int) -> tuple[float, float]:
    """The shares that a normal test would not reject. Unlike share ± error, it has a width at 0 and 1."""
    centre = successes + Z95**2 / 2
    reach = Z95 * math.sqrt(successes * (trials - successes) / trials + Z95**2 / 4)
    return (centre - reach) / (trials + Z95**2), (centre + reach) / (trials + Z95**2)
