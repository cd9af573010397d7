// The map page: a tab for each run.

import { html } from "page/dom.js";
import { Basemap } from "page/map/basemap.js";
import { Run } from "page/map/run.js";
import { savedState, saveState } from "page/map/saved_state.js";
import { unpack } from "page/map/unpack.js";
import { View } from "page/map/view.js";

const loading = html("p", { class: "loading", role: "status" }, "Opening the map…");
document.body.append(loading);
addEventListener(
  "error",
  ({ message }) => (loading.textContent = `The map cannot be opened. ${message}`),
);
/** @type {[PageData, unknown]} */
const [{ runs, tiles, places, fingerprint }, topology] = await Promise.all([
  unpack("data").json(),
  unpack("countries").json(),
]);
const basemap = new Basemap(topology, places);
/** @type {View | undefined} */
let view;

/** @param {PageState} state */
async function open(state) {
  state.theme ??= matchMedia("(prefers-color-scheme: light)").matches ? "light" : "dark";
  const tab = (/** @type {PackedRun} */ { report }, /** @type {number} */ run) =>
    html(
      "button",
      {
        "aria-pressed": String(run === state.run),
        onclick: () => open({ run, theme: state.theme }),
      },
      `${run + 1} ${report?.job ?? "tables"}`,
    );
  const run = await Run.load(runs[state.run], state.planar);
  view?.close();
  view = new View(run, state, {
    basemap,
    tiles,
    tabs: runs.length > 1 && html("nav", { "aria-label": "Runs" }, ...runs.map(tab)),
    onChange: () => saveState(fingerprint, state),
    onReopen: () => open(state),
  });
}

addEventListener("keydown", ({ key, target }) => {
  if (key === "Escape" && !(target instanceof HTMLInputElement)) view?.choose(null);
});
// A canvas would be stretched to the paper's shape, so a picture is printed in its place.
addEventListener("beforeprint", () => {
  const picture = view?.picture();
  picture?.classList.add("printed");
  if (picture) document.body.prepend(picture);
});
addEventListener("afterprint", () => document.querySelector(".printed")?.remove());

await open(savedState(fingerprint));
