# snakemake --profile profiles/slurm. The settings of profiles/default apply as well.
executor: slurm
jobs: 200 # Submitted at a time.
latency-wait: 60 # Seconds for a shared file system to show a job's output.
# sacct needs Slurm's accounting, which not every cluster has.
slurm-status-command: squeue
# squeue forgets a job MinJobAge after its end, and the plugin may wait 180 s between two looks. It turns to
# sacct if MinJobAge is under three times this setting, which must therefore be above 60.
slurm-init-seconds-before-status-checks: 70

# Most cells take seconds, so a Slurm job takes several, with their times added up.
groups:
  localize_problem: problems
  simulate_cell: cells
group-components:
  problems: 20
  cells: 20
# They take turns on one core. Otherwise a group asks for as many cores as the submitting machine has.
resources:
  turns: 1
set-resource-scopes:
  turns: local
set-resources:
  localize_problem: {turns: 1}
  simulate_cell: {turns: 1}

# Set your cluster's here, if it has no default.
# default-resources:
#   slurm_account: my-account
#   slurm_partition: my-partition
