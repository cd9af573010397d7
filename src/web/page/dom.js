// Builds elements. Text only ever becomes a text node, so a user's data is never read as markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @param {Element} node
 * @param {Record<string, any>} attributes  Functions are event listeners: `{ onclick }`.
 * @param {Child[]} children
 */
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice(2), value);
    else if (value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  for (const child of children) if (child) node.append(child);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, any>} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  fill(node, attributes, children);
  return node;
}

/**
 * @param {string} tag
 * @param {Record<string, any>} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  fill(node, attributes, children);
  return node;
}

/** @param {string | number} value */
export function show(value) {
  if (typeof value !== "number") return value;
  const whole = Number.isInteger(value) || Math.abs(value) >= 1000;
  return value.toLocaleString(
    "en-US",
    whole ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 4 },
  );
}

/** @param {number} bytes */
export function showSize(bytes) {
  const power = Math.min(Math.floor(Math.log2(bytes || 1) / 10), 4);
  const amount = power === 0 ? bytes : Number((bytes / 1024 ** power).toPrecision(3));
  return `${show(amount)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

/** @param {string} name  In snake case. */
export const spaced = (name) => name.replaceAll("_", " ");

/** @param {string} path */
export const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);

/** @param {[string, string | number][]} pairs */
export function pairList(pairs) {
  const items = pairs.flatMap(([name, value]) => [
    html("dt", {}, name),
    html("dd", {}, show(value)),
  ]);
  return html("dl", {}, ...items);
}

const tooltip = html("div", { class: "tooltip", role: "tooltip", hidden: true });

/**
 * Shows a tooltip beside a point of the window, or hides it.
 * @param {Tip | null | undefined} tip
 */
export function showTip(tip, x = 0, y = 0) {
  tooltip.hidden = !tip;
  if (!tip) return;
  const [heading, ...pairs] = tip;
  tooltip.replaceChildren(html("strong", {}, heading), pairList(pairs));
  document.body.append(tooltip);
  tooltip.style.left = `${Math.min(x + 14, innerWidth - tooltip.offsetWidth - 8)}px`;
  tooltip.style.top = `${Math.min(y + 14, innerHeight - tooltip.offsetHeight - 8)}px`;
}
