"""How far the empirical angular measure can stray over all unions of cells."""

import math
from functools import lru_cache

import numpy as np
from scipy.special import betaln

from tailsets import checks
from tailsets.angular.grid import MAX_J, log_cell_count
from tailsets.angular.inputs import MAX_COLUMNS

# The level of a 95% quantile then has a standard error of 0.7%.
SIMULATED_SAMPLES = 1000
# A cap on the time: one simulation draws at most half a million counts.
MOST_SIMULATED_CELLS = 500


def angular_penalty(k: int, d: int, J: int, delta: float = 0.05) -> float:
    """ψ_k(δ, J) = √(d/k) · [2√(2 ln 2 · d·J^(d−1)) + 3√(ln(1/δ))], or infinity if that overflows.

    With known margins and probability 1 − δ, no union of cells has |Φ̂ − Φ| above it (Proposition 1
    of the supplement to Thomas et al., 2017). Masses are counts over k, so they total 1 to d.
    """
    k, d = checks.whole("k", k, 1, 10**15), checks.whole("d", d, 1, MAX_COLUMNS)
    return psi(k, d, checks.whole("J", J, 1, MAX_J), math.log(checks.fraction("delta", delta)))


@lru_cache(maxsize=4096)
def psi(k: int, d: int, J: int, log_delta: float) -> float:
    """ψ_k from ln δ, since rule (6) takes it at 2^(−J)·δ."""
    with np.errstate(over="ignore"):
        root_cells = float(np.exp(log_cell_count(d, J) / 2))
    return math.sqrt(d / k) * (2 * math.sqrt(2 * math.log(2)) * root_cells + 3 * math.sqrt(-log_delta))


@lru_cache(maxsize=4096)
def calibrated_penalty(extremes: int, d: int, J: int, delta: float) -> float:
    """The 1 − δ quantile of the worst deviation in shares, when all cells have the same mass.

    That deviation is the total-variation distance of a multinomial, and is simulated from a fixed
    seed. With many cells, or a δ too small to simulate, its exact mean plus McDiarmid's term bounds it.
    """
    # The sample touches under a millionth of the cells, so the deviation is 1 to six digits.
    if log_cell_count(d, J) > math.log(1e6 * extremes):
        return 1.0
    cells = d * J ** (d - 1)
    if cells == 1:
        return 0.0
    if cells <= MOST_SIMULATED_CELLS and delta * SIMULATED_SAMPLES >= 10:
        # NumPy keeps the draws of this generator the same in every version, and not those of the newer one.
        counts = np.random.RandomState(0).multinomial(extremes, np.full(cells, 1 / cells), SIMULATED_SAMPLES)
        return float(np.quantile(np.abs(counts / extremes - 1 / cells).sum(axis=1) / 2, 1 - delta))
    return min(_mean_distance(extremes, cells) + math.sqrt(-math.log(delta) / (2 * extremes)), 1.0)


def _mean_distance(n: int, cells: int) -> float:
    """De Moivre's E|B − np| = 2m(1 − p)·P(B = m), with m = ⌊np⌋ + 1, summed over the cells, over 2n."""
    p, m = 1 / cells, n // cells + 1
    log_choose = -math.log(n + 1) - betaln(m + 1, n - m + 1)
    return cells * m / n * math.exp(log_choose + m * math.log(p) + (n - m + 1) * math.log1p(-p))
