"""pyproject.toml against the code, the pins and the libraries' known faults."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tailsets.io.table import load_table

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
DECLARED = {canonicalize_name(one.name): one for one in map(Requirement, PROJECT["dependencies"])}
# nbconvert starts the first for the notebook, and pandas reads workbooks with the second.
USED_WITHOUT_IMPORT = {"ipykernel", "openpyxl"}


def imported_modules():
    sources = [
        path.read_text("utf-8") for top in ("src", "workflow", "paper") for path in (ROOT / top).rglob("*.py")
    ]
    for rules in [ROOT / "Snakefile", *(ROOT / "workflow").rglob("*.smk")]:
        sources += re.findall(r"^(?:from \S+ )?import [\w.]+", rules.read_text("utf-8"), flags=re.M)
    for node in (node for source in sources for node in ast.walk(ast.parse(source))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            yield node.module


def test_what_is_imported_is_what_is_declared():
    own = {"workflow", *(path.stem for path in (ROOT / "src").iterdir())}
    modules = {name.partition(".")[0] for name in imported_modules()} - own - sys.stdlib_module_names
    providers = packages_distributions()
    imported = {canonicalize_name(providers.get(module, [module])[0]) for module in modules}
    assert imported - set(DECLARED) == set()
    assert set(DECLARED) - imported <= USED_WITHOUT_IMPORT


@pytest.mark.parametrize("name", DECLARED)
def test_a_dependency_has_a_lower_bound_no_cap_and_pins_that_meet_it(name):
    specifier = DECLARED[name].specifier
    assert [one.operator for one in specifier] == [">="]
    pins = re.findall(rf"^{name}==(\S+)", (ROOT / "envs/requirements.txt").read_text("utf-8"), flags=re.M)
    assert pins
    assert all(pin in specifier for pin in pins)


@pytest.mark.parametrize(
    ("name", "version"), [("scikit-learn", "1.5.2"), ("river", "0.25.0"), ("pandas", "3.0.6")]
)
def test_a_version_that_is_known_to_fail_is_excluded(name, version):
    assert version not in DECLARED[name].specifier


@pytest.mark.parametrize("other", ["1.5", "NA"], ids=["numbers", "mixed"])
def test_leading_zeros_do_not_use_up_the_digits_of_a_number(tmp_path, other):
    (tmp_path / "padded.csv").write_text(f"x,y\n00000000000000000012.5,1\n{other},2\n")
    assert load_table(tmp_path / "padded.csv").numbers(["x"], allow_missing=True)[0, 0] == 12.5
