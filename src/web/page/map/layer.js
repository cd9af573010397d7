// One table of the page, with its shapes and the rows that pass the reader's filters.

import { baseName, spaced } from "page/dom.js";
import { Column } from "page/map/column.js";
import { testOf } from "page/map/conditions.js";
import { Shapes } from "page/map/shapes.js";
import { unpack } from "page/map/unpack.js";

export class Layer {
  /** @type {Style} */
  style = {};
  /** @type {LayerSettings} */
  settings = {
    on: true,
    colour: "",
    scale: "",
    size: "",
    sort: "",
    descending: false,
    search: "",
    filters: [],
  };
  /** Where rows share a shape: each row's first fellow, which holds it. @type {Int32Array?} */
  owners = null;
  /** The layer whose shapes it has. @type {Layer?} */
  lender = null;
  /** On the page's time axis. @type {{start: Float64Array, end: Float64Array}?} */
  times = null;

  /** @type {{key: string, passes: Uint8Array}?} */
  #matching = null;

  /**
   * @param {PackedLayer} packed
   * @param {Column[]} columns
   * @param {Shapes?} shapes
   * @param {string} path
   */
  constructor(packed, columns, shapes, path) {
    const shown = columns.length - packed.link_columns;
    this.packed = packed;
    this.name = packed.name;
    this.title = packed.path ? packed.name : spaced(packed.name);
    this.file = path === "-" ? "standard output" : baseName(path);
    this.rows = packed.rows;
    this.columns = columns.slice(0, shown);
    /** Row numbers of the sides, which the table does not show. */
    this.links = columns.slice(shown);
    this.shapes = shapes;
    /** For each row, whether it passes all filters. */
    this.shown = new Uint8Array(this.rows).fill(1);
  }

  /**
   * @param {PackedLayer} packed
   * @param {RunReport?} report
   */
  static async load(packed, report) {
    const { id, name, rows } = packed;
    // Response.text would drop a byte-order mark from the first value.
    const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
    const columns = await Promise.all(
      packed.columns.map(
        async (each, i) =>
          new Column(each, decoder.decode(await unpack(`${id}-${i}`).arrayBuffer()), rows),
      ),
    );
    let shapes = null;
    if (packed.shapes && "unit" in packed.shapes) {
      const bytes = new Uint8Array(await unpack(`${id}-shapes`).arrayBuffer());
      shapes = Shapes.decode(bytes, rows, packed.shapes.unit);
    } else if (packed.shapes) {
      shapes = Shapes.ofPoints(columns[packed.shapes.x].numbers, columns[packed.shapes.y].numbers);
    }
    const files = report ? [...report.outputs, ...report.inputs] : [];
    const file =
      files.find(({ role }) => role === name) ??
      files.find(({ role }) => role.startsWith(`${name}_`) && !role.endsWith("rejects")) ??
      (name === "target" ? files.find(({ role }) => role === "source") : undefined);
    return new Layer(packed, columns, shapes, packed.path || (file?.path ?? ""));
  }

  get isCut() {
    return this.rows < this.packed.all_rows;
  }

  /** @param {string | undefined} name */
  column(name) {
    return this.columns.find((column) => column.name === name);
  }

  /** @param {string[]} names */
  has(...names) {
    return names.every((name) => this.column(name));
  }

  /**
   * The column that ties rows to those of other layers: their exact numbers where the job gave them.
   * @param {string} name
   */
  key(name) {
    return this.links.find((column) => column.name === name) ?? this.column(name);
  }

  /** @param {number} row */
  label(row) {
    const names = this.style.ends ?? [""];
    const texts = names.map((side) => this.labelColumn(side)?.text(row) || "(no name)");
    return texts.join(" – ");
  }

  /** @param {string} side  One of the style's `ends`, if it has them. */
  labelColumn(side = "") {
    // Columns that are kept for first_id are called first_NAME.
    const prefix = side.replace(/id$/, "");
    const own = this.columns.filter(({ name }) => name.startsWith(prefix));
    const texts = own.filter(({ kind }) => kind === "text");
    const role = side || this.style.label || "";
    return (
      texts.find(({ name }) => /name/i.test(name)) ??
      texts.find(({ name }) => name.startsWith(`${role}_`)) ??
      this.column(role) ??
      texts[0] ??
      own[0]
    );
  }

  /** Lets rows that agree in the style's `merge` share the first one's shape. */
  findOwners() {
    const keys = (this.style.merge ?? []).flatMap((name) => this.key(name) ?? []);
    if (keys.length === 0) return;
    /** @type {Map<string, number>} */
    const firsts = new Map();
    const owners = new Int32Array(this.rows).map((_, row) => {
      const key = keys.map((column) => column.text(row)).join("\0");
      if (!firsts.has(key)) firsts.set(key, row);
      return firsts.get(key) ?? row;
    });
    if (firsts.size === this.rows) return;
    this.owners = owners;
    this.shapes &&= this.shapes.reassigned((row) => (owners[row] === row ? row : -1));
  }

  /** @param {number} row */
  ownerOf(row) {
    return this.owners ? this.owners[row] : row;
  }

  /**
   * The shown rows that have the same shape as this one.
   * @param {number} row
   */
  fellowsOf(row) {
    const { owners, shown } = this;
    if (!owners) return [row];
    const rows = [];
    for (let other = owners[row]; other < this.rows; other++) {
      if (shown[other] && owners[other] === owners[row]) rows.push(other);
    }
    return rows;
  }

  /** @param {((row: number) => boolean)[]} tests  The page's, beside the table's own. */
  filter(tests) {
    this.shown = this.#matches().slice();
    for (const test of tests) this.#keep(this.shown, test);
  }

  /** @returns {Int32Array} */
  shownRows() {
    const rows = new Int32Array(this.rows);
    let count = 0;
    for (let row = 0; row < this.rows; row++) if (this.shown[row]) rows[count++] = row;
    return rows.subarray(0, count);
  }

  #matches() {
    const { search, filters } = this.settings;
    const key = JSON.stringify([search, filters]);
    if (this.#matching?.key === key) return this.#matching.passes;
    const passes = new Uint8Array(this.rows).fill(search ? 0 : 1);
    if (search) for (const column of this.columns) column.search(search, passes);
    for (const [name, condition] of filters) {
      const column = this.column(name);
      if (column) this.#keep(passes, testOf(column, condition));
    }
    this.#matching = { key, passes };
    return passes;
  }

  /**
   * @param {Uint8Array} passes
   * @param {(row: number) => boolean} test
   */
  #keep(passes, test) {
    for (let row = 0; row < this.rows; row++) if (passes[row] && !test(row)) passes[row] = 0;
  }
}
