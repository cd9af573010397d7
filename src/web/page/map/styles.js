// All that a job has of its own on a page: how its tables are shown at first. They are known by
// their columns, so an output that is drawn from its file looks the same.

import { Column } from "page/map/column.js";

/** @typedef {import("page/map/layer.js").Layer} Layer */

const TWO_SIDED = ["join", "near", "overlay"];
const TRAFFIC = ["arrival", "departure"];
const ID =
  /^(id|source|target|cell|zone|place|run)$|_(id|cell|zone|obj|traj|sub)$|^(obj|traj)_[ab]$/i;

/**
 * The first of these columns that the layer has.
 * @param {Layer} layer
 * @param {string[]} names
 */
const firstOf = (layer, ...names) => names.find((name) => layer.has(name));

/**
 * Tracks go by their names if any are kept, and else by a measure.
 * @param {Layer} layer
 * @param {string[]} measures
 */
const nameOr = (layer, ...measures) =>
  layer.columns.find(({ name, kind }) => kind === "text" && /name/i.test(name))?.name ??
  firstOf(layer, ...measures);

/** @param {Layer} layer */
const sumsOf = (layer) =>
  layer.columns.map(({ name }) => name).filter((name) => name.startsWith("sum_"));

/** The columns that mark a table, and its style. @type {[string[], (layer: Layer) => Style][]} */
const KNOWN = [
  [
    ["level", "cell", "count"],
    () => ({
      colour: "count",
      label: "cell",
      units: { count: "positions", value_count: "values" },
      total: "count",
      isGrid: true,
      merge: ["cell"],
      sums: ["count", "value_count", "sum", "per_km2"],
      ties: { cell: "cell" },
    }),
  ],
  [
    ["id", "start_time", "start_lon", "end_lon"],
    (layer) => ({
      colour: nameOr(layer, "length_m", "distance_m"),
      label: "id",
      ties: { id: "id" },
      moves: true,
      yieldsTo: layer.has("length_m") ? [] : ["flows", "common"],
      note: layer.has("length_m")
        ? undefined
        : "A trip is drawn straight from its start to its end; --paths gives its track.",
    }),
  ],
  [
    ["origin_cell", "destination_cell", "same_destination"],
    () => ({
      colour: "same_destination",
      label: "origin_cell",
      units: { same_destination: "trips" },
      merge: ["origin_cell"],
      ties: { origin: "origin_cell" },
    }),
  ],
  [
    ["origin_cell", "destination_cell", "trips"],
    (layer) => ({
      colour: "trips",
      size: "trips",
      hue: "orange",
      ends: ["origin_cell", "destination_cell"],
      total: "trips",
      isDirected: true,
      merge: ["origin_cell", "destination_cell"],
      sums: ["trips", ...sumsOf(layer)],
      ties: { origin: "origin_cell" },
    }),
  ],
  [["first_id", "first_start_time"], () => ({ hue: "pink", ends: ["first_id", "second_id"] })],
  [
    ["obj_id", "role", "rep_obj"],
    () => ({
      colour: "cluster",
      blank: "outliers",
      label: "obj_id",
      bold: ["role", "R", "representatives"],
      tallies: ["role", { R: "clusters", M: "members", O: "outliers" }],
      ties: { cluster: "cluster" },
      moves: true,
    }),
  ],
  [
    ["obj_id", "rep_obj", "t"],
    () => ({ colour: "cluster", blank: "outliers", label: "obj_id", yieldsTo: ["segments"] }),
  ],
  [
    ["obj_a", "obj_b"],
    () => ({ colour: "duration_s", ends: ["obj_a", "obj_b"], moves: true, yieldsTo: ["segments"] }),
  ],
  [
    ["date", "borough", "arrival_count"],
    () => ({
      colour: "departure_count",
      label: "borough",
      units: { arrival_count: "trips", departure_count: "trips" },
      borrows: "zone",
      merge: ["borough"],
      sums: TRAFFIC.flatMap((way) => [`${way}_count`, `${way}_passenger_count`]),
      ties: { zone: "borough" },
      series: {
        passengers: TRAFFIC.map((way) => `${way}_passenger_count`),
        trips: TRAFFIC.map((way) => `${way}_count`),
      },
    }),
  ],
  [
    ["location", "startDate", "difference"],
    () => ({
      colour: "difference",
      hue: "pink",
      label: "location",
      units: { difference: "passengers" },
      borrows: "zone",
      merge: ["location"],
      ties: { zone: "location" },
      marksCharts: true,
      yieldsTo: ["totals"],
    }),
  ],
  [
    ["id", "time", "run"],
    () => ({ colour: "speed_km_h", label: "id", ties: { id: "id" }, yieldsTo: ["lines"] }),
  ],
  [
    ["id", "run", "length_m"],
    (layer) => ({ colour: nameOr(layer, "id"), label: "id", ties: { id: "id" }, moves: true }),
  ],
  [
    ["id", "runs", "range_m2"],
    () => ({ colour: "length_m", label: "id", ties: { id: "id" }, yieldsTo: ["lines", "fixes"] }),
  ],
  [
    ["id", "duration_s", "lon", "ended_by"],
    () => ({ colour: "duration_s", label: "id", ties: { id: "id" } }),
  ],
  [
    ["place", "stays", "radius_m"],
    (layer) => ({
      size: "stays",
      leastSize: 1.7,
      hue: "pink",
      label: firstOf(layer, "id", "place"),
      ties: layer.has("id") ? { id: "id" } : undefined,
    }),
  ],
  [
    ["id", "zone", "enter_time"],
    () => ({
      colour: "duration_s",
      hue: "orange",
      label: "id",
      ties: { id: "id", zone: "zone" },
      moves: true,
    }),
  ],
  [
    ["id", "origin_zone", "leave_time"],
    () => ({ hue: "pink", label: "id", ties: { id: "id" }, moves: true }),
  ],
  [
    ["origin_zone", "destination_zone"],
    () => ({
      size: "legs",
      hue: "pink",
      ends: ["origin_zone", "destination_zone"],
      yieldsTo: ["legs"],
      isDirected: true,
      ties: { zone: "origin_zone" },
    }),
  ],
  [
    ["zone", "visits", "objects"],
    (layer) => ({
      // A visit counts in each period that it reaches into.
      colour: layer.has("period") ? "duration_s" : "visits",
      hue: "blue",
      label: "zone",
      merge: ["zone"],
      sums: ["duration_s", "length_m"],
      ties: { zone: "zone" },
    }),
  ],
  [
    ["first_id", "second_id", "closest_m"],
    () => ({ colour: "closest_m", size: "duration_s", ends: ["first_id", "second_id"] }),
  ],
];

