// A column keeps its values as the output spells them. Numbers and times are only read off that
// text, to sort, filter and colour by.

// Leading zeros and more digits than a double holds make a code, not a number.
const NUMBER = /^-?((0|[1-9]\d{0,14})|(\d*\.\d+|\d+\.?)e[-+]?\d+|(0|[1-9]\d*)?\.\d+)$/i;
const TIME = /^\d{4}-\d\d(-\d\d([T ]\d\d(:\d\d(:\d\d(\.\d+)?)?(Z|[-+]\d\d:\d\d)?)?)?)?$/;
const ZONE = /(Z|:\d\d[-+]\d\d:\d\d|\.\d+[-+]\d\d:\d\d)$/;
const NOTHING = /^(|-|NA|N\/A|null|nan|-?inf)$/i;
const SAMPLED_ROWS = 2000;
const MOST_COLLATED = 100_000;

/**
 * In milliseconds. A time without a zone counts as if it were in UTC.
 * @param {string} text
 */
export function timeOf(text) {
  if (!TIME.test(text)) return NaN;
  if (text.length <= 10 || ZONE.test(text)) return Date.parse(text);
  return Date.parse(`${text.replace(" ", "T")}${text.length === 13 ? ":00" : ""}Z`);
}

export class Column {
  #all;
  #starts;
  /** @type {Float64Array | undefined} */
  #numbers;
  /** @type {{codes: Int32Array, values: string[]} | undefined} */
  #categories;

  /**
   * @param {string} name
   * @param {string} all  The values, each ended by a zero.
   * @param {number} rows
   */
  constructor(name, all, rows) {
    this.name = name;
    this.rows = rows;
    this.#all = all;
    this.#starts = new Uint32Array(rows + 1);
    for (let row = 0; row < rows; row++) {
      this.#starts[row + 1] = all.indexOf("\0", this.#starts[row]) + 1;
    }
    const sample = [];
    for (let row = 0; row < rows; row++) {
      if (NOTHING.test(this.text(row))) continue;
      sample.push(this.text(row));
      row += Math.floor(rows / SAMPLED_ROWS);
    }
    this.example = sample[0] ?? "";
    /** @type {"number" | "time" | "text"} */
    this.kind = "text";
    if (sample.length > 0 && sample.every((text) => NUMBER.test(text))) this.kind = "number";
    if (sample.length > 0 && sample.every((text) => TIME.test(text))) this.kind = "time";
    /** Of times that do not state theirs. */
    this.zone = this.kind === "time" && !ZONE.test(this.example) ? "zone not stated" : "";
    /** Its numbers are names, so they get no ramp. */
    this.isId = false;
  }

  /**
   * @param {string} name
   * @param {number} rows
   * @param {(row: number) => string} textOf
   */
  static of(name, rows, textOf) {
    return new Column(
      name,
      Array.from({ length: rows }, (_, row) => `${textOf(row)}\0`).join(""),
      rows,
    );
  }

  /** @param {number} row */
  text(row) {
    return this.#all.slice(this.#starts[row], this.#starts[row + 1] - 1);
  }

  get isMeasure() {
    return this.kind !== "text" && !this.isId;
  }

  /** NaN where a row has no number or time. */
  get numbers() {
    if (this.#numbers) return this.#numbers;
    const read = this.kind === "time" ? timeOf : Number;
    const numbers = new Float64Array(this.rows);
    for (let row = 0; row < this.rows; row++) {
      const text = this.text(row);
      numbers[row] = text.trim() === "" ? NaN : read(text);
      if (!Number.isFinite(numbers[row])) numbers[row] = NaN;
    }
    return (this.#numbers = numbers);
  }

  /** The distinct values, and each row's place among them. */
  get categories() {
    if (this.#categories) return this.#categories;
    /** @type {Map<string, number>} */
    const places = new Map();
    const codes = new Int32Array(this.rows);
    for (let row = 0; row < this.rows; row++) {
      const text = this.text(row);
      codes[row] = places.get(text) ?? places.size;
      if (codes[row] === places.size) places.set(text, codes[row]);
    }
    return (this.#categories = { codes, values: [...places.keys()] });
  }

  /** Numbers that are in the order of the values, and NaN for none. */
  sortKeys() {
    if (this.kind !== "text") return this.numbers;
    const { codes, values } = this.categories;
    /** @type {(a: string, b: string) => number} */
    const compare =
      values.length > MOST_COLLATED
        ? (a, b) => (a < b ? -1 : 1)
        : new Intl.Collator("en", { numeric: true }).compare;
    const ranks = new Float64Array(values.length);
    [...values.keys()]
      .sort((a, b) => compare(values[a], values[b]))
      .forEach((code, rank) => (ranks[code] = values[code] === "" ? NaN : rank));
    return Float64Array.from(codes, (code) => ranks[code]);
  }

  /**
   * Sets `found` for the rows that hold the text, in any letter case.
   * @param {string} text
   * @param {Uint8Array} found
   */
  search(text, found) {
    const pattern = new RegExp(text.replace(/[^\p{L}\p{N}]/gu, escaped), "giu");
    for (let row = 0, match; (match = pattern.exec(this.#all));) {
      while (this.#starts[row + 1] <= match.index) row++;
      found[row] = 1;
      pattern.lastIndex = this.#starts[row + 1];
    }
    return found;
  }

  /** @param {Set<string>} texts */
  rowsWith(texts) {
    const rows = [];
    for (let row = 0; row < this.rows; row++) if (texts.has(this.text(row))) rows.push(row);
    return rows;
  }
}

/** @param {string} character */
function escaped(character) {
  return `\\u{${character.codePointAt(0)?.toString(16)}}`;
}
