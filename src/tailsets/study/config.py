"""The model of `config.yaml`, which is checked before any job starts."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError, field_validator

from tailsets.study.experiments import MAX_CELLS, AnyCase, Experiment, Traces
from tailsets.study.settings import Section, Several, Whole, distinct
from tailsets.study.sources import label

FORMAT = 1


class Figures(Section):
    format: Annotated[Several[Annotated[Literal["svg", "pdf", "png"], AnyCase]], Field(min_length=1)] = [
        "svg"
    ]
    style: Several[str | dict[str, Any]] = []

    @field_validator("style")
    @classmethod
    def _known_to_matplotlib(cls, styles: list[Any]) -> list[Any]:
        from tailsets.plot.style import check_style

        for style in styles:
            check_style(style)
        return styles


class StudyConfig(Section):
    format: Annotated[Whole, Field(ge=1)] = FORMAT
    output: Annotated[str, Field(min_length=1)] = "."
    seed: Annotated[Whole, Field(ge=0)] = 0
    experiments: list[Experiment] = []
    traces: Traces = Traces()
    figures: Figures = Figures()

    @classmethod
    def checked(cls, settings: Mapping[str, Any]) -> Self:
        """The config, or a ValueError with a line for each key that is wrong."""
        try:
            return cls.model_validate(settings)
        except ValidationError as error:
            lines = (f"  {_key(settings, fault['loc'])}: {_complaint(fault)}" for fault in error.errors())
            raise ValueError("\n".join(["the config is not valid", *lines])) from None

    @field_validator("format")
    @classmethod
    def _readable(cls, version: int) -> int:
        if version > FORMAT:
            raise ValueError(f"this version of tailsets reads up to format {FORMAT}: upgrade it")
        return version

    @field_validator("output")
    @classmethod
    def _no_wildcards(cls, folder: str) -> str:
        if "{" in folder or "}" in folder:
            raise ValueError("must hold no braces, which Snakemake takes for wildcards")
        return folder

    @field_validator("experiments")
    @classmethod
    def _within_limits(cls, experiments: list[Experiment]) -> list[Experiment]:
        distinct((experiment.name for experiment in experiments), "name")
        cells = sum(experiment.most_cells for experiment in experiments)
        if cells > MAX_CELLS:
            raise ValueError(f"the grids hold {cells:,} cells, and the limit is {MAX_CELLS:,}")
        return experiments

    @field_validator("experiments")
    @classmethod
    def _one_family_a_name(cls, experiments: list[Experiment]) -> list[Experiment]:
        sources = {source for experiment in experiments for source in experiment.families}
        distinct(map(label, sorted(sources)), "family name")
        return experiments


def _key(settings: Any, location: tuple[int | str, ...]) -> str:
    """A key as the user would find it: an entry of a list goes by its name, if it has one."""
    key = ""
    for step in location:
        if isinstance(step, str):
            key += f".{step}"
            settings = settings.get(step) if isinstance(settings, Mapping) else None
        elif isinstance(settings, list) and step < len(settings):
            settings = settings[step]
            key += f"[{settings.get('name', step) if isinstance(settings, Mapping) else step}]"
    return key.removeprefix(".")


def _complaint(fault: Mapping[str, Any]) -> str:
    match fault["type"]:
        case "extra_forbidden":
            return "there is no such key"
        case "missing":
            return "is missing"
        case "value_error":
            return str(fault["ctx"]["error"])
        case "model_type":
            return f"should hold keys and their values, not {fault['input']!r}"
    return f"{fault['msg'].removeprefix('Input ')}, not {fault['input']!r}"
