"""The Python that runs the jobs: this one, or a conda environment's."""

import shlex
from contextlib import suppress
from pathlib import Path

import yaml

from tailsets.io.writing import replacing
from tailsets.study.origins import PACKAGE, digest


def shell_safe(executable: str) -> str:
    """A path to this interpreter that a shell can take unquoted, through a link if need be."""
    if shlex.quote(executable) == executable:
        return executable
    python = Path(executable)
    link = Path(".snakemake/environments") / digest(executable)
    link.parent.mkdir(parents=True, exist_ok=True)
    # The link is to the whole environment, since Python finds its packages from where it is called.
    with suppress(FileExistsError):
        link.symlink_to(python.parents[1])
    return str(link / python.parent.name / python.name)


def self_contained(environment: Path) -> Path:
    """A copy of a conda environment's file that holds its pins, and links the package into the environment.

    Snakemake moves the file away from its neighbours, and rebuilds only when the file itself changes.
    """
    definition = yaml.safe_load(environment.read_text(encoding="utf-8"))
    pins = environment.with_name("requirements.txt").read_text(encoding="utf-8").splitlines()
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
