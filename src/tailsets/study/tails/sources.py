"""A family as the config names it: a built-in name, a CSV file of sets, or an import path."""

import ast
import site
import sys
from collections.abc import Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

import numpy as np

from tailsets.families import BUILT_IN, Family, FiniteFamily, by_name
from tailsets.families.base import MASS_TOLERANCE
from tailsets.study.origins import PACKAGE

# Where modules lie that are not the user's: Python's own, installed ones and this package's.
_LIBRARIES = tuple(f"{folder}/" for folder in (Path(ast.__file__).parent, *site.getsitepackages(), PACKAGE))


def is_table(source: str) -> bool:
    return source.lower().endswith((".csv", ".tsv", ".txt"))


def label(source: str) -> str:
    """The family's name in the tables."""
    return Path(source).stem if is_table(source) else source


@cache
def load_family(source: str, max_mass: float = 1.0) -> Family:
    if is_table(source):
        return _finite_family(source, max_mass)
    # A user's module lies beside the config.
    if ":" in source and str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    return by_name(source, max_mass)


def checked_source(source: str) -> str:
    """The source in its one spelling, once it is known to load."""
    try:
        family = load_family(source)
    except ValueError:
        raise
    except Exception as error:  # A user's module can fail in any way.
        raise ValueError(f"{source} cannot be loaded: {type(error).__name__}: {error}") from None
    if is_table(source):
        return str(Path(source))
    return next((name for name, kind in BUILT_IN.items() if type(family) is kind), source)


@cache
def source_files(source: str) -> list[Path]:
    """The user's files that define a family: its table, or its module and those of theirs that it imports."""
    if source in BUILT_IN:
        return []
    if is_table(source):
        return [Path(source)]
    load_family(source)
    first = source.partition(":")[0]
    files: dict[str, Path] = {}
    waiting = [first]
    while waiting:
        name = waiting.pop()
        file = getattr(sys.modules.get(name), "__file__", None) or ""
        is_theirs = name.split(".")[0] == first.split(".")[0] or not file.startswith(_LIBRARIES)
        if file.endswith(".py") and is_theirs and name not in files:
            files[name] = Path(file)
            waiting += _imports(files[name], sys.modules[name].__package__)
    return [files[name] for name in sorted(files)]


def _imports(file: Path, package: str | None) -> Iterator[str]:
    """The names that a module imports, some of which are modules."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (module, *(f"{module}.{alias.name}" for alias in node.names))


def _finite_family(path: str, max_mass: float) -> Family:
    from tailsets.io.table import read_membership

    membership, weights = read_membership(path)
    masses = np.average(membership, axis=1, weights=weights)
    small = masses <= max_mass + MASS_TOLERANCE
    if not small.any():
        raise ValueError(f"{path} has no set with a mass of at most max_mass = {max_mass:g}")
    try:
        return FiniteFamily(membership[small], weights)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
