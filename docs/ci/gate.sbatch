#!/usr/bin/env bash
# Gates a sweep as a Slurm job array, one shard a task. Submit it from a folder that every node can see:
#
#   array=$(sbatch --parsable --array=1-8 --gpus=1 gate.sbatch sweep.json --old main)
#   array=${array%%;*}  # --parsable prints "id;cluster" where there are several clusters
#   sbatch --wait --dependency="afterany:$array" gate.sbatch --merge "$array"
#
# The second job exits as one `kduel gate` over the whole sweep would, and leaves kduel-$array.json.
#SBATCH --job-name=kduel
#SBATCH --requeue
set -euo pipefail

kduel=${KDUEL:-kduel}

if [[ $1 == --merge ]]; then
  array=${2%%;*}
  exec "$kduel" merge "kduel-$array"/shard-*.json -o "kduel-$array.json" --gate
fi

# The number of shards is the array's last index, so a task that never ran shows as a gap.
# --resume lets a task that was pre-empted go on where it stopped.
mkdir -p "kduel-$SLURM_ARRAY_JOB_ID"
exec "$kduel" gate "$@" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_MAX" --resume \
  -o "kduel-$SLURM_ARRAY_JOB_ID/shard-$SLURM_ARRAY_TASK_ID.json"
