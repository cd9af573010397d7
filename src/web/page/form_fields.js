// One field of a job's form, made from the option's declaration.

import { html } from "page/dom.js";
import { linesOf, stemOf } from "page/form_values.js";
import { button } from "page/workbench_parts.js";

const ENDING = /\.([^.]*)(\.(gz|zst))?$/i;
const OTHER_FORMAT = "other";
/** A longer default would be cut off in its field, so the help has it too. */
const LONGEST_PLACEHOLDER = 40;

/** @typedef {(option: DeclaredOption, given: string[], take: (paths: string[]) => void) => void} Choose */

/** @param {DeclaredOption} option */
function controlFor({ type, choices, default: usual, value_name, repeatable }) {
  if (type === "flag") return html("input", { type: "checkbox" });
  if (choices.length > 0 && !repeatable) {
    const unset = html("option", { value: "" }, usual ? `default: ${usual}` : "not set");
    return html("select", {}, unset, ...choices.map((choice) => html("option", {}, choice)));
  }
  const placeholder = type === "output" ? "not written" : usual || value_name.toLowerCase();
  const attributes = { placeholder, spellcheck: "false", autocapitalize: "off" };
  return repeatable ? html("textarea", { ...attributes, rows: 1 }) : html("input", attributes);
}

/** @param {DeclaredOption} option */
function helpFor({ help, choices, repeatable, default: usual }) {
  const sentences = [
    repeatable && choices.length > 0 ? `${help}: ${choices.join(", ")}` : help,
    usual.length > LONGEST_PLACEHOLDER && `Default: ${usual}`,
    repeatable && "One per line",
  ];
  return sentences.filter(Boolean).join(". ");
}

export class Field {
  /**
   * @param {string} id  Unique in the page.
   * @param {DeclaredOption} option
   * @param {string[]} formats
   * @param {Choose} choose
   */
  constructor(id, option, formats, choose) {
    this.option = option;
    this.control = controlFor(option);
    Object.assign(this.control, { id, name: option.name, required: option.required });
    this.control.setAttribute("aria-describedby", `${id}-error ${id}-help`);
    this.errorBox = html("div", { id: `${id}-error`, class: "error", role: "alert" });
    this.formatMenu = option.type === "output" ? this.#menuOf(formats) : null;
    const take = (/** @type {string[]} */ paths) => this.#enter(paths.join("\n"));
    const open = () => choose(option, linesOf(this.value), take);
    this.element = html(
      "div",
      { class: `field ${option.type === "flag" ? "flag" : ""}` },
      html("label", { for: id }, option.name, option.required && html("i", {}, " required")),
      this.control,
      option.type === "input" && button("Choose…", open, { "aria-label": `Choose ${option.name}` }),
      this.formatMenu,
      this.errorBox,
      html("small", { id: `${id}-help` }, helpFor(option)),
    );
    this.control.addEventListener("input", () => this.#showFormat());
  }

  get value() {
    const { control } = this;
    if (control instanceof HTMLInputElement && control.type === "checkbox") {
      return control.checked ? "on" : "";
    }
    return control.value;
  }

  set value(text) {
    const { control } = this;
    if (control instanceof HTMLInputElement && control.type === "checkbox") {
      control.checked = text !== "";
    } else {
      control.value = text;
    }
    this.#showFormat();
  }

  /** @param {Node[]} content  Nothing clears it. */
  showError(content) {
    this.errorBox.replaceChildren(...content);
    this.control.setAttribute("aria-invalid", String(content.length > 0));
    if (content.length > 0) this.unfold();
  }

  unfold() {
    this.element.closest("details")?.setAttribute("open", "");
  }

  focus() {
    this.unfold();
    this.control.focus({ preventScroll: true });
    this.element.scrollIntoView({ block: "center" });
  }

  /** @param {string} text  As if the user had typed it. */
  #enter(text) {
    this.value = text;
    this.control.dispatchEvent(new Event("input", { bubbles: true }));
  }

  /**
   * The menu only changes the name's ending, so the two cannot disagree.
   * @param {string[]} formats
   */
  #menuOf(formats) {
    let stem = stemOf(this.option);
    const onchange = () => {
      stem = this.value.replace(ENDING, "") || stem;
      this.#enter(menu.value && `${stem}.${menu.value}`);
    };
    const menu = html(
      "select",
      { "aria-label": `Format of ${this.option.name}`, onchange },
      !this.option.required && html("option", { value: "" }, "none"),
      ...formats.map((format) => html("option", {}, format)),
      html("option", { hidden: true, disabled: true }, OTHER_FORMAT),
    );
    return menu;
  }

  #showFormat() {
    const menu = this.formatMenu;
    if (!menu) return;
    menu.value = this.value && (this.value.match(ENDING)?.[1].toLowerCase() || OTHER_FORMAT);
    if (menu.selectedIndex < 0) menu.value = OTHER_FORMAT;
  }
}
