#!/usr/bin/env bash
# Installs the lowest version that pyproject.toml allows of each dependency, then runs the quick study and
# the tests that are not slow. Arguments go to pytest. It needs `uv` on the PATH, and Python 3.11.
set -euo pipefail
cd "$(dirname "$0")/../.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

uv venv --quiet --python 3.11 "$work/venv"
source "$work/venv/bin/activate"
uv pip compile --quiet pyproject.toml --extra slurm --resolution lowest-direct --output-file "$work/lowest.txt"
uv pip install --quiet --compile-bytecode --requirement "$work/lowest.txt" --group dev --editable .

python -m snakemake --configfile tests/quick.yaml --config output="$work/study"
test -s "$work/study/paper/paper.pdf"
python -m pytest -m "not slow" "$@"
echo "The quick study and the tests pass at the lowest versions."
