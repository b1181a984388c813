"""What a run says at its end: the fits, the verdict on the tables, and where the results are."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from pkgutil import resolve_name

from tailsets.printing import listed, plus_minus, rounded, shortened, within
from tailsets.study import verdict
from tailsets.study.plan import Plan, Step
from tailsets.study.sizes import LEAST_CELLS
from tailsets.study.stamps import EDITED
from tailsets.study.tables import read_table
from workflow import views
from workflow.columns import APPROACH
from workflow.config import Config

MOST_FITS = 15
MOST_LINES = 6


class Summary:
    """Made as a run starts, to note what was there before it."""

    def __init__(self, config: Config, plan: Plan) -> None:
        self._config, self._plan = config, plan
        self._tables = [step for step in plan.named if step.path.parent.name == "tables"]
        self._before = {step.path: step.path.read_bytes() for step in self._tables if step.path.is_file()}
        self._written = {path: path.stat().st_mtime_ns for path in self._before}
        self._kept = self._edited_copies()

    def lines(self) -> Iterator[str]:
        tables = {step.path.stem: step.path for step in self._tables if step.is_current}
        if "dimensions" in tables:
            yield from _fits(tables["dimensions"])
            unfitted = (one for one in self._config.experiments if one.windows is None and not one.has_fit)
            if few := [one.name for one in unfitted if one.replicates == 1]:
                yield f"No fit for {listed(few)}: a fit takes {LEAST_CELLS} sample sizes."
        if "selection" in tables:
            yield from _columns_used(tables["selection"])[:MOST_LINES]
        yield from self._verdict()
        if copies := sorted(self._edited_copies() - self._kept):
            yield f"Files that did not match their stamps were rebuilt, and kept as {listed(copies, 3)}."
        current = [step.path for step in self._plan.named if step.is_current]
        folders = sorted({f"{path.parent}/" for path in current if path.parent.name != "paper"}, reverse=True)
        places = folders + [str(path) for path in current if path.name in ("paper.pdf", "notebook.ipynb")]
        yield f"Results: {', '.join(places or [f'{self._plan.results}/'])}"

    def _verdict(self) -> Iterator[str]:
        changes, against, judged = [], set(), 0
        for step in filter(self._is_rewritten, self._tables):
            committed = verdict.committed(step.path)
            if (before := committed or self._before.get(step.path)) is not None:
                changes += verdict.compare(resolve_name(step.job.function), before, step.path)
                against.add("the last commit" if committed else "the files as they were")
                judged += 1
        if judged:
            word, rows = verdict.verdict(changes)
            count = f"{judged} of {len(self._tables)} tables recomputed and compared"
            yield f"Verdict: {word} ({count}, against {listed(sorted(against))})"
            yield from _first(rows, MOST_LINES, "rows")

    def _is_rewritten(self, step: Step) -> bool:
        return step.is_current and step.path.stat().st_mtime_ns != self._written.get(step.path)

    def _edited_copies(self) -> set[Path]:
        folders = {step.path.parent / EDITED for step in self._plan.named}
        return {path for folder in folders for path in folder.glob("*")}


def _fits(path: Path) -> Iterator[str]:
    fits = read_table(path)
    warnings = [
        f"Warning: the fit of {fit.experiment} ({views.family_name(fit)}, {fit.method}, {fit.part}) "
        f"{fit.problem}"
        for fit in views.rows(fits[fits.left_out > 0])
    ]
    whole = views.farthest(fits[(fits.part == "whole") & fits.V.notna()], APPROACH)
    lines = [
        f"V = {plus_minus(fit.V, fit.V_half_width)}, K = {within(rounded(fit.K), fit.K_rel_half_width)}: "
        f"{views.family_name(fit)} ({shortened(fit.experiment)}, {fit.method}, ε = {rounded(fit.eps)}, "
        f"nε² = {views.window(fit)})"
        for fit in views.rows(whole)
    ]
    if lines:
        yield "Fits in the farthest window, with 95% half-widths for the simulation error:"
    yield from _first(lines, MOST_FITS, f"in {path}")
    yield from _first(warnings, MOST_LINES, "warnings")


def _columns_used(path: Path) -> list[str]:
    own = read_table(path).query("source == 'data' and bundled.isna()").drop_duplicates("data")
    return [f"Columns of {fit.data}: {shortened(fit.columns, 200)}" for fit in views.rows(own)]


def _first(lines: Sequence[str], most: int, rest: str) -> Iterator[str]:
    yield from (f"  {line}" for line in lines[:most])
    if len(lines) > most:
        yield f"  and {len(lines) - most:,} more {rest}"
