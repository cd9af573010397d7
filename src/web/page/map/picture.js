// The map as one picture, with all that it takes to read it: for saving, and for printing.

import { html } from "page/dom.js";
import { drawLegend, writeLines } from "page/map/legend.js";

const [MARGIN, LEGEND_WIDTH] = [16, 220];
const TALLEST_LEGEND = 2000;

/**
 * @param {import("page/map/stage.js").Stage} stage
 * @param {{title: string, lines: string[], legends: Legend[], notes: string[]}} caption
 */
export function pictureOf(stage, { title, lines, legends, notes }) {
  const { theme, scaleBar, credit } = stage;
  const { clientWidth: width, clientHeight: height } = stage.element;
  const ratio = Math.max(devicePixelRatio, 2);
  /** @type {(wide: number, high: number) => CanvasRenderingContext2D} */
  function sheet(wide, high) {
    const canvas = html("canvas", { width: wide * ratio, height: Math.ceil(high * ratio) });
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.scale(ratio, ratio);
    pen.fillStyle = theme.panel;
    pen.fillRect(0, 0, wide, high);
    return pen;
  }

  const sideWidth = LEGEND_WIDTH + 2 * MARGIN;
  const side = sheet(sideWidth, TALLEST_LEGEND);
  side.translate(MARGIN, MARGIN);
  writeLines(side, title, LEGEND_WIDTH, theme.text, "650 15px");
  side.translate(0, 4);
  for (const line of lines) writeLines(side, line, LEGEND_WIDTH, theme.quiet, "11px");
  side.translate(0, 12);
  for (const legend of legends) drawLegend(side, legend, LEGEND_WIDTH, theme);
  side.fillStyle = theme.text;
  side.fillRect(0, 0, scaleBar.pixels, 3);
  side.translate(0, 7);
  writeLines(side, scaleBar.text, LEGEND_WIDTH, theme.text, "11px");
  for (const text of [...notes, credit]) {
    side.translate(0, 6);
    writeLines(side, text, LEGEND_WIDTH, theme.quiet, "11px");
  }

  const pen = sheet(sideWidth + width, Math.max(height, side.getTransform().f / ratio + MARGIN));
  pen.drawImage(side.canvas, 0, 0, sideWidth, TALLEST_LEGEND);
  for (const canvas of stage.canvases()) pen.drawImage(canvas, sideWidth, 0, width, height);
  return pen.canvas;
}

/**
 * @param {HTMLCanvasElement} picture
 * @param {string} name
 */
export function save(picture, name) {
  html("a", { href: picture.toDataURL("image/png"), download: name }).click();
}
