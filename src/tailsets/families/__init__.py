"""Families of sets: their geometry, their law μ and their exact tails. They know nothing of the estimator.

Each module of this folder may define families. Those that need no more than `max_mass` are built in.
"""

import inspect
import pkgutil
import re
from importlib import import_module

from tailsets.families.base import BasicFamily, Complement, Family, Member, Union
from tailsets.families.finite import FiniteFamily

__all__ = ["BUILT_IN", "BasicFamily", "Complement", "Family", "FiniteFamily", "Member", "Union", "by_name"]


def _is_built_in(kind: object) -> bool:
    if not (isinstance(kind, type) and issubclass(kind, BasicFamily)) or inspect.isabstract(kind):
        return False
    required = [one for one in inspect.signature(kind).parameters.values() if one.default is one.empty]
    return hasattr(kind, "parameters") and not required


def _built_in() -> dict[str, type[BasicFamily]]:
    """By names such as "half-lines", the simplest first."""
    modules = [import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
    kinds = {name: kind for module in modules for name, kind in inspect.getmembers(module, _is_built_in)}
    names = sorted(kinds, key=lambda name: (kinds[name]().dimension, kinds[name]().vc_dimension or 0, name))
    return {re.sub(r"\B([A-Z])", r"-\1", name).lower(): kinds[name] for name in names}


BUILT_IN = _built_in()


def __getattr__(name: str) -> type[BasicFamily]:
    for kind in BUILT_IN.values():
        if kind.__name__ == name:
            return kind
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def by_name(name: str, max_mass: float = 1.0) -> Family:
    """A built-in family in any spelling ("half-lines", "HalfLines"), or "package.module:Class"."""
    if ":" in name:
        module, _, attribute = name.partition(":")
        try:
            kind = getattr(import_module(module), attribute)
        except (ImportError, AttributeError) as error:
            raise ValueError(f"family {name!r} cannot be imported: {error}") from error
        if not (isinstance(kind, type) and issubclass(kind, BasicFamily)):
            raise ValueError(f"family {name!r} must be a subclass of tailsets.BasicFamily")
        return kind(max_mass=max_mass)
    for kind in BUILT_IN.values():
        if kind.__name__.lower() == "".join(filter(str.isalpha, name.lower())):
            return kind(max_mass=max_mass)
    raise ValueError(f"family must be one of {', '.join(BUILT_IN)} or 'module:Class', not {name!r}")
