"""What `import tailsets` shows to users and to their type checkers."""

import dataclasses
import importlib
import inspect
import pkgutil
import re
import subprocess
import sys
import typing
import zipfile
from pathlib import Path

import pytest

import tailsets as ts

ROOT = Path(__file__).parent.parent


def python(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **options).stdout


def test_names_load_on_first_use_and_a_tail_query_stays_light():
    script = (
        "import sys, tailsets as ts\n"
        "print('numpy' in sys.modules)\n"
        "ts.tail_probability(ts.Intervals(), 100, 0.3)\n"
        "print(sorted({'pandas', 'sklearn', 'matplotlib'} & set(sys.modules)))"
    )
    assert python("-c", script).split() == ["False", "[]"]
    with pytest.raises(AttributeError, match="tail_probabilty"):
        ts.tail_probabilty  # noqa: B018


def test_every_warning_is_exported():
    names = [module.name for module in pkgutil.walk_packages(ts.__path__, "tailsets.")]
    library = [name for name in names if name.split(".")[1] in ("angular", "families", "tails")]
    members = [member for name in library for member in vars(importlib.import_module(name)).values()]
    warnings = {one for one in members if inspect.isclass(one) and issubclass(one, Warning)}
    assert ts.SmallSampleWarning in warnings
    assert {one.__name__ for one in warnings if one.__module__ in library} <= set(ts.__all__)


def test_every_result_type_is_exported():
    functions = [getattr(ts, name) for name in ts.__all__ if inspect.isfunction(getattr(ts, name))]
    returned = [inspect.signature(function).return_annotation for function in functions]
    returned += [inner for kind in returned for inner in typing.get_args(kind)]
    results = {kind.__name__ for kind in returned if dataclasses.is_dataclass(kind)}
    assert {"Tail", "Bound"} <= results <= set(ts.__all__)


def test_mypy_knows_every_name_in_the_wheel_and_refuses_a_misspelt_one(tmp_path):
    python("-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path, cwd=ROOT, check=True)
    (wheel,) = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "installed")
    lines = [
        "import tailsets as ts",
        "ts.tail_probabilty",
        *(f"reveal_type(ts.{name})" for name in ts.__all__),
    ]
    (tmp_path / "user.py").write_text("\n".join(lines))
    # On the interpreter's path, mypy reads a package only if it has py.typed.
    report = python(
        "-m", "mypy", "--strict", "user.py", cwd=tmp_path, env={"PYTHONPATH": tmp_path / "installed"}
    )
    assert re.findall(r"user.py:(\d+): error", report) == ["2"], report
    revealed = re.findall(r'Revealed type is "(.*)"', report)
    assert len(revealed) == len(ts.__all__)
    assert "Any" not in revealed
