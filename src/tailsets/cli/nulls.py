"""The null laws that the user typed."""

import re
from typing import Any

import click
import numpy as np


def typed_nulls(ends: tuple[str, ...], laws: tuple[str, ...], dimension: int) -> list[Any]:
    """For each axis a distribution, the two words of its range, or None."""
    if ends and laws:
        raise click.UsageError("give --range or --null, not both; 'uniform(low, width)' is a law for --null")
    if len(ends) % 2:
        raise click.UsageError(f"--range takes two values, low and high, not {' '.join(ends)}")
    nulls = [*zip(ends[::2], ends[1::2], strict=True), *map(_distribution, laws)] or [None]
    if len(nulls) not in (1, dimension):
        raise click.UsageError(f"this family takes {dimension} column(s), but there are {len(nulls)} nulls")
    return nulls * (dimension // len(nulls))


def _distribution(text: str) -> Any:
    from scipy import stats

    name, *arguments = re.split(r"[(),:]", text.replace(" ", ""))
    law: Any = getattr(stats, name, None) or getattr(stats, name.lower(), None)
    is_old = isinstance(law, stats.rv_continuous | stats.rv_discrete)
    if not is_old and not (isinstance(law, type) and hasattr(law, "icdf")):
        raise ValueError(
            f"--null takes a law of scipy.stats such as 'norm(0, 1)' or 'poisson(3)', not {text!r}"
        )
    pairs = [argument.rpartition("=") for argument in arguments if argument]
    try:
        frozen = law(
            *[float(x) for key, _, x in pairs if not key], **{key: float(x) for key, _, x in pairs if key}
        )
        if np.isfinite(frozen.median()):
            return frozen
    except (TypeError, ValueError):
        pass
    raise ValueError(
        f"--null {text!r} has wrong parameters: {name} takes {_parameters(law)}, as numbers in range"
    )


def _parameters(law: Any) -> str:
    if isinstance(law, type):
        return "them by name, as in 'Binomial(n=10, p=0.3)'"
    place = "loc" if hasattr(law, "pmf") else "loc, scale"
    return f"({law.shapes}, {place})" if law.shapes else f"({place})"
