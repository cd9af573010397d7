// How rows belong together: by the keys that the styles name, such as a zone, a cluster or a source.

import { Column } from "page/map/column.js";

/** @typedef {import("page/map/layer.js").Layer} Layer */

/**
 * @typedef {object} Selection
 * @property {Layer} layer
 * @property {number} row
 * @property {number[]} parts  The row, and others that are the same feature.
 * @property {{layer: Layer, rows: number[], key: string}[]} lists  What belongs to it, by which key.
 * @property {Map<Layer, Set<number>>} related  Those, and the features that they lead to.
 */

/**
 * @param {Layer} layer
 * @param {string} key
 */
function columnOf(layer, key) {
  const name = layer.style.ties?.[key];
  return name === undefined ? undefined : layer.key(name);
}

/**
 * @param {Column} column
 * @param {number[]} rows
 */
const textsOf = (column, rows) => new Set(rows.map((row) => column.text(row)).filter(Boolean));

/**
 * With the other rows of each of their ids. Points of one id are an object's many fixes, not parts.
 * @param {Layer} layer
 * @param {number[]} rows
 */
function withParts(layer, rows) {
  const ids = layer.column(layer.style.parts);
  if (!ids || !layer.shapes?.dimension) return rows;
  return [...new Set([...rows, ...ids.rowsWith(textsOf(ids, rows))])];
}

/**
 * @param {Layer[]} layers
 * @param {string} key
 */
const featuresFor = (layers, key) =>
  layers.find((layer) => layer.style.isFeatures && columnOf(layer, key));

/**
 * Gives each layer that only names its features their shapes.
 * @param {Layer[]} layers
 */
export function lendShapes(layers) {
  for (const layer of layers) {
    layer.findOwners();
    const key = layer.style.borrows;
    const lender = key ? featuresFor(layers, key) : undefined;
    const [own, theirs] = key && lender ? [columnOf(layer, key), columnOf(lender, key)] : [];
    if (layer.shapes || layer.rows === 0 || !lender?.shapes || !own || !theirs) continue;
    /** @type {Map<string, number>} */
    const owners = new Map();
    for (let row = layer.rows - 1; row >= 0; row--) owners.set(own.text(row), row);
    layer.shapes = lender.shapes.reassigned((row) => owners.get(theirs.text(row)) ?? -1);
    layer.lender = lender;
  }
}

/**
 * Counts the matches of features that were read again after the run, from its pairs. Returns notes.
 * @param {Layer[]} layers
 */
export function countMatches(layers) {
  const pairs = layers.find((layer) => layer.style.isPairs);
  const notes = [];
  for (const layer of layers) {
    const ids = layer.column(layer.style.parts);
    const named = pairs?.column(layer.name);
    if (!layer.style.isFeatures || layer.links.length > 0 || !ids || !pairs || !named) continue;
    if (ids.categories.values.length < layer.rows) {
      notes.push(
        `Some ${layer.name} rows share an id, and the output cannot tell their pairs apart; the job's own --map can.`,
      );
    }
    if (pairs.isCut) continue;
    /** @type {Map<string, number>} */
    const counts = new Map();
    const finding = pairs.columns.slice(2).filter(({ name }) => !/^(source|target)_/.test(name));
    for (let row = 0; row < pairs.rows; row++) {
      // --keep-unmatched adds rows that are no pairs.
      if (finding.every((column) => column.text(row) === "")) continue;
      counts.set(named.text(row), (counts.get(named.text(row)) ?? 0) + 1);
    }
    const matches = (/** @type {number} */ row) =>
      ids.text(row) && String(counts.get(ids.text(row)) ?? 0);
    layer.columns.push(Column.of("matches", layer.rows, matches));
  }
  return notes;
}

/**
 * @param {Layer[]} layers
 * @param {Layer} layer
 * @param {number} row
 * @returns {Selection}
 */
export function select(layers, layer, row) {
  const parts = withParts(layer, [row]);
  /** @type {Selection} */
  const selection = { layer, row, parts, lists: [], related: new Map() };
  /** @type {(other: Layer, rows: number[]) => void} */
  const light = (other, rows) =>
    selection.related.set(other, new Set([...(selection.related.get(other) ?? []), ...rows]));

  /** @type {(from: Layer, rows: number[], key: string) => void} */
  function lightFeatures(from, rows, key) {
    const features = featuresFor(layers, key);
    const [own, theirs] = [columnOf(from, key), features && columnOf(features, key)];
    if (!features || !own || !theirs) return;
    light(features, withParts(features, theirs.rowsWith(textsOf(own, rows))));
  }

  const keys = Object.keys(layer.style.ties ?? {});
  if (layer.style.isPairs) {
    for (const key of keys) lightFeatures(layer, parts, key);
    return selection;
  }
  // A self-join lists each pair both ways round, so its features need only their first key.
  for (const key of layer.style.isFeatures ? keys.slice(0, 1) : keys) {
    const own = columnOf(layer, key);
    for (const other of layers) {
      const theirs = columnOf(other, key);
      if (!own || !theirs || other.style.isFeatures) continue;
      const rows = theirs.rowsWith(textsOf(own, parts));
      if (other === layer && rows.length < 2) continue;
      selection.lists.push({ layer: other, rows, key });
      if (!other.lender) light(other, rows);
      if (other.style.isPairs) lightFeatures(other, rows, key === "source" ? "target" : "source");
    }
  }
  return selection;
}
