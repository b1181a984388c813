"""Our paper or a neutral report, and the notebook. Results reach Typst as JSON strings, never as markup."""

import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import typst

from tailsets.study.jobs import Inputs, Job, Product, Settings, modules_in
from tailsets.study.stamps import vouching
from tailsets.study.tables import read_table

if TYPE_CHECKING:
    from workflow.config import Config

TEXT = Path(__file__).parents[1] / "paper"
# Findings that describe a user's data, and make no claim of ours.
NEUTRAL = ["workflow.findings.data_sets"]


def jobs(config: "Config", tables: Mapping[str, Job], exhibits: Sequence[Job]) -> Iterator[Job]:
    ours = config.writes_our_paper
    modules = [module.__name__ for module in modules_in("workflow.findings")] if ours else NEUTRAL
    findings = Job(
        "paper_findings",
        "paper/findings.json",
        "workflow.claims:write",
        {"modules": modules},
        {name: [job] for name, job in tables.items()},
        loads=modules,
    )
    shown = [job for job in exhibits if job.settings["format"] in ("csv", config.figures.format[0])]
    yield Job(
        "paper_compile",
        "paper/paper.pdf",
        f"{__name__}:compile_pdf",
        {"main": "paper.typ" if ours else "report.typ"},
        {"findings": [findings], "exhibits": shown},
        files=sources(),
        caption="The manuscript. Every number in it comes from the result tables.",
    )
    yield Job(
        "notebook_execute",
        "paper/notebook.ipynb",
        "workflow.notebook:execute",
        loads=[TEXT / "notebook.py"],
    )


def sources() -> list[Path]:
    """The text of the manuscript."""
    return sorted([*TEXT.glob("[!.]*.typ"), *TEXT.glob("sections/[!.]*.typ"), *TEXT.glob("[!.]*.bib")])


def compile_pdf(settings: Settings, inputs: Inputs) -> Product:
    with assembled(inputs) as folder:
        return Product(
            typst.compile(str(folder / settings["main"]), sys_inputs=settings, ignore_system_fonts=True)
        )


@contextmanager
def assembled(inputs: Inputs) -> Iterator[Path]:
    """One folder with the text and all that it reads: an installed study keeps them apart."""
    with TemporaryDirectory() as scratch:
        folder, index = Path(scratch), {}
        (folder / "sections").mkdir()
        for path in sources():
            shutil.copyfile(path, folder / path.relative_to(TEXT))
        shutil.copyfile(inputs["findings"][0], folder / "findings.json")
        for path in inputs["exhibits"]:
            if not (stamps := vouching(path)):
                raise ValueError(f"{path} was changed during the run: run again")
            if caption := stamps[0]["caption"]:
                shutil.copyfile(path, folder / path.name)
                rows = _rows(path) if path.suffix == ".csv" else None
                index[path.stem] = {"caption": caption, "file": path.name, "rows": rows}
        (folder / "exhibits.json").write_text(json.dumps(index), encoding="utf-8")
        yield folder


def _rows(path: Path) -> list[list[str]]:
    table = read_table(path).fillna("")
    return [list(table.columns), *table.to_numpy().tolist()]
