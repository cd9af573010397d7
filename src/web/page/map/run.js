// One tab's layers, made ready to be shown, and what the reader must know about them.

import { baseName, show } from "page/dom.js";
import { Layer } from "page/map/layer.js";
import { boundsOf } from "page/map/shapes.js";
import { applyStyles } from "page/map/styles.js";
import { countMatches, lendShapes } from "page/map/ties.js";
import { makeTimeAxis } from "page/map/time_axis.js";

/** @type {Record<string, string>} */
const TITLES = {
  join: "Spatial join",
  near: "Nearby features",
  overlay: "Overlay",
  tracks: "Tracks",
  stays: "Stays",
  visits: "Visits",
  encounters: "Encounters",
  trips: "Trips",
  cluster: "Moving together",
  hexbin: "Hexagon heatmap",
  "traffic run": "Zone traffic",
};
const MAP_LATITUDE = 85.05;

/** @param {Layer} layer */
function notesOf(layer) {
  const { title, rows, shapes, lender, style, packed } = layer;
  const placed = new Uint8Array(rows);
  for (const row of shapes?.rows ?? []) placed[row] = 1;
  const unplaced = placed.reduce((count, _, row) => count + 1 - placed[layer.ownerOf(row)], 0);
  const isOnlyTable = style.isPairs || style.series || style.marksCharts;
  return [
    packed.all_rows === 0 && `${title} has no rows.`,
    layer.isCut &&
      `${title}: this page holds ${show(rows)} of ${show(packed.all_rows)} rows, namely ${packed.preference}. Its figures are of those.`,
    packed.tolerance > 0 &&
      `${title}: shapes are simplified, without details below ${packed.tolerance.toPrecision(1)} units of their coordinates.`,
    packed.cut_texts > 0 &&
      `${title}: long texts are cut, and end in an ellipsis: ${show(packed.cut_texts)}.`,
    shapes &&
      unplaced > 0 &&
      `${title}: rows without a place on the map${lender ? ` among the ${lender.title}` : ""}: ${show(unplaced)}.`,
    !shapes && rows > 0 && !isOnlyTable && `${title} has no geometry, and is only in the table.`,
  ].flatMap((note) => note || []);
}

/** @param {Layer} layer */
const passesMapsEnd = ({ shapes }) =>
  shapes?.xy.some((value, i) => i % 2 === 1 && Math.abs(value) > MAP_LATITUDE);

export class Run {
  #notes;

  /**
   * @param {PackedRun} packed
   * @param {Layer[]} layers
   * @param {boolean | undefined} planar  The reader's choice, where the data leaves one.
   */
  constructor({ report, notes }, layers, planar) {
    const job = report?.job ?? "";
    this.report = report;
    this.title = TITLES[job] ?? "Map";
    const files =
      report?.inputs.map(({ path }) => baseName(path)) ?? layers.map(({ file }) => file);
    const names = [...new Set(files)];
    this.inputs =
      names.length > 4
        ? `${names.slice(0, 3).join(", ")} and ${show(names.length - 3)} more`
        : names.join(", ");
    this.#notes = [...notes];

    applyStyles(layers, job);
    this.#notes.push(...countMatches(layers));
    /** Of planar coordinates, which are moved to the equator; else 0. */
    this.unitsPerDegree = 0;
    this.mayBePlanar = false;
    this.#placeOnMap(layers, planar ?? report?.options.planar !== undefined);
    lendShapes(layers);
    /** The results come before what they refer to. */
    this.layers = layers.toSorted(
      (a, b) => +Boolean(a.style.isFeatures) - +Boolean(b.style.isFeatures),
    );
    this.drawn = this.layers.filter(({ shapes }) => shapes);
    for (const { style, settings } of layers) {
      settings.on = !this.drawn.some(({ name }) => style.yieldsTo?.includes(name));
      settings.colour = style.colour ?? "";
      settings.size = style.size ?? "";
    }
    for (const layer of this.drawn) {
      const colour = layer.style.blank && layer.column(layer.style.colour);
      if (colour) layer.shapes?.sink((row) => ["", "0"].includes(colour.text(row)));
    }
    this.axis = makeTimeAxis(layers, report);
    this.#notes.push(...this.layers.flatMap(notesOf), ...(report?.warnings ?? []));
  }

