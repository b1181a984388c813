"""The bounds beside the measured tail."""

import numpy as np
import pandas as pd

from tailsets.plot.style import GUIDE, panels, series, shared_legend
from tailsets.printing import MISSING, fixed, plus_minus, rounded
from workflow import views, wanted
from workflow.columns import APPROACH
from workflow.exhibits import Exhibit, figure, table
from workflow.views import Tables

EXPLICIT = {"union": "(1)", "critical": "(2)", "vc": "VC"}
UNKNOWN_CONSTANT = {"theorem": "(3)", "conjecture": "(4)", "talagrand": "Talagrand"}
KEY = (
    " (1) is the union bound, (2) the same over the critical sets, (3) K n^(5V + 21) exp(−nH) and "
    "(4) K (nε²)^(V − ½) exp(−nH), with V the VC dimension."
)


@table("bound-gaps", "bounds", "dimensions", "tails", when=wanted.bound_gaps)
def gaps(tables: Tables) -> Exhibit | None:
    found = views.groups(views.bound_gaps(tables), APPROACH)
    if not found:
        return None
    return Exhibit(
        pd.DataFrame(map(_gap_row, found)),
        "Bounds against the measured tail ρ. Gap: log₁₀(bound/ρ) at the nε² given, for the bounds with "
        "explicit constants. Slope: that of ln(bound/ρ) against ln(nε²) over the farthest window, for "
        "the forms whose constant is unknown; a sharp form has slope 0, and a negative one could be no "
        "bound. The interval is the same for the three slopes of a row." + KEY,
    )


def _gap_row(bounds: pd.DataFrame) -> dict[str, str]:
    first = bounds.iloc[0]
    by_name = {bound.bound: bound for bound in views.rows(bounds)}
    row = {
        "family": views.family_name(first),
        "nε²": rounded(first.n_eps2),
        "log₁₀ ρ": fixed(first.log_p / np.log(10), 1),
    }
    for name, label in EXPLICIT.items():
        row[f"gap {label}"] = fixed(by_name[name].orders, 1) if name in by_name else MISSING
    for name, label in UNKNOWN_CONSTANT.items():
        bound = by_name.get(name)
        if bound is None:
            row[f"slope {label}"] = MISSING
        elif name == "conjecture":
            row[f"slope {label}"] = plus_minus(bound.slope, bound.slope_half_width)
        else:
            row[f"slope {label}"] = fixed(bound.slope, 1)
    return row


@figure("bounds", "bounds")
def against_the_tail(tables: Tables) -> Exhibit | None:
    candidates = views.groups(views.measured_bounds(tables), APPROACH)
    if not candidates:
        return None
    # A finite family has the most bounds; a free and a pinned one differ in how Talagrand's form fares.
    kinds: dict[tuple[bool, bool], pd.DataFrame] = {}
    for bounds in sorted(candidates, key=lambda bounds: -bounds.n.max()):
        kinds.setdefault(("union" in set(bounds.bound), bounds.max_mass.iloc[0] < 1), bounds)
    shown = [kinds[kind] for kind in sorted(kinds)][:3]
    drawing, axes = panels(len(shown), height=2.2)
    orders = pd.concat(shown).orders
    for panel, bounds in zip(axes, shown, strict=True):
        for index, (name, label) in enumerate((EXPLICIT | UNKNOWN_CONSTANT).items()):
            line = bounds[bounds.bound == name]
            look = {"linestyle": "-"} if name in EXPLICIT else {"linestyle": ":", "markerfacecolor": "white"}
            if not line.empty:
                panel.plot(line.n_eps2, line.orders, label=label, **series(index, **look))
        panel.axhline(0, **GUIDE)
        panel.set_yscale("symlog", linthresh=1)
        panel.set(xscale="log", title=views.family_name(bounds.iloc[0]), xlabel="nε²")
        panel.set(ylabel="log₁₀(bound / tail)", ylim=(min(0, orders.min()) - 0.2, 2 * max(orders.max(), 1)))
    shared_legend(drawing, 6)
    return Exhibit(
        drawing,
        "Orders of magnitude between each bound and the measured tail, on a scale that is linear below 1 "
        "and logarithmic above. Open markers have their unknown constant set to 1, so only their trend has "
        "meaning. A relative error of 10% in the tail is 0.04 here, and is not drawn." + KEY,
    )
