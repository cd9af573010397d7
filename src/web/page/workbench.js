// The workbench page: a job's form beside the runs of the root folder.

import { html } from "page/dom.js";
import { FileChooser } from "page/file_chooser.js";
import { mainInputs } from "page/form_values.js";
import { JobPanel } from "page/job_form.js";
import { Comparison } from "page/run_comparison.js";
import { COMPARE, RunList } from "page/run_list.js";
import { RunView } from "page/run_view.js";
import { Refusal, poll, reasonOf } from "page/server.js";
import { Memory } from "page/workbench_memory.js";
import { button, fileName, isUnderWay, openDialog } from "page/workbench_parts.js";

const BUSY_POLL_MS = 400;
const IDLE_POLL_MS = 1500;

const outage = html("p", { class: "outage", role: "alert" });
let refresh = () => {};

/** @param {unknown} error */
function outageText(error) {
  const status = error instanceof Refusal ? error.status : -1;
  if (status === 0) return "The server does not answer; trying again. A run goes on without it.";
  if (status !== 403) return reasonOf(error).message;
  return "The server has been restarted. Open the address that it printed: your runs are there.";
}

/**
 * Takes the step again and again. No failure ends that.
 * @param {() => Promise<number>} step  Gives the pause before the next, in milliseconds.
 */
async function persevere(step) {
  for (;;) {
    const woken = new Promise((wake) => (refresh = () => wake(null)));
    let pause = IDLE_POLL_MS;
    let trouble = "";
    try {
      pause = await step();
    } catch (error) {
      trouble = outageText(error);
    }
    if (outage.textContent !== trouble) outage.textContent = trouble;
    await Promise.race([woken, new Promise((resume) => setTimeout(resume, pause))]);
  }
}

class Workbench {
  /** @type {RunOutline[]} */
  #runs = [];
  /** @type {RunView | undefined} */
  #view;
  #list = new RunList();
  #formPlace = html("div", { class: "form" });
  #viewPlace = html("div", { class: "view" });
  #welcome = html("p", { class: "welcome" }, "Choose a job and its files, then press Run.");
  #main = html("main", { tabindex: -1 }, this.#list.element, this.#viewPlace);
  #jobs;
  #memory;
  #comparison;
  #panels;
  #jobButtons;

  /** @param {WorkbenchSetup} setup */
  constructor({ root, formats, jobs }) {
    const memory = (this.#memory = new Memory(root));
    this.#jobs = jobs;
    this.#comparison = new Comparison(jobs, memory, () => refresh());
    const choose = new FileChooser(memory, () => this.#runs).open;
    const onStart = (/** @type {number} */ run) => {
      location.hash = String(run);
      // On a narrow screen the runs are below the form.
      this.#main.scrollIntoView();
    };
    const around = { formats, memory, choose, onStart };
    this.#panels = jobs.map((job) => new JobPanel(job, around));
    this.#jobButtons = jobs.map(({ name }) => button(name, () => this.#showForm(name)));
    const side = html(
      "aside",
      { "aria-label": "Job" },
      button("Skip to the runs", () => this.#main.focus(), { class: "skip" }),
      html("h1", {}, html("span", {}, "geoshard"), " Workbench"),
      html("p", { class: "root", title: root }, `in ${fileName(root)}/`),
      html("nav", { "aria-label": "Jobs" }, ...this.#jobButtons),
      this.#formPlace,
    );
    document.body.append(html("div", { class: "bench" }, side, this.#main));
    this.#showForm(memory.get("job", ""));
  }

  async follow() {
    const runs = (this.#runs = await poll("runs"));
    await Promise.all([this.#followChosen(), ...this.#panels.map((panel) => panel.follow(runs))]);
    return runs.some(isUnderWay) ? BUSY_POLL_MS : IDLE_POLL_MS;
  }

  /** The address names what is shown, so a reload and the Back button find it again. */
  async #followChosen() {
    const wanted = location.hash.slice(1);
    if (wanted === COMPARE) {
      this.#list.draw(this.#runs, COMPARE);
      this.#show(this.#comparison.element);
      return this.#comparison.follow(this.#runs);
    }
    const run = this.#runs.find(({ number }) => String(number) === wanted) ?? this.#runs.at(-1);
    this.#list.draw(this.#runs, String(run?.number));
    if (!run) return this.#show(this.#welcome);
    if (!wanted) history.replaceState(null, "", `#${run.number}`);
    if (this.#view?.number !== run.number) this.#view = this.#viewOf(run.number);
    this.#show(this.#view.element);
    return this.#view.follow(run);
  }

  /** @param {number} number */
  #viewOf(number) {
    return new RunView(number, {
      load: (run) => this.#showForm(run.job_file.job).load(run),
      hasForm: (run) => this.#jobs.some(({ name }) => name === run.job_file.job),
      useAsInput: (path) => this.#offerInputs(path),
      refresh: () => refresh(),
      onDeleted: () => {
        history.replaceState(null, "", location.search);
        this.#main.focus();
      },
    });
  }

  /** @param {HTMLElement} element */
  #show(element) {
    if (!element.isConnected) this.#viewPlace.replaceChildren(element);
  }

  /** @param {string} name  The first job's form, if there is none of that name. */
  #showForm(name) {
    const index = Math.max(
      0,
      this.#jobs.findIndex((job) => job.name === name),
    );
    this.#memory.set("job", name);
    this.#jobButtons.forEach((each, i) => (each.ariaPressed = String(i === index)));
    this.#formPlace.replaceChildren(this.#panels[index].element);
    return this.#panels[index];
  }

  /** @param {string} path */
  #offerInputs(path) {
    const rows = this.#jobs.map((job) => {
      const inputs = job.options.filter(({ type }) => type === "input");
      const buttons = [...new Set([...mainInputs(job), ...inputs])].map(({ name }) => {
        const use = () => {
          dialog.close();
          this.#showForm(job.name).useInput(name, path);
        };
        return button(name, use, { "aria-label": `${name} of ${job.name}` });
      });
      return html("li", {}, html("span", {}, job.name), ...buttons);
    });
    const dialog = openDialog(
      `Use ${fileName(path)} as`,
      "question",
      html("ul", { class: "inputs" }, ...rows),
      html(
        "div",
        { class: "actions" },
        button("Close", () => dialog.close()),
      ),
    );
  }
}

document.title = "geoshard workbench";
document.body.replaceChildren(outage);
addEventListener("hashchange", () => refresh());
addEventListener("visibilitychange", () => refresh());
/** @type {Workbench | undefined} */
let workbench;
void persevere(async () => {
  workbench ??= new Workbench(await poll("setup"));
  return workbench.follow();
});
