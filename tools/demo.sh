#!/usr/bin/env bash
# Runs the jobs on 2 ranks, on Natural Earth layers and generated tracks. Start it with ./dev demo.
set -euo pipefail
out=build/demo
mkdir -p $out

show() {
  printf '\n$ geoshard %s\n' "$*"
  build/geoshard "$@"
}

copy_layer() {
  for extension in shp shx dbf prj; do cp "$1.$extension" "$out/$2.$extension"; done
}

batch_demo() {
  local layers=$GEOSHARD_PREFIX/share/cartopy/shapefiles/natural_earth
  if [[ $GEOSHARD_ENVIRONMENT == apt ]]; then
    # Debian has Natural Earth only as the samples of GeoPandas, with cities and no rivers.
    layers=/usr/lib/python3/dist-packages/geopandas/datasets
    copy_layer "$layers/naturalearth_lowres/naturalearth_lowres" countries
    copy_layer "$layers/naturalearth_cities/naturalearth_cities" features
  else
    copy_layer "$layers/cultural/ne_50m_admin_0_countries" countries
    copy_layer "$layers/physical/ne_50m_rivers_lake_centerlines" features
  fi
  show generate fleet -o $out/fleet.csv
  show generate crossroads -o $out/crossroads.csv
  show generate harbour -o $out/ferries.csv --zones $out/piers.csv

  show join $out/countries.shp $out/features.shp -o $out/join.csv --ranks 2
  show trips $out/fleet.csv -o $out/trips.csv --common $out/common.csv --ranks 2
  show visits $out/ferries.csv --zones $out/piers.csv --flows $out/crossings.csv --ranks 2
  show cluster $out/crossroads.csv -o $out/segments.csv --eps-sp 100m --ranks 2
}

traffic_demo() {
  show generate taxi -o $out/taxi.csv --zones $out/taxi_zones.csv
  show traffic run --events $out/taxi.csv --zones $out/taxi_zones.csv --totals $out/traffic.sqlite \
    --anomalies $out/anomalies.csv --anomaly-size 300 --ranks 2
  show traffic totals $out/traffic.sqlite
  printf '\n$ head -n 6 %s\n' $out/anomalies.csv
  head -n 6 $out/anomalies.csv
}

case ${1:-batch} in
  batch) batch_demo ;;
  traffic) traffic_demo ;;
  *) echo "error: there is no demo $1" >&2 && exit 2 ;;
esac
printf '\nThe results are in %s.\n' $out
