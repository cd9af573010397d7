// Small pieces that the workbench's views share.

import { html } from "page/dom.js";

/**
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {Record<string, unknown>} attributes
 */
export const button = (label, onclick, attributes = {}) =>
  html("button", { type: "button", onclick, ...attributes }, label);

/**
 * Opens a modal dialog. The browser gives the focus back when it closes.
 * @param {string} title
 * @param {string} kind  Its class.
 * @param {Node[]} children
 */
export function openDialog(title, kind, ...children) {
  const dialog = html(
    "dialog",
    { class: kind, "aria-label": title, onclose: () => dialog.remove() },
    html("h2", {}, title),
    ...children,
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** @param {JobError} error */
export const errorText = ({ message, hint }) => [
  html("strong", {}, message),
  html("span", {}, hint),
];

/** @param {string} path */
export const fileName = (path) => path.replace(/\/+$/, "").replace(/^.*\//, "");

/** @param {RunOutline} run */
export const titleOf = ({ number, name, job_file }) => `${number} ${name || job_file.job}`;

/** @param {RunOutline} run */
export const isUnderWay = ({ state }) => state === "running" || state === "cancelling";

/** @param {RunOutline["state"]} state */
export const stateBadge = (state) =>
  html("span", { class: `state ${state}` }, state[0].toUpperCase() + state.slice(1));

/**
 * @param {RunDetails} run  One that has failed.
 * @returns {JobError}
 */
export const errorOf = ({ log }) =>
  log.error ?? {
    message: "The job ended without a message.",
    hint: "It may have been killed, or the machine restarted.",
  };
