// A tab for each run, the latest first.

import { html } from "page/dom.js";
import { stateBadge, titleOf } from "page/workbench_parts.js";

export const COMPARE = "compare";

export class RunList {
  element = html("nav", { class: "runs", "aria-label": "Runs" });
  /** @type {Map<string, HTMLAnchorElement>} */
  #tabs = new Map();

  /**
   * Tabs are changed in place, so that one keeps the focus.
   * @param {RunOutline[]} runs
   * @param {string} chosen  A run's number, or COMPARE.
   */
  draw(runs, chosen) {
    const tabs = runs
      .toReversed()
      .map((run) => this.#tab(String(run.number), chosen, titleOf(run), stateBadge(run.state)));
    if (runs.length > 1) tabs.unshift(this.#tab(COMPARE, chosen, "Compare", html("span")));
    for (const [key, tab] of this.#tabs) {
      if (tabs.includes(tab)) continue;
      tab.remove();
      this.#tabs.delete(key);
    }
    tabs.forEach((tab, i) => {
      const there = this.element.children.item(i);
      if (there !== tab) this.element.insertBefore(tab, there);
    });
  }

  /**
   * @param {string} key
   * @param {string} chosen
   * @param {string} title
   * @param {HTMLElement} badge
   */
  #tab(key, chosen, title, badge) {
    const tab = this.#tabs.get(key) ?? html("a", { href: `#${key}` });
    this.#tabs.set(key, tab);
    if (tab.textContent !== `${title} ${badge.textContent}`)
      tab.replaceChildren(`${title} `, badge);
    tab.ariaCurrent = String(key === chosen);
    return tab;
  }
}
