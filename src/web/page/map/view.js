// Shows one run, and keeps its map, table, time and details in step.

import { html, showTip } from "page/dom.js";
import { Charts } from "page/map/charts.js";
import { THEMES } from "page/map/colours.js";
import { figures, menu, toggle } from "page/map/controls.js";
import { detailsOf } from "page/map/details.js";
import { legendElement } from "page/map/legend.js";
import { Levels } from "page/map/levels.js";
import { leadOf, tipFor } from "page/map/merging.js";
import { aboutRun, layerControls } from "page/map/panel.js";
import { pictureOf, save } from "page/map/picture.js";
import { Scene } from "page/map/scene.js";
import { Sheet } from "page/map/sheet.js";
import { Stage } from "page/map/stage.js";
import { select } from "page/map/ties.js";
import { meets } from "page/map/time_axis.js";
import { TimeControl } from "page/map/time_control.js";

/** @typedef {import("page/map/layer.js").Layer} Layer */

const CLOSEST_ZOOM_TO_ROW = 17;

export class View {
  /** @type {import("page/map/ties.js").Selection?} */
  #selection = null;
  /** @type {Map<Layer, Levels["all"][number]>} */
  #shownLevels = new Map();
  #figures = html("div", { class: "figures" });
  #notes = html("div", { class: "notes" });
  #legend = html("div", { class: "legend", role: "group", "aria-label": "Legend", tabindex: 0 });
  #details = html("div", {
    class: "details",
    role: "region",
    "aria-label": "The chosen row",
    tabindex: 0,
    hidden: true,
  });
  #themeButton = html("button", { onclick: () => this.#switchTheme() });

  /**
   * @param {import("page/map/run.js").Run} run
   * @param {PageState} state
   * @param {{basemap: import("page/map/basemap.js").Basemap, tiles: string, tabs: Node | false, onChange: () => void, onReopen: () => void}} page
   */
  constructor(run, state, page) {
    this.run = run;
    this.state = state;
    this.page = page;
    run.layers.forEach((layer, i) => Object.assign(layer.settings, state.layers?.[i]));
    state.layers = run.layers.map(({ settings }) => settings);
    this.levels = run.layers
      .filter(({ style, rows }) => style.isGrid && rows > 0)
      .map((layer) => new Levels(layer));
    this.scene = new Scene(run.drawn);
    this.stage = new Stage(page.basemap, page.tiles, run.unitsPerDegree);
    this.time =
      run.axis &&
      new TimeControl(run.axis, state.window, (span) => {
        state.window = span;
        this.#filter();
      });
    this.sheet = new Sheet(run.layers, state, {
      onFilter: () => this.#filter(),
      onChange: page.onChange,
      onChoose: (layer, row) => this.choose(layer, row, true),
      charts: () => this.#charts(),
    });
    this.#open();
  }

  get theme() {
    return this.state.theme === "light" ? THEMES.light : THEMES.dark;
  }

  close() {
    showTip(null);
    this.time?.stop();
    this.stage.close();
  }

  /**
   * @param {Layer?} layer  Null for no choice.
   * @param {number} row
   */
  choose(layer, row = 0, zooms = false) {
    const { run } = this;
    this.#selection = layer && select(run.layers, layer, row);
    this.state.chosen = layer ? [run.layers.indexOf(layer), row] : undefined;
    this.scene.light(this.#selection);
    this.sheet.select(this.#selection, true);
    this.#showDetails();
    if (zooms) {
      // Another level would take the chosen cell's place.
      const maxZoom =
        layer?.style.isGrid && !this.state.level
          ? this.#lastZoomOfLevel(layer)
          : CLOSEST_ZOOM_TO_ROW;
      this.#fit(this.scene.litBounds(!run.unitsPerDegree), maxZoom);
    }
    this.#draw();
  }

  /** The map with its legend; null if the page has no map. */
  picture() {
    const { run, state } = this;
    if (run.drawn.length === 0) return null;
    const filters = run.layers.flatMap(({ title, settings }) => [
      ...(settings.search ? [`${title}: holds "${settings.search}"`] : []),
      ...settings.filters.map(([name, condition]) => `${title}: ${name} ${condition}`),
    ]);
    const span = run.axis?.label(...(state.window ?? [0, run.axis.edges.length - 1])) ?? "";
    return pictureOf(this.stage, {
      title: run.title,
      lines: [run.inputs, span, ...filters],
      legends: this.#legends(),
      notes: this.#currentNotes(),
    });
  }

  #open() {
    const { run, state, stage } = this;
    const hasMap = run.drawn.length > 0;
    const onSave = () => {
      const picture = this.picture();
      if (picture) save(picture, "map.png");
    };
    const actions = html(
      "div",
      { class: "actions" },
      hasMap && html("button", { onclick: onSave }, "Save picture"),
      this.#themeButton,
    );
    const summary = html(
      "header",
      { class: "summary" },
      html("div", { class: "brand" }, "geoshard"),
      this.page.tabs,
      html("h1", {}, run.title),
      html("p", { class: "hint" }, run.inputs),
      this.#figures,
      actions,
      this.#notes,
    );
    const side = html(
      "aside",
      { "aria-label": "Layers" },
      hasMap && this.#layersSection(),
      run.report && aboutRun(run.report),
    );
    const map = html(
      "div",
      { class: hasMap ? "map" : "map absent" },
      hasMap && stage.element,
      hasMap && this.#legend,
      this.#details,
    );
    document.title = `${run.title}: ${run.inputs}`;
    document.body.replaceChildren(
      html("div", { class: "side" }, summary, side),
      html("main", {}, map, this.time?.element, this.sheet.element),
    );

    this.#applyTheme();
    if (hasMap) stage.open();
    stage.onReset = () => this.#fit(run.bounds());
    if (state.viewpoint) stage.moveTo(state.viewpoint);
    else stage.onReset();
    stage.tipFor = ({ layer, row }) => tipFor(layer, row);
    stage.onClick = (found) =>
      this.choose(
        found?.layer ?? null,
        found ? leadOf(found.layer, found.layer.fellowsOf(found.row)) : 0,
      );
    stage.onMove = () => {
      state.viewpoint = stage.viewpoint;
      if (
        this.levels.some((levels) => this.#levelOf(levels) !== this.#shownLevels.get(levels.layer))
      )
        this.#filter();
      this.page.onChange();
    };
    const [tab, [place, row] = [-1, 0]] = [state.tab, state.chosen];
    if (row < run.layers[place]?.rows) this.choose(run.layers[place], row);
    state.tab = tab;
    this.#filter();
  }

  /**
   * Keeps the bounds clear of the panels that lie over the map.
   * @param {number[]} bounds
   * @param {number} [maxZoom]
   */
  #fit(bounds, maxZoom) {
    const [left, right] = [this.#legend, this.#details].map((box) =>
      getComputedStyle(box).position === "absolute" ? box.offsetWidth : 0,
    );
    this.stage.fit(bounds, { maxZoom, left, right });
  }

  #layersSection() {
    const { run, state } = this;
    const levelMenu = (/** @type {Layer} */ layer) => {
      const all = this.levels.find((levels) => levels.layer === layer)?.all ?? [];
      const choices = all.map(({ name }) => /** @type {[string, string]} */ ([name, name]));
      const onChange = (/** @type {string} */ level) => {
        state.level = level;
        this.#filter();
      };
      return (
        all.length > 1 &&
        menu("Level", "level", [["", "By zoom"], ...choices], state.level ?? "", onChange)
      );
    };
    const onPlanar = (/** @type {boolean} */ planar) => {
      Object.assign(state, { planar, viewpoint: undefined });
      this.page.onReopen();
    };
    return html(
      "section",
      {},
      html("h2", {}, "Layers"),
      ...run.drawn.map((layer) => layerControls(layer, levelMenu(layer), () => this.#repaint())),
      run.mayBePlanar && toggle("Planar, not degrees", run.unitsPerDegree > 0, onPlanar),
      run.mayBePlanar && html("p", { class: "hint" }, "The data states no coordinate system."),
    );
  }

  /** @param {Levels} levels */
  #levelOf(levels) {
    return levels.choose(this.state.level, this.stage.pixelsPerDegree);
  }

  /** @param {Layer} layer */
  #lastZoomOfLevel(layer) {
    const levels = this.levels.find((each) => each.layer === layer);
    let zoom = this.stage.viewpoint.zoom;
    const stays = (/** @type {number} */ next) =>
      levels?.choose("", (512 * 2 ** next) / 360) === this.#shownLevels.get(layer);
    while (zoom < CLOSEST_ZOOM_TO_ROW && stays(zoom + 0.25)) zoom += 0.25;
    return zoom;
  }

  /** The start and end of the time filter, or NaN. */
  #span() {
    const edges = this.run.axis?.edges ?? [];
    return (this.state.window ?? [-1, -1]).map((step) => edges[step] ?? NaN);
  }

  #filter() {
    const [from, to] = this.#span();
    for (const layer of this.run.layers) {
      const tests = layer.times && !Number.isNaN(from) ? [meets(layer.times, from, to)] : [];
      const levels = this.levels.find((each) => each.layer === layer);
      if (levels) {
        const level = this.#levelOf(levels);
        this.#shownLevels.set(layer, level);
        tests.push((row) => levels.codes[row] === level.code);
      }
      layer.filter(tests);
    }
    this.#figures.replaceChildren(...figures(this.run.figures()));
    this.sheet.update();
    if (this.#selection?.layer.owners || Charts.suit(this.run.layers)) this.#showDetails();
    this.#repaint();
  }

  #repaint() {
    this.scene.repaint(this.theme);
    this.#notes.replaceChildren(
      ...this.#currentNotes().map((text) => html("p", { class: "note" }, text)),
    );
    this.#draw();
  }

  #draw() {
    const legends = this.#legends();
    this.#legend.replaceChildren(...legends.map(legendElement));
    this.#legend.hidden = legends.length === 0;
    this.stage.show(this.scene.deckLayers(this.theme, this.#span()[1]));
    this.page.onChange();
  }

  #legends() {
    const levels = [...this.#shownLevels.values()].map(({ name }) => `Level ${name}`);
    const markers = this.scene.hasMarkers(this.#span()[1])
      ? ["Dots: the objects at the span's end, as if their vertices were evenly timed"]
      : [];
    const remarks = [...levels, ...markers];
    const own = this.scene.legends(this.theme);
    return remarks.length > 0 && own.length > 0
      ? [...own, { title: "", source: "", keys: [], remarks }]
      : own;
  }

  #currentNotes() {
    const timeless = this.run.layers.filter(
      ({ times, rows, style }) => !times && rows > 0 && !style.isContext,
    );
    const unfiltered =
      this.state.window && timeless.length > 0
        ? [
            `The time filter leaves alone what has no times: ${timeless.map(({ title }) => title).join(", ")}.`,
          ]
        : [];
    return [...this.run.notes(), ...unfiltered];
  }

  #charts() {
    return new Charts(this.run.layers, this.state.measure, this.theme);
  }

  #showDetails() {
    const selection = this.#selection;
    const hadFocus = this.#details.contains(document.activeElement);
    this.#details.hidden = !selection;
    if (!selection) return this.#details.replaceChildren();
    const zone = selection.layer.column(selection.layer.style.ties?.zone)?.text(selection.row);
    const chart =
      zone !== undefined && Charts.suit(this.run.layers) ? this.#charts().of(zone) : null;
    this.#details.replaceChildren(
      ...detailsOf(selection, chart, {
        onChoose: (layer, row) => this.choose(layer, row, true),
        onClose: () => this.choose(null),
      }),
    );
    if (hadFocus) this.#details.focus();
  }

  #switchTheme() {
    this.state.theme = this.state.theme === "light" ? "dark" : "light";
    this.#applyTheme();
    this.#filter();
  }

  #applyTheme() {
    document.documentElement.dataset.theme = this.state.theme;
    this.#themeButton.textContent = this.state.theme === "light" ? "Dark theme" : "Light theme";
    this.stage.setTheme(this.theme);
  }
}
