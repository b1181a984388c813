# What all rules share: the checked config, the folders, and the way a result is tied to its origin.

import gc
import shlex
import sys
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

from tailsets.study.config import validated
from tailsets.io.writing import sweep_drafts
from tailsets.study.interpreters import self_contained, shell_safe
from tailsets.study.lock import hold_lock
from tailsets.study.origins import Origin, code_digest, digest, file_digest

# Planning a large grid makes millions of lasting objects, which need not be searched for garbage so often.
gc.set_threshold(200_000)

try:
    CONFIG = validated(config)
except ValueError as error:
    sys.exit(f"Error: {error}")

# Snakemake puts this into commands unquoted, so a folder with a space in its name would fail every script.
sys.executable = shell_safe(sys.executable)

SOURCE = Path(workflow.basedir)
SCRIPTS = SOURCE / "workflow/scripts"
USES_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
CONDA = str(self_contained(SOURCE / "envs/conda.yaml") if USES_CONDA else SOURCE / "envs/conda.yaml")
RESULTS = Path(CONFIG.output) / "results"
PAPER = Path(CONFIG.output) / "paper"
LOGS = RESULTS / "logs"
SHARED_CODE = [SOURCE / "envs/requirements.txt", "checks.py", "jit.py", "study/files.py"]
# The origin of each table, by name, filled in as the rules are read.
TABLES = {}


onstart:
    hold_lock(RESULTS, local_jobs=workflow.local_exec)
    sweep_drafts(RESULTS, PAPER)
    # Snakemake 9.27's limit on jobs per second adds a timer for each finished job and never stops one,
    # which took a fifth of the study's CPU time. No option turns it off, and a local run needs none.
    if workflow.local_exec:
        workflow.scheduler.job_rate_limiter = None


def origin(code, settings=None, after=(), files=()):
    """What a result is made from: code (with the pins), settings, earlier origins and users' files."""
    inputs = [earlier.key for earlier in after] + [file_digest(path) for path in files]
    return Origin(code_digest([*SHARED_CODE, *code]), settings, digest(inputs))


def command(script):
    """A script as a shell command. Short jobs are so spared the import of Snakemake that `script:` costs."""
    words = shlex.join(["python" if USES_CONDA else sys.executable, str(SCRIPTS / script)])
    return words.replace("{", "{{").replace("}", "}}")


def unexpanded(value):
    """A param that may hold a user's text, in which Snakemake would take braces for wildcards."""
    return lambda wildcards: value


def stamp(name, made_from):
    """The file whose existence says that an untracked result with a fixed path is up to date."""
    return f"{RESULTS}/stamps/{name}.{made_from.key}.json"


def table_path(name):
    return f"{RESULTS}/tables/{name}.csv"


def table_stamp(name):
    return f"{RESULTS}/tables/stamps/{name}.{TABLES[name].key}.json"


def table_files(*names):
    """What a rule that reads these tables takes as input."""
    return [path for name in names for path in (table_path(name), table_stamp(name))]


def table_output(name, made_from):
    """Declare a table, and give the outputs of the rule that writes it."""
    code = digest([made_from.code, code_digest(["study/tables.py"])])
    TABLES[name] = Origin(code, made_from.settings, made_from.inputs)
    caption = str(SOURCE / f"workflow/report/{name}.rst")
    # Without `update`, Snakemake deletes the previous table before the job has written the next.
    table = update(report(table_path(name), caption=caption, category="Tables"))
    return {"table": table, "stamp": table_stamp(name)}
