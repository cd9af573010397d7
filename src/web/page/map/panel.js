// The side panel: the layers' switches and styles, and how the run went.

import { html, pairList, show, spaced } from "page/dom.js";
import { bars, menu, toggle } from "page/map/controls.js";

/** @typedef {import("page/map/layer.js").Layer} Layer */

/**
 * @param {Layer} layer
 * @param {Node | false} extra
 * @param {() => void} onChange
 */
export function layerControls(layer, extra, onChange) {
  const { settings, columns, title, shapes } = layer;
  /** @type {(label: string, key: "colour" | "scale" | "size", choices: [string, string][]) => HTMLElement} */
  const choice = (label, key, choices) =>
    menu(label, `${title} ${key}`, choices, settings[key], (value) => {
      settings[key] = value;
      update();
    });
  /** @type {(some: typeof columns) => [string, string][]} */
  const named = (some) => some.map(({ name }) => [name, name]);
  const scale = choice("Scale", "scale", [
    ["", "To suit the values"],
    ["linear", "Linear"],
    ["log", "Logarithmic"],
    ["quantile", "Quantiles"],
  ]);
  const hasSize = (shapes?.points.length ?? 0) + (shapes?.lines.length ?? 0) > 0;
  const styles = html(
    "div",
    {},
    choice("Colour", "colour", [["", "One colour"], ...named(columns)]),
    scale,
    hasSize &&
      choice("Size", "size", [
        ["", "One size"],
        ...named(columns.filter(({ isMeasure }) => isMeasure)),
      ]),
    extra,
  );
  function showWhatApplies() {
    const column = layer.column(settings.colour);
    styles.hidden = !settings.on;
    scale.hidden = !column?.isMeasure || column.kind === "time";
  }
  function update() {
    showWhatApplies();
    onChange();
  }
  showWhatApplies();
  const power = toggle(title, settings.on, (on) => {
    settings.on = on;
    update();
  });
  return html("div", { class: "layer", role: "group", "aria-label": title }, power, styles);
}

/**
 * @param {string} title
 * @param {Node} content
 */
const folded = (title, content) => html("details", {}, html("summary", {}, title), content);

/** @param {RunReport} report */
export function aboutRun({ ranks, wall_s, phases, options, counts, facts }) {
  return html(
    "section",
    {},
    html("h2", {}, "The run"),
    folded(
      `${wall_s.toFixed(2)} s on ${show(ranks)} ${ranks === 1 ? "rank" : "ranks"}`,
      bars(phases.map((phase) => [phase.name, phase.wall_s.greatest])),
    ),
    folded(
      "Parameters",
      pairList(Object.entries(options).map(([name, values]) => [name, values.join(", ")])),
    ),
    folded(
      "Counts and findings",
      pairList(
        Object.entries({ ...counts, ...facts }).map(([name, value]) => [spaced(name), value]),
      ),
    ),
  );
}
