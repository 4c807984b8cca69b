// A grid of settings over two inputs, and the outlines of where a value on it is high enough.

import { through } from "./dom.js";
import { estimates, rowWith } from "./state.js";
import { doubtAbout } from "./support.js";

export class Surface {
  /** With `n` points along each of the two `axes`. A category's axis has a panel for each of its levels instead. */
  constructor(inputs, axes, n) {
    this.n = n;
    this.rows = [];
    this.panels = [];
    this.found = new Map();
    for (const up of axes[1].pieces(n)) {
      for (const across of axes[0].pieces(n)) {
        this.panels.push({ across, up, first: this.rows.length });
        for (const y of up.values) this.rows.push(...across.values.map((x) => rowWith([inputs[0], x], [inputs[1], y])));
      }
    }
  }

  /** One target's `prediction`, `lower` and `upper` for each of the rows. */
  estimates(target) {
    this.advance(target, this.rows.length);
    return this.found.get(target);
  }

  /** Predicts up to `nRows` further rows for `target`, and tells whether that was all. */
  advance(target, nRows) {
    if (!this.found.has(target)) this.found.set(target, { prediction: [], lower: [], upper: [] });
    const found = this.found.get(target);
    const rows = this.rows.slice(found.prediction.length, found.prediction.length + nRows);
    if (rows.length > 0) {
      for (const [name, values] of Object.entries(estimates(rows, target))) found[name].push(...values);
    }
    return found.prediction.length === this.rows.length;
  }

  /** For each row, 1 where the model is guessing and else 0. */
  doubts() {
    return (this.guessing ??= this.rows.map((row) => (doubtAbout(row) ? 1 : 0)));
  }

  /** The closed lines, in pixels, around where `values` reach `threshold`. There is one value for each row. */
  rings(values, threshold) {
    const rings = [];
    for (const { across, up, first } of this.panels) {
      const [nx, ny] = [across.values.length, up.values.length];
      // A single level is doubled, so that it spans its panel.
      const [width, height, grid] = [Math.max(nx, 2), Math.max(ny, 2), []];
      for (let y = 0; y < height; y++) {
        for (let x = 0; x < width; x++) grid.push(values[first + (y % ny) * nx + (x % nx)]);
      }
      for (const ring of d3.contours().size([width, height]).contour(grid, threshold).coordinates.flat()) {
        rings.push(ring.map(([x, y]) => [pixelOf(x, width, across.pixels), pixelOf(y, height, up.pixels)]));
      }
    }
    return rings;
  }

  /** The same as a path. */
  outline(values, threshold) {
    return this.rings(values, threshold)
      .map((ring) => `${through(ring)}Z`)
      .join("");
  }
}

/** The library puts each of the `count` values in the middle of a cell, and closes its rings half a cell further out. */
function pixelOf(position, count, [first, last]) {
  return first + Math.min(Math.max((position - 0.5) / (count - 1), 0), 1) * (last - first);
}
