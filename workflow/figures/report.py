"""What a study of one's own shows first: its cells and its fits, with no theory beside them."""

import numpy as np
import pandas as pd

from tailsets.plot.style import MOST_LINES, at_least_twofold, cut_short, panels, plain, series, shared_legend
from tailsets.printing import fixed, format_probability, plus_minus, rounded, shortened, within
from workflow import views
from workflow.columns import APPROACH
from workflow.exhibits import Exhibit, figure, table
from workflow.views import Tables

MOST_ROWS = 200


@table("fits", "dimensions", when=lambda config: not config.writes_our_paper)
def fits(tables: Tables) -> Exhibit | None:
    found = tables["dimensions"].query("part == 'whole'").dropna(subset="V")
    if found.empty:
        return None
    lines = [
        {
            **_about(fit),
            "nε²": views.window(fit),
            "V": plus_minus(fit.V, fit.V_half_width),
            "K": within(rounded(fit.K), fit.K_rel_half_width),
            "drift": plus_minus(fit.drift, fit.drift_half_width),
        }
        for fit in views.rows(found.head(MOST_ROWS))
    ]
    return Exhibit(
        pd.DataFrame(lines),
        "The fit of ρ ≈ K (nε²)^(V − 1) exp(−nH) in each window of nε², with 95% intervals for the "
        "simulation error. The drift is the change of the local V across the window."
        + cut_short(len(found), MOST_ROWS),
    )


@figure("tails", "tails", when=lambda config: not config.writes_our_paper)
def tails_against_n(tables: Tables) -> Exhibit | None:
    cells = tables["tails"].query("part == 'whole' and reliable")
    lines = views.groups(cells[np.isfinite(cells.log_p)], APPROACH)
    if not lines:
        return None
    drawing, (left, right) = panels(2, height=2.5)
    for index, line in enumerate(lines[:MOST_LINES]):
        first = line.iloc[0]
        label = plain(f"{shortened(views.family_name(first), 40)}, ε = {rounded(first.eps)}, {first.method}")
        left.plot(line.n, line.log_p / np.log(10), label=label, **series(index))
        scaled = np.exp(line.n * line.rate + line.log_p)
        right.errorbar(line.n_eps2, scaled, scaled * line.rel_error, **series(index))
    left.set(xlabel="sample size n", ylabel="log₁₀ ρ")
    right.set(xscale="log", yscale="log", xlabel="nε²", ylabel="ρ exp(nH)")
    at_least_twofold(right)
    shared_legend(drawing, 2)
    return Exhibit(
        drawing,
        "The tail ρ against the sample size, and the same without its exponential factor, with 95% "
        "intervals. The slope on the right is V − 1." + cut_short(len(lines), MOST_LINES),
    )


@table("cells", "tails", when=lambda config: not config.writes_our_paper)
def cells(tables: Tables) -> Exhibit:
    found = tables["tails"].query("part == 'whole'")
    lines = [
        {
            **_about(cell),
            "n": fixed(cell.n, 0),
            "ρ": "no hit"
            if np.isinf(cell.rel_error)
            else within(format_probability(cell.log_p), cell.rel_error),
            "reliable": "yes" if cell.reliable else "no",
        }
        for cell in views.rows(found.head(MOST_ROWS))
    ]
    return Exhibit(
        pd.DataFrame(lines),
        "The probability ρ that some set's share of n points departs from its mass by more than ε, with its "
        "95% interval." + cut_short(len(found), MOST_ROWS),
    )


def _about(row: pd.Series) -> dict[str, str]:
    family = views.family_name(row)
    return {"experiment": row.experiment, "family": family, "method": row.method, "ε": rounded(row.eps)}
