#!/usr/bin/env bash
# Counts one shard of Q(N) for each task of a Slurm job array.
#
#     sbatch --array=0-15 --cpus-per-task=32 --time=12:00:00 count.sbatch N SHARDS FOLDER [COUNT OPTIONS]
#
# For GPUs, ask for them and say so, with shards that own whole tiles:
#
#     sbatch --array=0-7 --ntasks=1 --gpus-per-task=1 --cpus-per-task=16 count.sbatch 29 8:tiles FOLDER --device gpu
#
# Before its time limit a task saves, and requeues itself if it got further. Submitting again, whole or in part, resumes.
# The last task to finish merges the shards into FOLDER/report.txt.
#
# `queens sbatch` prints this script, and `queens estimate N --shards K` the line that submits it.
# QUEENS is the program, if it is not on the PATH. FIRST_SHARD is added to the array index, for more
# shards than the cluster allows in one array.
#
#SBATCH --job-name=queens
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@90
set -euo pipefail

# SHARDS is an argument because SLURM_ARRAY_TASK_COUNT shrinks when only some are submitted again.
usage="usage: sbatch --array=0-LAST count.sbatch N SHARDS FOLDER [COUNT OPTIONS]"
n=${1:?$usage} shards=${2:?$usage} folder=${3:?$usage}
shift 3
queens=${QUEENS:-queens}
shard=$((${SLURM_ARRAY_TASK_ID:?$usage} + ${FIRST_SHARD:-0}))
# Unless its TaskPlugin is set, Slurm confines a task to nothing, and the default would be every core of the node.
export RAYON_NUM_THREADS=${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}

# Only a record begins with a digit.
records() { grep -sc '^[0-9]' "$folder/$shard.ckpt" || true; }
before=$(records)

"$queens" count "$n" --shard "$shard/$shards" --checkpoint "$folder/$shard.ckpt" "$@" &
counter=$!

# This shell must outlive the signals, or Slurm would close the job while the count is still saving.
out_of_time=false
trap 'out_of_time=true; kill -USR1 "$counter" 2>/dev/null || true' USR1
trap 'kill -TERM "$counter" 2>/dev/null || true' TERM
# A signal cuts a wait short. The last one gives the count's own status.
while kill -0 "$counter" 2>/dev/null; do wait "$counter" || true; done
status=0
wait "$counter" || status=$?

if [ "$status" -eq 3 ] && $out_of_time; then
  if [ "$(records)" -le "${before:-0}" ]; then
    echo "count.sbatch: no unit was finished within the time limit, so this task is not requeued; give it a longer --time" >&2
    exit 3
  fi
  # Slurm does not requeue a job that runs into its limit.
  exec scontrol requeue "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"
fi
[ "$status" -eq 0 ] || exit "$status"

touch "$folder/$shard.done"
finished=("$folder"/*.done)
if [ "${#finished[@]}" -ge "${shards%:tiles}" ]; then
  table=()
  case " $* " in
    *" --branches"[\ =]"1 "*) table=(--branches 1) ;;
    *" --branches"[\ =]"2 "*) table=(--branches 2) ;;
    *" --squares "*) table=(--squares) ;;
    *" --unique "*) table=(--unique) ;;
  esac
  # Two tasks may get here at once, so each writes its own file and renames it.
  "$queens" merge "$folder"/*.ckpt ${table[@]+"${table[@]}"} | tee "$folder/report.$shard"
  mv "$folder/report.$shard" "$folder/report.txt"
fi
