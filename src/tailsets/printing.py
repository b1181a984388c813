"""Numbers and lists as results, figures and the paper print them."""

import math
from collections.abc import Callable, Iterable

MISSING = "–"
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def settled(value: float) -> float:
    """Without its last bits, which differ between machines and must not decide how a half is rounded."""
    return float(f"{value:.12g}")


def fixed(value: float, places: int = 2) -> str:
    if not math.isfinite(value):
        return MISSING
    return f"{round(settled(value), places) + 0.0:,.{places}f}".replace("-", "−")


def rounded(value: float, digits: int = 3) -> str:
    """So many significant digits, without trailing zeros."""
    if not math.isfinite(value):
        return MISSING
    value = settled(value)
    if value and not 1e-3 <= abs(value) < 1e5:
        mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
        factor = "" if float(mantissa) == 1 else f"{rounded(float(mantissa), digits)}×"
        return factor + power_of_ten(int(exponent))
    return f"{float(f'{value:.{digits}g}'):,g}".replace("-", "−")


def format_probability(log_p: float) -> str:
    """Three digits of a probability that may be too small for a float."""
    if log_p > -9 or log_p == -math.inf:
        return f"{math.exp(log_p):.3g}"
    exponent = math.floor(log_p / math.log(10))
    digits, _, carry = f"{math.exp(log_p - exponent * math.log(10)):.2e}".partition("e")
    return f"{digits}e{exponent + int(carry)}"


def power_of_ten(exponent: float) -> str:
    return "10" + str(round(exponent)).translate(_SUPERSCRIPTS)


def percent(share: float, places: int = 0) -> str:
    return f"{fixed(100 * share, places)}%" if math.isfinite(share) else MISSING


def plus_minus(value: float, half_width: float, places: int = 2) -> str:
    """An estimate with its half-width, rounded up so that only an exact value shows none."""
    text = fixed(value, places)
    return f"{text} ± {_rounded_up(half_width, places)}" if half_width > 0 else text


def within(text: str, rel_half_width: float, places: int = 0) -> str:
    """A printed estimate with its relative half-width, which is rounded up too."""
    return f"{text} ± {_rounded_up(100 * rel_half_width, places)}%" if rel_half_width > 0 else text


def _rounded_up(value: float, places: int) -> str:
    if math.isinf(value):
        return "∞"
    return fixed(math.ceil(round(value * 10**places, 6)) / 10**places, places)


def span(values: Iterable[float], printed: Callable[[float], str] = rounded) -> str:
    """The least and the greatest, or one value if they print alike."""
    ordered = sorted(values)
    low, high = printed(ordered[0]), printed(ordered[-1])
    return low if low == high else f"{low} to {high}"


def shortened(name: str, most: int = 22) -> str:
    """A user's name on one line, short enough to leave room for the panel."""
    name = " ".join(str(name).split())
    return name if len(name) <= most else name[: most - 1] + "…"


def listed(names: Iterable[object], most: int = 8) -> str:
    """Each name once, as in "a, b and c"."""
    words = list(dict.fromkeys(map(str, names)))
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
