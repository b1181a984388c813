"""`tailsets run`: the packaged study, in the current folder."""

import os
import sys
from pathlib import Path

from tailsets.io.writing import replacing
from tailsets.study.origins import PACKAGE

# A wheel carries the study inside the package. In a checkout it lies above src/.
STUDY = PACKAGE / "_study" if (PACKAGE / "_study").is_dir() else PACKAGE.parents[1]
# What a user may edit. The config comes last, as the sign that the rest is there.
STARTER_FILES = ("data/finite.csv", "large.yaml", "profiles/slurm/config.yaml", "config.yaml")


def run(arguments: list[str]) -> int:
    """Run Snakemake on the study with these arguments, and return its exit status."""
    from snakemake.cli import main

    if not Path("config.yaml").exists():
        for name in STARTER_FILES:
            if not Path(name).exists():
                with replacing(name) as draft:
                    draft.write_bytes((STUDY / name).read_bytes())
                print(f"Wrote {name}, which is yours to edit.", file=sys.stderr)
    try:
        main(["--snakefile", str(STUDY / "Snakefile"), *arguments])
    except SystemExit as end:
        if isinstance(end.code, int):
            return end.code
        raise
    return os.EX_OK
