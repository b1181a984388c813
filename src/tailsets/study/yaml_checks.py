"""Slips in a config's YAML, by line. Snakemake names no line, and drops a key that is given twice."""

from pathlib import Path

import yaml


def check_yaml(path: str | Path) -> None:
    try:
        document = yaml.compose(Path(path).read_bytes())
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise ValueError(f"{path}{line}: {error.problem}; check the indentation and the brackets") from None
    except yaml.YAMLError:
        raise ValueError(f"{path} is not text in the UTF-8 encoding") from None
    if not isinstance(document, yaml.MappingNode):
        raise ValueError(f"{path} should hold keys and their values, such as `experiments:`")
    _check_keys(document, path)


def _check_keys(node: yaml.Node, path: str | Path) -> None:
    if isinstance(node, yaml.SequenceNode):
        for entry in node.value:
            _check_keys(entry, path)
    elif isinstance(node, yaml.MappingNode):
        seen = []
        for key, value in node.value:
            if key.value in seen:
                raise ValueError(
                    f"{path}, line {key.start_mark.line + 1}: the key {key.value!r} is given twice"
                )
            seen.append(key.value)
            _check_keys(value, path)
