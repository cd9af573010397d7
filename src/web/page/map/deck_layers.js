// Hands shapes to deck.gl. Their geometry goes to the graphics card once; a filter or a colour then
// changes only a number or four for each.

import { PlainLayer } from "page/map/plain_layer.js";

/** @typedef {import("page/map/shapes.js").Shapes} Shapes */
/** @typedef {import("page/map/paint.js").Paint} Paint */

/**
 * @typedef {object} Look
 * @property {Style} [style]
 * @property {number} [opacity]
 * @property {boolean} [isLit]  It marks a few shapes that are drawn below it too.
 * @property {unknown} [layer]  With one, the shapes can be picked.
 */

const MOST_OUTLINED_VERTICES = 1_500_000;
const MOST_WIDE_LINE_VERTICES = 100_000;

/** deck.gl works the geometry out again for each new object. @type {WeakMap<number[], Row>} */
const dataOfStrokes = new WeakMap();
const filter = new deck.DataFilterExtension({ filterSize: 1 });
const sideways = new deck.PathStyleExtension({ offset: true });

/**
 * @param {Shapes} shapes
 * @param {number[]} strokes
 */
const verticesOf = ({ starts }, strokes) =>
  strokes.reduce((count, stroke) => count + starts[stroke + 1] - starts[stroke], 0);

/**
 * What deck.gl gets as data: the strokes or, for a PlainLayer, each item's vertices and stroke.
 * @param {Shapes} shapes
 * @param {number[]} strokes
 * @param {number} vertices  Of an item; 0 for whole strokes.
 */
function dataOf({ starts }, strokes, vertices) {
  /** @type {Row} */
  const known = dataOfStrokes.get(strokes) ?? {};
  dataOfStrokes.set(strokes, known);
  if (known[vertices]) return known[vertices];
  if (vertices < 2) return (known[vertices] = { length: strokes.length, strokes });
  /** @type {number[][]} */
  const [owners, firsts] = [[], []];
  for (const stroke of strokes) {
    for (let vertex = starts[stroke]; vertex + 1 < starts[stroke + 1]; vertex++) {
      owners.push(stroke);
      firsts.push(vertex);
    }
  }
  return (known[vertices] = { length: 2 * owners.length, strokes: owners, firsts });
}

/**
 * Its polygons, outlines, lines and points, to be stacked in this order.
 * @param {string} id
 * @param {Shapes} shapes
 * @param {Omit<Paint, "legend">} paint
 * @param {Look} look
 */
