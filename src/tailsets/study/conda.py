"""The conda environment of `--sdm conda`."""

import shlex
from pathlib import Path

import yaml

from tailsets.io.writing import replacing
from tailsets.study.digests import digest
from tailsets.study.runner import PACKAGE


def self_contained(environment: Path) -> Path:
    """A copy of a conda environment's file that holds its pins, and links the package into the environment.

    Snakemake moves the file away from its neighbours, and rebuilds only when the file itself changes.
    """
    definition = yaml.safe_load(environment.read_text(encoding="utf-8"))
    lines = environment.with_name("requirements.txt").read_text(encoding="utf-8").splitlines()
    pins = [line.partition("#")[0].strip() for line in lines]
    definition["dependencies"][-1] = {"pip": pins}
    packages = """"$(python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')" """
    texts = {
        ".yaml": yaml.safe_dump(definition),
        ".post-deploy.sh": f"#!/usr/bin/env bash\nln -s {shlex.quote(str(PACKAGE))} {packages}\n",
    }
    stem = Path.cwd() / ".snakemake/environments" / digest(texts)
    for suffix, text in texts.items():
        with replacing(f"{stem}{suffix}") as draft:
            draft.write_text(text, encoding="utf-8")
    return stem.with_suffix(".yaml")
