"""The effective dimension of each family, its traces, and the cells that could not be trusted."""

import math

import pandas as pd

from tailsets.printing import fixed, listed, plus_minus, power_of_ten, rounded, span
from workflow import views
from workflow.claims import Findings, findings
from workflow.columns import APPROACH
from workflow.views import Tables


def _names(fits: pd.DataFrame) -> str:
    return listed(f"{fit.family} (pinned)" if fit.pinned else fit.family for fit in views.rows(fits))


@findings("dimensions", "tails")
def dimensions(tables: Tables) -> Findings:
    fits = views.family_verdicts(tables)
    if fits.empty:
        return
    yield "families-fitted", str(len(fits))
    yield "families-reach", span(fits.window_high)
    for verdict in ("agrees", "differs", "open"):
        if (chosen := fits[fits.verdict == verdict]).size:
            yield f"families-{verdict}", _names(chosen)
            yield f"families-{verdict}-count", str(len(chosen))
    if (fits.verdict != "open").any():
        yield "no-family-differs-from-the-rule", (fits.verdict != "differs").all()
    if (agreeing := fits[fits.verdict == "agrees"]).size:
        gaps = (agreeing.V - agreeing.V_conjecture).abs()
        yield "families-largest-gap", fixed(gaps.max())
        if (beside := agreeing[gaps > agreeing.V_half_width + 0.005]).size:
            yield "families-beside", _names(beside)
    if (moving := fits[fits.drift.abs() > 1.5 * fits.drift_half_width + 0.02]).size:
        yield "families-drifting", _names(moving)

    free = fits[(fits.max_mass == 1) & (fits.side == "upper")]
    for fit in views.rows(free[free.family.isin(["arcs", "half-planes"])]):
        yield f"{fit.family}-V", plus_minus(fit.V, fit.V_half_width)
        yield f"{fit.family}-are-below-their-vc-dimension", fit.V + fit.V_half_width < fit.vc_dimension - 0.5
        if fit.family == "arcs":
            constant, rel_error = views.constant_by_rule(tables, fit)
            yield "arcs-constant", plus_minus(constant, constant * rel_error, 1)
            yield "arcs-eps", rounded(fit.eps)


@findings("dimensions", "tails")
def drift(tables: Tables) -> Findings:
    """The series whose V moves most between its nearest and its farthest window."""
    lines = [line for line in views.groups(views.family_fits(tables), APPROACH) if len(line) > 1]
    moves = [(line.iloc[0], line.iloc[-1]) for line in lines]
    if moves:
        near, far = max(
            moves, key=lambda move: abs(move[0].V - move[1].V) - move[0].V_half_width - move[1].V_half_width
        )
        yield "drift-family", _names(pd.DataFrame([near]))
        for end, fit in (("near", near), ("far", far)):
            yield f"drift-{end}-V", plus_minus(fit.V, fit.V_half_width)
            yield f"drift-{end}-window", views.window(fit)


@findings("traces")
def traces(tables: Tables) -> Findings:
    lines = [line for line in views.groups(tables["traces"], ["family"]) if len(line) > 1]
    if not lines:
        return
    first, last = (pd.DataFrame([line.iloc[end] for line in lines]).set_index("family") for end in (0, -1))
    yield "traces-n", span(last.n)
    yield "traces-bits", span(last.bits, lambda bits: fixed(bits, 1))
    yield "definition-5.1-grows-with-n", (last.bits - last.half_width > first.bits + first.half_width).all()
    known = last.dropna(subset="vc_dimension")
    if (reached := known[known.empirical_dimension >= known.vc_dimension - 0.05]).size:
        yield "traces-reached", listed(reached.index)


@findings("tails")
def cells(tables: Tables) -> Findings:
    tails = tables["tails"]
    simulated = tails[(tails.method != "exact") & tails.reliable & (tails.log_p > -math.inf)]
    yield "cells", fixed(len(tails), 0)
    if not simulated.empty:
        yield "smallest-tail", power_of_ten(simulated.log_p.min() / math.log(10))
    if (doubtful := views.doubtful_cells(tables)).size:
        yield "cells-doubtful", fixed(len(doubtful), 0)
