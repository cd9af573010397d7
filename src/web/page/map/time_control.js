// Chooses a span of the time axis, and plays it forward.

import { html } from "page/dom.js";

const WHOLE_PLAY_MS = 25_000;
const SLOWEST_STEP_MS = 900;

export class TimeControl {
  #timer = 0;
  #label = html("output", { "aria-live": "off" });
  #play = html(
    "button",
    { class: "play", onclick: () => (this.#timer ? this.stop() : this.#start()) },
    "Play",
  );

  /**
   * @param {import("page/map/time_axis.js").TimeAxis} axis
   * @param {[number, number] | undefined} span  Its first step, and the one after its last.
   * @param {(span: [number, number] | undefined) => void} onChange  No span is all times.
   */
  constructor(axis, span, onChange) {
    this.axis = axis;
    this.onChange = onChange;
    this.steps = axis.edges.length - 1;
    /** @type {(name: string, oninput: () => void) => HTMLInputElement} */
    const slider = (name, oninput) =>
      html("input", { type: "range", name, "aria-label": name, min: 0, max: this.steps, oninput });
    // Each end pushes the other ahead of it.
    this.from = slider("From", () =>
      this.#set(
        this.from.valueAsNumber,
        Math.max(this.until.valueAsNumber, this.from.valueAsNumber + 1),
      ),
    );
    this.until = slider("Until", () =>
      this.#set(
        Math.min(this.from.valueAsNumber, this.until.valueAsNumber - 1),
        this.until.valueAsNumber,
      ),
    );
    /** @type {(label: string, text: string, act: () => void) => Node} */
    const button = (label, text, act) =>
      html(
        "button",
        { "aria-label": label, title: label, onclick: () => (this.stop(), act()) },
        text,
      );
    this.element = html(
      "div",
      { class: "time", role: "group", "aria-label": "Time" },
      button("Earlier", "‹", () => this.#shift(-1)),
      this.#play,
      button("Later", "›", () => this.#shift(1)),
      html("div", { class: "span" }, this.from, this.until),
      this.#label,
      button("All times", "All", () => this.#set(0, this.steps)),
    );
    this.#show(...(span ?? [0, this.steps]));
  }

  stop() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#play.textContent = "Play";
  }

  #start() {
    this.#play.textContent = "Pause";
    const pause = Math.min(WHOLE_PLAY_MS / this.steps, SLOWEST_STEP_MS);
    const step = () => {
      this.#shift(1);
      if (this.until.valueAsNumber === this.steps) this.stop();
      else this.#timer = setTimeout(step, pause);
    };
    if (this.until.valueAsNumber < this.steps || this.from.valueAsNumber === 0) return step();
    this.#set(0, this.steps - this.from.valueAsNumber);
    this.#timer = setTimeout(step, pause);
  }

  /**
   * From all times, it goes to a short span at the start.
   * @param {number} steps
   */
  #shift(steps) {
    const [first, end] = [this.from.valueAsNumber, this.until.valueAsNumber];
    if (end - first === this.steps)
      return this.#set(0, this.steps > 100 ? Math.ceil(this.steps / 30) : 1);
    if (first + steps >= 0 && end + steps <= this.steps) this.#set(first + steps, end + steps);
  }

  /**
   * @param {number} first
   * @param {number} end
   */
  #set(first, end) {
    [first, end] = [
      Math.min(Math.max(first, 0), this.steps - 1),
      Math.min(Math.max(end, 1), this.steps),
    ];
    this.#show(first, end);
    this.onChange(end - first === this.steps ? undefined : [first, end]);
  }

  /**
   * @param {number} first
   * @param {number} end
   */
  #show(first, end) {
    [this.from.valueAsNumber, this.until.valueAsNumber] = [first, end];
    this.from.ariaValueText =
      this.until.ariaValueText =
      this.#label.textContent =
        this.axis.label(first, end);
    this.element.style.setProperty("--from", `${(100 * first) / this.steps}%`);
    this.element.style.setProperty("--until", `${(100 * end) / this.steps}%`);
  }
}
