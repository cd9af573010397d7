// A layer's geometry, as strokes in flat arrays: a point, a line, or a ring of a polygon.

const [POINT, LINE, SHELL, HOLE] = [0, 1, 2, 3];

export class Shapes {
  /**
   * @param {Float64Array} xy
   * @param {Uint32Array} starts  Each stroke's first vertex, and then the number of all.
   * @param {Uint8Array} kinds
   * @param {Int32Array} rows  Each stroke's, or -1 to leave it out.
   */
  constructor(xy, starts, kinds, rows) {
    this.xy = xy;
    this.starts = starts;
    this.kinds = kinds;
    this.rows = rows;
    /** @type {number[][]} */
    const [points, lines, shells, rings] = [[], [], [], []];
    for (let stroke = 0; stroke < kinds.length; stroke++) {
      if (rows[stroke] < 0) continue;
      if (kinds[stroke] >= SHELL) rings.push(stroke);
      if (kinds[stroke] === SHELL) shells.push(stroke);
      // A line without length would not show.
      if (kinds[stroke] <= LINE) (this.#stays(stroke) ? points : lines).push(stroke);
    }
    this.points = points;
    this.lines = lines;
    this.shells = shells;
    this.rings = rings;
  }

  /**
   * Reads what packed_layer.cpp wrote.
   * @param {Uint8Array} bytes
   * @param {number} rowCount
   * @param {number} unit
   */
  static decode(bytes, rowCount, unit) {
    let at = 0;
    function natural() {
      let number = 0;
      for (let scale = 1; ; scale *= 128) {
        number += (bytes[at] & 127) * scale;
        if (bytes[at++] < 128) return number;
      }
    }
    const [starts, kinds, rows] = [[0], /** @type {number[]} */ ([]), /** @type {number[]} */ ([])];
    for (let row = 0; row < rowCount; row++) {
      for (let left = natural(); left > 0; left--) {
        const head = natural();
        starts.push(starts[rows.length] + Math.floor(head / 4));
        kinds.push(head % 4);
        rows.push(row);
      }
    }
    const xy = new Float64Array(2 * starts[rows.length]);
    const place = [0, 0];
    for (let i = 0; i < xy.length; i++) {
      const step = natural();
      xy[i] = (place[i & 1] += step % 2 ? -(step + 1) / 2 : step / 2) * unit;
    }
    return new Shapes(xy, Uint32Array.from(starts), Uint8Array.from(kinds), Int32Array.from(rows));
  }

  /**
   * @param {Float64Array} x  NaN for a row without a place.
   * @param {Float64Array} y
   */
  static ofPoints(x, y) {
    const rows = Int32Array.from(x.keys()).filter((row) => !Number.isNaN(x[row] + y[row]));
    const xy = new Float64Array(2 * rows.length);
    rows.forEach((row, i) => ([xy[2 * i], xy[2 * i + 1]] = [x[row], y[row]]));
    const starts = new Uint32Array(rows.length + 1).map((_, i) => i);
    return new Shapes(xy, starts, new Uint8Array(rows.length).fill(POINT), rows);
  }

  /** 0 for points alone, 2 with any polygon. */
  get dimension() {
    return this.shells.length > 0 ? 2 : this.lines.length > 0 ? 1 : 0;
  }

  /** @param {(row: number) => number} rowFor  The row that gets a row's shape, or -1 for none. */
  reassigned(rowFor) {
    const rows = this.rows.map((row) => (row < 0 ? row : rowFor(row)));
    return new Shapes(this.xy, this.starts, this.kinds, rows);
  }

  /**
   * Has the points and lines of some rows drawn first, and so under the others.
   * @param {(row: number) => boolean} isMinor
   */
  sink(isMinor) {
    const minor = this.rows.map((row) => +(row >= 0 && isMinor(row)));
    for (const strokes of [this.points, this.lines]) strokes.sort((a, b) => minor[b] - minor[a]);
  }

  /** @param {(value: number, axis: number) => number} move */
  moved(move) {
    const xy = this.xy.map((value, i) => move(value, i & 1));
    return new Shapes(xy, this.starts, this.kinds, this.rows);
  }

  /** @param {number} stroke */
  path(stroke) {
    return this.xy.subarray(2 * this.starts[stroke], 2 * this.starts[stroke + 1]);
  }

  /** @param {number} shell */
  polygon(shell) {
    const holeIndices = [];
    let end = shell + 1;
    for (; this.kinds[end] === HOLE; end++) {
      holeIndices.push(2 * (this.starts[end] - this.starts[shell]));
    }
    const positions = this.xy.subarray(2 * this.starts[shell], 2 * this.starts[end]);
    return holeIndices.length > 0 ? { positions, holeIndices } : positions;
  }

  /** @param {(x: number, y: number, row: number) => void} visit */
  forEachVertex(visit) {
    const { xy, starts, rows } = this;
    for (let stroke = 0; stroke < rows.length; stroke++) {
      if (rows[stroke] < 0) continue;
      for (let i = starts[stroke]; i < starts[stroke + 1]; i++) {
        visit(xy[2 * i], xy[2 * i + 1], rows[stroke]);
      }
    }
  }

  /**
   * The place on each row's line, after a share of its vertices.
   * @param {(row: number) => number} shareOf  NaN, or outside 0 to 1, for none.
   */
  placesAlong(shareOf) {
    const { xy, starts, rows } = this;
    const places = [];
    for (let stroke = 0, next; stroke < rows.length; stroke = next) {
      for (next = stroke + 1; rows[next] === rows[stroke];) next++;
      const share = rows[stroke] < 0 ? NaN : shareOf(rows[stroke]);
      if (!(share >= 0 && share <= 1)) continue;
      const exact = starts[stroke] + share * (starts[next] - 1 - starts[stroke]);
      const [from, to] = [2 * Math.floor(exact), 2 * Math.ceil(exact)];
      // The line may be cut at the antimeridian.
      const part = Math.abs(xy[to] - xy[from]) > 180 ? 0 : exact % 1;
      const at = [0, 1].map((i) => xy[from + i] + part * (xy[to + i] - xy[from + i]));
      places.push({ row: rows[stroke], at });
    }
    return places;
  }

  /** @param {number} stroke */
  #stays(stroke) {
    const { xy, starts } = this;
    const first = 2 * starts[stroke];
    for (let i = first + 2; i < 2 * starts[stroke + 1]; i++) {
      if (xy[i] !== xy[first + (i & 1)]) return false;
    }
    return true;
  }
}

/**
 * West, south, east and north; all infinite if there is no vertex. With `onGlobe` the east may pass
 * 180, if the shapes lie about the antimeridian.
 * @param {Shapes[]} all
 * @param {boolean} onGlobe
 */
export function boundsOf(all, onGlobe) {
  let [west, south, east, north] = [Infinity, Infinity, -Infinity, -Infinity];
  let [turnedWest, turnedEast] = [Infinity, -Infinity];
  for (const shapes of all) {
    shapes.forEachVertex((x, y) => {
      const turned = x < 0 ? x + 360 : x;
      if (x < west) west = x;
      if (x > east) east = x;
      if (y < south) south = y;
      if (y > north) north = y;
      if (turned < turnedWest) turnedWest = turned;
      if (turned > turnedEast) turnedEast = turned;
    });
  }
  return onGlobe && turnedEast - turnedWest < (east - west) * 0.75
    ? [turnedWest, south, turnedEast, north]
    : [west, south, east, north];
}
