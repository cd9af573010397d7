#!/usr/bin/env bash
# sbatch slurm/visits.sbatch ais/ --zones ports.gpkg -o calls.parquet
#SBATCH --job-name=geoshard-visits
#SBATCH --ntasks=32
#SBATCH --time=01:00:00
#SBATCH --signal=B:USR1@60
set -eu
source "${GEOSHARD_SLURM:-slurm}/site.sh"
launch visits "$@"
