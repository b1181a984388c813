"""Short digests of values and files, and the random streams that they seed."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np


def content_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def digest(value: Any) -> str:
    """Sixteen hexadecimal digits that stand for anything JSON can hold."""
    return content_digest(json.dumps(value, sort_keys=True).encode())


def file_digest(path: str | Path) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def seed_of(parameters: Any) -> int:
    """A seed that depends on these parameters alone: not on the code, nor on the rest of the config."""
    return int(digest(parameters), 16)


def stream(seed: int, *parameters: object) -> np.random.Generator:
    """The random stream of one piece of work."""
    return np.random.default_rng([seed, seed_of(parameters)])
