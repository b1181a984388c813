"""The weight f of a net set, and the draw of a set g and its count N with chance near Bin(N; n, p_g) f.

The draw need not be exact, as each comes with the ratio of that product to its own chance. So a
table of counts may have coarse blocks and the classes' totals may be interpolated, and the cost
grows neither with n nor with the net.
"""

import math
from typing import NamedTuple

import numpy as np

from tailsets.families import ties
from tailsets.families.net import Classes, Net, Survey
from tailsets.families.spaces import Array
from tailsets.families.ties import WHOLE_TOLERANCE
from tailsets.jit import inlined, kernel

# A table of counts ends where the product has fallen by e⁻²².
_DEPTH = 22.0
# f falls by no more than e⁻³, so that the weights stay bounded.
_DEEPEST_FALL = 3.0
_MOST_TOTALS = 2048


class Weight(NamedTuple):
    """ln f has this slope in the excess up to the top, where it meets the cap and may start to fall."""

    slope: float = 0.0
    top: float = 0.0
    cap: float = 0.0
    fall: float = 0.0


@inlined
def _log_weight(weight: Weight, excess: float, discount: float) -> float:
    height = excess - weight.top
    return min(weight.cap - min(weight.fall * height, _DEEPEST_FALL), weight.slope * height) - discount


@kernel
def _sums(weight: Weight, starts: Array, excess: Array, discount: Array) -> Array:
    """ln Σ f over each sample's listed sets."""
    sums = np.empty(len(starts) - 1)
    for sample in range(len(sums)):
        largest, total = -np.inf, 0.0
        for i in range(starts[sample], starts[sample + 1]):
            largest = max(largest, _log_weight(weight, excess[i], discount[i]))
        for i in range(starts[sample], starts[sample + 1]):
            total += math.exp(_log_weight(weight, excess[i], discount[i]) - largest)
        sums[sample] = largest + math.log(total)
    return sums


def log_sums(weight: Weight, survey: Survey) -> Array:
    return _sums(weight, survey.starts, survey.excess, survey.discount)


@inlined
def _log_product(n: int, mass: float, weight: Weight, count: float) -> float:
    """ln Bin(count; n, mass) f, less ln n!, for a set with no discount."""
    chance = -math.lgamma(count + 1) - math.lgamma(n - count + 1)
    chance += count * math.log(mass) if count > 0 else 0.0
    chance += (n - count) * math.log1p(-mass) if count < n else 0.0
    return chance + _log_weight(weight, count - n * mass, 0.0)


@inlined
def _tabulate(
    n: int, mass: float, floor: float, weight: Weight, block: int, table: Array
) -> tuple[int, int, int, int, float]:
    """Sum the product over blocks of counts, outwards from its mode, into `table` as running totals.

    Returns the mode, the first count above the floor, the blocks' width, their number from the mode
    upwards (those below follow them, up to an entry of ∞) and ln of the total.
    """
    first = int(min(max(np.floor(n * mass + floor) + 1, 0.0), n + 1))
    tilted = mass / (mass + (1 - mass) * math.exp(-min(weight.slope, 600.0)))
    summit = max(n * mass, min(n * tilted, n * mass + weight.top + weight.cap))
    mode = max(first, min(int(summit + 0.5 + WHOLE_TOLERANCE), n))
    # A block must be narrow beside the count's own spread, which is nil at the masses 0 and 1.
    block = max(1, min(block, int(0.25 * math.sqrt(max(mode * (1 - mode / n), 0.0)))))
    peak = _log_product(n, mass, weight, min(mode, n))
    if mode > n or peak == -np.inf:
        return mode, first, block, 0, -np.inf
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
    return mode, first, block, upwards, peak + math.log(total)


@kernel
def _draw_counts(
    n: int, masses: Array, floors: Array, weight: Weight, block: int, table: Array, uniforms: Array
) -> tuple[Array, Array]:
    """A count for each set, and ln of Bin · f over its chance, which is near ln Σ Bin · f."""
    counts, ratios = np.zeros(len(masses), dtype=np.int64), np.full(len(masses), -np.inf)
    mode, first, width, upwards, total = 0, 0, 1, 0, 0.0
    log_orders = math.lgamma(n + 1)
    for i, mass in enumerate(masses):
        if i == 0 or mass != masses[i - 1] or floors[i] != floors[i - 1]:
            mode, first, width, upwards, total = _tabulate(n, mass, floors[i], weight, block, table)
        if total == -np.inf:
            continue
        index = 0
        while table[index] <= uniforms[i, 0]:
            index += 1
        start = mode + width * (index if index < upwards else upwards - index - 1)
        low, high = max(start, first), min(start + width - 1, n)
        counts[i] = low + int(uniforms[i, 1] * (high - low + 1))
        ratios[i] = total + log_orders
        if low < high:
            ratios[i] += _log_product(n, mass, weight, counts[i]) - _log_product(
                n, mass, weight, (low + high) / 2
            )
    return counts, ratios


def draw_counts(
    n: int, masses: Array, floors: Array, weight: Weight, block: int, uniforms: Array
) -> tuple[Array, Array]:
    table = np.empty(int(8 * math.sqrt(n) / block) + 256)
    return _draw_counts(n, masses, floors, weight, block, table, uniforms)


class Proposal:
    """Draws (set, count) over a whole net."""

    def __init__(self, net: Net, weight: Weight, block: int) -> None:
        self.net, self.weight, self.block = net, weight, block
        self._order = ties.rising_order(net.classes.mass)
        classes = Classes(*(column[self._order] for column in net.classes))
        if weight.slope > 0 and len(classes.mass) > _MOST_TOTALS:
            knots = np.unique(
                classes.mass[np.linspace(0, len(classes.mass) - 1, _MOST_TOTALS // 4).astype(int)]
            )
            totals = np.interp(classes.mass, knots, self._totals(knots, np.full(len(knots), -np.inf)))
        else:
            totals = self._totals(classes.mass, classes.floor)
        shares = totals + self._log_multiplier(classes)
        self._running = np.exp(shares - shares.max()).cumsum()
        self._log_chance = shares - shares.max() - math.log(self._running[-1])

    def _totals(self, masses: Array, floors: Array) -> Array:
        halves = np.full((len(masses), 2), 0.5)
        return draw_counts(self.net.question.n, masses, floors, self.weight, self.block, halves)[1]

    def _log_multiplier(self, classes: Classes) -> Array:
        with np.errstate(divide="ignore"):
            return np.log(classes.multiplicity.clip(0)) - classes.discount

    def draw(self, size: int, rng: np.random.Generator) -> tuple[Array, Array, Array]:
        """Sets, their counts, and ln of Bin · f over each draw's chance, but for draws with f = 0."""
        # In order, so that draws of equal mass share a table.
        picks = self._running.searchsorted(np.sort(rng.random(size)) * self._running[-1], side="right")
        sets, facts = self.net.pick(self._order[picks], rng)
        n, uniforms = self.net.question.n, rng.random((size, 2))
        counts, ratios = draw_counts(n, facts.mass, facts.floor, self.weight, self.block, uniforms)
        ratios += self._log_multiplier(facts) - self._log_chance[picks]
        possible = ratios > -np.inf
        return sets[possible], counts[possible], ratios[possible]
