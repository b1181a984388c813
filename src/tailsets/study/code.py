"""The code that a job runs: the modules that it imports, and the pins of the packages that those import.

Import statements are read from the source, wherever they stand, and nothing is executed. The digest takes
bytes and pins alone, so it is the same on every machine and under every Python.
"""

import ast
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from importlib.metadata import packages_distributions
from importlib.util import find_spec, resolve_name
from pathlib import Path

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
        for name, spec in _lineage(module):
            if spec.origin and spec.origin.endswith(".py"):
                sources[name] = Path(spec.origin)
                waiting += _imports(sources[name], spec.parent or "", lazy=name == module)
    return sources, packages


def _lineage(module: str) -> Iterator[tuple[str, ModuleSpec]]:
    """The packages that are run on the way to a module, and then the module."""
    parts = module.split(".")
    for name in (".".join(parts[:length]) for length in range(1, len(parts) + 1)):
        if spec := _spec(name):
            yield name, spec


@cache
def _spec(module: str) -> ModuleSpec | None:
    parent = module.rpartition(".")[0]
    if not parent:
        return find_spec(module)
    above = _spec(parent)
    folders = above.submodule_search_locations if above else None
    return PathFinder.find_spec(module, list(folders)) if folders else None


def _is_installed(package: str) -> bool:
    """A package that is not found counts too: its pin must not depend on what this machine has."""
    if (spec := _spec(package)) is None:
        return True
    place = spec.origin or next(iter(spec.submodule_search_locations or ()), "")
    return not {"site-packages", "dist-packages"}.isdisjoint(Path(place).parts)


@cache
def _imports(path: Path, package: str, lazy: bool = False) -> list[str]:
    """The modules that a file imports. With `lazy`, also those that its `__getattr__` may load.

    Such a module shows them to type checkers. Otherwise, what only type checkers import is never run.
    """
    tree = _parsed(path)
    loads_lazily = any(isinstance(node, ast.FunctionDef) and node.name == "__getattr__" for node in tree.body)
    modules: list[str] = []
    for node in ast.walk(tree) if lazy and loads_lazily else _executed(tree):
        if isinstance(node, ast.Import):
            # `import a.b` also gives the name `a`.
            modules += (name for alias in node.names for name in (alias.name, alias.name.partition(".")[0]))
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            parent = resolve_name("." * node.level + (node.module or ""), package)
            children = (f"{parent}.{alias.name}" for alias in node.names)
            modules += (child if _spec(child) else parent for child in children)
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
