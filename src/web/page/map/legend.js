// The legend, in the page and in a picture of the map.

import { html } from "page/dom.js";
import { css } from "page/map/colours.js";

/** @param {Legend} legend */
export function legendElement({ title, source, ramp, keys, remarks }) {
  const swatch = (/** @type {Colour} */ colour) =>
    html("i", { style: `background: ${css(colour)}` });
  const tick = (/** @type {[number, string]} */ [share, label]) =>
    html("span", { style: `left: ${100 * share}%; translate: ${-100 * share}%` }, label);
  return html(
    "div",
    { class: "entry" },
    title && html("strong", {}, title),
    ramp &&
      html("div", {
        class: "ramp",
        style: `background: linear-gradient(90deg, ${ramp.colours.map(css)})`,
      }),
    ramp && html("div", { class: "ticks" }, ...ramp.ticks.map(tick)),
    ...keys.map(([label, colour]) =>
      html("div", { class: "key" }, swatch(colour), html("span", {}, label)),
    ),
    ...[...remarks, source].filter(Boolean).map((text) => html("div", { class: "hint" }, text)),
  );
}

/**
 * Draws it downwards from the pen's origin, and moves that to below it.
 * @param {CanvasRenderingContext2D} pen
 * @param {Legend} legend
 * @param {number} width
 * @param {import("page/map/colours.js").Theme} theme
 */
export function drawLegend(pen, { title, source, ramp, keys, remarks }, width, theme) {
  if (title) writeLines(pen, title, width, theme.text, "600 12px");
  if (ramp) {
    const gradient = pen.createLinearGradient(0, 0, width, 0);
    ramp.colours.forEach((colour, i) =>
      gradient.addColorStop(i / (ramp.colours.length - 1), css(colour)),
    );
    pen.fillStyle = gradient;
    pen.fillRect(0, 2, width, 9);
    pen.font = fontOf("11px");
    pen.fillStyle = theme.text;
    for (const [share, label] of ramp.ticks) {
      pen.fillText(label, share * (width - pen.measureText(label).width), 15);
    }
    pen.translate(0, 31);
  }
  for (const [label, colour] of keys) {
    pen.fillStyle = css(colour);
    pen.fillRect(0, 1, 10, 10);
    pen.translate(16, 0);
    writeLines(pen, label.slice(0, 60), width - 16, theme.text, "11px");
    pen.translate(-16, 0);
  }
  for (const text of [...remarks, source]) writeLines(pen, text, width, theme.quiet, "11px");
  pen.translate(0, 10);
}

/** @param {string} size  With a weight before it, if any. */
const fontOf = (size) => `${size} Inter, system-ui, sans-serif`;

/**
 * Wraps the text, and moves the pen's origin to below it.
 * @param {CanvasRenderingContext2D} pen
 * @param {string} text
 * @param {number} width
 * @param {string} colour
 * @param {string} size
 */
export function writeLines(pen, text, width, colour, size) {
  pen.font = fontOf(size);
  pen.fillStyle = colour;
  pen.textBaseline = "top";
  let line = "";
  const endLine = () => {
    pen.fillText(line.trim(), 0, 0, width);
    pen.translate(0, 16);
    line = "";
  };
  for (const word of text.split(/(?<=[ _])/)) {
    if (line && pen.measureText(line + word).width > width) endLine();
    line += word;
  }
  if (line) endLine();
}
