// The panel beside the map: a tab for each layer's table, and one for the charts.

import { html } from "page/dom.js";
import { Charts } from "page/map/charts.js";
import { menu } from "page/map/controls.js";
import { Table } from "page/map/table.js";

/** @typedef {import("page/map/layer.js").Layer} Layer */

const CHARTS = "charts";

export class Sheet {
  /** @type {Map<Layer, Table>} */
  #tables = new Map();
  /** @type {import("page/map/ties.js").Selection?} */
  #selection = null;
  #tools = html("div");
  #content = html("div", { class: "content" });

  /**
   * @param {Layer[]} layers
   * @param {PageState} state
   * @param {{onFilter: () => void, onChange: () => void, onChoose: (layer: Layer, row: number) => void, charts: () => Charts}} handlers
   */
  constructor(layers, state, handlers) {
    this.layers = layers;
    this.state = state;
    this.handlers = handlers;
    const tabs = layers.map(({ packed, title }) => [packed.id, title]);
    if (Charts.suit(layers)) tabs.unshift([CHARTS, CHARTS]);
    if (!tabs.some(([id]) => id === state.tab)) state.tab = tabs[0]?.[0];
    this.buttons = tabs.map(([id, title]) =>
      html("button", { value: id, onclick: () => this.#turnTo(id) }, title),
    );
    const bar = html(
      "div",
      { class: "bar" },
      html("nav", { "aria-label": "Tables" }, ...this.buttons),
      this.#tools,
    );
    this.element = html("div", { class: "sheet" }, bar, this.#content);
  }

  /** Call it when the shown rows have changed. */
  update() {
    const { state, handlers } = this;
    for (const button of this.buttons) button.ariaPressed = String(button.value === state.tab);
    const layer = this.layers.find(({ packed }) => packed.id === state.tab);
    if (!layer) return this.#showCharts();
    const table =
      this.#tables.get(layer) ??
      new Table(layer, {
        onFilter: handlers.onFilter,
        onSort: handlers.onChange,
        onChoose: (row) => handlers.onChoose(layer, row),
      });
    this.#tables.set(layer, table);
    if (!table.element.isConnected) {
      this.#tools.replaceChildren(table.tools);
      this.#content.replaceChildren(table.element);
    }
    table.update();
    this.#mark();
  }

  /**
   * @param {import("page/map/ties.js").Selection?} selection
   * @param {boolean} turns  To the chosen row's table.
   */
  select(selection, turns) {
    this.#selection = selection;
    const id = selection?.layer.packed.id;
    if (turns && id && id !== this.state.tab) this.#turnTo(id);
    else this.#mark();
  }

  #mark() {
    for (const [layer, table] of this.#tables) {
      if (table.element.isConnected)
        table.mark(layer === this.#selection?.layer ? this.#selection.parts : []);
    }
  }

  /** @param {string} id */
  #turnTo(id) {
    this.state.tab = id;
    this.update();
    this.handlers.onChange();
  }

  #showCharts() {
    if (this.state.tab !== CHARTS) return;
    const charts = this.handlers.charts();
    const onChange = (/** @type {string} */ measure) => {
      this.state.measure = measure;
      this.handlers.onFilter();
    };
    if (!this.#tools.querySelector("[name=measure]")) {
      const choices = charts.measures.map((name) => /** @type {[string, string]} */ ([name, name]));
      this.#tools.replaceChildren(
        choices.length > 0
          ? menu("Count", "measure", choices, this.state.measure ?? "", onChange)
          : "",
      );
    }
    this.#content.replaceChildren(
      html(
        "div",
        { class: "charts", tabindex: 0, role: "group", "aria-label": "Charts" },
        charts.key(),
        ...charts.all(),
      ),
    );
  }
}
