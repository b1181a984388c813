"""The code that a job runs: the modules that it imports, and the pins of the packages that those import.

Import statements are read from the source, wherever they stand, and nothing is executed. The digest takes
bytes and pins alone, so it is the same on every machine and under every Python.
"""

import ast
import pkgutil
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import packages_distributions
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import NamedTuple

from tailsets.study.digests import digest, file_digest


class Pins:
    """A file of requirements in which each line ends with the packages that need it: `# via a, b`."""

    def __init__(self, path: Path) -> None:
        self._lines: dict[str, list[str]] = defaultdict(list)
        self._needs: dict[str, set[str]] = defaultdict(set)
        for line in path.read_text(encoding="utf-8").splitlines():
            pin, _, comment = line.partition("#")
            if named := re.match(r"[\w.-]+", pin):
                name = _normalised(named[0])
                self._lines[name].append(pin.strip())
                for parent in comment.strip().removeprefix("via").split(","):
                    self._needs[_normalised(parent)].add(name)

    def reached_by(self, packages: Iterable[str]) -> list[str]:
        """The pins of these imported packages, and of all that they need."""
        waiting = [name for package in packages for name in self._distributions(package)]
        reached = set()
        while waiting:
            if (name := waiting.pop()) not in reached:
                reached.add(name)
                waiting += self._needs.get(name, ())
        return sorted(pin for name in reached for pin in self._lines.get(name, ()))

    def _distributions(self, package: str) -> list[str]:
        if _normalised(package) in self._lines:
            return [_normalised(package)]
        return list(map(_normalised, _installed().get(package, ())))


@cache
def code_digest(entries: tuple[str | Path, ...], pins: Pins) -> str:
    """A digest of all that these modules and scripts run."""
    sources, packages = reached(entries)
    return digest([{name: _source_digest(path) for name, path in sources.items()}, pins.reached_by(packages)])


def reached(entries: Iterable[str | Path]) -> tuple[dict[str, Path], set[str]]:
    """The source files by module, and the installed packages at which the search stopped."""
    sources = {entry.name: entry for entry in entries if isinstance(entry, Path)}
    waiting = [entry for entry in entries if isinstance(entry, str)]
    # The entries' own packages are followed even if they are installed.
    own = {module.partition(".")[0] for module in waiting}
    waiting += [module for script in sources.values() for module in _imports(script, "")]
    packages, seen = set(), set()
    while waiting:
        module = waiting.pop()
        top = module.partition(".")[0]
        if module in seen or top in sys.stdlib_module_names:
            continue
        seen.add(module)
        if top not in own and _is_installed(top):
            packages.add(top)
            continue
        # The packages on the way to a module are run before it.
        parts = module.split(".")
        for name in (".".join(parts[:length]) for length in range(1, len(parts) + 1)):
            if (place := _place(name)) and place.file and place.file.suffix == ".py":
                sources[name] = place.file
                package = name if place.folders else name.rpartition(".")[0]
                waiting += _imports(place.file, package, lazy=name == module) + _listed_by(name)
    return sources, packages


class _Place(NamedTuple):
    file: Path | None  # A namespace package has none.
    folders: list[Path]  # of a package


@cache
def _place(module: str) -> _Place | None:
    """Where a module lies. Python's own search would import the packages above it."""
    parent, _, name = module.rpartition(".")
    if not parent:
        if (spec := find_spec(module)) is None:
            return None
        file = Path(spec.origin) if spec.origin else None
        return _Place(file, list(map(Path, spec.submodule_search_locations or ())))
    above = _place(parent)
    paths = [folder / name for folder in above.folders] if above else []
    for path in paths:
        if (path / "__init__.py").is_file():
            return _Place(path / "__init__.py", [path])
        if path.with_suffix(".py").is_file():
            return _Place(path.with_suffix(".py"), [])
    folders = [path for path in paths if path.is_dir()]
    return _Place(None, folders) if folders else None


@cache
def _listed_by(package: str) -> list[str]:
    """A package that looks at its own `__path__` may import any module that it finds there."""
    place = _place(package)
    if not (place and place.file and b"__path__" in place.file.read_bytes()):
        return []
    return [f"{package}.{module.name}" for module in pkgutil.iter_modules(place.folders)]


def _is_installed(package: str) -> bool:
    """A package that is not found counts too: its pin must not depend on what this machine has."""
    if (place := _place(package)) is None:
        return True
    return not {"site-packages", "dist-packages"}.isdisjoint((place.file or place.folders[0]).parts)


@cache
def _imports(path: Path, package: str, lazy: bool = False) -> list[str]:
    """The modules that a file imports. With `lazy`, also those that its `__getattr__` may load.

    Such a module shows them to type checkers. Otherwise, what only type checkers import is never run.
    """
    tree = _parsed(path)
    functions = (node.name for node in _executed(tree) if isinstance(node, ast.FunctionDef))
    modules: list[str] = []
    for node in ast.walk(tree) if lazy and "__getattr__" in functions else _executed(tree):
        if isinstance(node, ast.Import):
            # `import a.b` also gives the name `a`.
            modules += (name for alias in node.names for name in (alias.name, alias.name.partition(".")[0]))
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            parent = resolve_name("." * node.level + (node.module or ""), package)
            children = (f"{parent}.{alias.name}" for alias in node.names)
            modules += (child if _place(child) else parent for child in children)
    return modules


def _executed(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    for_types = isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING")
    for child in node.orelse if isinstance(node, ast.If) and for_types else ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield from _executed(child)


@cache
def _parsed(path: Path) -> ast.Module:
    return ast.parse(path.read_bytes(), path)


def _normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name.strip()).lower()


_installed = cache(packages_distributions)
_source_digest = cache(file_digest)
