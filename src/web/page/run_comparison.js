// The options and figures of the runs that the user chooses, side by side.

import { html, show, showSize, spaced } from "page/dom.js";
import { valuesOf } from "page/form_values.js";
import { poll } from "page/server.js";
import { titleOf } from "page/workbench_parts.js";

const FIRST_CHOICE = 2;

/**
 * @param {RunDetails} run
 * @param {DeclaredJob[]} jobs
 * @returns {Record<string, string | number>}
 */
function figuresOf({ job_file, report }, jobs) {
  const job = jobs.find(({ name }) => name === job_file.job);
  const options = Object.entries(valuesOf(job_file, job))
    .filter(([name]) => name !== "ranks")
    .map(([name, text]) => [`--${name}`, text.replaceAll("\n", ", ")]);
  const found = Object.entries({ ...report?.facts, ...report?.counts });
  const peaks = (report?.phases ?? []).map((phase) => phase.peak_memory_bytes.greatest);
  return {
    job: job_file.job,
    ...Object.fromEntries(options),
    ranks: report?.ranks ?? "",
    time: report?.wall_s === undefined ? "" : `${report.wall_s.toFixed(2)} s`,
    "peak memory of a rank": peaks.length > 0 ? showSize(Math.max(...peaks)) : "",
    ...Object.fromEntries(found.map(([name, value]) => [spaced(name), value])),
  };
}

/**
 * @param {RunDetails[]} runs
 * @param {DeclaredJob[]} jobs
 */
function tableOf(runs, jobs) {
  const figures = runs.map((run) => figuresOf(run, jobs));
  const names = [...new Set(figures.flatMap(Object.keys))];
  const isOption = (/** @type {string} */ name) => name === "job" || name.startsWith("--");
  const rows = [...names.filter(isOption), ...names.filter((name) => !isOption(name))].map(
    (name) => {
      const values = figures.map((ofRun) => show(ofRun[name] ?? ""));
      const differs = new Set(values).size > 1;
      return html(
        "tr",
        { class: differs && "differs" },
        html("th", { scope: "row" }, name, differs && html("i", {}, " differs")),
        ...values.map((value) => html("td", {}, value)),
      );
    },
  );
  const heads = runs.map((run) => html("th", { scope: "col" }, titleOf(run)));
  const head = html("tr", {}, html("th", { scope: "col" }, "run"), ...heads);
  return html("table", {}, html("thead", {}, head), html("tbody", {}, ...rows));
}

export class Comparison {
  #boxes = html("div");
  #table = html("div", { class: "table", tabindex: 0, role: "region", "aria-label": "Figures" });
  #offered = "";
  #drawn = "";
  #jobs;
  #memory;

  /**
   * @param {DeclaredJob[]} jobs
   * @param {import("page/workbench_memory.js").Memory} memory
   * @param {() => void} refresh
   */
  constructor(jobs, memory, refresh) {
    this.#jobs = jobs;
    this.#memory = memory;
    const onchange = () => {
      memory.set("compared", this.#ticked());
      refresh();
    };
    const legend = html("legend", {}, "Runs to compare");
    const choice = html("fieldset", { onchange }, legend, this.#boxes);
    this.element = html("article", { class: "comparison" }, choice, this.#table);
  }

  /** @param {RunOutline[]} runs */
  async follow(runs) {
    const finished = runs.filter(({ state }) => state === "done");
    const offered = JSON.stringify(finished.map(titleOf));
    if (offered !== this.#offered) this.#offer(finished);
    this.#offered = offered;
    const ticked = this.#ticked();
    const wanted = JSON.stringify([offered, ticked]);
    if (wanted === this.#drawn) return;
    const chosen = await Promise.all(ticked.map((run) => poll("run", { run })));
    const plea = finished.length > 0 ? "Choose some runs." : "No run has finished yet.";
    this.#table.replaceChildren(chosen.length > 0 ? tableOf(chosen, this.#jobs) : plea);
    this.#drawn = wanted;
  }

  #ticked() {
    const boxes = [...this.#boxes.querySelectorAll("input")];
    return boxes.filter(({ checked }) => checked).map(({ value }) => Number(value));
  }

  /** @param {RunOutline[]} runs */
  #offer(runs) {
    const numbers = runs.map(({ number }) => number);
    const kept = this.#memory.get("compared", [0]).filter((number) => numbers.includes(number));
    const ticked = kept.length > 0 ? kept : numbers.slice(-FIRST_CHOICE);
    const labels = runs.map((run) => {
      const checked = ticked.includes(run.number);
      const box = html("input", { type: "checkbox", value: run.number, checked });
      return html("label", {}, box, titleOf(run));
    });
    this.#boxes.replaceChildren(...labels);
  }
}
