# shellcheck shell=bash
# A private one-node SLURM on loopback, with its own configuration, key, socket and ports. Needs root.

skip() {
  echo "skipped: $1"
  exit 77
}

install_slurm() {
  hash slurmctld slurmd sbatch munged ip 2>/dev/null && return
  command -v apt-get >/dev/null || skip "SLURM is not installed, and there is no apt-get to install it"
  # The packages' own services stay off.
  export DEBIAN_FRONTEND=noninteractive SYSTEMD_OFFLINE=1
  local apt=(apt-get -qq -o DPkg::Lock::Timeout=300)
  "${apt[@]}" update
  "${apt[@]}" install --yes --no-install-recommends slurm-wlm munge iproute2 >/dev/null
}

# enter_private_network COMMAND...: where namespaces are allowed, starts the command again with loopback alone.
enter_private_network() {
  if [[ -v IN_PRIVATE_NETWORK ]]; then
    hostname localhost
    ip link set lo up
    ip address add 127.0.0.2/8 dev lo # With only 127.0.0.1, the resolver takes IPv4 to be absent.
  elif unshare --net --uts ip link set lo up 2>/dev/null; then
    IN_PRIVATE_NETWORK=1 exec unshare --net --uts "$@"
  fi
}

# eventually WHAT COMMAND...: repeats the command until it succeeds.
eventually() {
  local what=$1 deadline=$((SECONDS + 120))
  shift
  until "$@"; do
    ((SECONDS < deadline)) || { echo "FAILED: gave up waiting for $what" && exit 1; }
    sleep 0.1
  done
}

node_is_idle() { [[ $(sinfo --noheader --format=%T 2>/dev/null) == idle ]]; }
queue_is_empty() { [[ -z $(squeue --noheader 2>/dev/null) ]]; }

# start_cluster FOLDER
start_cluster() {
  local root=$1 host port=$((20000 + $$ % 5000 * 2))
  host=$(hostname -s)
  mkdir -p "$root/state" "$root/spool"
  export SLURM_CONF=$root/slurm.conf
  cat >"$SLURM_CONF" <<CONF
ClusterName=private
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$root/munge.socket,cred_expire=5
StateSaveLocation=$root/state
SlurmdSpoolDir=$root/spool
SlurmctldPidFile=$root/slurmctld.pid
SlurmdPidFile=$root/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=$host NodeAddr=127.0.0.1 CPUs=4 RealMemory=8192
PartitionName=all Nodes=$host Default=YES
CONF
  mungekey --create --keyfile="$root/munge.key"
  munged --foreground --force --key-file="$root/munge.key" --socket="$root/munge.socket" \
    --pid-file="$root/munged.pid" --seed-file="$root/munged.seed" &>"$root/munged.log" &
  daemons=($!)
  eventually munged test -S "$root/munge.socket"
  slurmctld -D &>"$root/slurmctld.log" &
  daemons+=($!)
  slurmd -D &>"$root/slurmd.log" &
  daemons+=($!)
  eventually "the node" node_is_idle
}

stop_cluster() {
  [[ -v daemons ]] || return 0
  scancel --partition=all || true
  (eventually "the jobs to end" queue_is_empty) || true
  kill "${daemons[@]}"
  wait "${daemons[@]}" || true
}
