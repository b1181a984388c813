"""From the config to every job of the study."""

from pathlib import Path

from tailsets.study.jobs import modules_in
from tailsets.study.plan import Plan
from workflow import exhibits, manuscript
from workflow.config import Config

ROOT = Path(__file__).parents[1]


def plan(config: Config) -> Plan:
    experiments = [job for module in modules_in("workflow.experiments") for job in module.jobs(config)]
    tables = {Path(job.path).stem: job for job in experiments if job.path.startswith("results/tables/")}
    figures = list(exhibits.jobs(config, tables))
    jobs = [*experiments, *figures, *manuscript.jobs(config, tables, figures)]
    return Plan(jobs, config.output, ROOT / "envs/requirements.txt")
