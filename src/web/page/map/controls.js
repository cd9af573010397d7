// The small parts of the page's panels.

import { html, show } from "page/dom.js";

/** @param {[string, number][]} pairs  The few numbers that sum a result up. */
export const figures = (pairs) =>
  pairs.map(([name, value]) =>
    html("div", {}, html("b", {}, show(value)), " ", html("span", {}, name)),
  );

/**
 * @param {string} label
 * @param {string} name
 * @param {[string, string][]} choices  Values and their labels.
 * @param {string} chosen
 * @param {(value: string) => void} onChange
 */
export function menu(label, name, choices, chosen, onChange) {
  const options = choices.map(([value, text]) =>
    html("option", { value, selected: value === chosen }, text),
  );
  const select = html("select", { name, onchange: () => onChange(select.value) }, ...options);
  return html("label", { class: "control" }, html("span", {}, label), select);
}

/**
 * @param {string} label
 * @param {boolean} checked
 * @param {(on: boolean) => void} onChange
 */
export function toggle(label, checked, onChange) {
  const box = html("input", {
    type: "checkbox",
    name: label,
    checked,
    onchange: () => onChange(box.checked),
  });
  return html("label", { class: "toggle" }, box, label);
}

/** @param {[string, number][]} phases  Their names and seconds. */
export function bars(phases) {
  const longest = Math.max(...phases.map(([, seconds]) => seconds));
  const cells = phases.flatMap(([name, seconds]) => [
    html("span", {}, name),
    html("i", { style: `width: ${(100 * seconds) / longest}%` }),
    html("b", {}, `${seconds.toFixed(2)} s`),
  ]);
  return html("div", { class: "bars" }, ...cells);
}
