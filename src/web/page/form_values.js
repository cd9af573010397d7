// What a form's values mean: which fields come first, how a run is loaded, whose fault an error is.

import { fileName } from "page/workbench_parts.js";

/** What the workbench adds to a job file by itself. */
const OWN_KEYS = ["job", "report", "map", "scratch"];
const FIRST_RANKS = "2";

/** @param {string} text */
export const linesOf = (text) => text.split(/\r?\n/).filter(Boolean);

/** @param {DeclaredOption} option */
export const stemOf = ({ name }) => (name === "output" ? "result" : name);

/**
 * The inputs that a job is about. One that can also read a server declares none as required.
 * @param {DeclaredJob} job
 */
export function mainInputs({ options }) {
  const inputs = options.filter(({ type }) => type === "input");
  const needed = inputs.filter(({ required, positional }) => required || positional);
  return needed.length > 0 ? needed : inputs.filter(({ usual }) => usual);
}

/**
 * The fields that are always in sight, in their order.
 * @param {DeclaredJob} job
 */
export function leadingOptions(job) {
  const outputs = job.options.filter(({ type }) => type === "output");
  const leading = [
    ...mainInputs(job),
    ...job.options.filter(({ required, type }) => required && type !== "output"),
    ...outputs.filter(({ required, usual }, i) => i === 0 || required || usual),
    ...job.options.filter(({ usual, type }) => usual && type !== "ranks"),
  ];
  return [...new Set(leading)];
}

/**
 * With these, a job runs as soon as it has its inputs.
 * @param {DeclaredJob} job
 * @returns {FormValues}
 */
export function firstValues({ options }) {
  const named = options
    .filter(({ type }) => type === "output")
    .filter(({ required }, i) => i === 0 || required)
    .map((option) => [option.name, `${stemOf(option)}.csv`]);
  return { ...Object.fromEntries(named), ranks: FIRST_RANKS };
}

/**
 * The options of a job file as a form has them.
 * @param {JobFile} file
 * @param {DeclaredJob | undefined} job
 * @returns {FormValues}
 */
export function valuesOf(file, job) {
  const entries = Object.entries(file)
    .filter(([name, value]) => !OWN_KEYS.includes(name) && value !== false)
    .map(([name, value]) => {
      const type = job?.options.find((option) => option.name === name)?.type;
      const texts = [value].flat().map((item) => (item === true ? "on" : String(item)));
      if (type === "output") return [name, texts.map(fileName).join("\n")];
      return [name, texts.map((t) => (type === "input" ? t.replace(/^\.\//, "") : t)).join("\n")];
    });
  return Object.fromEntries(entries);
}

/**
 * The option that most likely caused an error, or nothing.
 * @param {JobError} error
 * @param {DeclaredJob} job
 * @param {FormValues} values
 */
export function optionAtFault({ message, options: named = [] }, job, values) {
  const offered = named.filter((name) => job.options.some((option) => option.name === name));
  const given = job.options.flatMap(({ name, type }) =>
    linesOf(values[name] ?? "").map((text) => ({ name, type, text })),
  );
  const isFile = (/** @type {string} */ type) => type === "input" || type === "output";
  const quoted = given.find(
    ({ type, text }) =>
      !isFile(type) &&
      type !== "flag" &&
      text.split(/[,=<>!]/).some((part) => part && message.includes(`'${part.trim()}'`)),
  );
  // One path may be part of another. Of a glob, what comes before its first wildcard counts.
  const placeOf = (/** @type {string} */ start) => (start ? message.indexOf(start) : Infinity);
  const [file] = given
    .filter(({ type }) => isFile(type))
    .map(({ name, text }) => ({ name, start: text.split(/[*?[]/)[0] }))
    .filter(({ start }) => message.includes(start))
    .sort((a, b) => placeOf(a.start) - placeOf(b.start) || b.start.length - a.start.length);
  const inMessage = offered.find(
    (name) => message.includes(`--${name}`) || message.startsWith(name),
  );
  // A job may say --where for what was given as --source-where.
  const asGiven = (/** @type {string} */ flag) =>
    [quoted, given.find(({ name }) => name === flag), ...given].find(
      (each) => each && `-${each.name}`.endsWith(`-${flag}`),
    )?.name;
  if (inMessage) return asGiven(inMessage) ?? inMessage;
  return quoted?.name ?? (file?.start ? file.name : undefined) ?? offered.at(0) ?? file?.name;
}
