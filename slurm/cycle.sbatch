#!/bin/bash
# Places cells on the cell cycle, over as many time limits as it takes.
#
#   sbatch [SBATCH OPTIONS] slurm/cycle.sbatch INPUT JOB OUT [GUIDESWEEP OPTIONS]
#
# JOB is a job file, or - for the defaults.
# The sizes below are modest. guidesweep --dry-run prints sbatch options that fit your run, and override them.
#SBATCH --job-name=guidesweep-cycle
#SBATCH --ntasks=2
#SBATCH --cpus-per-task=1
#SBATCH --mem-per-cpu=2G
#SBATCH --time=1:00:00

# Warn this script five minutes before the time limit, let it requeue itself, and keep one log.
#SBATCH --signal=B:USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append

# SLURM runs a copy of this script, so ask it where the original's neighbours are.
script=$(scontrol show job "$SLURM_JOB_ID" | sed -n 's/^ *Command=//p')
# shellcheck source=slurm/until_done.sh
source "$(dirname "${script%.sbatch*}")/until_done.sh" || exit

run_until_done cycle "$@"
