"""Equation (6): the parts and the residue over the whole, each simulated apart from the others."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from tailsets.study.jobs import Job, Settings
from tailsets.study.records import Record
from tailsets.study.tables import ResultTable, Sources
from workflow.columns import POINT, PROBLEM
from workflow.experiments.tails import table_of_cells
from workflow.tails.cells import cells, grouped

if TYPE_CHECKING:
    from workflow.config import Config


def jobs(config: "Config") -> Iterator[Job]:
    yield table_of_cells(PARTS, [entry for entry in config.experiments if entry.residue], config.seed)


def _rows(settings: Settings, sources: Sources) -> Iterator[Record]:
    for point in grouped((cell for cell in cells(sources) if cell["method"] == "mixture"), POINT):
        whole = next(cell for cell in point if cell["part"] == "whole")
        for pieces in grouped((cell for cell in point if cell is not whole), ["radius"]):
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


PARTS = ResultTable(
    "parts",
    "The parts of the tail near critical sets, and the residue, as shares of a whole that was simulated "
    "apart from them.",
    _rows,
    columns="experiment family max_mass side eps n radius parts disjoint parts_share residue_share ratio "
    "ratio_half_width log_whole reliable",
    keys=" ".join(["experiment", *PROBLEM, "radius", "n"]),
    formats={".3f": "parts_share residue_share ratio ratio_half_width log_whole"},
    noisy="parts_share residue_share log_whole",
)
