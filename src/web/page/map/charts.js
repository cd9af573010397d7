// A chart over time for each zone, of a layer whose style has series.

import { html, show, showTip, svg } from "page/dom.js";
import { css } from "page/map/colours.js";
import { timeColumns } from "page/map/time_axis.js";

/** @typedef {import("page/map/layer.js").Layer} Layer */
/** @typedef {import("page/map/colours.js").Theme} Theme */

const DAY_MS = 86_400_000;
const MOST_CHARTS = 48;
const [WIDTH, HEIGHT, LEFT, TOP, BOTTOM] = [340, 150, 50, 14, 128];

/** @param {number} time */
const dateOf = (time) => new Date(time).toISOString().slice(0, 10);

/**
 * The shown rows of each zone.
 * @param {Layer | undefined} layer
 */
function byZone(layer) {
  /** @type {Map<string, number[]>} */
  const zones = new Map();
  const names = layer?.column(layer.style.ties?.zone);
  for (const row of (names && layer?.shownRows()) ?? []) {
    const name = names?.text(row) ?? "";
    if (!zones.get(name)?.push(row)) zones.set(name, [row]);
  }
  return zones;
}

export class Charts {
  /**
   * @param {Layer[]} layers
   * @param {string | undefined} measure  The name of a set of series.
   * @param {Theme} theme
   */
  constructor(layers, measure, theme) {
    const days = layers.find(({ style }) => style.series);
    const marks = layers.find(({ style }) => style.marksCharts);
    const sets = Object.entries(days?.style.series ?? {});
    this.marks = marks;
    this.measures = sets.map(([name]) => name);
    this.series = ((sets.find(([name]) => name === measure) ?? sets[0])?.[1] ?? []).flatMap(
      (name) => days?.column(name) ?? [],
    );
    this.colours = [theme.categories[1], theme.categories[0], theme.categories[3]];
    this.dates = days && timeColumns(days)[0];
    this.spans = marks ? timeColumns(marks) : [];
    this.daysOf = byZone(days);
    this.marksOf = byZone(marks);
    this.first = Infinity;
    this.last = -Infinity;
    for (const row of days?.shownRows() ?? [])
      this.#cover(this.#dayOf(row), this.#dayOf(row) + DAY_MS);
    for (const row of marks?.shownRows() ?? [])
      this.#cover(this.spans[0].numbers[row], this.spans[1].numbers[row]);
  }

  /** @param {Layer[]} layers */
  static suit(layers) {
    return layers.some(({ style, rows }) => rows > 0 && (style.series || style.marksCharts));
  }

  key() {
    const labels = [...this.series.map(({ name }) => name), this.marks?.title];
    const colours = this.series.length > 0 ? this.colours : this.colours.slice(2);
    const keys = labels.map(
      (label, i) =>
        label &&
        html(
          "span",
          { class: "key" },
          html("i", { style: `background: ${css(colours[i])}` }),
          label,
        ),
    );
    return html(
      "div",
      { class: "keys" },
      ...keys,
      html("span", { class: "hint" }, `Days in ${(this.dates ?? this.spans[0])?.zone}`),
    );
  }

  /** The busiest zones first. */
  all() {
    /** @type {Map<string, number>} */
    const volumes = new Map();
    for (const zone of this.marksOf.keys()) volumes.set(zone, 0);
    for (const [zone, rows] of this.daysOf) {
      volumes.set(
        zone,
        rows.reduce(
          (sum, row) => this.series.reduce((all, { numbers }) => all + numbers[row], sum),
          0,
        ),
      );
    }
    const zones = [...volumes].sort((a, b) => b[1] - a[1]).map(([zone]) => zone);
    const cut = `These are the ${MOST_CHARTS} busiest of ${show(zones.length)} zones. Choose any row for its zone's chart.`;
    return [
      zones.length > MOST_CHARTS ? html("p", { class: "note" }, cut) : "",
      zones.length === 0 ? html("p", { class: "none" }, "No row passes the filters.") : "",
      ...zones.slice(0, MOST_CHARTS).flatMap((zone) => this.of(zone) ?? []),
    ];
  }

