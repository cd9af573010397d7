// The reader's view lives in the page's address, so that it survives a reload and can be sent on.

let waiting = 0;

/**
 * A view of other data, as after the job has run again, is dropped.
 * @param {string} fingerprint
 * @returns {PageState}
 */
export function savedState(fingerprint) {
  try {
    const saved = JSON.parse(decodeURIComponent(location.hash.slice(1)));
    if (saved.fingerprint === fingerprint) return saved.state;
  } catch {
    // The address holds no view.
  }
  return { run: 0 };
}

/**
 * @param {string} fingerprint
 * @param {PageState} state
 */
export function saveState(fingerprint, state) {
  clearTimeout(waiting);
  // Browsers limit how often an address may change.
  waiting = setTimeout(() => {
    try {
      history.replaceState(
        null,
        "",
        `#${encodeURIComponent(JSON.stringify({ fingerprint, state }))}`,
      );
    } catch {
      // A notebook's frame has no address of its own.
    }
  }, 150);
}
