# select: the choice of J, and the other experiments on extreme directions.

from tailsets.study.extremes.results import COLUMNS as EXTREMES_COLUMNS

# A job on real data also depends on the reader, and on the bytes of a user's file.
EXTREMES_JOBS = {}
for job in CONFIG.extremes.jobs(CONFIG.seed):
    reader = ["io"] if job["kind"] in ("data", "detection") else []
    code = ["angular", "study/extremes", *reader, SCRIPTS / "select_resolution.py"]
    made_from = origin(code, job, files=[job["file"]] if job.get("file") else [])
    EXTREMES_JOBS[f"{job['kind']}-{made_from.key}"] = made_from

GATHERING = origin(["study/extremes", SCRIPTS / "select_tables.py"], after=EXTREMES_JOBS.values())
EXTREMES_OUTPUTS = {
    f"{name}_{part}": path
    for name in EXTREMES_COLUMNS
    for part, path in table_output(name, GATHERING).items()
}


rule select_resolution:
    output:
        f"{RESULTS}/select/{{job}}.json",
    log:
        f"{LOGS}/select/{{job}}.log",
    conda:
        CONDA
    resources:
        runtime=60,
        mem_mb=4000,
    params:
        origin=lambda wildcards: EXTREMES_JOBS[wildcards.job].record,
    script:
        "../scripts/select_resolution.py"


rule select_tables:
    input:
        expand(rules.select_resolution.output, job=EXTREMES_JOBS),
    output:
        **EXTREMES_OUTPUTS,
    log:
        f"{LOGS}/selection.log",
    conda:
        CONDA
    resources:
        runtime=10,
        mem_mb=1000,
    params:
        origin=TABLES["selection"].record,
    script:
        "../scripts/select_tables.py"


rule select:
    input:
        rules.select_tables.input,
        table_files(*EXTREMES_COLUMNS),
