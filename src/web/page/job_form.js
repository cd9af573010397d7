// A job's form, made from the options that its command declares. The browser keeps what it holds.

import { html } from "page/dom.js";
import { Field } from "page/form_fields.js";
import { firstValues, leadingOptions, linesOf, optionAtFault, valuesOf } from "page/form_values.js";
import { poll, post, reasonOf } from "page/server.js";
import { button, errorOf, errorText, isUnderWay } from "page/workbench_parts.js";

/**
 * @typedef {object} Draft
 * @property {FormValues} values
 * @property {number} [awaited]  The run that this form started, until it has ended.
 * @property {{error: JobError, option?: string}} [fault]
 *
 * @typedef {object} Surroundings
 * @property {string[]} formats
 * @property {import("page/workbench_memory.js").Memory} memory
 * @property {import("page/form_fields.js").Choose} choose
 * @property {(run: number) => void} onStart
 */

export class JobPanel {
  /** @type {Map<string, Field>} */
  #fields = new Map();
  /** @type {{fields: Field[], count: HTMLElement}[]} */
  #folds = [];
  #errorBox = html("div", { class: "error", role: "alert" });
  #notice = html("p", { class: "notice", role: "status" });
  #run = html("button", { class: "primary" }, "Run");
  #isStarting = false;
  #job;
  #around;
  /** @type {Draft} */
  #draft;

