"""Run the job whose order, in JSON, is on standard input."""

import json
import signal
import sys
from pathlib import Path

if __name__ == "__main__":
    # Ctrl-C ends a job at once and without a traceback. Its file appears whole or not at all.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.path.insert(0, str(Path(__file__).parents[2]))
    from tailsets.study.execution import execute

    execute(json.load(sys.stdin))
