# shellcheck shell=bash
# What the batch scripts share. They source this file, so copy it along with them.
#
#   GUIDESWEEP                the program (the one beside this folder, or else on PATH)
#   GUIDESWEEP_MAX_REQUEUES   a guard against a job that never gets anywhere (50)
#   SLURM_MPI_TYPE            how srun starts the ranks (pmix); `srun --mpi=list` shows the choices

find_guidesweep() {
  local here candidate
  here=$(dirname "${BASH_SOURCE[0]}")
  for candidate in "$here/../build/guidesweep" "$here/../../../bin/guidesweep"; do
    [[ -x $candidate ]] && echo "$candidate" && return
  done
  echo guidesweep
}

# run_until_done COMMAND INPUT JOB OUT [OPTIONS...]
# A requeued script starts from its top, and the same guidesweep command resumes.
run_until_done() {
  if (($# < 4)); then
    echo "usage: sbatch SCRIPT INPUT JOB OUT [GUIDESWEEP OPTIONS]; JOB is a job file, or - for none" >&2
    exit 2
  fi
  local arguments=("$1") warned=false step status
  [[ $2 == - ]] || arguments+=("$2")
  arguments+=("${@:5}" --out "$4")
  [[ $3 == - ]] || arguments+=(--job "$3")

  # A shell handles signals only between commands and in `wait`, so srun goes in the background.
  # Some versions of srun do not inherit --cpus-per-task. --wait ends the other ranks if one is killed.
  trap 'warned=true' USR1
  srun --mpi="${SLURM_MPI_TYPE:-pmix}" --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" --wait=60 \
    "${GUIDESWEEP:-$(find_guidesweep)}" "${arguments[@]}" &
  step=$!
  wait $step
  status=$?

  if $warned; then
    # srun passes USR1 on to the ranks. Nothing is lost if they need longer than two minutes, so wait no longer.
    kill -USR1 $step
    if timeout 120 tail --pid=$step --sleep-interval=0.2 -f /dev/null; then
      wait $step
      status=$?
    fi
  fi

  # 75 is a clean stop. A warning may also end ranks that were still starting, or that are still running.
  if ((status == 75)) || { $warned && ((status > 128)); }; then requeue; fi
  exit $status
}

requeue() {
  # scancel stops the ranks cleanly too, and a cancelled job must stay so.
  [[ $(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%T) == RUNNING ]] || return
  if ((${SLURM_RESTART_COUNT:-0} >= ${GUIDESWEEP_MAX_REQUEUES:-50})); then
    echo "not finished after ${SLURM_RESTART_COUNT:-0} requeues; submit it again, with more time, to resume" >&2
    return
  fi
  echo "requeueing job $SLURM_JOB_ID" >&2
  scontrol requeue "$SLURM_JOB_ID"
}
