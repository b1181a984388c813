"""The Slurm profile against the plugin's own polling loop, with Slurm's answers faked."""

import asyncio
from pathlib import Path
from unittest.mock import AsyncMock, MagicMock

import pytest
import snakemake_executor_plugin_slurm as plugin
import yaml

PROFILE = yaml.safe_load((Path(__file__).parent.parent / "profiles/slurm/config.yaml").read_text())
SLURMS_DEFAULT_MIN_JOB_AGE = 300


@pytest.fixture
def poll(monkeypatch):
    """Look 50 times at a job that keeps running. Returns the command used and the longest wait."""
    monkeypatch.setattr(plugin, "is_query_tool_available", lambda tool: True)
    for tool in ("sacct", "squeue"):
        monkeypatch.setattr(plugin, f"query_job_status_{tool}", lambda run, tool=tool: tool)
    answers = AsyncMock(return_value=({"1": "RUNNING"}, 0.0))
    monkeypatch.setattr(plugin, "query_job_status", answers)

    async def look(min_job_age):
        monkeypatch.setattr(plugin, "get_min_job_age", lambda: min_job_age)
        executor = MagicMock(next_seconds_between_status_checks=0)
        executor._status_query_min_seconds = executor._status_query_max_seconds = 0.0
        executor.get_status_command.return_value = PROFILE["slurm-status-command"]
        executor.workflow.executor_settings = plugin.ExecutorSettings(
            init_seconds_before_status_checks=PROFILE["slurm-init-seconds-before-status-checks"],
            status_command=PROFILE["slurm-status-command"],
        )
        jobs = [MagicMock(external_jobid="1")]
        for _ in range(50):
            assert [job async for job in plugin.Executor.check_active_jobs(executor, jobs)] == jobs
        return answers.call_args.args[0], executor.next_seconds_between_status_checks

    return lambda min_job_age: asyncio.run(look(min_job_age))


def test_squeue_is_used_only_where_it_remembers_a_job_for_longer_than_the_plugin_waits(poll):
    command, longest_wait = poll(SLURMS_DEFAULT_MIN_JOB_AGE)
    assert command == "squeue"
    assert poll(longest_wait)[0] == "sacct"
