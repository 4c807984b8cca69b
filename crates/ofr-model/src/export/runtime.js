/* global MODEL */

/** The inputs by position, each with its `name`, its `kind` and, for a category, its `codes`. */
export const columns = MODEL.columns;
/** The names of what it predicts. */
export const targets = MODEL.targets;
/** The level of the intervals, or null if it was exported without. */
export const level = MODEL.level;

/** The prediction for an array with a number for each input: a number, or for several targets an array. */
export function predict(row) {
  return perTarget(targets.map((_, target) => predictRows([row], target)[0]));
}

/** The prediction with the bounds of its interval, and whether an input lies outside what the training rows held. */
export function estimate(row) {
  const all = targets.map((_, target) => estimateRows([row], target));
  return {
    prediction: perTarget(all.map((own) => own.prediction[0])),
    lower: perTarget(all.map((own) => own.lower[0])),
    upper: perTarget(all.map((own) => own.upper[0])),
    outside_range:
      isMostlyMissing(checked(row)) || checked(row).some((value, input) => isOutside(MODEL.ranges[input], value)),
  };
}

/** One target's predictions for an array of rows, which is faster than a row at a time. */
export function predictRows(rows, target = 0) {
  return means(RESPONSES[target], rows.map(checked));
}

/** One target's `prediction`, `lower` and `upper` for an array of rows. */
export function estimateRows(rows, target = 0) {
  if (level === null) throw new Error("this model was exported without an interval");
  const response = RESPONSES[target];
  const { below, above, floor, ceiling } = response.interval;
  const known = rows.map(checked);
  const prediction = means(response, known);
  const spread = spreads(response, known, prediction);
  return {
    prediction,
    lower: prediction.map((mean, row) => Math.max(mean - below * spread[row], Math.min(floor, mean))),
    upper: prediction.map((mean, row) => Math.min(mean + above * spread[row], Math.max(ceiling, mean))),
  };
}

/** The number of wrong answers on a few made-up rows. */
export function test() {
  const { inputs, tolerance, ...answers } = MODEL.testRows;
  let nWrong = 0;
  for (const [row, values] of inputs.entries()) {
    const outputs = level === null ? { prediction: predict(values) } : estimate(values);
    for (const [name, output] of Object.entries(outputs)) {
      const [found, right, allowed] = [output, answers[name][row], name === "outside_range" ? 0 : tolerance].map(
        listed,
      );
      nWrong += found.filter((value, target) => !(Math.abs(value - right[target]) <= allowed[target])).length;
    }
  }
  return nWrong;
}

function perTarget(values) {
  return values.length === 1 ? values[0] : values;
}

function listed(value) {
  return [value].flat();
}

/** Text is refused, since "3" could be a category's name or its code. */
function checked(row) {
  if (row?.length !== columns.length) {
    throw new TypeError(`a row is an array of ${columns.length} numbers, one for each input`);
  }
  const values = [];
  for (let input = 0; input < row.length; input++) {
    const value = row[input] ?? NaN;
    if (typeof value !== "number") {
      throw new TypeError(`input ${input}, ${columns[input].name}, must be a number; give a category as its code`);
    }
    values.push(value);
  }
  return values;
}

function isMostlyMissing(row) {
  return 2 * row.filter(Number.isNaN).length > row.length;
}

function isOutside({ low, high, hasMissing }, value) {
  return Number.isNaN(value) ? !hasMissing : value < low || value > high;
}

/** NaN stays NaN. */
function clamp(value, low, high) {
  return value < low ? low : value > high ? high : value;
}

function means({ mean, edges, limits }, rows) {
  const sums = runEnsemble(mean, heldWithin(edges, rows));
  for (let row = 0; row < rows.length; row++) {
    for (const edge of edges) {
      const widths = beyond(edge, rows[row]);
      sums[row] += widths * (widths < 0 ? edge.slopeBelow : edge.slopeAbove);
    }
    sums[row] = clamp(sums[row], limits[0], limits[1]);
  }
  return sums;
}

function spreads({ interval: { spread, growth }, edges }, rows, predictions) {
  const sizes = runEnsemble(spread, heldWithin(edges, rows));
  for (let row = 0; row < rows.length; row++) {
    sizes[row] *= Math.max(1 + growth.slope * (predictions[row] - growth.center), MODEL.leastGrowth);
    for (const edge of edges) sizes[row] += edge.widening * Math.abs(beyond(edge, rows[row]));
  }
  return sizes;
}

/** The members see an input only between its edges. */
function heldWithin(edges, rows) {
  return rows.map((row) => {
    const held = row.slice();
    for (const { input, low, high } of edges) held[input] = clamp(held[input], low, high);
    return held;
  });
}

