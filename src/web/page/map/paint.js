// Works out the colour and size of each shape, and the legend that explains them.

import { show } from "page/dom.js";
import { along, categoryColour } from "page/map/colours.js";
import { mergedAs, valuesOfShapes } from "page/map/merging.js";
import { makeScale } from "page/map/scale.js";

/** @typedef {import("page/map/layer.js").Layer} Layer */
/** @typedef {import("page/map/column.js").Column} Column */
/** @typedef {import("page/map/colours.js").Theme} Theme */

/**
 * Its arrays go by the row that holds a shape.
 * @typedef {object} Paint
 * @property {Uint8Array} visible
 * @property {(row: number) => Colour} colourOf
 * @property {(row: number) => number} sizeOf  As a multiple of the usual size.
 * @property {boolean} [isColoured]  By a column,
 * @property {boolean} [isSized]  and likewise.
 * @property {Legend} legend
 */

const MOST_KEYS = 7;
const LONGEST_OF_THREE_TICKS = 7;
const FAINT = 110;
const UNITS = Object.entries({
  per_km2: "per km²",
  _km_h: "km/h",
  _km2: "km²",
  _m2: "m²",
  _m: "m",
  _m_s: "m/s",
  _s: "s",
  percent: "%",
  passenger_count: "passengers",
});

/**
 * @param {Layer} layer
 * @param {Column} column
 */
function withUnit(layer, { name, kind, zone }) {
  const stated = Object.entries(layer.style.units ?? {}).find(([each]) => each === name)?.[1];
  const unit =
    kind === "time" ? zone || "UTC" : (stated ?? UNITS.find(([end]) => name.endsWith(end))?.[1]);
  return unit ? `${name} (${unit})` : name;
}

/**
 * @param {Column} column
 * @param {number} value
 */
const spelt = (column, value) =>
  column.kind === "time"
    ? new Date(value).toISOString().slice(0, 16).replace("T", " ")
    : show(value);

/**
 * @param {Layer} layer
 * @param {Column} column
 * @param {Theme} theme
 * @param {Paint} paint
 */
function colourByMeasure(layer, column, theme, paint) {
  const { style, settings } = layer;
  const { visible, legend } = paint;
  const blank = column.name === style.colour ? style.blank : undefined;
  const values = valuesOfShapes(layer, column).map((value, row) =>
    !visible[row] || (blank && value === 0) ? NaN : value,
  );
  const scale = makeScale(values, column.kind === "time" ? "linear" : settings.scale);
  const colours = theme.ramps[style.hue ?? "heat"];
  const shades = Array.from({ length: 256 }, (_, i) => along(colours, i / 255));
  const none = [...theme.none, FAINT];
  // A lone value gets the ramp's middle, which has the layer's hue.
  const shareOf = scale.ticks.length > 1 ? scale.share : () => 0.5;
  paint.colourOf = (row) =>
    Number.isNaN(values[row]) ? none : shades[Math.round(255 * shareOf(values[row]))];
  const hasRoom = scale.ticks.every((tick) => spelt(column, tick).length <= LONGEST_OF_THREE_TICKS);
  const ticks = hasRoom || scale.ticks.length < 3 ? scale.ticks : scale.ticks.toSpliced(1, 1);
  if (ticks.length === 1) legend.keys.push([spelt(column, ticks[0]), shades[128]]);
  if (ticks.length > 1) {
    legend.ramp = { colours, ticks: ticks.map((tick) => [scale.share(tick), spelt(column, tick)]) };
  }
  if (values.some((value, row) => visible[row] && Number.isNaN(value))) {
    legend.keys.push([blank ?? "no value", theme.none]);
  }
  if (scale.kind && scale.kind !== "linear") legend.source += `, ${scale.kind} scale`;
  if (layer.owners) legend.remarks.push(`The ${mergedAs(layer, column)} of each shape's rows`);
}

/**
 * @param {Layer} layer
 * @param {Column} column
 * @param {Theme} theme
 * @param {Paint} paint
 */
