"""A job's code is what it imports, and its pins are those that its imports need."""

import json
import subprocess
import sys

import pytest

from tailsets.study.code import Pins, reached
from tailsets.study.runner import STUDY

PINS = Pins(STUDY / "envs/requirements.txt")


def names(pins):
    return {pin.partition("==")[0] for pin in pins}


@pytest.mark.parametrize(
    "module",
    ["workflow.tails.simulation", "workflow.extremes.data", "workflow.figures.local", "workflow.manuscript"],
)
def test_every_module_of_ours_that_python_loads_is_found(module):
    listing = f"import json, sys, {module}; print(json.dumps(list(sys.modules)))"
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", listing], cwd=STUDY))
    ours = {name for name in loaded if name.partition(".")[0] in ("tailsets", "workflow")}
    assert module in ours
    assert ours <= set(reached(["tailsets.study.execution", module])[0])


def test_a_cell_depends_on_no_scan_no_detector_and_no_tool():
    sources, packages = reached(["tailsets.study.execution", "workflow.tails.simulation"])
    assert not [name for name in sources if any(word in name for word in ("scan", "angular", "cli", "plot"))]
    pins = names(PINS.reached_by(packages))
    assert {"numpy", "numba", "llvmlite", "scipy"} <= pins
    assert not {"ruff", "pytest", "snakemake", "matplotlib", "pandas"} & pins


def test_pins_are_found_under_their_import_names_with_all_that_they_need():
    assert {"scikit-learn", "scipy", "joblib", "pyyaml"} <= names(PINS.reached_by(["sklearn", "yaml"]))


def test_each_way_to_import_is_followed_and_hints_are_not(tmp_path, monkeypatch):
    files = {
        "own/__init__.py": "",
        "own/main.py": "from typing import TYPE_CHECKING\n"
        "from . import sibling\n"
        "from .deep.er import thing\n"
        "if TYPE_CHECKING:\n    import own.hint\nelse:\n    import own.otherwise\n"
        "def work():\n    try:\n        import beside_the_config, numpy.linalg\n"
        "    except ImportError:\n        pass\n",
        "own/sibling.py": "from own import main",
        "own/deep/er.py": "from tailsets import HalfLines",
        "own/hint.py": "",
        "own/otherwise.py": "",
        "own/unused.py": "",
        "beside_the_config.py": "",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    sources, packages = reached(["tailsets.study.execution", "own.main"])
    theirs = {name for name in sources if not name.startswith("tailsets")}
    assert theirs == {"own", "own.main", "own.sibling", "own.deep.er", "own.otherwise", "beside_the_config"}
    assert "tailsets.families.half_lines" in sources
    assert "numpy" in packages