  /**
   * Null if the zone has no shown row.
   * @param {string} zone
   */
  of(zone) {
    const [days, marks] = [this.daysOf.get(zone) ?? [], this.marksOf.get(zone) ?? []];
    if (days.length + marks.length === 0) return null;
    const { first, last, spans } = this;
    const most = days.reduce(
      (top, row) => Math.max(top, ...this.series.map(({ numbers }) => numbers[row])),
      1,
    );
    const x = (/** @type {number} */ time) =>
      LEFT + ((WIDTH - LEFT) * (time - first)) / (last - first);
    const steps = this.series.map(({ numbers }, i) => {
      const moves = days.map((row, place) => {
        const [start, y] = [this.#dayOf(row), BOTTOM - ((BOTTOM - TOP) * numbers[row]) / most];
        const falls = this.#dayOf(days[place + 1]) !== start + DAY_MS;
        return `H${x(start)}V${y}H${x(start + DAY_MS)}${falls ? `V${BOTTOM}` : ""}`;
      });
      const colour = css(this.colours[i]);
      return svg("path", {
        class: "steps",
        d: `M${LEFT},${BOTTOM}${moves.join("")}`,
        stroke: colour,
        fill: colour,
      });
    });
    const bands = marks.map((row) => {
      const left = x(spans[0].numbers[row]);
      return `M${left},4H${Math.max(x(spans[1].numbers[row]), left + 1)}V${BOTTOM}H${left}Z`;
    });
    /** @type {(text: string, x: number, y: number, anchor: string) => Node} */
    const label = (text, x, y, anchor) => svg("text", { x, y, "text-anchor": anchor }, text);
    const onmousemove = (/** @type {MouseEvent} */ { clientX, clientY }) => {
      const box = plot.getBoundingClientRect();
      const share = (((clientX - box.left) * WIDTH) / box.width - LEFT) / (WIDTH - LEFT);
      const time = first + Math.min(Math.max(share, 0), 0.9999) * (last - first);
      showTip(this.#tip(zone, Math.floor(time / DAY_MS) * DAY_MS), clientX, clientY);
    };
    const plot = svg(
      "svg",
      {
        viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
        role: "img",
        "aria-label": `${zone} by day`,
        onmousemove,
        onmouseleave: () => showTip(null),
      },
      svg("path", { class: "axis", d: `M${LEFT},${TOP}H${WIDTH}M${LEFT},${BOTTOM}H${WIDTH}` }),
      svg("path", { class: "bands", d: bands.join(""), fill: css(this.colours[2]) }),
      ...steps,
      days.length > 0 && label(show(most), LEFT - 6, TOP + 4, "end"),
      label("0", LEFT - 6, BOTTOM + 4, "end"),
      label(dateOf(first), LEFT, HEIGHT - 4, "start"),
      label(dateOf(last - 1), WIDTH, HEIGHT - 4, "end"),
    );
    const count =
      marks.length > 0 && html("span", {}, `${this.marks?.title}: ${show(marks.length)}`);
    return html("figure", {}, html("figcaption", {}, html("b", {}, zone), count), plot);
  }

  /** @param {number} row */
  #dayOf(row) {
    return this.dates?.numbers[row] ?? NaN;
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  #cover(from, to) {
    if (from < this.first) this.first = from;
    if (to > this.last) this.last = to;
  }

  /**
   * @param {string} zone
   * @param {number} day
   * @returns {Tip}
   */
  #tip(zone, day) {
    const [start, end] = this.spans;
    const row = this.daysOf.get(zone)?.find((each) => this.#dayOf(each) === day);
    const difference = this.marks?.column(this.marks.style.colour);
    /** @type {[string, string][]} */
    const values =
      row === undefined ? [] : this.series.map((column) => [column.name, column.text(row)]);
    /** @type {[string, string][]} */
    const marked = (this.marksOf.get(zone) ?? [])
      .filter((each) => start.numbers[each] < day + DAY_MS && end.numbers[each] > day)
      .map((each) => [
        `${start.text(each)} to ${end.text(each)}`,
        `${difference?.name} ${difference?.text(each)}`,
      ]);
    return [`${zone}, ${dateOf(day)}`, ...values, ...marked];
  }
}
