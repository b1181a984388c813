"""Execute the jupytext notebook with this interpreter."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import jupytext
import nbformat
from nbconvert.preprocessors import ExecutePreprocessor

from tailsets.io.writing import replacing
from tailsets.study.files import stamping
from tailsets.study.jobs import logged


def main(job: Any) -> None:
    notebook = jupytext.read(Path(job.scriptdir).resolve().parents[1] / "paper/notebook.py")
    # Otherwise a kernel that the user has installed as "python3" could be another interpreter.
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    with TemporaryDirectory() as folder:
        ExecutePreprocessor(timeout=None, record_timing=False).preprocess(
            notebook, {"metadata": {"path": folder}}
        )
    with stamping(job.output.stamp, job.params.origin), replacing(job.output.notebook) as draft:
        nbformat.write(notebook, draft)


if __name__ == "__main__":
    with logged(snakemake.log[0]):
        main(snakemake)
