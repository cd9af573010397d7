// One run: its state, what can be done with it, its files and its map.

import { html, show, showSize, spaced } from "page/dom.js";
import { addressOf, poll, post, reasonOf } from "page/server.js";
import {
  button,
  errorOf,
  errorText,
  fileName,
  isUnderWay,
  openDialog,
  stateBadge,
  titleOf,
} from "page/workbench_parts.js";

/**
 * @typedef {object} RunActions
 * @property {(run: RunDetails) => void} load  Into its job's form.
 * @property {(run: RunOutline) => boolean} hasForm
 * @property {(path: string) => void} useAsInput
 * @property {() => void} refresh
 * @property {() => void} onDeleted
 */

/** @param {string} word */
const forShell = (word) =>
  /^[\w./,:=+@%-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** @param {number} seconds  Since 1970. */
const showTime = (seconds) =>
  new Date(1000 * seconds).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "long" });

/**
 * @param {string} title
 * @param {string} text
 */
function copyable(title, text) {
  const copy = button("Copy", async () => {
    await navigator.clipboard.writeText(text);
    copy.textContent = "Copied";
  });
  return html("details", {}, html("summary", {}, title), html("pre", {}, text), copy);
}

/** @param {RunDetails} run */
function summaryOf({ report }) {
  const figures = Object.entries({ ...report?.facts, ...report?.counts });
  const items = figures.flatMap(([name, value]) => [
    html("dt", {}, spaced(name)),
    html("dd", {}, show(value)),
  ]);
  return (
    items.length > 0 && html("details", {}, html("summary", {}, "Counts"), html("dl", {}, ...items))
  );
}

/**
 * Why a run is not as it should be.
 * @param {RunDetails} run
 * @returns {JobError | undefined}
 */
function faultOf(run) {
  if (run.fault) return { message: run.fault };
  if (run.state === "unfinished") return { message: "This run left no report and no messages." };
  return run.state === "failed" ? errorOf(run) : undefined;
}

export class RunView {
  #heading = html("h2", { tabindex: -1 });
  #state = html("p", { class: "status", role: "status" });
  #name = html("input", { name: "run-name", maxlength: 100, placeholder: "Name this run" });
  #refusal = html("div", { class: "error", role: "alert" });
  #bar = html("progress", { max: 1, "aria-label": "Progress" });
  #step = html("span");
  #progress = html("div", { class: "progress" });
  #warnings = html("ul", { class: "warnings" });
  #results = html("div", { class: "results" });
  #load;
  #delete;
  #actions;
  #outline = "";
  /** @type {RunDetails | undefined} */
  #run;

