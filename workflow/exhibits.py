"""Exhibits: the figures and tables of the paper, each a job of its own that reads result tables alone."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from matplotlib.figure import Figure

from tailsets.plot import style
from tailsets.study.jobs import Inputs, Job, Product, Settings, modules_in, reference
from tailsets.study.tables import csv_product
from workflow.views import Tables, read_tables

if TYPE_CHECKING:
    from workflow.config import Config

NOTHING = "This run gave nothing to show here."


@dataclass(frozen=True)
class Exhibit:
    """A figure, or a table of formatted cells. The caption is plain text, and describes without claiming."""

    content: Figure | pd.DataFrame
    caption: str


Draw = Callable[..., Exhibit | None]


@dataclass(frozen=True, eq=False)
class Recipe:
    """A function of the tables that gives an exhibit, or None if they turn out to hold nothing for it."""

    draw: Draw
    is_figure: bool
    name: str | Callable[["Config"], Mapping[str, str]]
    """Or a function that gives several names, each with a subject that `draw` gets after the tables."""
    needs: tuple[str, ...]
    """Tables without which there is no exhibit."""
    reads: tuple[str, ...] = ()
    """Further tables, which may be empty."""
    when: Callable[["Config"], object] = lambda config: True
    """What else the config must hold."""

    def jobs(self, config: "Config", tables: Mapping[str, Job]) -> Iterator[Job]:
        if not (all(_has_data(tables[name]) for name in self.needs) and self.when(config)):
            return
        function = reference(self, self.draw.__module__)
        inputs = {name: [tables[name]] for name in (*self.needs, *self.reads)}
        styles = config.figures.style if self.is_figure else []
        files = [entry for entry in styles if isinstance(entry, str) and Path(entry).is_file()]
        subjects: Mapping[str, str | None] = (
            {self.name: None} if isinstance(self.name, str) else self.name(config)
        )
        for name, subject in subjects.items():
            for suffix in config.figures.format if self.is_figure else ["csv"]:
                settings = {"subject": subject, "format": suffix, "style": styles}
                yield Job("figures_draw", f"paper/figures/{name}.{suffix}", function, settings, inputs, files)

    def __call__(self, settings: Settings, inputs: Inputs) -> Product:
        return self.made_from(read_tables(inputs), settings)

    def made_from(self, tables: Tables, settings: Settings) -> Product:
        subject = [] if settings["subject"] is None else [settings["subject"]]
        with style.applied(settings["style"]):
            exhibit = None if any(tables[name].empty for name in self.needs) else self.draw(tables, *subject)
            # The job must give its file all the same. Without a caption, the paper leaves it out.
            content, caption = (exhibit.content, exhibit.caption) if exhibit else (self._blank(), None)
            if isinstance(content, Figure):
                return Product(style.rendered(content, settings["format"]), {"caption": caption})
        printed = csv_product(content.astype(str))
        return Product(printed.content, {**printed.notes, "caption": caption})

    def _blank(self) -> Figure | pd.DataFrame:
        if not self.is_figure:
            return pd.DataFrame(columns=[NOTHING])
        blank = Figure(figsize=(3, 0.5))
        blank.text(0.5, 0.5, NOTHING, ha="center", va="center")
        return blank


def figure(
    name: str | Callable[["Config"], Mapping[str, str]], *needs: str, **options: Any
) -> Callable[[Draw], Recipe]:
    return partial(Recipe, is_figure=True, name=name, needs=needs, **options)


def table(name: str, *needs: str, **options: Any) -> Callable[[Draw], Recipe]:
    return partial(Recipe, is_figure=False, name=name, needs=needs, **options)


def jobs(config: "Config", tables: Mapping[str, Job]) -> Iterator[Job]:
    for module in modules_in("workflow.figures"):
        for recipe in vars(module).values():
            if isinstance(recipe, Recipe):
                yield from recipe.jobs(config, tables)


def _has_data(job: Job) -> bool:
    """Whether any record goes into a table."""
    sources = [source for group in job.inputs.values() for source in group]
    return job.is_record or any(map(_has_data, sources))
