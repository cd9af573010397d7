#!/usr/bin/env bash
# sbatch slurm/encounters.sbatch ais/ -o meetings.parquet --within 500m
#SBATCH --job-name=geoshard-encounters
#SBATCH --ntasks=32
#SBATCH --time=01:00:00
#SBATCH --signal=B:USR1@60
set -eu
source "${GEOSHARD_SLURM:-slurm}/site.sh"
launch encounters "$@"
