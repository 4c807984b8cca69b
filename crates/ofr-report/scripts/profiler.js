// The profiler: for each input, its controls under every target's curve along it.

import { inputAxis, labelWidth, labelsBelow, labelsBeside, linearAxis } from "./axes.js";
import { controlsOf } from "./controls.js";
import { html, shortened, svg, through } from "./dom.js";
import { estimates, onChange, rowWith, rowsWithin, settings, setup, specs } from "./state.js";

const ALL_TARGETS = d3.range(setup.targets.length);
const CURVE_HEIGHT = ALL_TARGETS.length === 1 ? 112 : 78;
/** Above each plot, which for several targets holds its name. */
const CURVE_GAP = ALL_TARGETS.length === 1 ? 6 : 18;
const CURVE_MARGIN = 8;
/** With more inputs than this, the less important ones are folded away. */
const OPEN_CARDS = 16;
/** While a slider moves, the curves have as many points as this many milliseconds allow. Once it rests, the most. */
const MOVING_MS = 14;
const CURVE_POINTS = { fewest: 5, most: 41 };
const REST_MS = 250;

const cards = [];
/** For each target, the values that all its plots span. It only grows, so that the curves move and not their axes. */
const scales = setup.targets.map(() => ({ low: Infinity, high: -Infinity }));
/** The plots' width when the page opened. They are scaled from there. */
let cardWidth;
let refinement;

export function startProfiler() {
  const nOpen = setup.order.length <= OPEN_CARDS ? OPEN_CARDS : OPEN_CARDS - 4;
  const watcher = new IntersectionObserver(noteVisible, { rootMargin: "100px" });
  for (const input of setup.order) {
    const [{ name }, { field, slider }] = [setup.inputs[input], controlsOf(input)];
    const plot = svg("svg", { role: "img", "aria-label": `Curves along ${name}` });
    const label = html("label", { for: field.id, title: name }, name);
    const element = html("div", { class: "card setting" }, label, plot, slider ?? "", field);
    const isOpen = cards.length < nOpen;
    document.getElementById(isOpen ? "profiler" : "more-profiler").append(element);
    cards.push({ input, element, plot, slider, isOpen, isVisible: false, isFine: false });
    watcher.observe(element);
  }
  const more = document.getElementById("more");
  more.hidden = cards.length <= nOpen;
  more.firstElementChild.textContent = `The other ${cards.length - nOpen} inputs`;
  cardWidth = Math.max(Math.round(cards[0].plot.getBoundingClientRect().width), 180);
  const height = ALL_TARGETS.length * (CURVE_GAP + CURVE_HEIGHT) + 18;
  for (const { plot } of cards) plot.setAttribute("viewBox", `0 0 ${cardWidth} ${height}`);
  redrawCards(cards.filter((card) => card.isOpen));
  onChange(() => {
    for (const card of cards) card.isFine = false;
    redrawCards(cards.filter((card) => card.isVisible));
  });
}

function noteVisible(entries) {
  for (const { target, isIntersecting } of entries)
    cards.find((card) => card.element === target).isVisible = isIntersecting;
  refineNext();
}

function redrawCards(shown) {
  const affordable = Math.floor(rowsWithin(MOVING_MS, ALL_TARGETS) / shown.length);
  computeCurves(shown, Math.min(Math.max(affordable, CURVE_POINTS.fewest), CURVE_POINTS.most));
  document.getElementById("profiler").setAttribute("aria-busy", true);
  clearTimeout(refinement);
  refinement = setTimeout(refineNext, REST_MS);
}

/** One card at a time, so that the page keeps answering. Those out of sight come last, and folded ones not at all. */
function refineNext() {
  clearTimeout(refinement);
  const coarse = cards.filter((card) => !card.isFine);
  const next = coarse.find((card) => card.isVisible) ?? coarse.find((card) => card.isOpen);
  document.getElementById("profiler").setAttribute("aria-busy", next !== undefined);
  if (next === undefined) return;
  computeCurves([next], CURVE_POINTS.most);
  refinement = setTimeout(refineNext);
}

