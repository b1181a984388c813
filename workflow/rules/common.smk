# What all rules share: the checked config, the plan of jobs, and the way the plan is put to Snakemake.

import gc
import os
import re
import sys
import time
from pathlib import Path
from tempfile import NamedTemporaryFile

from snakemake.settings.types import DeploymentMethod

SOURCE = Path(workflow.basedir)
sys.path.insert(0, str(SOURCE))
# Planning a large grid makes millions of lasting objects, which need not be searched for garbage so often.
gc.set_threshold(200_000)

from snakemake_logger_plugin_tailsets import FOR_THE_USER
from tailsets.io.writing import sweep_drafts
from tailsets.study import format1
from tailsets.study.conda import self_contained
from tailsets.study.lock import hold_lock
from workflow import planning
from workflow.config import Config
from workflow.summary import Summary

try:
    CONFIG = Config.checked(config)
    PLAN = planning.plan(CONFIG)
    # A cluster's job reads the rules again, only to run the one step that it was sent for.
    CHECKED = PLAN.named if workflow.is_main_process else []
    OUTDATED = {step.path for step in CHECKED if step.is_outdated}
    THEIRS = PLAN.in_the_way(CHECKED)
except ValueError as error:
    sys.exit(f"Error: {error}")

USES_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
CONDA = str(self_contained(SOURCE / "envs/conda.yaml") if USES_CONDA else SOURCE / "envs/conda.yaml")
COMMAND = ["python" if USES_CONDA else sys.executable, str(SOURCE / "workflow/scripts/run_job.py")]

# Snakemake redoes a file that exists only if an input is newer. So an outdated file gets this one as well.
Path(".snakemake").mkdir(exist_ok=True)
NEWER = NamedTemporaryFile(prefix="outdated-", dir=".snakemake")
os.utime(NEWER.name, 2 * (max([time.time(), *(path.stat().st_mtime + 1 for path in OUTDATED)]),))


onstart:
    global SUMMARY
    # What is written from here on must not seem older than an input.
    os.utime(NEWER.name)
    if hold_lock(PLAN.results, local_jobs=workflow.local_exec):
        sweep_drafts(PLAN.results, PLAN.output / "paper")
    else:
        logger.warning(f"{PLAN.results} cannot be locked on this file system: start no second run in it.")
    format1.migrate(PLAN.output)
    PLAN.retire_dropped()
    SUMMARY = Summary(CONFIG, PLAN)


onsuccess:
    logger.info("\n".join([*SUMMARY.lines(), f"Full log: {os.path.relpath(log[0])}"]), extra=FOR_THE_USER)


onerror:
    logger.info(f"Finished jobs are kept. Full log: {os.path.relpath(log[0])}", extra=FOR_THE_USER)


def inputs(step):
    # Snakemake asks this only of the steps that the targets need.
    if theirs := THEIRS.get(step.path):
        sys.exit(
            f"Error: the study would replace {theirs}, which it did not write. "
            "Move it away, or give the config another `output`."
        )
    earlier = [str(source.path) for sources in step.inputs.values() for source in sources]
    return [*earlier, os.path.relpath(NEWER.name)] if step.path in OUTDATED else earlier


class Kind:
    """The steps of one rule. They share a folder, and the wildcard `name` tells them apart."""

    def __init__(self, steps):
        self.steps, self.first = steps, next(iter(steps.values()))
        job, folder = self.first.job, self.first.path.parent
        self.name = job.rule
        # Without a wildcard, the rule can be asked for by its name.
        name = self.first.name if len(steps) == 1 and not job.is_record else "{name}"
        self.log = str(PLAN.log(folder, name))
        if job.is_record:
            self.output, self.names = str(folder / "{name}.json"), r"[^/]+"
            return
        self.output, self.names = str(folder / name), "|".join(map(re.escape, steps))
        if job.caption or folder.name == "figures":
            caption = str(SOURCE / "workflow/report/caption.rst")
            self.output = report(self.output, caption=caption, category=folder.name.capitalize())
        # Otherwise Snakemake deletes the previous file before the job has written the next.
        self.output = update(self.output)

    def each(self, function):
        """A function of a step, as one of the wildcards."""
        return lambda wildcards: function(self.steps[wildcards.get("name", self.first.name)])
