"""A family as the config names it: a built-in name, a file of sets, or an import path."""

import re
import sys
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from tailsets.families import BUILT_IN, Family, by_name
from tailsets.io.suffixes import is_table
from tailsets.study.digests import seed_of

# Loaded by name, so that only the jobs on a file of sets depend on the reader.
_FILE_LOADER = "tailsets.study.family_files"


def label(source: str) -> str:
    """The family's name in the tables."""
    return Path(source.removesuffix(".gz")).stem if is_table(source) else source


@cache
def load_family(source: str, max_mass: float = 1.0) -> Family:
    if is_table(source):
        return import_module(_FILE_LOADER).read_family(source, max_mass)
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


def family_seed(settings: dict[str, Any]) -> int:
    """The seed of a job with these settings, wherever the file of its `source` lies."""
    return seed_of({**settings, "source": label(settings["source"])})


def record_path(folder: str, settings: dict[str, Any]) -> str:
    """For a job on a family, a name that a person can find and any file system can hold."""
    words = [re.sub(r"[^A-Za-z0-9-]+", "-", label(settings["source"]))[:40]]
    shown = {"max_mass": "q", "side": "", "eps": "eps", "n": "n", "method": ""}
    words += [f"{prefix}{settings[key]}" for key, prefix in shown.items() if key in settings]
    return f"results/{folder}/{'_'.join(words)}.{{key}}.json"


def reading(source: str) -> dict[str, Any]:
    """The `files` and `loads` of a job that calls `load_family`."""
    if is_table(source):
        return {"files": [source], "loads": [_FILE_LOADER]}
    return {"loads": [source.partition(":")[0]]} if ":" in source else {}
