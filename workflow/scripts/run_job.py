"""Run the job whose order, in JSON, is on standard input."""

import json
import sys
from pathlib import Path

from tailsets.study.execution import execute

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parents[2]))
    execute(json.load(sys.stdin))
