"""Findings: text to print, or a claim that holds or fails. What was not run is not yielded."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib import import_module

import numpy as np

from tailsets.study.jobs import Inputs, Product, Settings
from tailsets.study.records import FORMAT
from workflow.views import Tables, read_tables

Findings = Iterator[tuple[str, object]]


@dataclass(frozen=True)
class Finder:
    find: Callable[[Tables], Findings]
    needs: tuple[str, ...]


def findings(*needs: str) -> Callable[[Callable[[Tables], Findings]], Finder]:
    """Marks a function that is called if none of these tables is empty."""
    return partial(Finder, needs=needs)


def found_in(tables: Tables, modules: Iterable[str]) -> dict[str, object]:
    """Check every claim and format every number, for the manuscript to read."""
    found: dict[str, object] = {}
    for module in map(import_module, modules):
        for finder in [value for value in vars(module).values() if isinstance(value, Finder)]:
            if not any(tables[name].empty for name in finder.needs):
                for name, finding in finder.find(tables):
                    if name in found:
                        raise ValueError(f"two findings are called {name}")
                    found[name] = bool(finding) if isinstance(finding, np.bool_) else finding
    return found


def write(settings: Settings, inputs: Inputs) -> Product:
    record = {"format": FORMAT, "findings": found_in(read_tables(inputs), settings["modules"])}
    return Product(json.dumps(record, indent=1, ensure_ascii=False).encode() + b"\n")
