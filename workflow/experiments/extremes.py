"""The stage `select`: a job for each model, data set and comparison, and the tables that they fill."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from tailsets.study.jobs import Job, Settings
from workflow.extremes import tables

if TYPE_CHECKING:
    from workflow.config import Config


def jobs(config: "Config") -> Iterator[Job]:
    extremes, seed = config.extremes, config.seed
    # Each job gets only the shared choices that it reads.
    delta = {"seed": seed, "delta": extremes.delta}
    both = {**delta, "alpha": extremes.alpha}
    models = [_job("rules", both | entry.model_dump()) for entry in extremes.models]
    volumes = [_job("volumes", both | entry.model_dump()) for entry in extremes.volumes]
    deviations = [_job("deviations", delta | entry.model_dump()) for entry in extremes.deviations]
    data = [_job("data", both | entry.model_dump()) for entry in extremes.data]
    detection = [_job("detection", {"seed": seed, **extremes.detection.model_dump()})]
    for table, sources in [
        (tables.SELECTION, models + data),
        (tables.RESOLUTIONS, models + data),
        (tables.SPHERES, models + data),
        (tables.MASS_VOLUME, models + data),
        (tables.VOLUMES, volumes),
        (tables.TOGETHER, data),
        (tables.STABILITY, data),
        (tables.DEVIATIONS, deviations),
        (tables.ROC, detection if extremes.detection.splits else []),
    ]:
        settings = {"table": table.name, "jobs": [job.settings for job in sources]}
        yield table.job("select_table", {"jobs": sources}, settings)


def _job(module: str, settings: Settings) -> Job:
    return Job(
        "select_resolution",
        f"results/select/{module}.{{key}}.json",
        f"workflow.extremes.{module}:run",
        settings,
        files=[settings["file"]] if settings.get("file") else [],
        minutes=60,
        megabytes=4000,
    )