function colourByCategory(layer, column, theme, paint) {
  const { codes, values } = column.categories;
  const [all, drawn] = [new Int32Array(values.length), new Int32Array(values.length)];
  const shapeCodes = new Int32Array(layer.rows);
  for (let row = layer.rows - 1; row >= 0; row--) {
    all[codes[row]]++;
    if (layer.shown[row]) shapeCodes[layer.ownerOf(row)] = codes[row];
  }
  for (let row = 0; row < layer.rows; row++) drawn[shapeCodes[row]] += paint.visible[row];
  // The commonest get the palette, whatever the filters leave.
  const order = [...values.keys()].filter((code) => values[code]).sort((a, b) => all[b] - all[a]);
  const colours = values.map(() => [...theme.none, layer.style.blank ? FAINT / 2 : FAINT]);
  order.forEach((code, place) => (colours[code] = categoryColour(theme, place)));
  paint.colourOf = (row) => colours[shapeCodes[row]];

  const { keys, remarks } = paint.legend;
  const present = order.filter((code) => drawn[code] > 0);
  for (const code of present.slice(0, MOST_KEYS)) keys.push([values[code], colours[code]]);
  const blank = column.name === layer.style.colour ? layer.style.blank : undefined;
  if (drawn[values.indexOf("")] > 0) keys.push([blank ?? "no value", theme.none]);
  if (present.length > MOST_KEYS)
    remarks.push(`${show(present.length - MOST_KEYS)} more, in further colours`);
  if (layer.owners) remarks.push("The first of each shape's rows");
}

/**
 * @param {Layer} layer
 * @param {Paint} paint
 */
function size(layer, paint) {
  const column = layer.column(layer.settings.size);
  const [boldName, boldValue, boldRows] = layer.style.bold ?? [];
  const bold = layer.column(boldName);
  if (column?.isMeasure) {
    const values = valuesOfShapes(layer, column);
    const { share, ticks } = makeScale(values, "linear");
    if (ticks.length < 2) return;
    paint.isSized = true;
    paint.sizeOf = (row) =>
      (layer.style.leastSize ?? 0.7) + 3.8 * Math.sqrt(share(values[row]) || 0);
    const range = [ticks[0], ticks[ticks.length - 1]].map((tick) => spelt(column, tick));
    paint.legend.remarks.push(`Size: ${withUnit(layer, column)}, ${range.join(" to ")}`);
  } else if (bold) {
    paint.sizeOf = (row) => (bold.text(row) === boldValue ? 2.2 : 0.8);
    paint.legend.remarks.push(`Bold: ${boldRows}`);
  }
}

/**
 * @param {Layer} layer
 * @param {Theme} theme
 * @returns {Paint}
 */
export function paintOf(layer, theme) {
  const visible = new Uint8Array(layer.rows);
  const placed = new Uint8Array(layer.rows);
  for (const row of layer.shapes?.rows ?? []) placed[row] = 1;
  for (let row = 0; row < layer.rows; row++) {
    if (layer.shown[row]) visible[layer.ownerOf(row)] = placed[layer.ownerOf(row)];
  }
  const column = layer.column(layer.settings.colour);
  const { hue, isContext } = layer.style;
  const own = along(theme.ramps[hue ?? "blue"], 0.5);
  // A background keeps a trace of its hue, so that the two sides of a join can be told apart.
  const plain = isContext ? [...along([theme.none, own], hue ? 0.45 : 0), FAINT + 40] : own;
  const source = [column && !layer.file.startsWith(`${layer.name}.`) && layer.title, layer.file]
    .filter(Boolean)
    .join(" in ");
  /** @type {Paint} */
  const paint = {
    visible,
    isColoured: Boolean(column),
    colourOf: () => plain,
    sizeOf: () => (isContext ? 0.8 : 1),
    legend: { title: column ? withUnit(layer, column) : "", source, keys: [], remarks: [] },
  };
  if (column) (column.isMeasure ? colourByMeasure : colourByCategory)(layer, column, theme, paint);
  else paint.legend.keys.push([layer.title, plain]);
  size(layer, paint);
  return paint;
}
