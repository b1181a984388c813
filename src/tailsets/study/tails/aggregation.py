"""The stage `aggregate`: stage files become tables. docs/results.md explains each column."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from tailsets.confidence import Z95

Record = dict[str, Any]
PROBLEM = ["family", "max_mass", "side", "eps"]
POINT = ["experiment", *PROBLEM, "n"]
SERIES = ["experiment", *PROBLEM, "method", "part", "radius"]


@dataclass(frozen=True)
class Layout:
    """How a table is made from stage files, and how it is printed."""

    rows: Callable[[list[Record]], Iterable[Record]]
    columns: str
    sort_by: list[str]
    decimals: dict[str, int] = field(default_factory=dict)

    def frame(self, records: list[Record]) -> pd.DataFrame:
        return pd.DataFrame(self.rows(records), columns=self.columns.split())


def _cells(files: list[Record]) -> list[Record]:
    """Each cell as one flat record, with the figures of its first run."""
    return [
        {
            **cell,
            **cell["runs"][0],
            "experiment": file["experiment"],
            "n_eps2": cell["n"] * cell["eps"] ** 2,
            "replicates": len(cell["runs"]),
        }
        for file in files
        for cell in file["cells"]
    ]


def _grouped(cells: Iterable[Record], keys: list[str]) -> list[list[Record]]:
    groups = defaultdict(list)
    for cell in cells:
        groups[tuple(cell[key] for key in keys)].append(cell)
    return list(groups.values())


def _bounds(files: list[Record]) -> Iterator[Record]:
    for cell in _cells(files):
        for bound in cell["bounds"] if cell["reliable"] else ():
            orders = (bound["log_value"] - cell["log_p"]) / np.log(10)
            yield {**cell, **bound, "bound": bound["name"], "log_bound": bound["log_value"], "orders": orders}


def _coverage(files: list[Record]) -> Iterator[Record]:
    for point in _grouped(_cells(files), POINT):
        _, whole = _reference([cell for cell in point if cell["part"] == "whole"])
        for event in _grouped(point, ["part", "radius"]):
            reference, truth = _reference(event)
            for cell in event if np.isfinite(truth) else ():
                runs = cell["runs"]
                covered = sum(run["log_low"] <= truth <= run["log_high"] for run in runs)
                low, high = _wilson_interval(covered, len(runs))
                yield {
                    **cell,
                    "draws": round(np.mean([run["draws"] for run in runs])),
                    "reference": reference,
                    "reference_log_p": truth,
                    "share": np.exp(truth - whole),
                    "coverage": covered / len(runs),
                    "coverage_low": low,
                    "coverage_high": high,
                    "median_ratio": np.median([np.exp(run["log_p"] - truth) for run in runs]),
                }


def _reference(event: list[Record]) -> tuple[str, float]:
    """What intervals should hold: the exact value or, failing a law, the mean of the mixture's runs."""
    if event[0]["exact_log_p"] is not None:
        return "exact", event[0]["exact_log_p"]
    estimates = [run["log_p"] for cell in event if cell["method"] == "mixture" for run in cell["runs"]]
    pooled = np.logaddexp.reduce(estimates) - np.log(len(estimates)) if estimates else np.nan
    return "pooled mixture", pooled


def _wilson_interval(successes: int, trials: int) -> tuple[float, float]:
    centre = successes + Z95**2 / 2
    reach = Z95 * np.sqrt(successes * (trials - successes) / trials + Z95**2 / 4)
    return (centre - reach) / (trials + Z95**2), (centre + reach) / (trials + Z95**2)


def _parts(files: list[Record]) -> Iterator[Record]:
    """Equation (6): the parts and the residue over the whole, each simulated apart from the others."""
    for point in _grouped((cell for cell in _cells(files) if cell["method"] == "mixture"), POINT):
        whole = next(cell for cell in point if cell["part"] == "whole")
        for pieces in _grouped((cell for cell in point if cell is not whole), ["radius"]):
            shares = np.exp([piece["log_p"] - whole["log_p"] for piece in pieces])
            # The upper limit, unlike the relative error, is finite for a piece that no draw hit.
            errors = np.exp([piece["log_high"] - whole["log_p"] for piece in pieces]) - shares
            is_part = np.array([piece["part"] != "residue" for piece in pieces])
            yield {
                **whole,
                "radius": pieces[0]["radius"],
                "parts": is_part.sum(),
                "disjoint": pieces[0]["disjoint"],
                "parts_share": shares[is_part].sum(),
                "residue_share": shares[~is_part].sum(),
                "ratio": shares.sum(),
                "ratio_half_width": np.linalg.norm([*errors, shares.sum() * whole["rel_error"]]),
                "log_whole": whole["log_p"],
                "reliable": all(piece["reliable"] for piece in [whole, *pieces]),
            }


def _critical(localised: list[Record]) -> Iterator[Record]:
    for problem in localised:
        for number, drawing in enumerate(problem["drawings"], start=1):
            boxes = json.dumps(drawing["boxes"], separators=(",", ":")) if drawing["boxes"] else None
            yield {**problem["summary"], "set": number, "description": drawing["description"], "boxes": boxes}


def _traces(measured: list[Record]) -> Iterator[Record]:
    return (row for family in measured for row in family["rows"])


def _places(places: int, columns: str) -> dict[str, int]:
    return dict.fromkeys(columns.split(), places)


LAYOUTS = {
    "tails": Layout(
        _cells,
        "experiment family max_mass n eps method log_p rel_error side part radius n_eps2 log_low log_high "
        "rate exact_log_p draws reliable problem effective_draws largest_share net_size replicates",
        [*SERIES, "n"],
        # The fits multiply the rate by n, which reaches 10⁹.
        _places(5, "log_p rel_error log_low log_high exact_log_p largest_share")
        | {"rate": 12, "effective_draws": 0},
    ),
    "bounds": Layout(
        _bounds,
        "experiment family max_mass side eps n n_eps2 method log_p bound log_bound "
        "explicit guaranteed orders",
        ["experiment", *PROBLEM, "method", "bound", "n"],
        _places(3, "log_p log_bound orders"),
    ),
    "coverage": Layout(
        _coverage,
        " ".join(SERIES) + " n replicates draws reference reference_log_p share coverage "
        "coverage_low coverage_high median_ratio",
        [*SERIES, "n"],
        _places(3, "reference_log_p share coverage coverage_low coverage_high median_ratio"),
    ),
    "parts": Layout(
        _parts,
        "experiment family max_mass side eps n radius parts disjoint parts_share residue_share ratio "
        "ratio_half_width log_whole reliable",
        ["experiment", *PROBLEM, "radius", "n"],
        _places(3, "parts_share residue_share ratio ratio_half_width log_whole"),
    ),
    "critical": Layout(
        _critical,
        "family max_mass side eps mass rate pinned manifold_dimension count point_dimension vc_dimension "
        "set description boxes",
        [*PROBLEM, "set"],
    ),
    "traces": Layout(
        _traces,
        "family n samples bits half_width empirical_dimension vc_dimension",
        ["family", "n"],
        _places(3, "bits half_width empirical_dimension"),
    ),
}