  /**
   * @param {number} number
   * @param {RunActions} actions
   */
  constructor(number, actions) {
    this.number = number;
    this.#actions = actions;
    this.#name.ariaLabel = "Name of the run";
    this.#name.onchange = () => this.#post("rename", { name: this.#name.value });
    this.#load = button("Edit in form", () => this.#run && actions.load(this.#run));
    this.#delete = button("Delete…", () => this.#run && this.#confirmDeleting(this.#run));
    const cancel = button("Cancel", () => this.#post("cancel"));
    this.#progress.append(this.#bar, this.#step, cancel);
    const tools = html("div", { class: "actions" }, this.#name, this.#load, this.#delete);
    this.element = html(
      "article",
      { class: "run", hidden: true },
      html("header", {}, this.#heading, this.#state, tools),
      this.#refusal,
      this.#progress,
      this.#warnings,
      this.#results,
    );
  }

  /** @param {RunOutline} outline */
  async follow(outline) {
    if (!isUnderWay(outline) && JSON.stringify(outline) === this.#outline) return;
    /** @type {RunDetails} */
    const run = await poll("run", { run: this.number });
    const before = this.#run;
    this.#outline = JSON.stringify(outline);
    this.#run = run;
    this.#heading.textContent = titleOf(run);
    if (run.name !== before?.name && document.activeElement !== this.#name) {
      this.#name.value = run.name;
    }
    this.#drawProgress(run);
    const warnings = run.report?.warnings ?? run.log.warnings;
    if (warnings.length !== this.#warnings.childElementCount) {
      this.#warnings.replaceChildren(...warnings.map((text) => html("li", {}, `Warning: ${text}`)));
    }
    // Drawing again would reload the map.
    if (run.state !== before?.state) this.#drawState(run);
  }

  /**
   * @param {string} route
   * @param {object} [body]
   */
  async #post(route, body) {
    this.#refusal.replaceChildren();
    try {
      await post(route, { run: this.number }, body);
      return true;
    } catch (error) {
      this.#refusal.replaceChildren(...errorText(reasonOf(error)));
      return false;
    } finally {
      this.#actions.refresh();
    }
  }

  /** @param {RunDetails} run */
  #drawProgress({ log: { progress, has_summary }, job_file }) {
    const fraction = has_summary ? null : (progress?.fraction ?? null);
    if (fraction === null) this.#bar.removeAttribute("value");
    else this.#bar.value = fraction;
    const percent = fraction === null ? "" : `${Math.round(100 * fraction)}%`;
    const step = progress ? `${progress.phase} ${percent} ${progress.detail}` : "starting";
    this.#step.textContent = has_summary && job_file.map ? "drawing the map" : step;
  }

  /** @param {RunDetails} run */
  #drawState(run) {
    const { report, log, files } = run;
    const took =
      report?.wall_s !== undefined &&
      ` · ${report.wall_s.toFixed(2)} s on ${report.ranks} rank${report.ranks === 1 ? "" : "s"}`;
    this.#state.replaceChildren(
      stateBadge(run.state),
      run.started ? ` · ${run.job_file.job} · ${showTime(run.started)}` : "",
      took || "",
    );
    const isOver = !isUnderWay(run);
    if (isOver && this.#progress.contains(document.activeElement)) this.#heading.focus();
    this.#progress.hidden = isOver;
    this.#delete.hidden = !isOver;
    this.#name.hidden = run.state === "unreadable";
    this.#load.hidden = !this.#actions.hasForm(run);

    const fault = faultOf(run);
    const hasMap = isOver && files.some(({ path }) => fileName(path) === "map.html");
    const map = addressOf("map", { run: this.number });
    const outputs = isOver ? files.filter(({ is_own }) => !is_own) : [];
    const own = isOver ? files.filter(({ is_own }) => is_own) : [];
    const list = (/** @type {RunFile[]} */ some) =>
      html("ul", { class: "outputs" }, ...some.map((file) => this.#fileRow(file, run)));
    this.#results.replaceChildren(
      fault ? html("div", { class: "error" }, ...errorText(fault)) : "",
      run.state === "cancelled" && outputs.length > 0
        ? html("p", { class: "notice" }, "These outputs were complete before it was cancelled.")
        : "",
      list(outputs),
      html(
        "div",
        { class: "texts" },
        summaryOf(run),
        copyable("Command line", ["geoshard", ...run.arguments].map(forShell).join(" ")),
        copyable("Job file", JSON.stringify(run.job_file, null, 2)),
        run.state === "failed" && log.other_text && copyable("Other messages", log.other_text),
        own.length > 0 && html("details", {}, html("summary", {}, "More files"), list(own)),
        hasMap && html("a", { href: map, target: "_blank" }, "Open the map in a tab"),
      ),
      hasMap ? html("iframe", { title: `Map of run ${this.number}`, src: map }) : "",
    );
    this.element.hidden = false;
  }

  /**
   * @param {RunFile} file
   * @param {RunDetails} run
   */
  #fileRow({ path, size, is_table }, { report }) {
    const name = fileName(path);
    const tables = (report?.outputs ?? []).filter((output) => fileName(output.path) === name);
    const rows = tables.map(
      ({ role, rows }) =>
        `${show(rows)} row${rows === 1 ? "" : "s"}${tables.length > 1 ? ` of ${role}` : ""}`,
    );
    const use = () => this.#actions.useAsInput(path);
    return html(
      "li",
      {},
      html("a", { href: addressOf("download", { path }), download: name }, name),
      html("span", {}, [...rows, showSize(size)].join(", ")),
      is_table && button("Use as input…", use, { "aria-label": `Use as input: ${name}` }),
    );
  }

  /** @param {RunDetails} run */
  #confirmDeleting(run) {
    const remove = async () => {
      dialog.close();
      if (await this.#post("delete")) this.#actions.onDeleted();
    };
    const names = run.files.map(({ path }) => fileName(path)).join(", ");
    const dialog = openDialog(
      `Delete ${titleOf(run)}?`,
      "question",
      html("p", {}, `This removes geoshard-runs/${run.number} and all in it for good: ${names}.`),
      html(
        "div",
        { class: "actions" },
        button("Keep it", () => dialog.close()),
        button("Delete it", remove, { class: "danger" }),
      ),
    );
  }
}
