// The land under the data and the place names over it, on plain canvases. Those fill any outline
// rightly, where one that is clipped and cut into triangles can spill into the sea.

/** @typedef {import("page/map/colours.js").Theme} Theme */

/**
 * The world is a square of side 1 in Mercator's projection.
 * @typedef {object} Frame
 * @property {number} width  In pixels, as is the height.
 * @property {number} height
 * @property {number} scale  The world's side in pixels.
 * @property {number} left  Of the view, in the world.
 * @property {number} top
 */

/** The outlines stray by up to a kilometre. Between these zooms they fade, as they would mislead. */
const FADING = [12, 13.5];

/** @param {number} longitude */
const xOf = (longitude) => (longitude + 180) / 360;

/** @param {number} latitude */
const yOf = (latitude) =>
  0.5 - Math.atanh(Math.sin((Math.max(latitude, -85.05) * Math.PI) / 180)) / (2 * Math.PI);

/**
 * @param {Viewpoint} viewpoint
 * @param {number} width
 * @param {number} height
 * @returns {Frame}
 */
export function frameOf({ longitude, latitude, zoom }, width, height) {
  const scale = 512 * 2 ** zoom;
  const [left, top] = [xOf(longitude) - width / scale / 2, yOf(latitude) - height / scale / 2];
  return { width, height, scale, left, top };
}

/**
 * The whole turns by which a span of the world comes into view.
 * @param {Frame} frame
 * @param {number} west
 * @param {number} east
 */
function turnsOf({ left, width, scale }, west, east) {
  const turns = [];
  for (let turn = Math.ceil(left - east); west + turn < left + width / scale; turn++)
    turns.push(turn);
  return turns;
}

/** @param {number} zoom */
export const landOpacity = (zoom) =>
  Math.min(Math.max((FADING[1] - zoom) / (FADING[1] - FADING[0]), 0), 1);

export class Basemap {
  /** @type {{rings: Float64Array[], box: number[]}[]} */
  #polygons;
  #places;

  /**
   * @param {any} topology  TopoJSON, in which neighbours share the arcs between them.
   * @param {Place[]} places  The largest first.
   */
  constructor(topology, places) {
    const { scale, translate } = topology.transform;
    /** @type {number[][][]} */
    const arcs = topology.arcs.map((/** @type {number[][]} */ steps) => {
      let [x, y] = [0, 0];
      return steps.map(([dx, dy]) => [
        xOf((x += dx) * scale[0] + translate[0]),
        yOf((y += dy) * scale[1] + translate[1]),
      ]);
    });
    /** @param {number[]} numbers */
    function ringOf(numbers) {
      const points = numbers.flatMap((n) => (n < 0 ? arcs[~n].toReversed() : arcs[n]));
      const ring = [];
      let previous = points[0][0];
      for (const [x, y] of points) ring.push((previous = x + Math.round(previous - x)), y);
      // Antarctica's coast goes once round the globe.
      if (Math.abs(previous - ring[0]) > 0.5) ring.push(previous, 1, ring[0], 1);
      return Float64Array.from(ring);
    }
    /** @param {number[][]} polygon */
    function shapeOf(polygon) {
      const rings = polygon.map(ringOf);
      const box = [Infinity, Infinity, -Infinity, -Infinity];
      for (const ring of rings) {
        ring.forEach((value, i) => {
          box[i & 1] = Math.min(box[i & 1], value);
          box[2 + (i & 1)] = Math.max(box[2 + (i & 1)], value);
        });
      }
      return { rings, box };
    }
    this.#polygons = topology.objects.countries.geometries
      .flatMap((/** @type {any} */ country) =>
        country.type === "Polygon" ? [country.arcs] : country.arcs,
      )
      .map(shapeOf);
    this.#places = places.map(([name, longitude, latitude, population]) => ({
      name,
      population,
      x: xOf(longitude),
      y: yOf(latitude),
    }));
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Frame} frame
   * @param {Theme} theme
   */
  drawLand(pen, frame, theme) {
    const { top, height, scale } = frame;
    pen.fillStyle = theme.land;
    pen.strokeStyle = theme.border;
    pen.lineJoin = "round";
    pen.lineWidth = 0.8;
    for (const { rings, box } of this.#polygons) {
      const isSpeck = Math.max(box[2] - box[0], box[3] - box[1]) * scale < 1.5;
      if (isSpeck || box[3] < top || box[1] > top + height / scale) continue;
      for (const turn of turnsOf(frame, box[0], box[2])) {
        pen.beginPath();
        for (const ring of rings) trace(pen, ring, { ...frame, left: frame.left - turn });
        pen.fill("evenodd");
        pen.stroke();
      }
    }
  }

  /**
   * As many as have room, but no villages from afar.
   * @param {CanvasRenderingContext2D} pen
   * @param {Frame} frame
   * @param {Theme} theme
   */
  drawNames(pen, frame, theme) {
    const { left, top, width, height, scale } = frame;
    const leastPopulation = 6e9 / scale;
    const most = Math.ceil((width * height) / 28_000);
    /** @type {number[][]} */
    const taken = [];
    pen.font = "11px Inter, system-ui, sans-serif";
    pen.textAlign = "center";
    pen.textBaseline = "middle";
    pen.lineJoin = "round";
    pen.lineWidth = 2.5;
    pen.strokeStyle = `${theme.land}c0`;
    pen.fillStyle = theme.quiet;
    for (const place of this.#places) {
      if (place.population < leastPopulation || taken.length >= most) break;
      const y = (place.y - top) * scale;
      if (y < 8 || y > height - 8) continue;
      for (const turn of turnsOf(frame, place.x, place.x)) {
        const x = (place.x + turn - left) * scale;
        const half = pen.measureText(place.name).width / 2;
        const crowds = (/** @type {number[]} */ [otherX, otherY, otherHalf]) =>
          Math.abs(otherX - x) < half + otherHalf + 30 && Math.abs(otherY - y) < 36;
        if (x < half || x > width - half || taken.some(crowds)) continue;
        taken.push([x, y, half]);
        pen.strokeText(place.name, x, y);
        pen.fillText(place.name, x, y);
      }
    }
  }
}

/**
 * Passes over the vertices that change nothing on the screen: those within a pixel of the last, and
 * those whose neighbours are beyond the same side.
 * @param {CanvasRenderingContext2D} pen
 * @param {Float64Array} ring
 * @param {Frame} frame
 */
function trace(pen, ring, { left, top, width, height, scale }) {
  let [lastX, lastY] = [(ring[0] - left) * scale, (ring[1] - top) * scale];
  let [heldX, heldY, sides] = [NaN, NaN, 0];
  pen.moveTo(lastX, lastY);
  for (let i = 0; i < ring.length; i += 2) {
    const x = (ring[i] - left) * scale;
    const y = (ring[i + 1] - top) * scale;
    const beyond =
      +(x < -2) | (+(x > width + 2) << 1) | (+(y < -2) << 2) | (+(y > height + 2) << 3);
    if (sides & beyond) {
      sides &= beyond;
      heldX = x;
      heldY = y;
      continue;
    }
    if (!sides && !beyond && Math.abs(x - lastX) + Math.abs(y - lastY) < 1) continue;
    if (!Number.isNaN(heldX)) pen.lineTo(heldX, heldY);
    pen.lineTo((lastX = x), (lastY = y));
    heldX = NaN;
    sides = beyond;
  }
  if (!Number.isNaN(heldX)) pen.lineTo(heldX, heldY);
  pen.closePath();
}
