// Rows that share a shape, such as a hexagon's periods, are drawn and described as one.

/** @typedef {import("page/map/layer.js").Layer} Layer */
/** @typedef {import("page/map/column.js").Column} Column */

const MOST_TIP_FIELDS = 20;

/**
 * @param {Layer} layer
 * @param {Column} column
 */
export function mergedAs(layer, { name }) {
  if (layer.style.sums?.includes(name)) return "sum";
  if (name === "mean" && layer.has("sum", "value_count")) return "mean";
  return /^min(_|$)/.test(name) ? "least" : "greatest";
}

/**
 * The value of each shape, at the place of the row that holds it. NaN if none of its rows is shown.
 * @param {Layer} layer
 * @param {Column} column
 * @returns {Float64Array}
 */
export function valuesOfShapes(layer, column) {
  const way = mergedAs(layer, column);
  const [sums, counts] = [layer.column("sum"), layer.column("value_count")];
  if (way === "mean" && layer.owners && sums && counts) {
    const divisors = valuesOfShapes(layer, counts);
    return valuesOfShapes(layer, sums).map((sum, row) => sum / divisors[row]);
  }
  const values = new Float64Array(layer.rows).fill(NaN);
  const { numbers } = column;
  const pick = way === "least" ? Math.min : Math.max;
  for (let row = 0; row < layer.rows; row++) {
    if (!layer.shown[row] || Number.isNaN(numbers[row])) continue;
    const [owner, value] = [layer.ownerOf(row), numbers[row]];
    if (Number.isNaN(values[owner])) values[owner] = value;
    else values[owner] = way === "sum" ? values[owner] + value : pick(values[owner], value);
  }
  return values;
}

/**
 * The row that stands for a shape: that with the greatest value in the colour's column.
 * @param {Layer} layer
 * @param {number[]} rows
 */
export function leadOf(layer, rows) {
  const column = layer.column(layer.settings.colour);
  if (!column?.isMeasure) return rows[0];
  const sign = mergedAs(layer, column) === "least" ? -1 : 1;
  const value = (/** @type {number} */ row) => sign * column.numbers[row];
  return rows.reduce((best, row) =>
    value(row) > value(best) || Number.isNaN(value(best)) ? row : best,
  );
}

/**
 * A row's values, as the output spells them.
 * @param {Layer} layer
 * @param {number} row
 * @returns {[string, string][]}
 */
export const fieldsOf = (layer, row) =>
  layer.columns
    .filter((column) => column.text(row) !== "")
    .map((column) => [column.name, column.text(row) + (column.zone && ` (${column.zone})`)]);

/**
 * What a shape's shown rows come to, if there are several.
 * @param {Layer} layer
 * @param {number[]} rows
 * @returns {[string, string][]}
 */
export function mergedFields(layer, rows) {
  if (rows.length < 2) return [];
  /** @type {[string, string][]} */
  const fields = [["rows merged", String(rows.length)]];
  for (const column of layer.columns) {
    const way = mergedAs(layer, column);
    if (way !== "sum" && way !== "mean") continue;
    const sum = (/** @type {Column | undefined} */ each) =>
      rows.reduce((all, row) => all + (each?.numbers[row] || 0), 0);
    const value =
      way === "sum" ? sum(column) : sum(layer.column("sum")) / sum(layer.column("value_count"));
    const name = way === "sum" ? `sum of ${column.name}` : "mean of all";
    if (!Number.isNaN(value)) fields.push([name, String(Number(value.toPrecision(15)))]);
  }
  return fields;
}

/**
 * What the tooltip says of a shape.
 * @param {Layer} layer
 * @param {number} owner
 * @returns {Tip}
 */
export function tipFor(layer, owner) {
  const rows = layer.fellowsOf(owner);
  const lead = rows.length > 0 ? leadOf(layer, rows) : owner;
  const colour = layer.column(layer.settings.colour);
  const way = colour?.isMeasure ? mergedAs(layer, colour) : "";
  const fields = mergedFields(layer, rows);
  // Where no sum gives the shape its colour, one of its rows does.
  const hasOwnRow = rows.length < 2 || (way !== "sum" && way !== "mean");
  if (hasOwnRow && rows.length > 1)
    fields.push(["below", way ? `the row with the ${way} ${colour?.name}` : "the first"]);
  if (hasOwnRow) fields.push(...fieldsOf(layer, lead));
  if (fields.length > MOST_TIP_FIELDS) {
    const rest = fields.splice(MOST_TIP_FIELDS - 1);
    fields.push([`${rest.length} more`, "click to see them"]);
  }
  return [layer.label(lead), ...fields];
}
