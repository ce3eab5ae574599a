#!/usr/bin/env bash
# Run a command beside a one-node Slurm: one_node.sh COMMAND...
# Needs root, and Debian's slurm-wlm, munge and iproute2. The daemons live in namespaces of their own, where
# loopback is the only network and their files are in memory. All of it ends with the command.
set -euo pipefail

if [[ $$ != 1 ]]; then
    exec unshare --net --mount --uts --ipc --pid --fork --kill-child --mount-proc "$BASH" "$0" "$@"
fi
trap 'exit 130' INT TERM # the first process of a namespace ignores signals that it does not handle

hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo # with 127.0.0.1 alone, getaddrinfo tells Slurm that there is no network

# At the default paths, since the executor drops SLURM_CONF before it calls srun.
mount -t tmpfs tmpfs /etc/slurm
mount -t tmpfs -o mode=755 tmpfs /run
mkdir /run/munge /run/slurm
cat >/etc/slurm/slurm.conf <<CONF
ClusterName=sfm
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=root
StateSaveLocation=/run/slurm/state
SlurmdSpoolDir=/run/slurm/spool
SlurmctldLogFile=/run/slurm/slurmctld.log
SlurmdLogFile=/run/slurm/slurmd.log
MinJobAge=3600
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0
$(slurmd -C | head -n 1) NodeAddr=127.0.0.1
PartitionName=all Nodes=ALL Default=YES State=UP
CONF

mungekey --create --keyfile /run/munge/key
munged --key-file /run/munge/key --log-file /run/munge/log --seed-file /run/munge/seed
slurmctld
slurmd
if ! timeout 60 sh -c 'until [ "$(sinfo --noheader --format %t)" = idle ]; do sleep 0.5; done'; then
    tail /run/slurm/*.log >&2
    exit 1
fi

"$@"
