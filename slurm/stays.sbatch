#!/usr/bin/env bash
# sbatch slurm/stays.sbatch phones/ -o stays.parquet --places places.parquet
#SBATCH --job-name=geoshard-stays
#SBATCH --ntasks=32
#SBATCH --time=01:00:00
#SBATCH --signal=B:USR1@60
set -eu
source "${GEOSHARD_SLURM:-slurm}/site.sh"
launch stays "$@"
