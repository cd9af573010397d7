// A layer's rows, a page at a time: sorted, searched, filtered and chosen, by mouse or keyboard.

import { html, show } from "page/dom.js";
import { CONDITION_HELP } from "page/map/conditions.js";

/** @typedef {import("page/map/layer.js").Layer} Layer */
/** @typedef {import("page/map/column.js").Column} Column */

const PAGE_ROWS = 50;

/** @param {Column} column */
export const headingOf = ({ name, zone }) => (zone ? `${name} (${zone})` : name);

/** @param {Column} column */
export const cellClass = ({ kind }) => kind === "number" && "number";

export class Table {
  /** The shown rows, in their order. @type {Int32Array} */
  #rows = new Int32Array();
  /** All rows, in the order of one column. @type {{key: string, rows: Int32Array}?} */
  #sorted = null;
  #place = 0;
  /** @type {Set<number>} */
  #chosen = new Set();
  #body = html("tbody", { onkeydown: (/** @type {KeyboardEvent} */ event) => this.#onKey(event) });
  #count = html("span", { class: "count", role: "status" });
  #earlier = html("button", { "aria-label": "Earlier rows", onclick: () => this.#turn(-1) }, "‹");
  #later = html("button", { "aria-label": "Later rows", onclick: () => this.#turn(1) }, "›");

  /**
   * @param {Layer} layer
   * @param {{onFilter: () => void, onSort: () => void, onChoose: (row: number) => void}} handlers
   */
  constructor(layer, handlers) {
    this.layer = layer;
    this.handlers = handlers;
    const { settings } = layer;
    const labels = (layer.style.ends ?? [""]).map((end) => layer.labelColumn(end));
    const isName = (/** @type {Column} */ column) =>
      +(labels.includes(column) && /name/i.test(column.name));
    const columns = layer.columns.toSorted((a, b) => isName(b) - isName(a));
    this.columns = columns;
    this.heads = columns.map((column) =>
      html(
        "th",
        { scope: "col", class: cellClass(column) },
        html("button", { onclick: () => this.#sortBy(column) }, headingOf(column) || "(no name)"),
      ),
    );
    const filters = columns.map(({ name }) => {
      const value = settings.filters.find(([each]) => each === name)?.[1] ?? "";
      const attributes = {
        name: `filter ${name}`,
        "aria-label": `Filter ${name}`,
        title: CONDITION_HELP,
        placeholder: "filter",
        value,
      };
      return this.#field(attributes, (condition) => {
        settings.filters = settings.filters.filter(([each]) => each !== name);
        if (condition) settings.filters.push([name, condition]);
      });
    });
    const search = this.#field(
      {
        name: "search",
        type: "search",
        "aria-label": "Search all columns",
        placeholder: "Search",
        value: settings.search,
      },
      (text) => (settings.search = text),
    );
    this.tools = html(
      "div",
      { class: "table-tools" },
      search,
      this.#count,
      this.#earlier,
      this.#later,
    );
    this.element = html(
      "div",
      { class: "rows" },
      html(
        "table",
        { role: "grid", "aria-label": layer.title },
        html(
          "thead",
          {},
          html("tr", {}, ...this.heads),
          html("tr", {}, ...filters.map((field) => html("td", {}, field))),
        ),
        this.#body,
      ),
    );
  }

  /** Call it when the shown rows have changed. */
  update() {
    const { layer } = this;
    const { sort, descending } = layer.settings;
    const column = layer.column(sort);
    const key = `${descending} ${sort}`;
    if (column && this.#sorted?.key !== key) {
      const sign = descending ? -1 : 1;
      // Rows without a value come last, either way.
      const keys = column
        .sortKeys()
        .map((value) => (Number.isNaN(value) ? Infinity : sign * value));
      this.#sorted = {
        key,
        rows: Int32Array.from(keys.keys()).sort((a, b) => keys[a] - keys[b] || a - b),
      };
    }
    this.#rows =
      column && this.#sorted
        ? this.#sorted.rows.filter((row) => layer.shown[row])
        : layer.shownRows();
    for (const [i, head] of this.heads.entries()) {
      head.ariaSort = this.columns[i] === column ? (descending ? "descending" : "ascending") : null;
    }
    this.#place = 0;
    this.#draw();
  }

  /**
   * Marks the rows, and turns to the first if it is shown.
   * @param {number[]} rows
   */
  mark(rows) {
    const hadFocus = this.#body.contains(document.activeElement);
    const place = this.#rows.indexOf(rows[0]);
    this.#chosen = new Set(rows);
    if (place >= 0) this.#place = place;
    this.#draw();
    if (hadFocus) this.#current()?.focus();
    else if (place >= 0)
      this.element.scrollTop = (this.#current()?.offsetTop ?? 0) - this.element.clientHeight / 2;
  }

  /**
   * @param {Row} attributes
   * @param {(text: string) => void} store
   */
  #field(attributes, store) {
    let waiting = 0;
    const apply = () => {
      clearTimeout(waiting);
      store(input.value.trim());
      this.handlers.onFilter();
    };
    const oninput = () => {
      clearTimeout(waiting);
      waiting = setTimeout(apply, 200);
    };
    const onkeydown = (/** @type {KeyboardEvent} */ { key }) => key === "Enter" && apply();
    const input = html("input", {
      ...attributes,
      size: 4,
      autocomplete: "off",
      oninput,
      onkeydown,
    });
    return input;
  }

  /** @param {Column} column */
  #sortBy({ name }) {
    const { settings } = this.layer;
    settings.descending = settings.sort === name && !settings.descending;
    settings.sort = name;
    this.update();
    this.handlers.onSort();
  }

  /** @param {number} pages */
  #turn(pages) {
    this.#place = (Math.floor(this.#place / PAGE_ROWS) + pages) * PAGE_ROWS;
    this.#draw();
    this.element.scrollTop = 0;
  }

  #current() {
    return this.#body.rows[this.#place % PAGE_ROWS];
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const last = this.#rows.length - 1;
    /** @type {Record<string, number>} */
    const steps = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: PAGE_ROWS,
      PageUp: -PAGE_ROWS,
      Home: -last,
      End: last,
    };
    if (event.key === "Enter" || event.key === " ") {
      this.handlers.onChoose(this.#rows[this.#place]);
    } else if (event.key in steps) {
      this.#place = Math.min(Math.max(this.#place + steps[event.key], 0), last);
      this.#draw();
      this.#current()?.focus();
    } else {
      return;
    }
    event.preventDefault();
  }

  #draw() {
    const { layer } = this;
    const count = this.#rows.length;
    const first = this.#place - (this.#place % PAGE_ROWS);
    const page = [...this.#rows.subarray(first, first + PAGE_ROWS)];
    const lines = page.map((row, i) =>
      html(
        "tr",
        {
          tabindex: first + i === this.#place ? 0 : -1,
          "aria-selected": String(this.#chosen.has(row)),
          onclick: () => this.handlers.onChoose(row),
        },
        ...this.columns.map((column) => html("td", { class: cellClass(column) }, column.text(row))),
      ),
    );
    this.#body.replaceChildren(...lines);
    const range =
      count > 0 ? `${show(first + 1)}–${show(first + page.length)} of ${show(count)}` : "No rows";
    this.#count.textContent =
      count < layer.rows ? `${range}, filtered from ${show(layer.rows)}` : range;
    this.#earlier.disabled = first === 0;
    this.#later.disabled = first + PAGE_ROWS >= count;
  }
}
