// The one time axis of all layers: the calendar, the clock of a day, or periods that have only names.

/** @typedef {import("page/map/layer.js").Layer} Layer */
/** @typedef {import("page/map/column.js").Column} Column */

const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
const STEPS = [
  ...[1, 5, 15, 30].map((count) => count * SECOND),
  ...[1, 5, 15, 30].map((count) => count * MINUTE),
  ...[1, 3, 6].map((count) => count * HOUR),
  ...[1, 7].map((count) => count * DAY),
];
const MOST_STEPS = 300;
/** Times that are plain numbers count seconds since 1970 only if that puts them in these years. */
const EPOCH_TIMES = [Date.UTC(1975), Date.UTC(2200)];
const SPANS = [
  ["start_time", "end_time"],
  ["enter_time", "leave_time"],
  ["t_first", "t_last"],
  ["t_first_a", "t_last_a"],
  ["startDate", "endDate"],
  ["first_start_time"],
  ["period"],
  ["date"],
  ["time"],
  ["t"],
];
/** Jobs write these in the zone of their --timezone. */
const LOCAL = ["period", "date", "slice", "startDate", "endDate"];

/**
 * @typedef {object} TimeAxis
 * @property {number[]} edges  Of its steps.
 * @property {(first: number, end: number) => string} label  Of the steps from `first` to before `end`.
 */

/**
 * The columns of a row's start and, if it has one, its end.
 * @param {Layer} layer
 */
export function timeColumns(layer) {
  const names = [[layer.packed.time_column], ...SPANS].find((span) => layer.has(...span));
  const span = SPANS.find((each) => each[0] === names?.[0] && layer.has(...each)) ?? names;
  const columns = span?.flatMap((name) => layer.column(name) ?? []);
  if (columns && (columns[0].kind !== "text" || columns[0].name === "period")) return columns;
  return layer.columns.filter(({ kind }) => kind === "time").slice(0, 1);
}

/** @param {string} text  With an offset such as +05:30, or without one for UTC. */
function offsetIn(text) {
  const [, sign, hours = 0, minutes = 0] = text.match(/([-+])(\d\d?):?(\d\d)?/) ?? [];
  return (sign === "-" ? -1 : 1) * (+hours * HOUR + +minutes * MINUTE);
}

/**
 * Turns an instant into the clock time of the zone, counted as if that were UTC.
 * @param {string} timeZone
 */
