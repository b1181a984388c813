cores: all
# Shows progress on a terminal, and is brief in a pipe. The full log is in .snakemake/log/.
logger: tailsets
# The plan ties each result to its code, settings and inputs, so Snakemake's own tests of those are not needed.
rerun-triggers: [mtime, software-env]
# Files appear whole or not at all, so one that exists is finished, even if its run was then killed.
ignore-incomplete: true
# A job that fails holds up only those that need its file.
keep-going: true
# The workflow holds a lock of the operating system's, which a killed run does not leave behind.
nolock: true
# The jobs are alike, and solving a linear program to choose among them costs more than it saves.
scheduler: greedy
# Touching a table below this size reruns nothing, since Snakemake then compares contents.
max-checksum-file-size: 100MB
