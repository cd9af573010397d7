// The filters above the table's columns.

import { timeOf } from "page/map/column.js";

/** @typedef {import("page/map/column.js").Column} Column */

export const CONDITION_HELP = "Text to look for, or =, !=, <, <=, >, >= and a value, or LOW..HIGH";

/**
 * Gives a row's difference from the value, of which only the sign counts; NaN if it has none.
 * @param {Column} column
 * @param {string} value
 * @returns {(row: number) => number}
 */
function comparison(column, value) {
  const limit = column.kind === "time" ? timeOf(value) : Number(value || NaN);
  if (column.kind !== "text" && !Number.isNaN(limit)) {
    const { numbers } = column;
    return (row) => numbers[row] - limit;
  }
  return (row) => {
    const text = column.text(row);
    return text === value ? 0 : text === "" ? NaN : text < value ? -1 : 1;
  };
}

/** @type {Record<string, (difference: number) => boolean>} */
const OPERATORS = {
  "=": (difference) => difference === 0,
  "!=": (difference) => difference !== 0,
  "<": (difference) => difference < 0,
  "<=": (difference) => difference <= 0,
  ">": (difference) => difference > 0,
  ">=": (difference) => difference >= 0,
};

/**
 * @param {Column} column
 * @param {string} condition
 * @returns {(row: number) => boolean}
 */
export function testOf(column, condition) {
  const [, operator, value] = condition.trim().match(/^(!=|[<>]=?|=)\s*(.*)$/) ?? [];
  if (operator) {
    const compare = comparison(column, value);
    return (row) => OPERATORS[operator](compare(row));
  }
  const [, low, high] = condition.trim().match(/^(.+?)\s*\.\.\s*(.+)$/) ?? [];
  if (low) {
    const [fromLow, fromHigh] = [comparison(column, low), comparison(column, high)];
    return (row) => fromLow(row) >= 0 && fromHigh(row) <= 0;
  }
  // Whoever types 5 above a column of counts does not mean 15.
  if (column.kind === "number" && column.isMeasure) return testOf(column, `=${condition}`);
  const found = column.search(condition.trim(), new Uint8Array(column.rows));
  return (row) => found[row] === 1;
}
