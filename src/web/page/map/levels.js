// The levels of a grid each count everything, so the map and the table show one at a time.

import { boundsOf } from "page/map/shapes.js";

/** A hexagon is at least so many pixels wide, unless it is of the coarsest level. */
const LEAST_PIXELS = 5;

export class Levels {
  /** @param {import("page/map/layer.js").Layer} layer */
  constructor(layer) {
    const column = layer.column("level");
    const { codes = new Int32Array(), values = [] } = column?.categories ?? {};
    this.layer = layer;
    this.codes = codes;
    /** The coarsest first, each with the height of one of its cells in degrees. */
    this.all = values
      .map((name, code) => {
        const first = codes.indexOf(code);
        const cell = layer.shapes?.reassigned((row) => (row === first ? row : -1));
        const [, south, , north] = boundsOf(cell ? [cell] : [], true);
        return {
          name,
          code,
          degrees: (north - south) / Math.cos(((north + south) * Math.PI) / 360),
        };
      })
      .sort((a, b) => +a.name - +b.name);
  }

  /**
   * @param {string | undefined} wanted
   * @param {number} pixelsPerDegree
   */
  choose(wanted, pixelsPerDegree) {
    return (
      this.all.find(({ name }) => name === wanted) ??
      this.all.findLast(({ degrees }) => degrees * pixelsPerDegree >= LEAST_PIXELS) ??
      this.all[0]
    );
  }
}
