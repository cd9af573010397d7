// The map itself: the land, the data and the names, one over the other, and the way round it.

import { html, show, showTip } from "page/dom.js";
import { frameOf, landOpacity } from "page/map/basemap.js";
import { THEMES } from "page/map/colours.js";
import { streetMap } from "page/map/deck_layers.js";

/** @typedef {{layer: import("page/map/layer.js").Layer, row: number}} Found */

const PICKING_RADIUS = 4;
const EQUATOR_M = 40_075_017;
const ZOOMS = { minZoom: -1, maxZoom: 24 };

export class Stage {
  /** @type {(found: Found) => Tip?} */
  tipFor = () => null;
  /** Gets a click on the background too. @type {(found: Found?) => void} */
  onClick = () => {};
  onMove = () => {};
  onReset = () => {};
  /** @type {Viewpoint} */
  viewpoint = { longitude: 0, latitude: 20, zoom: 1 };
  theme = THEMES.dark;

  /** @type {any} */
  #deck;
  #frame = 0;
  #land = html("canvas", { class: "land" });
  #data = html("canvas", {
    class: "data",
    tabindex: 0,
    role: "img",
    "aria-label": "Map. Arrow keys move it, and plus and minus zoom",
  });
  #names = html("canvas", { class: "names" });
  #bar = html("div", { class: "scale-bar" });
  #credit = html("small");
  #messages = html("div", { class: "messages", role: "alert" });
  #sizes = new ResizeObserver(() => this.#redraw());

  /**
   * @param {import("page/map/basemap.js").Basemap} basemap
   * @param {string} tiles
   * @param {number} unitsPerDegree  Of planar coordinates, which lie at the equator; else 0.
   */
  constructor(basemap, tiles, unitsPerDegree) {
    this.basemap = basemap;
    this.tiles = unitsPerDegree ? "" : tiles;
    this.unitsPerDegree = unitsPerDegree;
    /** @type {(label: string, text: string, onclick: () => void) => Node} */
    const button = (label, text, onclick) =>
      html("button", { "aria-label": label, title: label, onclick }, text);
    this.tools = html(
      "div",
      { class: "tools" },
      button("Zoom in", "+", () => this.#zoomBy(1)),
      button("Zoom out", "−", () => this.#zoomBy(-1)),
      button("Reset the view", "Reset", () => this.onReset()),
    );
    this.element = html(
      "div",
      { class: "stage" },
      this.#land,
      this.#data,
      this.#names,
      this.tools,
      this.#messages,
      this.#bar,
      this.#credit,
    );
  }

  /** Call it once the element is in the page. */
  open() {
    this.#sizes.observe(this.element);
    const noPicture = "The table still has every row.";
    if (!document.createElement("canvas").getContext("webgl2")) {
      return this.tell(`This browser has no WebGL 2, so the map cannot be drawn. ${noPicture}`);
    }
    this.#data.addEventListener("webglcontextlost", () =>
      this.tell(`WebGL has stopped; reload the page to draw the map again. ${noPicture}`),
    );
    this.#deck = new deck.Deck({
      canvas: this.#data,
      views: new deck.MapView({ repeat: true }),
      viewState: { ...this.viewpoint, ...ZOOMS },
      controller: { dragRotate: false, touchRotate: false },
      pickingRadius: PICKING_RADIUS,
      getCursor: (/** @type {Row} */ { isHovering }) => (isHovering ? "pointer" : "grab"),
      onViewStateChange: (/** @type {Row} */ { viewState }) => this.moveTo(viewState),
      onError: (/** @type {Error} */ error) =>
        this.tell(`The map cannot be drawn: ${error.message}`),
      onHover: (/** @type {Row} */ picked) => {
        const { left, top } = this.element.getBoundingClientRect();
        const found = picked.picked && picked.layer.props.found(picked.index);
        showTip(found ? this.tipFor(found) : null, left + picked.x, top + picked.y);
      },
    });
    this.#listenForClicks();
  }

  close() {
    this.#sizes.disconnect();
    cancelAnimationFrame(this.#frame);
    this.#deck?.finalize();
  }

  /** @param {string} message */
  tell(message) {
    if (!this.#messages.textContent?.includes(message))
      this.#messages.append(html("p", { class: "note" }, message));
  }

  /** @param {unknown[]} layers */
  show(layers) {
    const host = this.tiles.split("/")[2];
    const onFailure = () => this.tell(`Tiles from ${host} could not be loaded.`);
    this.#deck?.setProps({
      layers: [this.tiles && streetMap(this.tiles, this.theme, onFailure), layers].filter(Boolean),
    });
  }

  /** @param {Viewpoint} viewpoint */
  moveTo({ longitude, latitude, zoom }) {
    zoom = Math.min(Math.max(zoom, ZOOMS.minZoom), ZOOMS.maxZoom);
    this.viewpoint = { longitude: longitude - 360 * Math.round(longitude / 360), latitude, zoom };
    this.#deck?.setProps({ viewState: { ...this.viewpoint, ...ZOOMS } });
    this.#redraw();
    this.onMove();
  }

  /**
   * @param {number[]} bounds
   * @param {{maxZoom?: number, left?: number, right?: number}} room  With the widths that panels cover.
   */
  fit([west, south, east, north], { maxZoom = 20, left = 0, right = 0 } = {}) {
    if (!(west <= east)) return;
    const onMap = (/** @type {number} */ latitude) => Math.min(Math.max(latitude, -58), 78);
    const isWide = south < -20 && north > 20;
    const [width, height] = [this.element.clientWidth, this.element.clientHeight].map((side) =>
      Math.max(side, 120),
    );
    const margin = Math.min(width, height) / (isWide ? 50 : 14);
    const corners = [
      [west, isWide ? onMap(south) : south],
      [east, isWide ? onMap(north) : north],
    ];
    this.moveTo(
      new deck.WebMercatorViewport({ width, height }).fitBounds(corners, {
        padding: {
          top: margin,
          bottom: margin,
          left: margin + Math.min(left, width / 3),
          right: margin + Math.min(right, width / 2),
        },
        // A lone point needs its surroundings.
        maxZoom: west === east && south === north ? Math.min(maxZoom, 12) : maxZoom,
      }),
    );
  }

  /** @param {import("page/map/colours.js").Theme} theme */
  setTheme(theme) {
    this.theme = theme;
    this.#redraw();
  }

  get pixelsPerDegree() {
    return (512 * 2 ** this.viewpoint.zoom) / 360;
  }

  /** A round length of at most 120 pixels. */
  get scaleBar() {
    const perDegree =
      this.unitsPerDegree ||
      (EQUATOR_M / 360) * Math.cos((this.viewpoint.latitude * Math.PI) / 180);
    const perPixel = perDegree / this.pixelsPerDegree;
    const decade = 10 ** Math.floor(Math.log10(120 * perPixel));
    const length = decade * ([5, 2].find((each) => each * decade <= 120 * perPixel) ?? 1);
    const text = this.unitsPerDegree
      ? `${show(length)} units`
      : length < 1000
        ? `${show(length)} m`
        : `${show(length / 1000)} km`;
    return { pixels: length / perPixel, text };
  }

  get credit() {
    if (this.unitsPerDegree) return "Planar coordinates";
    const streets = this.tiles && `Streets: ${this.tiles.split("/")[2]}`;
    const outlines =
      landOpacity(this.viewpoint.zoom) > 0.5
        ? "Outlines: Natural Earth"
        : !this.tiles && "Coasts are too coarse to show at this scale; --tiles adds a street map";
    return [outlines, streets, !this.tiles && "Names: GeoNames"].filter(Boolean).join(" · ");
  }

  /** The canvases from the bottom up, as they are now. */
  canvases() {
    this.#draw();
    this.#deck?.redraw("picture");
    return [this.#land, this.#data, this.#names];
  }

  /** @param {number} steps */
  #zoomBy(steps) {
    this.moveTo({ ...this.viewpoint, zoom: this.viewpoint.zoom + steps });
  }

  #redraw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.#draw());
  }

  #draw() {
    const { clientWidth: width, clientHeight: height } = this.element;
    const frame = frameOf(this.viewpoint, width, height);
    const [land, names] = [this.#land, this.#names].map((canvas) => {
      [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
      const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
      pen.scale(devicePixelRatio, devicePixelRatio);
      return pen;
    });
    land.fillStyle = this.theme.sea;
    land.fillRect(0, 0, width, height);
    if (!this.unitsPerDegree) {
      land.globalAlpha = landOpacity(this.viewpoint.zoom);
      if (land.globalAlpha > 0) this.basemap.drawLand(land, frame, this.theme);
      if (!this.tiles) this.basemap.drawNames(names, frame, this.theme);
    }
    const { pixels, text } = this.scaleBar;
    this.#bar.style.width = `${pixels}px`;
    this.#bar.textContent = text;
    this.#credit.textContent = this.credit;
  }

  /** deck.gl's own clicks are timed, and get lost while a large result is being drawn. */
  #listenForClicks() {
    let pressed = [0, 0];
    this.#data.addEventListener("pointerdown", ({ x, y }) => (pressed = [x, y]));
    this.#data.addEventListener("click", ({ x, y, offsetX, offsetY }) => {
      if (Math.hypot(x - pressed[0], y - pressed[1]) > PICKING_RADIUS) return;
      const picked = this.#deck.pickObject({ x: offsetX, y: offsetY, radius: PICKING_RADIUS });
      this.onClick(picked ? picked.layer.props.found(picked.index) : null);
    });
  }
}