/**
 * @param {Layer} layer
 * @param {Layer | undefined} output
 * @returns {Style}
 */
function styleOfSide(layer, output) {
  const side = layer.name;
  const isOnlyResult = output?.has("source", "target") && !output.shapes;
  return {
    colour: isOnlyResult ? "matches" : undefined,
    blank: "no match",
    hue: side === "source" ? "blue" : "orange",
    label: side,
    parts: side,
    isFeatures: true,
    isContext: !isOnlyResult,
    // A self-join has one layer for both sides.
    ties: side === "source" ? { source: side, target: side } : { target: side },
  };
}

/**
 * @param {Layer} layer
 * @returns {Style}
 */
function styleOfTwoSidedOutput(layer) {
  const measure = firstOf(layer, "distance_m", "distance", "area_m2", "area", "length_m", "length");
  if (layer.has("source", "target")) {
    return {
      colour: measure,
      isPairs: true,
      ends: ["source", "target"],
      ties: { source: "source", target: "target" },
    };
  }
  const side = firstOf(layer, "source") ?? "target";
  const own = { label: side, ties: { [side]: side } };
  if (layer.name === "unmatched") return { ...own, hue: "pink", borrows: side };
  if (!layer.has("count")) return { ...own, colour: measure };
  const sums = sumsOf(layer);
  return {
    ...own,
    colour: sums[0] ?? "count",
    units: { count: "pairs" },
    total: "count",
    borrows: side,
    merge: [side],
    sums: ["count", ...sums],
  };
}

/**
 * Adds what text formats leave out of cluster's tables, and spells slices as times of the day.
 * @param {Layer} layer
 */
function completeColumns(layer) {
  const parts = ["rep_obj", "rep_traj", "rep_sub"].flatMap((name) => layer.column(name) ?? []);
  if (parts.length === 3 && !layer.has("cluster")) {
    const cluster = (/** @type {number} */ row) =>
      parts[2].text(row) === "-1" ? "" : parts.map((part) => part.text(row)).join("/");
    layer.columns.push(Column.of("cluster", layer.rows, cluster));
  }
  const slice = layer.column("slice");
  if (slice && layer.has("origin_cell")) {
    layer.columns[layer.columns.indexOf(slice)] = Column.of("slice", layer.rows, (row) =>
      slice.text(row).replace(/^(\d\d)(\d\d)$/, "$1:$2"),
    );
  }
  for (const column of layer.columns) {
    column.isId = ID.test(column.name) || column.name === layer.packed.id_column;
  }
}

/**
 * @param {Layer[]} layers
 * @param {string} job  Empty for tables that are no run's.
 */
export function applyStyles(layers, job) {
  const isSide = (/** @type {Layer} */ { name }) => name === "source" || name === "target";
  const output = layers.find((layer) => !isSide(layer) && firstOf(layer, "source", "target"));
  /** @type {Style["hue"][]} */
  const hues = [undefined, "orange", "pink"];
  for (const [place, layer] of layers.entries()) {
    completeColumns(layer);
    const id = layer.packed.id_column;
    if (TWO_SIDED.includes(job) && isSide(layer)) {
      layer.style = styleOfSide(layer, output);
      if (layers.some(({ name }) => name === "target"))
        layer.style.ties = { [layer.name]: layer.name };
    } else if (TWO_SIDED.includes(job) && layer === output) {
      layer.style = styleOfTwoSidedOutput(layer);
    } else if (job && layer.name === "zones") {
      layer.style = {
        label: "zone",
        parts: "zone",
        isFeatures: true,
        isContext: true,
        ties: { zone: "zone" },
      };
    } else {
      const known = KNOWN.find(([marks]) => layer.has(...marks))?.[1](layer);
      const fits = !known?.isGrid || !layer.shapes?.points.length;
      layer.style = (fits ? known : undefined) ?? {
        hue: hues[place % hues.length],
        colour: id && layer.packed.time_column ? id : undefined,
        label: id,
        ties: id ? { [`id ${place}`]: id } : undefined,
      };
    }
  }
}
