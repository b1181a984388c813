"""The count N of a set of mass p, drawn with a chance near the *product* Bin(N; n, p) f(N).

The product has one peak, so a table of it starts at the mode and goes outwards until nothing is left.
The draw need not be exact, as each comes with the ratio of the product to its own chance. So the table
may hold blocks of counts, each at the level of its middle, and its cost hardly grows with n.
"""

import math
from typing import NamedTuple

import numpy as np

from tailsets.families.arrays import Array
from tailsets.families.ties import WHOLE_TOLERANCE
from tailsets.jit import inlined, kernel
from tailsets.tails.sampling.weights import Weight, log_weight

# A table ends where the product has fallen by e⁻²², or 3 · 10⁻¹⁰: less than 10¹⁰ draws could show.
_DEPTH = 22.0


class _Layout(NamedTuple):
    """Which counts a table's entries stand for: blocks from the mode upwards, then from it downwards."""

    first: int  # the least count above the floor
    mode: int
    block: int
    upwards: int  # the number of entries from the mode upwards


def draw_binomial_counts(
    n: int, masses: Array, floors: Array, weight: Weight, uniforms: Array
) -> tuple[Array, Array]:
    """A count for each set from two uniforms, and ln of the product over its chance; −∞ if f is all 0."""
    # The product is at most √n/2 wide, and falls by _DEPTH within 6.7 such widths on either side.
    table = np.empty(int(8 * math.sqrt(n) / weight.block) + 256)
    return _draw(n, masses, floors, weight, table, uniforms)


@inlined
def _log_product(n: int, mass: float, weight: Weight, count: float) -> float:
    """ln Bin(count; n, mass) f, less ln n!."""
    chance = -math.lgamma(count + 1) - math.lgamma(n - count + 1)
    chance += count * math.log(mass) if count > 0 else 0.0
    chance += (n - count) * math.log1p(-mass) if count < n else 0.0
    return chance + log_weight(weight, count - n * mass)


@inlined
def _mode(n: int, mass: float, weight: Weight) -> int:
    """The mean of the law tilted by f's slope, or the count at which f stops rising if that comes first."""
    tilted = mass / (mass + (1 - mass) * math.exp(-min(weight.slope, 600.0)))
    summit = max(n * mass, min(n * tilted, n * mass + weight.top + weight.cap))
    return min(int(summit + 0.5 + WHOLE_TOLERANCE), n)


@inlined
def _tabulate(n: int, mass: float, floor: float, weight: Weight, table: Array) -> tuple[_Layout, float]:
    """Fill `table` with the running shares of the blocks, up to an entry of ∞. Returns ln of their total."""
    first = int(min(max(np.floor(n * mass + floor) + 1, 0.0), n + 1))
    mode = max(first, _mode(n, mass, weight))
    # A block must be narrow beside the count's own spread, which is nil at the masses 0 and 1.
    block = max(1, min(weight.block, int(0.25 * math.sqrt(max(mode * (1 - mode / n), 0.0)))))
    peak = _log_product(n, mass, weight, min(mode, n))
    if mode > n or peak == -np.inf:
        return _Layout(first, mode, block, 0), -np.inf
    size, upwards, total = 0, 0, 0.0
    for step in (block, -block):
        start, upwards = mode + min(step, 0), size
        while start <= n and start + block > first and size < len(table) - 1:
            low, high = max(start, first), min(start + block - 1, n)
            level = _log_product(n, mass, weight, (low + high) / 2) - peak
            if level < -_DEPTH:
                break
            total += (high - low + 1) * math.exp(level)
            table[size] = total
            size, start = size + 1, start + step
    for i in range(size):
        table[i] /= total
    table[size] = np.inf
    return _Layout(first, mode, block, upwards), peak + math.log(total)


@inlined
def _block_at(n: int, layout: _Layout, table: Array, uniform: float) -> tuple[int, int]:
    """The least and the greatest count of the block on which a uniform falls."""
    entry = 0
    while table[entry] <= uniform:
        entry += 1
    start = layout.mode + layout.block * (entry if entry < layout.upwards else layout.upwards - entry - 1)
    return max(start, layout.first), min(start + layout.block - 1, n)


@kernel
def _draw(
    n: int, masses: Array, floors: Array, weight: Weight, table: Array, uniforms: Array
) -> tuple[Array, Array]:
    counts, log_ratios = np.zeros(len(masses), dtype=np.int64), np.full(len(masses), -np.inf)
    layout, log_total = _Layout(0, 0, 1, 0), 0.0
    log_orders = math.lgamma(n + 1)
    for i, mass in enumerate(masses):
        if i == 0 or mass != masses[i - 1] or floors[i] != floors[i - 1]:
            layout, log_total = _tabulate(n, mass, floors[i], weight, table)
        if log_total == -np.inf:
            continue
        low, high = _block_at(n, layout, table, uniforms[i, 0])
        counts[i] = low + int(uniforms[i, 1] * (high - low + 1))
        log_ratios[i] = log_total + log_orders
        if low < high:
            tabulated = _log_product(n, mass, weight, (low + high) / 2)
            log_ratios[i] += _log_product(n, mass, weight, counts[i]) - tabulated
    return counts, log_ratios
