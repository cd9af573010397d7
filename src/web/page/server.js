// The workbench's way to its server.

const token = new URLSearchParams(location.search).get("token") ?? "";
const POLL_PATIENCE_MS = 8000;

/** The server has said no, or nothing. */
export class Refusal extends Error {
  /**
   * @param {JobError} reason
   * @param {number} status  0 if there was no answer.
   */
  constructor(reason, status) {
    super(reason.message);
    this.reason = reason;
    this.status = status;
  }
}

/**
 * @param {unknown} error  What was caught.
 * @returns {JobError}
 */
export const reasonOf = (error) =>
  error instanceof Refusal ? error.reason : { message: String(error) };

/**
 * @param {string} route
 * @param {Record<string, string | number>} query
 */
export function addressOf(route, query = {}) {
  const pairs = Object.entries({ ...query, token }).map(([key, value]) => [key, String(value)]);
  return `/${route}?${new URLSearchParams(pairs)}`;
}

/**
 * @param {string} address
 * @param {RequestInit} how
 */
async function exchange(address, how) {
  let response, text;
  try {
    response = await fetch(address, how);
    text = await response.text();
  } catch {
    throw new Refusal({ message: "The server does not answer." }, 0);
  }
  if (response.ok) return JSON.parse(text);
  const [message, hint] = text.split("\n");
  const namesField = response.status === 422;
  throw new Refusal(namesField ? JSON.parse(text) : { message, hint }, response.status);
}

/**
 * @param {string} route
 * @param {Record<string, string | number>} query
 */
export const ask = (route, query = {}) => exchange(addressOf(route, query), {});

/**
 * For what is asked again and again: a connection that hangs counts as lost.
 * @param {string} route
 * @param {Record<string, string | number>} query
 */
export const poll = (route, query = {}) =>
  exchange(addressOf(route, query), { signal: AbortSignal.timeout(POLL_PATIENCE_MS) });

/**
 * @param {string} route
 * @param {Record<string, string | number>} query
 * @param {object} body
 */
export const post = (route, query, body = {}) =>
  exchange(addressOf(route, query), {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
