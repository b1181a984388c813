"""A job: one call of a function, which gives one file."""

import pkgutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

Settings = dict[str, Any]
Inputs = Mapping[str, Sequence[Path]]


@dataclass(frozen=True, eq=False)
class Job:
    """`function(settings, inputs)` gives a dict, which is stored as a record, or a `Product`."""

    rule: str
    """Its name starts with that of its stage, as in "simulate_cell"."""
    path: str
    """Within the study's output. In a record's, `{key}` stands for the digest of its origin."""
    function: str
    """As "module:name", so that planning need not import what the work needs."""
    settings: Settings = field(default_factory=dict)
    """Plain values, and only those that the function reads."""
    inputs: Mapping[str, Sequence["Job"]] = field(default_factory=dict)
    """The function gets their files, under the same names."""
    files: Sequence[str | Path] = ()
    """Other files that it opens."""
    loads: Sequence[str | Path] = ()
    """Modules and scripts that it runs without an import statement."""
    caption: str | None = None
    minutes: int = 10
    megabytes: int = 2000

    @property
    def is_record(self) -> bool:
        return "{key}" in self.path


@dataclass(frozen=True)
class Product:
    """The content of a file with a fixed name, and what its stamp should tell those who read it."""

    content: bytes
    notes: Mapping[str, Any] = field(default_factory=dict)


def reference(function: object, module: str) -> str:
    """The name by which a job finds something that this module defines."""
    return next(f"{module}:{name}" for name, value in vars(sys.modules[module]).items() if value is function)


def modules_in(package: str) -> Iterator[ModuleType]:
    """Every module of a package, so that a new one needs no entry in a list."""
    for module in pkgutil.iter_modules(import_module(package).__path__):
        yield import_module(f"{package}.{module.name}")