  /**
   * @param {DeclaredJob} job
   * @param {Surroundings} around
   */
  constructor(job, around) {
    this.#job = job;
    this.#around = around;
    this.#draft = around.memory.get(`form ${job.name}`, { values: firstValues(job) });
    const leading = leadingOptions(job);
    const ranks = job.options.filter(({ type }) => type === "ranks");
    const folded = job.options.filter((option) => ![...leading, ...ranks].includes(option));
    this.element = html(
      "form",
      {
        novalidate: true,
        "aria-label": job.name,
        oninput: (/** @type {Event} */ event) => this.#noteEdit(event.target),
        onsubmit: (/** @type {Event} */ event) => {
          event.preventDefault();
          void this.#start();
        },
      },
      html("p", { class: "purpose" }, job.description),
      this.#notice,
      ...leading.map((option) => this.#add(option).element),
      ...[...new Set(folded.map(({ group }) => group))].map((group) =>
        this.#fold(
          group,
          folded.filter((option) => option.group === group),
        ),
      ),
      html(
        "div",
        { class: "launch" },
        this.#errorBox,
        ...ranks.map((option) => this.#add(option).element),
        button("Clear", () => this.#replace({ values: firstValues(job) })),
        this.#run,
      ),
    );
    this.#fill();
  }

  /**
   * Takes a run's options, and its error if it failed.
   * @param {RunDetails} run
   */
  load(run) {
    const values = valuesOf(run.job_file, this.#job);
    this.#replace({ values: { ranks: firstValues(this.#job).ranks, ...values } });
    const lost = Object.keys(values).filter(
      (name) => this.#fields.get(name)?.value !== values[name],
    );
    this.#notice.textContent =
      `Loaded run ${run.number}.` +
      (lost.length > 0 ? ` This form cannot take its --${lost.join(", --")}.` : "");
    if (run.state === "failed") this.#blame(errorOf(run), values);
    this.#focus(this.#draft.fault?.option);
  }

  /**
   * @param {string} name
   * @param {string} path
   */
  useInput(name, path) {
    const field = this.#fields.get(name);
    if (!field) return;
    field.value = path;
    this.#noteEdit(field.control);
    field.focus();
  }

  /**
   * Call it with each new list of runs.
   * @param {RunOutline[]} runs
   */
  async follow(runs) {
    const other = runs.find(isUnderWay);
    // A disabled button would drop the keyboard's focus.
    this.#run.ariaDisabled = String(other !== undefined);
    this.#run.textContent = other ? `Run ${other.number} is under way` : "Run";
    const own = runs.find(({ number }) => number === this.#draft.awaited);
    if (!own || isUnderWay(own)) return;
    /** @type {RunDetails | false} */
    const failed = own.state === "failed" && (await poll("run", { run: own.number }));
    if (own.number !== this.#draft.awaited) return;
    this.#keep({ awaited: undefined });
    if (!failed) return;
    this.#blame(errorOf(failed), valuesOf(failed.job_file, this.#job));
    // Somebody who has gone on to type elsewhere keeps their place.
    const { activeElement } = document;
    const isTyping = activeElement?.matches("input, textarea, select, dialog *, iframe");
    if (!isTyping && this.element.isConnected) this.#focus(this.#draft.fault?.option);
  }

  /** @param {DeclaredOption} option */
  #add(option) {
    const id = `${this.#job.name}-${option.name}`.replaceAll(" ", "-");
    const field = new Field(id, option, this.#around.formats, this.#around.choose);
    this.#fields.set(option.name, field);
    return field;
  }

  /**
   * @param {string} group
   * @param {DeclaredOption[]} options
   */
  #fold(group, options) {
    const fields = options.map((option) => this.#add(option));
    const count = html("b");
    this.#folds.push({ fields, count });
    const summary = html("summary", {}, group, count);
    return html("details", {}, summary, ...fields.map(({ element }) => element));
  }

  /** @param {string} [name]  The first field, if there is none. */
  #focus(name) {
    (this.#fields.get(name ?? "") ?? [...this.#fields.values()][0]).focus();
  }

  /** @param {Partial<Draft>} change */
  #keep(change) {
    this.#draft = { ...this.#draft, ...change };
    this.#around.memory.set(`form ${this.#job.name}`, this.#draft);
  }

  /** @param {Draft} draft */
  #replace(draft) {
    this.#draft = draft;
    this.#keep({});
    this.#fill();
  }

  #fill() {
    for (const [name, field] of this.#fields) field.value = this.#draft.values[name] ?? "";
    this.#notice.textContent = "";
    this.#countFolded();
    this.#showFault();
  }

  /** @returns {FormValues} */
  #values() {
    const entries = [...this.#fields].map(([name, { value }]) => [name, value]);
    return Object.fromEntries(entries.filter(([, value]) => value !== ""));
  }

  /** @param {EventTarget | null} control */
  #noteEdit(control) {
    this.#keep({ values: this.#values() });
    this.#countFolded();
    if (control === this.#fields.get(this.#draft.fault?.option ?? "")?.control) this.#clearFault();
  }

  #countFolded() {
    for (const { fields, count } of this.#folds) {
      const given = fields.filter(({ value }) => value).length;
      count.textContent = given > 0 ? ` ${given} set` : "";
    }
  }

  #clearFault() {
    this.#keep({ fault: undefined });
    this.#showFault();
  }

  /**
   * @param {JobError} error
   * @param {FormValues} values  Those that led to it.
   */
  #blame(error, values) {
    this.#keep({ fault: { error, option: optionAtFault(error, this.#job, values) } });
    this.#showFault();
  }

  #showFault() {
    for (const field of this.#fields.values()) field.showError([]);
    this.#errorBox.replaceChildren();
    if (!this.#draft.fault) return;
    const { error, option = "" } = this.#draft.fault;
    const remedies = (error.options ?? [])
      .filter((name) => name !== option && this.#fields.has(name))
      .map((name) => button(`Go to ${name}`, () => this.#focus(name)));
    const content = [...errorText(error), ...remedies];
    const field = this.#fields.get(option);
    if (field) field.showError(content);
    else this.#errorBox.replaceChildren(...content);
  }

  async #start() {
    if (this.#isStarting || this.#run.ariaDisabled === "true") return;
    this.#isStarting = true;
    this.#clearFault();
    this.#notice.textContent = "";
    const options = Object.entries(this.#values()).map(([name, text]) => [name, linesOf(text)]);
    try {
      const wish = { job: this.#job.name, options: Object.fromEntries(options) };
      const run = await post("start", {}, wish);
      this.#keep({ awaited: run });
      this.#around.onStart(run);
    } catch (caught) {
      const error = reasonOf(caught);
      const option = error.options?.[0];
      this.#keep({ fault: { error, option } });
      this.#showFault();
      if (option) this.#focus(option);
    } finally {
      this.#isStarting = false;
    }
  }
}
