// What is on the map: the layers in their paint, the chosen rows, and the objects during playback.

import { deckLayers, markerLayer } from "page/map/deck_layers.js";
import { paintOf } from "page/map/paint.js";
import { boundsOf } from "page/map/shapes.js";

/** @typedef {import("page/map/layer.js").Layer} Layer */
/** @typedef {import("page/map/shapes.js").Shapes} Shapes */
/** @typedef {import("page/map/colours.js").Theme} Theme */

const DIMMED = 0.3;

/**
 * @param {Layer} layer
 * @param {Iterable<number>} rows
 */
function shapesOf(layer, rows) {
  const owners = new Set([...rows].map((row) => layer.ownerOf(row)));
  return layer.shapes?.reassigned((row) => (owners.has(row) ? row : -1)) ?? [];
}

export class Scene {
  /** @type {Map<Layer, import("page/map/paint.js").Paint>} */
  #paints = new Map();
  /** @type {{chosen: Shapes[], related: Shapes[]}} */
  #lit = { chosen: [], related: [] };

  /** @param {Layer[]} drawn */
  constructor(drawn) {
    this.drawn = drawn;
  }

  /** @param {Theme} theme */
  repaint(theme) {
    this.#paints = new Map(
      this.drawn
        .filter(({ settings }) => settings.on)
        .map((layer) => [layer, paintOf(layer, theme)]),
    );
  }

  /** @param {import("page/map/ties.js").Selection?} selection */
  light(selection) {
    this.#lit = {
      chosen: selection ? [shapesOf(selection.layer, selection.parts)].flat() : [],
      related: [...(selection?.related ?? [])].flatMap(([layer, rows]) => shapesOf(layer, rows)),
    };
  }

  /**
   * Of the chosen rows or, if they have no shape, of those that they join.
   * @param {boolean} onGlobe
   */
  litBounds(onGlobe) {
    const own = boundsOf(this.#lit.chosen, onGlobe);
    return own[0] <= own[2] ? own : boundsOf(this.#lit.related, onGlobe);
  }

  /** @param {Theme} theme */
  legends(theme) {
    const all = [...this.#paints.values()].map(({ legend }) => legend);
    /** @type {("chosen" | "related")[]} */
    const roles = ["chosen", "related"];
    const keys = roles
      .filter((role) => this.#lit[role].some((shapes) => shapes.rows.some((row) => row >= 0)))
      .map((role) => /** @type {[string, Colour]} */ ([role, theme[role]]));
    return keys.length > 0 ? [...all, { title: "", source: "", keys, remarks: [] }] : all;
  }

  /**
   * @param {Theme} theme
   * @param {number} now  The time of the objects' markers, or NaN.
   */
  deckLayers(theme, now) {
    const { chosen, related } = this.#lit;
    const opacity = chosen.length + related.length > 0 || this.hasMarkers(now) ? DIMMED : 1;
    const painted = [...this.#paints].reverse();
    const [background, results] = [true, false].map((isContext) =>
      painted.flatMap(([layer, paint]) => {
        const { shapes, style, packed } = layer;
        if (!shapes || Boolean(style.isContext) !== isContext) return [];
        return [deckLayers(packed.id, shapes, paint, { style, opacity, layer })];
      }),
    );
    /** @type {(all: Shapes[], id: "chosen" | "related", size: number) => unknown[][]} */
    const lights = (all, id, size) =>
      all.map((shapes, i) => {
        const visible = new Uint8Array(
          shapes.rows.reduce((last, row) => Math.max(last, row), 0) + 1,
        ).fill(1);
        return deckLayers(
          `${id}${i}`,
          shapes,
          { visible, colourOf: () => theme[id], sizeOf: () => size },
          { isLit: true },
        );
      });
    const markers = painted.flatMap(([{ shapes, style, times, packed }, paint]) => {
      if (!shapes || !times || !style.moves || Number.isNaN(now)) return [];
      const { start, end } = times;
      const shareOf = (/** @type {number} */ row) =>
        paint.visible[row] ? (now - start[row]) / (end[row] - start[row]) : NaN;
      return markerLayer(packed.id, shapes.placesAlong(shareOf), paint, theme.chosen);
    });
    // No layer's polygons cover another's lines or points.
    const byKind = (/** @type {unknown[][]} */ all, kinds = [0, 1, 2, 3]) =>
      kinds.map((kind) => all.map((stack) => stack[kind]));
    return [
      byKind([...background, ...results], [0, 1]),
      byKind(background, [2, 3]),
      byKind(results, [2, 3]),
      byKind([...lights(related, "related", 1.4), ...lights(chosen, "chosen", 1.9)]),
      markers,
    ];
  }

  /** @param {number} now */
  hasMarkers(now) {
    return (
      !Number.isNaN(now) &&
      [...this.#paints.keys()].some(
        ({ style, times }) => style.moves && times && times.start !== times.end,
      )
    );
  }
}