export function deckLayers(id, shapes, paint, { style = {}, opacity = 1, isLit = false, layer }) {
  const { visible, colourOf, sizeOf } = paint;
  const { xy, starts, rows, points, lines, shells, rings } = shapes;

  /**
   * @param {string} kind
   * @param {any} Type
   * @param {Row} data
   * @param {Record<string, (row: number) => unknown>} byRow
   * @param {Row} props
   */
  function make(kind, Type, data, byRow, props) {
    if (data.length === 0) return null;
    const shift = props.vertices === 2 ? 1 : 0;
    /** @type {Row[]} */
    const [accessors, updateTriggers] = [{}, {}];
    for (const [name, valueOf] of Object.entries(byRow)) {
      accessors[name] = byIndex((index) => valueOf(rows[data.strokes[index >> shift]]));
      updateTriggers[name] = [paint];
    }
    const found = (/** @type {number} */ item) => ({ layer, row: rows[data.strokes[item]] });
    const shared = { id: `${id}-${kind}`, data, opacity, pickable: Boolean(layer), found };
    return new Type({ ...shared, updateTriggers, ...accessors, ...props });
  }

  /** @type {(kind: string, strokes: number[], vertices: number, diameter: number) => unknown} */
  function plain(kind, strokes, vertices, diameter) {
    const data = dataOf(shapes, strokes, vertices);
    const getPosition = byIndex((index) => {
      const vertex =
        vertices === 1 ? starts[strokes[index]] : data.firsts[index >> 1] + (index & 1);
      return [xy[2 * vertex], xy[2 * vertex + 1], 0];
    });
    const getDiameter = (/** @type {number} */ row) => visible[row] * sizeOf(row) * diameter;
    // A click on a border means the polygon that it is in.
    const props = { vertices, getPosition, ...(kind === "outlines" && { pickable: false }) };
    return make(kind, PlainLayer, data, { getColor: colourOf, getDiameter }, props);
  }

  const filtered = { positionFormat: "XY", extensions: [filter], filterRange: [1, 1] };
  const getFilterValue = (/** @type {number} */ row) => visible[row];
  /** @type {(kind: string, strokes: number[], widthScale: number) => unknown} */
  const wide = (kind, strokes, widthScale) =>
    make(
      `wide-${kind}`,
      deck.PathLayer,
      dataOf(shapes, strokes, 0),
      { getColor: colourOf, getWidth: sizeOf, getFilterValue },
      {
        ...filtered,
        getPath: byIndex((index) => shapes.path(strokes[index])),
        widthUnits: "pixels",
        widthScale,
        jointRounded: true,
        ...(style.isDirected && { extensions: [filter, sideways], getOffset: 0.6 }),
      },
    );

  const fill = isLit
    ? 0.18
    : style.isGrid
      ? 1
      : style.isContext
        ? 0.25
        : paint.isColoured
          ? 0.7
          : 0.45;
  /** @param {number} row */
  function getFillColor(row) {
    const [red, green, blue, alpha = 255] = colourOf(row);
    return [red, green, blue, alpha * fill];
  }
  const getPolygon = byIndex((index) => shapes.polygon(shells[index]));
  const [ringVertices, lineVertices] = [verticesOf(shapes, rings), verticesOf(shapes, lines)];
  const hasOutlines = !style.isGrid && ringVertices < MOST_OUTLINED_VERTICES;
  const hasWideLines = lineVertices < MOST_WIDE_LINE_VERTICES && !style.isContext;
  return [
    make(
      "polygons",
      deck.SolidPolygonLayer,
      dataOf(shapes, shells, 0),
      { getFillColor, getFilterValue },
      { ...filtered, getPolygon },
    ),
    isLit && ringVertices < MOST_WIDE_LINE_VERTICES
      ? wide("outlines", rings, 1)
      : hasOutlines
        ? plain("outlines", rings, 2, 1)
        : null,
    hasWideLines || paint.isSized ? wide("lines", lines, 1.7) : plain("lines", lines, 2, 1),
    plain("points", points, 1, points.length > 100_000 ? 2 : points.length > 5000 ? 4 : 6.5),
  ];
}

/**
 * An accessor for data that has only a length.
 * @param {(index: number) => unknown} valueOf
 */
function byIndex(valueOf) {
  return (/** @type {unknown} */ _, /** @type {{index: number}} */ { index }) => valueOf(index);
}

/**
 * Where the objects of a layer of tracks are at one time.
 * @param {string} id
 * @param {{row: number, at: number[]}[]} places
 * @param {Paint} paint
 * @param {Colour} rim
 */
export function markerLayer(id, places, paint, rim) {
  return new deck.ScatterplotLayer({
    id: `${id}-markers`,
    data: places,
    getPosition: (/** @type {Row} */ { at }) => at,
    getFillColor: (/** @type {Row} */ { row }) => paint.colourOf(row),
    getLineColor: rim,
    stroked: true,
    radiusUnits: "pixels",
    lineWidthUnits: "pixels",
    getRadius: 4.5,
    getLineWidth: 1.5,
  });
}

/**
 * @param {string} address  With {z}, {x} and {y}.
 * @param {import("page/map/colours.js").Theme} theme
 * @param {() => void} onFailure
 */
export function streetMap(address, theme, onFailure) {
  return new deck.TileLayer({
    id: `streets-${theme.sea}`,
    data: address,
    tileSize: 256,
    maxZoom: 19,
    onTileError: (/** @type {Error} */ error) => error.name !== "AbortError" && onFailure(),
    renderSubLayers: (/** @type {Row} */ props) =>
      new deck.BitmapLayer(props, {
        data: undefined,
        image: props.data,
        bounds: props.tile.boundingBox.flat(),
        desaturate: 0.7,
        tintColor: theme.tiles,
      }),
  });
}