/** How many of the edge's widths its input lies above it, or negative below it. */
function beyond({ input, low, high }, row) {
  const value = row[input];
  if (Number.isNaN(value)) return 0;
  return clamp((value - clamp(value, low, high)) / (high - low), -MODEL.furthest, MODEL.furthest);
}

/** Few enough to stay in the cache. */
const ROWS_AT_ONCE = 64;
/** A layer is summed for this many rows and units at once, so that each value read is used several times. */
const TILE = 4;

function padded(count) {
  return TILE * Math.ceil(count / TILE);
}

function runEnsemble({ offset, branches }, rows) {
  const sums = new Float64Array(rows.length).fill(offset);
  for (let first = 0; first < rows.length; first += ROWS_AT_ONCE) {
    const batch = rows.slice(first, first + ROWS_AT_ONCE);
    for (const branch of branches) {
      const features = featuresOf(branch, batch);
      for (const { weight, logShift, center, spread, low, high, run } of branch.members) {
        const outputs = run(features, branch.nFeatures, batch.length);
        for (let row = 0; row < batch.length; row++) {
          const bent = outputs[row] * spread + center;
          sums[first + row] += weight * clamp(logShift === null ? bent : Math.exp(bent) - logShift, low, high);
        }
      }
    }
  }
  return sums;
}

/** Row after row, rounded to 32 bits as the members know them. */
function featuresOf(branch, rows) {
  const features = new Float64Array(padded(rows.length) * branch.nFeatures);
  let at = 0;
  for (const row of rows) {
    for (let input = 0; input < row.length; input++) {
      const column = branch.columns[input];
      at = column.knots
        ? writeNumber(column, row[input], features, at)
        : writeCategory(column, row[input], features, at);
    }
  }
  return features;
}

/** The scaled value, a ramp between each two knots, and perhaps a flag. Returns where the next feature goes. */
function writeNumber({ fill, logFloor, center, scale, softness, knots, flagsMissing }, value, out, at) {
  const x = Number.isNaN(value) ? fill : clamp(value, -MODEL.largest, MODEL.largest);
  const bent = logFloor === null ? x : Math.log(Math.max(x, logFloor));
  const z = clamp((bent - center) * scale, -MODEL.limit, MODEL.limit);
  out[at++] = Math.fround(softness === null ? z : z / Math.sqrt(1 + (z / softness) * (z / softness)));
  for (let knot = 1; knot < knots.length; knot++) {
    out[at++] = Math.fround(clamp((x - knots[knot - 1]) / (knots[knot] - knots[knot - 1]), 0, 1));
  }
  if (flagsMissing) out[at++] = Number.isNaN(value) ? 1 : 0;
  return at;
}

/** An indicator for each frequent code, and the effect if the column has many codes. */
function writeCategory({ indicated, effects, unknown }, code, out, at) {
  const [place, effect] = [indicated.indexOf(code), effects[code]];
  if (place < 0 && effect === undefined) out.set(unknown, at);
  if (place >= 0) out[at + place] = 1;
  if (effect !== undefined) out[at + indicated.length] = effect;
  return at + unknown.length;
}

/** The numbers in base64 text. Every platform that runs JavaScript today is little-endian, as the text is. */
function decoded(Kind, text) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = characters.charCodeAt(at);
  return new Kind(bytes.buffer);
}

/** Two layers' values, which all networks share. */
let scratch = [new Float64Array(0), new Float64Array(0)];

/** This and the other learners give a function from features to one output for each row. */
function network({ activation, sizes, values }) {
  const stored = decoded(Float32Array, values);
  const layers = [];
  for (let depth = 1, at = 0; depth < sizes.length; depth++) {
    const [nInputs, nUnits, width] = [sizes[depth - 1], sizes[depth], padded(sizes[depth])];
    // Each input's weights and then the biases, filled up with zeros.
    const weights = new Float64Array((nInputs + 1) * width);
    for (let input = 0; input <= nInputs; input++) weights.set(stored.subarray(at, (at += nUnits)), input * width);
    layers.push({ nInputs, width, weights });
    if (scratch[0].length < ROWS_AT_ONCE * width) scratch = scratch.map(() => new Float64Array(ROWS_AT_ONCE * width));
  }
  const activate = activation === "Silu" ? silu : relu;
  return (features, nFeatures, nRows) => {
    let [units, stride] = [features, nFeatures];
    for (const [depth, layer] of layers.entries()) {
      if (depth > 0) activate(units, nRows * stride);
      runLayer(layer, units, stride, nRows, scratch[depth % 2]);
      [units, stride] = [scratch[depth % 2], layer.width];
    }
    for (let row = 0; row < nRows; row++) units[row] = units[row * stride];
    return units;
  };
}

function relu(units, count) {
  for (let at = 0; at < count; at++) units[at] = Math.max(units[at], 0);
}

