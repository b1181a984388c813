"""What the section on each real data set says, in our paper and in a user's report."""

from textwrap import shorten

import pandas as pd

from tailsets.printing import fixed, listed, percent, rounded, span
from workflow import views
from workflow.claims import Findings, findings
from workflow.views import Tables


@findings("selection")
def data_sets(tables: Tables) -> Findings:
    fits = tables["selection"].query("source == 'data'")
    if not fits.empty:
        yield "data-sets", [_data_set(tables, rules) for rules in views.groups(fits, ["data"])]


def _data_set(tables: Tables, rules: pd.DataFrame) -> dict[str, object]:
    """What the section on one data set may say. A key is absent where there is nothing to say."""
    cv, penalty = (next(views.rows(rules[rules.rule == rule])) for rule in ("cv", "penalty"))
    told: dict[str, object] = {
        "name": cv.data,
        "figure": f"data-{views.slug(cv.data)}",
        "bundled": cv.bundled if isinstance(cv.bundled, str) else "",
        "rows": fixed(cv.n, 0),
        "columns": cv.columns if cv.d <= 12 else f"{cv.d:,} in all",
        "tail": cv.tail,
        "k": f"{cv.k:,}",
        "extremes": f"{cv.extremes:,}",
        "J": str(cv.J),
        "volume": rounded(cv.volume, 2) if cv.volume else "next to none",
        "mass": percent(cv.mass),
        "too-few": bool(cv.vacuous),
        "rule-5-J": str(penalty.J),
        "rule-5-vacuous": bool(penalty.vacuous),
        "range-of-J": span(views.alike(tables["stability"], cv, ["data"]).J),
    }
    events = views.alike(tables["together"], cv, ["data"])
    here = events[events.k == cv.k]
    for joint in views.rows(here[here.kind == "joint"]):
        every_k = events[(events.kind == "joint") & (events["rank"] == joint.rank)]
        told[f"{joint.rank + 1}-or-more"] = {
            "share": percent(joint.share),
            "shuffled": percent(joint.shuffled_share),
            "above-chance": bool(joint.low > joint.shuffled_share),
            "at-every-k": bool((every_k.low > every_k.shuffled_share).all()),
        }
    for kind, ranked in here[(here.kind != "joint") & (cv.d > 2)].groupby("kind"):
        first = ranked.iloc[0]
        leaders = ranked[ranked["count"] == first["count"]]
        told[kind] = {
            "columns": listed((shorten(group, 100, placeholder=" …") for group in leaders["columns"]), 4),
            "several": len(leaders) > 1,
            "count": fixed(first["count"], 0),
            "doubtful": bool((ranked.high.iloc[1:] > first.low).any()),
        }
    return told
