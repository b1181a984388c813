"""Boolean (sets × points) arrays, which are too large to build at once and hold many equal rows."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# Entries of a temporary array: 32 MB of floats.
MOST_AT_ONCE = 4_000_000


def chunks(rows: Array, width: int) -> list[Array]:
    """`rows` in parts that stay small when each row grows to `width` entries."""
    return np.array_split(rows, 1 + len(rows) * width // MOST_AT_ONCE)


def distinct_rows(parts: Iterable[Array], width: int) -> tuple[Array, Array]:
    """The distinct rows of a boolean array that comes in parts, sorted, and which of them each row is."""
    packed = np.ascontiguousarray(np.concatenate([np.packbits(part, axis=1) for part in parts]))
    distinct, which = np.unique(packed.view(f"V{packed.shape[1]}")[:, 0], return_inverse=True)
    rows = np.unpackbits(distinct.view(np.uint8).reshape(len(distinct), -1), axis=1, count=width)
    return rows.view(bool), which
