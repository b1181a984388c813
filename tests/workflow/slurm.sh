#!/usr/bin/env bash
# Runs the quick study on a real one-node Slurm, and compares its tables with those of a local run.
#
# For root on a throwaway Debian machine or container, after `make test`:
#     apt-get install slurmctld slurmd slurm-client munge
#     tests/workflow/slurm.sh
# The daemons listen on the loopback address only, and end with the script.
set -euo pipefail
cd "$(dirname "$0")/../.."
python=${PYTHON:-$PWD/.venv/bin/python}

# The executor plugin drops SLURM_CONF, so the config has to be at Slurm's own path.
conf=/etc/slurm/slurm.conf
if [ -e $conf ]; then
    echo "$conf exists: this machine has a Slurm of its own, which this test will not replace." >&2
    exit 1
fi

work=$(mktemp -d)
chmod 755 "$work"
daemons=()
finish() {
    scancel --user=root 2>/dev/null || true
    kill "${daemons[@]}" 2>/dev/null || true
    wait
    rm -rf $conf "$work"
}
trap finish EXIT

node=$(hostname -s)
mkdir "$work"/{state,spool}
cat >$conf <<CONF
ClusterName=tailsets
SlurmctldHost=$node(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$work/munge.socket
SlurmUser=root
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
JobCompType=jobcomp/filetxt
JobCompLoc=$work/jobs.txt
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=$node NodeAddr=127.0.0.1 CPUs=$(nproc) RealMemory=$(free -m | awk '/^Mem/ {print $2}')
PartitionName=main Nodes=ALL Default=YES State=UP
CONF

mungekey --create --keyfile "$work/munge.key"
munged --foreground --key-file "$work/munge.key" --socket "$work/munge.socket" \
    --pid-file "$work/munged.pid" --seed-file "$work/munged.seed" 2>"$work/munged.log" &
daemons+=($!)
timeout 30 bash -c "until [ -S '$work/munge.socket' ]; do sleep 0.2; done"
slurmctld -D 2>"$work/slurmctld.log" &
daemons+=($!)
slurmd -D 2>"$work/slurmd.log" &
daemons+=($!)
timeout 60 bash -c 'until sinfo --noheader --format=%t 2>/dev/null | grep -qx idle; do sleep 1; done' ||
    { cat "$work"/*.log >&2; exit 1; }

study() {
    "$python" -m snakemake "${@:2}" --configfile tests/quick.yaml --config output="$work/$1"
}
study cluster --profile profiles/slurm --seconds-between-status-checks 2 --slurm-init-seconds-before-status-checks 5
study local aggregate regress select --quiet all

diff --recursive "$work"/{cluster,local}/results/tables
test -s "$work/cluster/paper/paper.pdf"
cells=$(find "$work/cluster/results/cells" -name '*.json' | wc -l)
logs=$(find "$work/cluster/results/logs" -name '*.log' | wc -l)
completed=$(grep -c JobState=COMPLETED "$work/jobs.txt")
# Fewer Slurm jobs than the workflow has jobs: the cells were grouped.
test "$completed" -gt 0
test "$completed" -le $((logs - cells / 2))
echo "Slurm ran $logs jobs ($cells of them cells) in $completed submissions. The tables equal the local ones."
