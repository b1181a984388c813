"""Executes the tutorial, a jupytext notebook, with this interpreter."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import jupytext
import nbformat
from nbconvert.preprocessors import ExecutePreprocessor

from tailsets.study.jobs import Inputs, Product, Settings


def execute(settings: Settings, inputs: Inputs) -> Product:
    notebook = jupytext.read(Path(__file__).parents[1] / "paper/notebook.py")
    # Otherwise a kernel that the user has installed as "python3" could be another interpreter.
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    with TemporaryDirectory() as folder:
        ExecutePreprocessor(timeout=None, record_timing=False).preprocess(
            notebook, {"metadata": {"path": folder}}
        )
    return Product(nbformat.writes(notebook).encode() + b"\n")
