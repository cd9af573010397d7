// Lets the user walk the root folder and see what `geoshard inspect` finds in a file.

import { html, show, showSize } from "page/dom.js";
import { ask, reasonOf } from "page/server.js";
import { button, openDialog } from "page/workbench_parts.js";

const RUNS_FOLDER = "geoshard-runs/";
const INVITATION = "Pick a file to see what it holds.";
const naturally = new Intl.Collator(undefined, { numeric: true }).compare;

/** @typedef {{name: string, size?: number}} Entry */

/** @param {string} folder  Ending in a slash. */
const parentOf = (folder) => folder.replace(/[^/]+\/$/, "");

/** @param {Entry} entry */
const isFile = (entry) => Number("size" in entry);

export class FileChooser {
  #place = html("p", { class: "place" });
  #list = html("div", { class: "files", role: "group", "aria-label": "Files" });
  #more = html("p", { class: "notice", role: "status" });
  #findings = html("pre", { tabindex: 0, role: "region", "aria-label": "What the file holds" });
  #filter = html("input", {
    type: "search",
    "aria-label": "Find a name",
    placeholder: "Find a name",
  });
  #use = html("button", { type: "button", class: "primary" });
  #add = html("button", { type: "button" }, "Add to the others");
  #folder = "";
  #chosen = "";
  #listings = 0;
  #memory;
  #runs;

  /**
   * @param {import("page/workbench_memory.js").Memory} memory
   * @param {() => RunOutline[]} runs
   */
  constructor(memory, runs) {
    this.#memory = memory;
    this.#runs = runs;
    this.#filter.oninput = () => this.#enter(this.#folder, this.#filter.value);
    this.#list.onkeydown = (event) => this.#move(event);
  }

  /** @type {import("page/form_fields.js").Choose} */
  open = ({ name, repeatable }, given, take) => {
    const dialog = openDialog(
      `Choose the ${name}`,
      "chooser",
      html("div", { class: "browse" }, this.#place, this.#filter, this.#list, this.#more),
      this.#findings,
      html(
        "div",
        { class: "actions" },
        this.#use,
        this.#add,
        button("Close", () => dialog.close()),
      ),
    );
    const finish = (/** @type {string[]} */ paths) => {
      take([...new Set(paths)]);
      dialog.close();
    };
    this.#use.onclick = () => finish([this.#chosen]);
    this.#add.onclick = () => finish([...given, this.#chosen]);
    this.#add.hidden = !repeatable || given.length === 0;
    this.#list.replaceChildren();
    this.#choose("");
    void this.#reopen(this.#memory.get("folder", ""));
  };

  /** @param {string} folder  It may have gone since. */
  async #reopen(folder) {
    if (!(await this.#walkTo(folder)) && folder) await this.#reopen(parentOf(folder));
  }

  /** @param {string} folder */
  async #walkTo(folder) {
    this.#filter.value = "";
    const hasOpened = await this.#enter(folder, "");
    if (hasOpened) this.#list.querySelector("button")?.focus();
    return hasOpened;
  }

  /**
   * @param {string} folder  Empty, or ending in a slash.
   * @param {string} part  Of the names to list.
   */
  async #enter(folder, part) {
    const listing = ++this.#listings;
    try {
      /** @type {{entries: Entry[], more: number}} */
      const { entries, more } = await ask("files", { path: folder, part });
      if (listing !== this.#listings) return true;
      this.#folder = folder;
      this.#memory.set("folder", folder);
      this.#draw(entries, more);
      return true;
    } catch (error) {
      this.#findings.textContent = reasonOf(error).message;
      return false;
    }
  }

  /**
   * @param {Entry[]} entries
   * @param {number} more
   */
  #draw(entries, more) {
    const folder = this.#folder;
    entries.sort((a, b) => isFile(a) - isFile(b) || naturally(a.name, b.name));
    const rows = entries.map((entry) => this.#rowFor(entry));
    if (folder) {
      const up = () => this.#walkTo(parentOf(folder));
      rows.unshift(button("../", up, { "aria-label": "../ (up one folder)" }));
    }
    // The list is one stop for the Tab key, however long it is.
    rows.forEach((row, i) => (row.tabIndex = i === 0 ? 0 : -1));
    this.#list.replaceChildren(...rows);
    this.#place.textContent = `./${folder}`;
    const rest = more > 0 ? `${show(more)} more are not listed; type part of a name.` : "";
    this.#more.textContent = entries.length === 0 ? "There is nothing here." : rest;
    this.#findings.textContent = INVITATION;
    this.#choose(folder);
  }

  /** @param {Entry} entry */
  #rowFor({ name, size }) {
    const path = this.#folder + name;
    const isFolder = size === undefined;
    /** @type {HTMLButtonElement} */
    const row = isFolder
      ? button(`${name}/`, () => this.#walkTo(`${path}/`))
      : button(name, () => this.#inspect(path, row), { ondblclick: () => this.#use.click() });
    const run = this.#runs().find(({ number }) => RUNS_FOLDER + number === path);
    row.append(html("span", {}, isFolder ? run && (run.name || run.job_file.job) : showSize(size)));
    return row;
  }

  /** @param {KeyboardEvent} event */
  #move(event) {
    const rows = [...this.#list.querySelectorAll("button")];
    const at = rows.findIndex((row) => row === event.target);
    const steps = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: rows.length - 1 };
    const next = rows[new Map(Object.entries(steps)).get(event.key) ?? -1];
    if (!next) return;
    event.preventDefault();
    for (const row of rows) row.tabIndex = row === next ? 0 : -1;
    next.focus();
  }

  /** @param {string} path */
  #choose(path) {
    this.#chosen = path;
    this.#use.disabled = this.#add.disabled = !path;
    this.#use.textContent = `Use ${path}`;
  }

  /**
   * @param {string} path
   * @param {HTMLElement} row
   */
  async #inspect(path, row) {
    if (this.#chosen === path) return;
    this.#choose(path);
    for (const each of this.#list.children) each.ariaCurrent = String(each === row);
    this.#findings.textContent = "Reading…";
    const text = await ask("inspect", { path }).catch((error) => reasonOf(error).message);
    if (this.#chosen === path) this.#findings.textContent = text;
  }
}
