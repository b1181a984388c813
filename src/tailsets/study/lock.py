"""One run at a time in a folder of results, and no job left behind by a run that was killed."""

import fcntl
import os
from pathlib import Path
from threading import Thread

_VARIABLE = "TAILSETS_RUN_LOCK"


def hold_lock(results: Path, local_jobs: bool) -> bool:
    """Lock `results` until this process ends. Returns False if its file system has no locks.

    Snakemake's own lock is a file that outlasts a killed run. The operating system's dies with it.
    """
    results.mkdir(parents=True, exist_ok=True)
    path = results / ".lock"
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise SystemExit(f"Error: another run is at work in {results}. Wait for it, or stop it.") from None
    except OSError:
        return False
    # A cluster's other nodes may not see the lock.
    if local_jobs:
        os.environ[_VARIABLE] = str(path.resolve())
    return True


def end_with_run() -> None:
    """Have this job end as soon as its run lets go of the lock, before it can cross the next run's."""

    def watch(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_SH)
        os._exit(1)

    if path := os.environ.get(_VARIABLE):
        Thread(target=watch, args=[os.open(path, os.O_RDONLY)], daemon=True).start()
