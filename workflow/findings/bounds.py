"""By how much the bounds miss the measured tail."""

from tailsets.printing import fixed, percent, rounded, span
from workflow import views
from workflow.claims import Findings, findings
from workflow.views import Tables


@findings("bounds")
def explicit_constants(tables: Tables) -> Findings:
    bounds = views.measured_bounds(tables)
    proved = bounds[bounds.guaranteed]
    if not proved.empty:
        # A bound can be attained, and then an estimate falls on either side of it.
        yield "proved-bounds-hold", (proved.orders > -0.1).all()
    for name in ("vc", "union", "critical"):
        if (cells := bounds[bounds.bound == name]).size:
            yield f"{name}-gap", span(cells.orders, lambda orders: rounded(orders, 2))
    if (classical := bounds[bounds.bound == "vc"]).size:
        yield "vc-scales", span(classical.n_eps2)
        yield "vc-vacuous", percent((classical.log_bound >= 0).mean())
        if (useful := classical[classical.log_bound < 0]).size:
            yield "vc-useful-gap", fixed(useful.orders.min(), 0)


@findings("bounds", "dimensions", "tails")
def slopes(tables: Tables) -> Findings:
    gaps = views.bound_gaps(tables)
    for name in ("theorem", "conjecture"):
        if (forms := gaps[gaps.bound == name]).size:
            yield f"{name}-slope", span(forms.slope, lambda slope: fixed(slope, 1))
            yield f"{name}-grows-no-slower-than-the-tail", (forms.slope + forms.slope_half_width > 0).all()
