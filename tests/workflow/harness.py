"""A throwaway copy of the repository, in which a test runs Snakemake as a user would."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import yaml

from tailsets.study.tables import read_table

REPOSITORY = Path(__file__).parents[2]
PARTS = (
    "Snakefile Makefile README.md LICENSE pyproject.toml .gitignore config.yaml large.yaml tests/quick.yaml"
)
FOLDERS = "data envs paper profiles src workflow"


class Checkout:
    def __init__(self, folder):
        self.folder = folder
        self.output = folder / "build/quick"
        self.results = self.output / "results"
        # numba caches by path, so jobs import the repository's own package until a test edits the copy's.
        self.source = REPOSITORY / "src"

    @classmethod
    def fresh(cls, folder):
        (folder / "tests").mkdir(parents=True)
        for name in PARTS.split():
            shutil.copy2(REPOSITORY / name, folder / name)
        for name in FOLDERS.split():
            shutil.copytree(REPOSITORY / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        return cls(folder)

    def copy(self, folder):
        return Checkout(shutil.copytree(self.folder, folder, symlinks=True))

    def start(self, *arguments, variables=None, **options):
        command = [sys.executable, "-m", "snakemake", *arguments, "--configfile", "tests/quick.yaml"]
        environment = {**os.environ, "PYTHONPATH": str(self.source), **(variables or {})}
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, **options}
        return subprocess.Popen(command, cwd=self.folder, env=environment, **options)

    def run(self, *arguments, fails=False, **options):
        """What Snakemake printed."""
        process = self.start(*arguments, **options)
        printed = process.communicate()[0]
        assert (process.returncode != 0) == fails, printed
        return printed

    def planned(self, *targets):
        """The number of jobs of each rule that a run would start."""
        return jobs_in(self.run(*targets, "--dry-run", "--quiet", "rules"))

    def ran(self):
        """The same for the last run that started any, from its log."""
        return jobs_in(max((self.folder / ".snakemake/log").iterdir()).read_text(encoding="utf-8"))

    def commit(self, *names):
        git = [shutil.which("git"), "-c", "user.name=test", "-c", "user.email=test@example.org"]
        for arguments in (["init"], ["add", "--force", *names], ["commit", "--message", "Test"]):
            subprocess.run([*git, *arguments], cwd=self.folder, check=True, capture_output=True)

    def edit(self, path):
        with (self.folder / path).open("a") as file:
            file.write("\n")
        if path.startswith("src/"):
            self.source = self.folder / "src"

    @contextmanager
    def config(self):
        path = self.folder / "tests/quick.yaml"
        settings = yaml.safe_load(path.read_text())
        yield settings
        path.write_text(yaml.safe_dump(settings))

    def forget_untracked(self):
        """Leave the tables alone, as in a clone, with file times in no useful order."""
        tables = shutil.move(self.results / "tables", self.folder / "tables")
        shutil.rmtree(self.output)
        shutil.rmtree(self.folder / ".snakemake")
        shutil.copytree(tables, self.results / "tables", copy_function=shutil.copy)
        self.touch("src", "workflow", "envs", "data", "tests", "config.yaml")

    def touch(self, *names):
        for name in names:
            for path in [self.folder / name, *(self.folder / name).rglob("*")]:
                os.utime(path)

    def table(self, name):
        return read_table(self.results / f"tables/{name}.csv")

    def tables(self):
        return tables_in(self.results)

    def cells(self):
        return sorted((self.results / "cells").glob("[!.]*.json"))


def tables_in(results):
    """The text of each table and stamp."""
    files = (path for path in (results / "tables").rglob("[!.]*") if path.is_file())
    return {path.name: path.read_text(encoding="utf-8") for path in files}


def jobs_in(printed):
    """Snakemake's table of jobs, without the targets that only collect files."""
    table = printed.partition("Job stats:")[2].partition("\ntotal")[0]
    return {rule: int(count) for rule, count in re.findall(r"^(\w+_\w+) +(\d+)$", table, re.MULTILINE)}


def stages(jobs):
    return {rule.partition("_")[0] for rule in jobs}
