"""Sample sizes as values of nε², on which the tail's polynomial factor depends."""

from typing import Any

LEAST_CELLS = 3  # of a fit


def size_at(n_eps2: float, eps: float) -> int:
    return round(n_eps2 / eps**2)


def in_window(n: Any, low: float, high: float, eps: float) -> Any:
    """Whether each size is in this window of nε², whose ends are rounded as the sizes were."""
    return (size_at(low, eps) <= n) & (n <= size_at(high, eps))
