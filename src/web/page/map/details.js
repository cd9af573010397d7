// The chosen row: all its columns, and the rows that belong to it.

import { html, pairList, show } from "page/dom.js";
import { fieldsOf, mergedFields } from "page/map/merging.js";
import { cellClass, headingOf } from "page/map/table.js";

/** @typedef {import("page/map/layer.js").Layer} Layer */
/** @typedef {import("page/map/ties.js").Selection} Selection */

const ROWS_AT_A_TIME = 100;

/**
 * The names come first. What all the rows share, since it made them a list, is left out.
 * @param {Selection["lists"][number]} list
 */
function columnsOf({ layer, key }) {
  const tie = layer.style.ties?.[key] ?? "";
  const isShared = (/** @type {string} */ name) =>
    name === tie ||
    (key === "cluster" && name.startsWith("rep_")) ||
    (layer.style.isPairs && name.startsWith(`${tie}_`));
  const columns = layer.columns.filter(({ name }) => !isShared(name));
  const label = layer.labelColumn(
    layer.style.isPairs ? (key === "source" ? "target" : "source") : "",
  );
  const isLast = (/** @type {{name: string}} */ { name }) =>
    name === "matrix" || (layer.style.isPairs && /^(source|target)$/.test(name));
  return columns.sort(
    (a, b) => +(b === label) - +(a === label) || +Boolean(isLast(a)) - +Boolean(isLast(b)),
  );
}

/**
 * @param {Selection["lists"][number]} list
 * @param {(layer: Layer, row: number) => void} onChoose
 */
function listOf(list, onChoose) {
  const { layer, rows, key } = list;
  const subject = key.split(" ")[0];
  const title =
    key === "cluster"
      ? "Members"
      : layer.style.isPairs
        ? "Partners"
        : `${layer.title} of this ${subject}`;
  const partial =
    layer.isCut &&
    html("p", { class: "hint" }, `The page lacks some ${layer.title}, so there may be more.`);
  if (rows.length === 0)
    return html(
      "section",
      {},
      html("p", { class: "none" }, `No ${layer.title} for this ${subject}.`),
      partial,
    );
  const columns = columnsOf(list);
  const body = html("tbody");
  const more = html("button", { onclick: addRows });
  function addRows() {
    for (const row of rows.slice(body.rows.length, body.rows.length + ROWS_AT_A_TIME)) {
      const [first, ...others] = columns.map((column) => column.text(row));
      const name = html(
        "button",
        { class: "link", onclick: () => onChoose(layer, row) },
        first || "(no name)",
      );
      const cells = others.map((text, i) => html("td", { class: cellClass(columns[i + 1]) }, text));
      body.append(html("tr", {}, html("td", {}, name), ...cells));
    }
    more.hidden = body.rows.length === rows.length;
    more.textContent = `List more of the other ${show(rows.length - body.rows.length)}`;
  }
  addRows();
  const heads = columns.map((column) =>
    html("th", { scope: "col", class: cellClass(column) }, headingOf(column)),
  );
  return html(
    "section",
    { "data-layer": layer.name },
    html("h3", {}, `${title}: ${show(rows.length)}`),
    partial,
    html(
      "div",
      { class: "list" },
      html("table", {}, html("thead", {}, html("tr", {}, ...heads)), body),
    ),
    more,
  );
}

/**
 * @param {Selection} selection
 * @param {Node?} chart
 * @param {{onChoose: (layer: Layer, row: number) => void, onClose: () => void}} handlers
 */
export function detailsOf({ layer, row, parts, lists }, chart, { onChoose, onClose }) {
  const fields = pairList(fieldsOf(layer, row));
  const merged = mergedFields(layer, layer.fellowsOf(row));
  const isFolded = merged.length > 1 || (fields.children.length > 12 && lists.length > 0);
  return [
    html(
      "header",
      {},
      html("h2", {}, layer.label(row)),
      html("button", { "aria-label": "Close", onclick: onClose }, "×"),
    ),
    html(
      "p",
      { class: "hint" },
      parts.length > 1
        ? `One of ${show(parts.length)} rows of ${layer.title} with this id, which are all lit`
        : `A row of ${layer.title}`,
    ),
    merged.length > 1 ? pairList(merged) : "",
    isFolded ? html("details", {}, html("summary", {}, "The row's columns"), fields) : fields,
    chart ?? "",
    ...lists
      .toSorted((a, b) => a.rows.length - b.rows.length)
      .map((list) => listOf(list, onChoose)),
  ];
}
