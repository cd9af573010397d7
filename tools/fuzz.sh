#!/usr/bin/env bash
# Builds one target of tests/fuzz under sanitizers and runs it. Start it with ./dev fuzz.
set -euo pipefail
target=${1:?give a target: wkt, delimited, json, values, documents or columnar}
seconds=${2:-600}
longest=600
sources=(src/core/{numbers/number,text}.cpp)
case $target in
  wkt) sources+=(src/geometry/geometry.cpp src/geometry/well_known/{loose_rings,stated_paths,wkb,wkt}.cpp) ;;
  delimited) sources+=(src/io/formats/field_kinds.cpp
    src/io/formats/delimited/{formula_guard,header_row,layout,marks,row_scanner,stray_quotes}.cpp) ;;
  json) sources+=(src/core/utf8.cpp src/geometry/well_known/loose_rings.cpp src/io/formats/triples/triples_input.cpp
    src/io/formats/json/{json_cursor,json_geometry,json_input,json_records,record_search}.cpp) ;;
  values) sources+=(src/core/{url,utf8}.cpp src/core/numbers/{decimal,quantity,short_decimal}.cpp
    src/core/time/{time,time_format,time_parser}.cpp
    src/io/formats/workbook/number_format.cpp src/io/read/condition.cpp src/jobs/hexbin/geohex.cpp
    src/movement/events/event.cpp) ;;
  documents) longest=1500 sources+=(src/io/formats/workbook/*.cpp src/io/bytes/{frames,xml_reader,zip_parts}.cpp
    src/io/formats/gdal/{kml_input,sealed_text,xml_checks}.cpp) ;;
  columnar) longest=4000 sources+=(src/io/formats/arrow/{arrow_{fields,table,values},geo_metadata,ipc_input,native_shapes}.cpp
    src/io/formats/arrow/parquet_{input,pages,ranges,slice}.cpp) ;;
  *) echo "error: there is no fuzz target $target" >&2 && exit 2 ;;
esac

folder=build/fuzz/$target
mkdir -p "$folder/corpus"
flags=(-std=c++20 -O1 -g1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
objects=()
for source in "tests/fuzz/${target}_fuzz.cpp" "${sources[@]}"; do
  objects+=("$folder/$(basename "$source").o")
  ccache clang "${flags[@]}" -Iinclude -Isrc -Itests -isystem "$GEOSHARD_PREFIX/include" \
    -isystem "$GEOSHARD_PREFIX/include/libxml2" -c "$source" -o "${objects[-1]}"
done
# What the parsers call comes from the usual build, with the libraries of its program.
read -ra libraries < <(ninja -C build -t commands -s geoshard-worker | grep -oE '[^ ]+\.so(\.[0-9.]+)?' | xargs)
clang --driver-mode=g++ "${flags[@]}" "${objects[@]}" build/libgeoshard.a -Wl,--as-needed "${libraries[@]}" \
  -L"$GEOSHARD_PREFIX/lib" -Wl,-rpath,"$GEOSHARD_PREFIX/lib" -o "$folder/fuzzer"
if [[ $target == columnar ]]; then
  python3 tests/fuzz/columnar_seeds.py "$folder/corpus"
else
  split --lines=1 --filter='printf "%b" "$(cat)" > $FILE' "tests/fuzz/$target.seeds" "$folder/corpus/"
fi
exec "$folder/fuzzer" -max_total_time="$seconds" -max_len="$longest" -artifact_prefix="$folder/" "$folder/corpus"