function silu(units, count) {
  for (let at = 0; at < count; at++) {
    const x = Math.max(units[at], -24);
    units[at] = x / (1 + Math.exp(-x));
  }
}

/** The sixteen sums of a tile are variables, since only those are kept in registers. */
// prettier-ignore
function runLayer({ nInputs, width, weights }, inputs, stride, nRows, out) {
  for (let row = 0; row < nRows; row += TILE) {
    for (let unit = 0; unit < width; unit += TILE) {
      const bias = nInputs * width + unit;
      let a0 = weights[bias], a1 = weights[bias + 1], a2 = weights[bias + 2], a3 = weights[bias + 3];
      let b0 = a0, b1 = a1, b2 = a2, b3 = a3;
      let c0 = a0, c1 = a1, c2 = a2, c3 = a3;
      let d0 = a0, d1 = a1, d2 = a2, d3 = a3;
      for (let at = unit, input = row * stride; at < bias; at += width, input++) {
        const w0 = weights[at], w1 = weights[at + 1], w2 = weights[at + 2], w3 = weights[at + 3];
        const a = inputs[input], b = inputs[input + stride];
        const c = inputs[input + 2 * stride], d = inputs[input + 3 * stride];
        a0 += a * w0; a1 += a * w1; a2 += a * w2; a3 += a * w3;
        b0 += b * w0; b1 += b * w1; b2 += b * w2; b3 += b * w3;
        c0 += c * w0; c1 += c * w1; c2 += c * w2; c3 += c * w3;
        d0 += d * w0; d1 += d * w1; d2 += d * w2; d3 += d * w3;
      }
      let to = row * width + unit;
      out[to] = a0; out[to + 1] = a1; out[to + 2] = a2; out[to + 3] = a3; to += width;
      out[to] = b0; out[to + 1] = b1; out[to + 2] = b2; out[to + 3] = b3; to += width;
      out[to] = c0; out[to + 1] = c1; out[to + 2] = c2; out[to + 3] = c3; to += width;
      out[to] = d0; out[to + 1] = d1; out[to + 2] = d2; out[to + 3] = d3;
    }
  }
}

/** A split is 0 in a leaf, and else one more than its feature. The nodes come level by level, tree after tree. */
function forest(stored) {
  const [splits, values] = [decoded(Uint16Array, stored.splits), decoded(Float32Array, stored.values)];
  const [roots, lefts] = [[], new Int32Array(splits.length)];
  for (let node = 0, next = 0; node < splits.length; node++) {
    if (node === next) roots.push(next++);
    if (splits[node] > 0) [lefts[node], next] = [next, next + 2];
  }
  return (features, nFeatures, nRows) => {
    const sums = new Float32Array(nRows);
    for (const root of roots) {
      for (let row = 0; row < nRows; row++) {
        let node = root;
        while (splits[node] > 0)
          node = lefts[node] + (features[row * nFeatures + splits[node] - 1] > values[node] ? 1 : 0);
        sums[row] += values[node];
      }
    }
    return sums;
  };
}

/** A linear term, and a bump around each centre by its distance from the projected features. */
function centres({ lists, profile: [c0, c1, c2, c3], farthest }) {
  const [slopes, projection, places, weights] = lists.map((list) => Float64Array.from(decoded(Float32Array, list)));
  const axes = new Float64Array(projection.length / slopes.length);
  return (features, nFeatures, nRows) => {
    const outputs = new Float32Array(nRows);
    for (let row = 0; row < nRows; row++) {
      const own = features.subarray(row * nFeatures, (row + 1) * nFeatures);
      for (let axis = 0; axis < axes.length; axis++) axes[axis] = dot(own, projection, axis * nFeatures);
      let sum = dot(own, slopes, 0);
      for (let centre = 0, at = 0; centre < weights.length; centre++) {
        let square = 0;
        for (let axis = 0; axis < axes.length; axis++) {
          const gap = axes[axis] - places[at++];
          square += gap * gap;
        }
        const r = Math.min(Math.sqrt(square), farthest);
        sum += weights[centre] * (c0 + r * (c1 + r * (c2 + r * c3))) * Math.exp(-r);
      }
      outputs[row] = sum;
    }
    return outputs;
  };
}

function dot(values, factors, first) {
  let sum = 0;
  for (let at = 0; at < values.length; at++) sum += values[at] * factors[first + at];
  return sum;
}

const LEARNERS = { network, forest, centres };
const RESPONSES = MODEL.responses;
for (const { mean, interval } of RESPONSES) {
  for (const { members } of [...mean.branches, ...(interval?.spread.branches ?? [])]) {
    for (const member of members) member.run = LEARNERS[member.learner.kind](member.learner);
  }
}
