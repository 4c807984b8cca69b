// Axes: where values lie in a plot, and their ticks. A pixel is a unit of the plot's view box.

import { shortened, spelled, svg } from "./dom.js";
import { settings, setup } from "./state.js";

/** A plot shows at most so many categories: those around the chosen one. */
const MOST_LEVELS = 12;
/** A category's name says nothing in fewer characters. */
const SHORTEST_LABEL = 5;
/** The width of a label's character. */
const CHARACTER = 6.4;
/** The milliseconds in one unit of a date and of a time of day. */
export const MS_PER_UNIT = { date: 86_400_000, time: 3_600_000 };

/** From `low` at the pixel `first` to `high` at `last`. */
export function linearAxis(low, high, [first, last], nTicks) {
  const step = d3.tickStep(low, high, nTicks);
  const place = (value) => (high > low ? first + ((value - low) / (high - low)) * (last - first) : (first + last) / 2);
  const ticks = d3
    .ticks(low, high, nTicks)
    .map((value) => ({ value, label: high > low ? spelled(value, step) : `${low}` }));
  return { place, ticks };
}

/**
 * An input's axis, over its slider's range and its setting. `pieces(n)` gives the stretches over which a plot is
 * continuous, each with its ends in pixels and its evenly spaced `values`: one for a number, or one for each category.
 */
export function inputAxis(input, pixels, nTicks) {
  const { kind, levels } = setup.inputs[input];
  if (levels) return categoryAxis(levels, settings[input], pixels);
  const [low, high] = d3.extent([...setup.inputs[input].ends, settings[input]]);
  const { place, ticks } = linearAxis(low, high, pixels, nTicks);
  return {
    place,
    ticks: ticks.map(({ value, label }) => ({
      value,
      label: kind === "number" ? label : moment(kind, value, high - low),
    })),
    valueAt: (pixel) => low + ((pixel - pixels[0]) / (pixels[1] - pixels[0])) * (high - low),
    pieces: (n) => [{ pixels, values: d3.range(n).map((at) => Math.min(low + (at / (n - 1)) * (high - low), high)) }],
  };
}

function categoryAxis(levels, chosen, [first, last]) {
  const start = Math.max(Math.min((chosen || 0) - MOST_LEVELS / 2, levels.length - MOST_LEVELS), 0);
  const codes = d3.range(start, Math.min(start + MOST_LEVELS, levels.length));
  const width = (last - first) / codes.length;
  const place = (code) => first + (code - start + 0.5) * width;
  return {
    place,
    chosen,
    ticks: codes.map((value) => ({ value, label: shortened(levels[value], 12) })),
    valueAt: (pixel) => codes[Math.min(Math.max(Math.floor((pixel - first) / width), 0), codes.length - 1)],
    pieces: () => codes.map((code) => ({ pixels: [place(code) - width / 2, place(code) + width / 2], values: [code] })),
  };
}

function moment(kind, value, span) {
  const date = new Date(value * MS_PER_UNIT[kind]);
  if (Number.isNaN(date.getTime())) return "";
  const [from, to] = kind === "time" ? [11, 16] : span >= 5 ? [0, 10] : [5, 16];
  return date.toISOString().slice(from, to).replace("T", " ");
}

/** The room that an axis's labels need beside a plot. */
export function labelWidth({ ticks }) {
  return CHARACTER * (d3.max(ticks, (tick) => tick.label.length) ?? 0);
}

/** The labels of a horizontal axis at the height `y`, as many as fit side by side within `width`. */
export function labelsBelow(axis, y, width) {
  const { place } = axis;
  const ticks = "chosen" in axis ? categoriesThatFit(axis) : axis.ticks;
  const stride =
    ticks.length > 1 ? Math.ceil((labelWidth({ ticks }) + 6) / (place(ticks[1].value) - place(ticks[0].value))) : 1;
  const labels = [];
  for (const { value, label } of ticks.filter((_, at) => at % stride === 0)) {
    const half = (CHARACTER * label.length) / 2;
    labels.push(
      svg("text", { x: Math.min(Math.max(place(value), half), width - half), y, "text-anchor": "middle" }, label),
    );
  }
  return labels;
}

/** All of them shortened, or else the chosen one alone. Every other one would leave the reader to count. */
function categoriesThatFit({ place, ticks, chosen }) {
  const room = Math.floor((place(1) - place(0) - 6) / CHARACTER);
  const doFit =
    room >=
    Math.min(
      SHORTEST_LABEL,
      d3.max(ticks, (tick) => tick.label.length),
    );
  return doFit
    ? ticks.map(({ value, label }) => ({ value, label: shortened(label, room) }))
    : ticks.filter((tick) => tick.value === chosen);
}

/** The labels of a vertical axis, which end at `x`. */
export function labelsBeside({ place, ticks }, x) {
  return ticks.map(({ value, label }) => svg("text", { x, y: place(value) + 4, "text-anchor": "end" }, label));
}