  /**
   * @param {PackedRun} packed
   * @param {boolean | undefined} planar
   */
  static async load(packed, planar) {
    return new Run(
      packed,
      await Promise.all(packed.layers.map((each) => Layer.load(each, packed.report))),
      planar,
    );
  }

  /** With those that hold only for layers that are on the map. */
  notes() {
    const own = this.drawn
      .filter(({ settings }) => settings.on)
      .flatMap(({ title, owners, style }) => [
        owners &&
          `${title}: rows that share a shape are merged on the map, and single in the table.`,
        style.note,
      ]);
    return [...this.#notes, ...own.flatMap((note) => note || [])];
  }

  /** Those of the results that are switched on, or else of all there is. */
  bounds() {
    const on = this.drawn.filter(({ settings }) => settings.on);
    const results = on.filter(({ style }) => !style.isContext);
    const boxOf = (/** @type {Layer[]} */ layers) =>
      boundsOf(
        layers.flatMap(({ shapes }) => shapes ?? []),
        !this.unitsPerDegree,
      );
    return [results, on, this.drawn].map(boxOf).find(([west, , east]) => west <= east) ?? boxOf([]);
  }

  /** The headline figures, of the rows that pass the filters. */
  figures() {
    /** @type {[string, number][]} */
    const all = [];
    for (const layer of this.layers) {
      const { style, title } = layer;
      const rows = layer.shownRows();
      const [total, tallied] = [layer.column(style.total), layer.column(style.tallies?.[0])];
      if (style.isContext) continue;
      // Only where a row is one of what the layer is called does the figure go by that name.
      const hasOtherRows =
        style.isFeatures ||
        layer.packed.path ||
        layer.owners ||
        this.report?.options["keep-unmatched"];
      all.push([hasOtherRows ? `rows of ${title}` : title, rows.length]);
      if (total) {
        const sum = rows.reduce((so, row) => so + (total.numbers[row] || 0), 0);
        all.push([`${style.units?.[total.name] ?? total.name} in them`, sum]);
      }
      for (const [value, name] of Object.entries(style.tallies?.[1] ?? {})) {
        all.push([name, rows.filter((row) => tallied?.text(row) === value).length]);
      }
    }
    return all;
  }

  /**
   * @param {Layer[]} layers
   * @param {boolean} planar
   */
  #placeOnMap(layers, planar) {
    const drawn = layers.filter(({ shapes }) => shapes);
    const [west, south, east, north] = boundsOf(
      drawn.flatMap(({ shapes }) => shapes ?? []),
      false,
    );
    const canBeDegrees = west >= -540 && east <= 540 && south >= -91 && north <= 91;
    const unstated = drawn.filter(({ packed }) => !packed.states_crs);
    this.mayBePlanar = canBeDegrees && unstated.length > 0;
    /** @type {(value: number, axis: number) => number} */
    let move = (value, axis) =>
      axis ? Math.min(Math.max(value, -MAP_LATITUDE), MAP_LATITUDE) : value;
    if (planar || !canBeDegrees) {
      // At the equator the map keeps their proportions.
      this.unitsPerDegree = Math.max(east - west, north - south, 0) || 1;
      move = (value, axis) => (value - (axis ? south : west)) / this.unitsPerDegree;
      if (unstated.length > 0 && unstated.length < drawn.length && !planar) {
        this.#notes.push(
          `${unstated[0].title} states no coordinate system, so it cannot be lined up with the other layers; give --crs.`,
        );
      }
    } else if (!drawn.some(passesMapsEnd)) {
      return;
    } else if (
      drawn.some(
        (layer) => (layer.style.isGrid || !layer.shapes?.shells.length) && passesMapsEnd(layer),
      )
    ) {
      this.#notes.push(
        "The map ends at 85° of latitude, and what lies beyond is drawn along its edge.",
      );
    }
    for (const layer of drawn) layer.shapes &&= layer.shapes.moved(move);
  }
}