function clockOf(timeZone) {
  if (!/[a-y]/i.test(timeZone) || /^utc$/i.test(timeZone)) {
    const offset = offsetIn(timeZone);
    return (/** @type {number} */ time) => time + offset;
  }
  const format = new Intl.DateTimeFormat("en", {
    timeZone: timeZone.replace(/^posix\//, ""),
    timeZoneName: "longOffset",
  });
  /** @type {Map<number, number>} */
  const offsets = new Map();
  return (/** @type {number} */ time) => {
    if (Number.isNaN(time)) return time;
    const quarter = Math.floor(time / (15 * MINUTE));
    if (!offsets.has(quarter)) offsets.set(quarter, offsetIn(format.format(time)));
    return time + (offsets.get(quarter) ?? 0);
  };
}

/** @param {number} time */
const iso = (time) => new Date(time).toISOString();

/**
 * Gives the end of a month, a day or an hour, if the column's values are such.
 * @param {Column} column
 * @returns {((start: number) => number) | undefined}
 */
function periodOf({ kind, example }) {
  if (kind !== "time") return undefined;
  if (example.length === 7)
    return (start) => new Date(start).setUTCMonth(new Date(start).getUTCMonth() + 1);
  if (example.length === 10) return (start) => start + DAY;
  return example.length === 13 ? (start) => start + HOUR : undefined;
}

/**
 * @param {Layer[]} layers
 * @param {string} zone
 * @param {string} sliceOption
 * @returns {TimeAxis}
 */
function axisOfDay(layers, zone, sliceOption) {
  const clock = clockOf(zone);
  const [, count, unit] = sliceOption.match(/^([\d.]+) ?(h|m|s|$)/) ?? [];
  let step = Math.round(+count * ({ h: HOUR, m: MINUTE }[unit] ?? SECOND)) || DAY;
  /** @type {(a: number, b: number) => number} */
  const divisor = (a, b) => (b > 0 ? divisor(b, a % b) : a);
  for (const layer of layers) {
    const [slice, [first]] = [layer.column("slice"), timeColumns(layer)];
    let start;
    if (slice) {
      const { codes, values } = slice.categories;
      const starts = values.map((text) => Date.parse(`1970-01-01T${text}Z`));
      step = starts.reduce(divisor, step);
      start = Float64Array.from(codes, (code) => starts[code]);
    } else if (first?.kind === "time") {
      start = first.numbers.map((time) => (((first.zone ? time : clock(time)) % DAY) + DAY) % DAY);
    }
    if (start) layer.times = { start, end: start };
  }
  const edges = Array.from({ length: Math.ceil(DAY / step) + 1 }, (_, i) =>
    Math.min(i * step, DAY),
  );
  const spelt = (/** @type {number} */ i) =>
    edges[i] < DAY ? iso(edges[i]).slice(11, 16) : "24:00";
  return { edges, label: (first, end) => `Leaving ${spelt(first)} to ${spelt(end)} ${zone}` };
}

/**
 * @param {Layer[]} layers  Those with such periods.
 * @returns {TimeAxis}
 */
function axisOfNames(layers) {
  const columns = layers.map((layer) => timeColumns(layer)[0]);
  const names = [...new Set(columns.flatMap((column) => column.categories.values))]
    .filter(Boolean)
    .sort(new Intl.Collator("en", { numeric: true }).compare);
  const places = new Map(names.map((name, place) => [name, place]));
  for (const [i, { codes, values }] of columns.map((column) => column.categories).entries()) {
    const start = Float64Array.from(codes, (code) => places.get(values[code]) ?? NaN);
    layers[i].times = { start, end: start };
  }
  return {
    edges: [...names.keys(), names.length],
    label: (first, end) => `Period ${[...new Set([names[first], names[end - 1]])].join(" to ")}`,
  };
}

/**
 * @param {Layer[]} layers  Those with times.
 * @param {string} zone
 * @returns {TimeAxis}
 */
function axisOfCalendar(layers, zone) {
  const firsts = layers.map((layer) => timeColumns(layer)[0]);
  const shownZone = firsts.find((column) => column.zone)?.zone ?? "UTC";
  const clock = clockOf(shownZone === zone ? zone : "UTC");
  const timesIn = (/** @type {Column} */ { kind, zone: own, numbers }) =>
    kind === "number"
      ? numbers.map((seconds) => seconds * SECOND)
      : own
        ? numbers
        : numbers.map(clock);
  /** @type {Set<number>} */
  const periodEdges = new Set();
  let [least, greatest] = [Infinity, -Infinity];
  for (const layer of layers) {
    const [first, second] = timeColumns(layer);
    const endOf = periodOf(first);
    const one = timesIn(first);
    const other = second ? timesIn(second) : endOf ? one.map(endOf) : one;
    // A leg between visits has its times the other way round.
    const start = one.map((time, row) => (other[row] < time ? other[row] : time));
    const end = one.map((time, row) => (other[row] > time ? other[row] : time));
    layer.times = { start, end };
    for (let row = 0; row < layer.rows; row++) {
      if (Number.isNaN(start[row])) continue;
      least = Math.min(least, start[row]);
      greatest = Math.max(greatest, end[row] > start[row] ? end[row] : end[row] + 1);
      if (endOf) periodEdges.add(start[row]).add(end[row]);
    }
  }
  // Other rows may reach beyond the periods.
  const grain = [...periodEdges].every((edge) => edge % DAY === 0) ? DAY : HOUR;
  periodEdges.add(grain * Math.floor(least / grain)).add(grain * Math.ceil(greatest / grain));
  let edges = [...periodEdges].sort((a, b) => a - b);
  if (!firsts.some(periodOf)) {
    const step =
      STEPS.find((each) => (greatest - least) / each <= MOST_STEPS) ??
      DAY * Math.ceil((greatest - least) / DAY / MOST_STEPS);
    const first = Math.floor(least / step);
    edges = Array.from(
      { length: Math.ceil(greatest / step) - first + 1 },
      (_, i) => (first + i) * step,
    );
  }
  if (
    firsts.every(({ kind }) => kind === "number") &&
    (least < EPOCH_TIMES[0] || greatest > EPOCH_TIMES[1])
  ) {
    return {
      edges,
      label: (first, end) => `${firsts[0].name} ${edges[first] / SECOND} to ${edges[end] / SECOND}`,
    };
  }
  const areDays = edges.every((edge) => edge % DAY === 0);
  const digits = areDays ? 10 : edges.every((edge) => edge % MINUTE === 0) ? 16 : 19;
  const spelt = (/** @type {number} */ time) => iso(time).slice(0, digits).replace("T", " ");
  /** @type {TimeAxis["label"]} */
  function label(first, end) {
    const [from, to] = [spelt(edges[first]), spelt(edges[end] - (areDays ? DAY : 0))];
    const rest = !areDays && from.slice(0, 10) === to.slice(0, 10) ? to.slice(11) : to;
    return `${from === to ? from : `${from} to ${rest}`} (${shownZone})`;
  }
  return { edges, label };
}

/**
 * Gives the layers their `times`. Null if there is nothing to choose.
 * @param {Layer[]} layers
 * @param {RunReport?} report
 */
export function makeTimeAxis(layers, report) {
  const zone = report?.options.timezone?.at(-1) ?? "UTC";
  for (const column of layers.flatMap((layer) => layer.columns)) {
    const isLocal = LOCAL.includes(column.name) && (column.zone || column.name === "slice");
    if (isLocal) column.zone = report ? zone : "zone not stated";
  }
  const timed = layers.filter((layer) => timeColumns(layer)[0]?.example);
  const named = timed.filter((layer) => {
    const [{ name, kind }] = timeColumns(layer);
    return name === "period" && kind !== "time";
  });
  let axis = null;
  if (layers.some((layer) => layer.rows > 0 && layer.has("slice", "origin_cell"))) {
    axis = axisOfDay(layers, zone, report?.options.slice?.at(-1) ?? "");
  } else if (named.length > 0) {
    axis = axisOfNames(named);
  } else if (timed.length > 0) {
    axis = axisOfCalendar(timed, zone);
  }
  return axis && axis.edges.length > 2 ? axis : null;
}

/**
 * Whether a row meets the span from `from` to before `to`.
 * @param {NonNullable<Layer["times"]>} times
 * @param {number} from
 * @param {number} to
 */
export const meets =
  ({ start, end }, from, to) =>
  (/** @type {number} */ row) =>
    start[row] < to && (end[row] > from || start[row] >= from);
