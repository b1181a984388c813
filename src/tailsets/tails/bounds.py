"""Upper bounds on the tail, and forms that are bounds once their unknown constant is supplied.

With H the critical rate, V the VC dimension and Γ_p the critical sets; numbers are Vayatis's equations.

| name       | formula                          | constant                         |
| ---------- | -------------------------------- | -------------------------------- |
| union      | (1) |Γ| e^(−nH)                  | explicit                         |
| critical   | (2) |Γ_p| e^(−nH)                | explicit, but only for large n   |
| theorem    | (3) K n^(5V+21) e^(−nH)          | unknown                          |
| conjecture | (4) K (nε²)^(V−½) e^(−nH)        | unknown                          |
| talagrand  | K (nε²)^(V−½) e^(−2nε²)          | unknown                          |
| vc         | 4 S(2n) e^(−nε²/8)               | explicit; S is Sauer's bound     |
"""

import math
from dataclasses import dataclass

from tailsets import checks
from tailsets.families import ties
from tailsets.families.base import Family
from tailsets.tails.localisation import CriticalSets, critical_sets, sided

LARGEST_N = 10**30


@dataclass(frozen=True)
class Bound:
    """A bound's logarithm, which may be above 0. Without an explicit constant, K is taken as 1."""

    name: str
    log_value: float
    explicit: bool
    """Whether the constant is known. If not, only the slope against n means anything."""
    guaranteed: bool
    """Whether `log_value` is proved to lie above the tail at this very n."""

    def __str__(self) -> str:
        caveat = "" if self.guaranteed else " for large n" if self.explicit else " times an unknown constant"
        return f"{self.name}: 10^{self.log_value / math.log(10):.2f}{caveat}"


def tail_bounds(
    family: Family, n: int, eps: float, side: str = "upper", *, critical: CriticalSets | None = None
) -> dict[str, Bound]:
    """The bounds that apply, by name: (1) and (2) need a finite family, the others a VC dimension.

    (3) and (4) are left out where their assumption ε < min(p, 1 − p), p ≠ ½ fails.
    `critical` is the result of `critical_sets` for the same family, eps and side, if it is at hand.
    """
    n, eps = checks.whole("n", n, 1, LARGEST_N), ties.checked_eps(eps)
    sets = sided(family, side)
    critical = critical or critical_sets(sets, eps)
    critical.check_matches(sets, eps)
    decay, scale = n * critical.rate, n * eps**2
    bounds = []
    dimension = sets.vc_dimension
    if math.isfinite(sets.size):
        bounds.append(Bound("union", math.log(sets.size) - decay, True, True))
        bounds.append(Bound("critical", math.log(max(critical.count, 1)) - decay, True, False))
    if dimension is not None:
        capacity = (dimension - 0.5) * math.log(scale)
        is_half = ties.at_most(abs(critical.mass - 0.5), 0)
        if not is_half and not ties.at_most(min(critical.mass, 1 - critical.mass), eps):
            bounds.append(Bound("theorem", (5 * dimension + 21) * math.log(n) - decay, False, False))
            bounds.append(Bound("conjecture", capacity - decay, False, False))
        bounds.append(Bound("talagrand", capacity - 2 * scale, False, False))
    if family.vc_dimension is not None:
        bounds.append(Bound("vc", log_vc_bound(family.vc_dimension, n, eps), True, True))
    return {bound.name: bound for bound in bounds}


def log_vc_bound(vc_dimension: int, n: int, eps: float) -> float:
    """ln of Vapnik and Chervonenkis's bound 4 S(2n) e^(−nε²/8), which holds for both sides at once.

    S(m) = Σ C(m, k) over k ≤ V. Once the bound is below 1, it falls as n or eps grows.
    """
    vc_dimension = checks.whole("vc_dimension", vc_dimension, 0, 10**6)
    n, eps = checks.whole("n", n, 1, LARGEST_N), checks.fraction("eps", eps, closed=True)
    traces = subsets = 1
    for k in range(min(vc_dimension, 2 * n)):
        subsets = subsets * (2 * n - k) // (k + 1)
        traces += subsets
    return math.log(4 * traces) - n * eps**2 / 8
