// What the browser keeps for a root folder: the forms, and where the chooser was.

const FORMAT = 1;

export class Memory {
  /** @param {string} root */
  constructor(root) {
    this.prefix = `geoshard ${FORMAT} ${root} `;
  }

  /**
   * @template Value
   * @param {string} key
   * @param {Value} otherwise
   * @returns {Value}
   */
  get(key, otherwise) {
    return JSON.parse(localStorage.getItem(this.prefix + key) ?? "null") ?? otherwise;
  }

  /**
   * @param {string} key
   * @param {unknown} value
   */
  set(key, value) {
    localStorage.setItem(this.prefix + key, JSON.stringify(value));
  }
}
