#!/usr/bin/env bash
# sbatch slurm/tracks.sbatch ais/ -o clean.parquet --max-speed 60kn
#SBATCH --job-name=geoshard-tracks
#SBATCH --ntasks=32
#SBATCH --time=01:00:00
#SBATCH --signal=B:USR1@60
set -eu
source "${GEOSHARD_SLURM:-slurm}/site.sh"
launch tracks "$@"