/** Computes and draws the curves of the `shown` cards, all in one batch for each target. */
function computeCurves(shown, nPoints) {
  const rows = [settings];
  for (const card of shown) {
    card.values = inputAxis(card.input, [0, 1], 1)
      .pieces(nPoints)
      .flatMap((piece) => piece.values);
    // A curve with steps would otherwise miss the setting's dot.
    const setting = settings[card.input];
    if (!Number.isNaN(setting)) card.values = d3.sort(new Set([...card.values, setting]));
    card.isFine = nPoints === CURVE_POINTS.most;
    rows.push(...card.values.map((value) => rowWith([card.input, value])));
  }
  const found = ALL_TARGETS.map((target) => estimates(rows, target));
  let row = 1;
  for (const card of shown) {
    card.now = found.map((own) => own.prediction[0]);
    card.curves = found.map((own) => card.values.map((value, at) => pointOf(value, own, row + at)));
    row += card.values.length;
  }
  const hasGrown = found.map((own, target) => widenScale(target, d3.min(own.lower), d3.max(own.upper))).includes(true);
  for (const card of hasGrown ? cards.filter((card) => card.curves) : shown) drawCard(card);
}

function pointOf(value, { prediction, lower, upper }, row) {
  return { value, mean: prediction[row], lower: lower[row], upper: upper[row] };
}

/** Whether it had to grow to hold these values. */
function widenScale(target, low, high) {
  const scale = scales[target];
  if (scale.low <= low && high <= scale.high) return false;
  const margin = Math.max(
    0.06 * (Math.max(scale.high, high) - Math.min(scale.low, low)),
    setup.targets[target].resolution,
  );
  [scale.low, scale.high] = [Math.min(scale.low, low - margin), Math.max(scale.high, high + margin)];
  return true;
}

function drawCard(card) {
  const bottoms = ALL_TARGETS.map((target) => (target + 1) * (CURVE_GAP + CURVE_HEIGHT));
  const heights = scales.map(({ low, high }, target) =>
    linearAxis(low, high, [bottoms[target], bottoms[target] - CURVE_HEIGHT], 3),
  );
  const left = Math.min(d3.max(heights, labelWidth) + 8, cardWidth / 2);
  const x = inputAxis(card.input, [left, cardWidth - CURVE_MARGIN], 3);
  const plots = ALL_TARGETS.map((target) => curvePlot(card, target, x, heights[target], [left, bottoms[target]]));
  card.plot.replaceChildren(...plots, ...labelsBelow(x, bottoms.at(-1) + 14, cardWidth));
  // The slider's knob then lies under its setting.
  card.slider?.style.setProperty("--left", `${(100 * left) / cardWidth}%`);
}

function curvePlot({ input, curves, now }, target, x, y, [left, bottom]) {
  const [curve, top, right] = [curves[target], bottom - CURVE_HEIGHT, cardWidth - CURVE_MARGIN];
  const line = (key) => curve.map((point) => [x.place(point.value), y.place(point[key])]);
  const across = (value) =>
    through([
      [left, y.place(value)],
      [right, y.place(value)],
    ]);
  const plot = svg(
    "g",
    {},
    svg("rect", { class: "frame", x: left, y: top, width: right - left, height: CURVE_HEIGHT }),
  );
  plot.append(
    svg("path", { class: "grid", d: y.ticks.map((tick) => across(tick.value)).join("") }),
    ...labelsBeside(y, left - 4),
  );
  if (ALL_TARGETS.length > 1)
    plot.append(svg("text", { x: left, y: top - 4, class: "name" }, shortened(setup.targets[target].name, 24)));

  if (setup.inputs[input].levels) {
    const bars = d3.zip(line("lower"), line("upper")).map(through);
    plot.append(svg("path", { class: "bars", d: bars.join("") }));
    plot.append(...line("mean").map(([cx, cy]) => svg("circle", { class: "level", cx, cy, r: 2.5 })));
  } else {
    plot.append(svg("path", { class: "band", d: through([...line("lower"), ...line("upper").reverse()]) }));
    plot.append(svg("path", { class: "curve", d: through(line("mean")) }));
  }
  const limits = Object.values(specs[target]).filter(
    (limit) => scales[target].low < limit && limit < scales[target].high,
  );
  plot.append(svg("path", { class: "limit", d: limits.map(across).join("") }));
  if (!Number.isNaN(settings[input])) {
    const [cx, cy] = [x.place(settings[input]), y.place(now[target])];
    plot.append(
      svg("path", {
        class: "cursor",
        d: through([
          [cx, top],
          [cx, bottom],
        ]),
      }),
      svg("circle", { class: "now", cx, cy, r: 3.5 }),
    );
  }
  return plot;
}
