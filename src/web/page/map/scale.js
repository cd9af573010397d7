// Maps values to shares of a ramp or of a size.

/** @typedef {{share: (value: number) => number, ticks: number[], kind: string}} Scale */

/**
 * @param {Float64Array} sorted
 * @param {number} value
 */
function countBelow(sorted, value) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * The ticks are the least value, one near the middle and the greatest. Whole values get whole ticks.
 * @param {Float64Array} values  NaN is no value.
 * @param {string} kind  "log", "quantile", "linear", or empty for the one that suits the values.
 * @returns {Scale}
 */
export function makeScale(values, kind) {
  let [least, greatest, sum, count, areWhole] = [Infinity, -Infinity, 0, 0, true];
  for (const value of values) {
    if (Number.isNaN(value)) continue;
    if (value < least) least = value;
    if (value > greatest) greatest = value;
    areWhole &&= Number.isInteger(value);
    sum += value;
    count++;
  }
  if (!(least < greatest)) return { share: () => 1, ticks: count > 0 ? [least] : [], kind: "" };
  const isSkewed = least >= 0 && sum / count - least < (greatest - least) / 6;
  kind ||= isSkewed ? "log" : "linear";

  let share, middle;
  if (kind === "quantile") {
    const sorted = values.filter((value) => !Number.isNaN(value)).sort();
    share = (/** @type {number} */ value) =>
      value === greatest ? 1 : countBelow(sorted, value) / (count - 1);
    middle = sorted[count >> 1];
  } else {
    // The inverse hyperbolic sine is a logarithm that also takes zero and below.
    const unit = Math.min(1, Math.max(-least, greatest) / 1000);
    /** @type {((value: number) => number)[]} */
    const [bend, unbend] =
      kind === "linear"
        ? [Number, Number]
        : least > greatest / 1e6
          ? [Math.log, Math.exp]
          : [(value) => Math.asinh(value / unit), (value) => Math.sinh(value) * unit];
    const [from, to] = [bend(least), bend(greatest)];
    share = (/** @type {number} */ value) => (bend(value) - from) / (to - from);
    middle = Number(unbend((from + to) / 2).toPrecision(2));
  }
  if (areWhole) middle = Math.round(middle);
  const hasRoom = share(middle) > 0.3 && share(middle) < 0.7;
  return { share, ticks: hasRoom ? [least, middle, greatest] : [least, greatest], kind };
}
