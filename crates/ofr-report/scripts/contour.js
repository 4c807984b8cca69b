// The contour plot of one target over two inputs, with the region that meets all specs.

import { inputAxis, labelWidth, labelsBelow, labelsBeside } from "./axes.js";
import { setNear } from "./controls.js";
import { html, shortened, spelled, svg, through } from "./dom.js";
import { hasSpec, onChange, rowsWithin, settings, setup, specs } from "./state.js";
import { Surface } from "./surface.js";

/** The first grid is as fine as so many milliseconds allow. The finest follows, in slices that keep the page answering. */
const CONTOUR_MS = 100;
const SLICE_MS = 15;
const GRID_POINTS = { fewest: 11, most: 51 };
/** A new grid waits until a slider has rested for this many milliseconds, so that it does not slow the profiler. */
const PAUSE_MS = 100;
const CONTOUR_LINES = 10;
/** A line's label stays this many pixels from the frame. */
const LABEL_MARGIN = 16;

const contourPlot = document.getElementById("contour");
const [targetList, ...axisLists] = ["contour-target", "contour-x", "contour-y"].map((id) =>
  document.getElementById(id),
);
/** The last grid, and what it depends on. */
let drawn = {};
/** The timer of the next drawing or slice. */
let pause;

export function startContour() {
  targetList.append(...setup.targets.map(({ name }, value) => html("option", { value }, name)));
  targetList.value = setup.target;
  targetList.parentElement.hidden = setup.targets.length === 1;
  targetList.addEventListener("change", drawContour);
  for (const [side, list] of axisLists.entries()) {
    list.append(...setup.order.map((value) => html("option", { value }, setup.inputs[value].name)));
    list.value = setup.pair[side];
    list.addEventListener("change", () => {
      // Choosing the other axis's input swaps the two.
      if (list.value === axisLists[1 - side].value) axisLists[1 - side].value = drawn.inputs[side];
      drawContour();
    });
  }
  contourPlot.addEventListener("click", moveToClick);
  drawContour();
  onChange(drawAfterPause);
  addEventListener("resize", drawAfterPause);
}

function drawAfterPause() {
  contourPlot.setAttribute("aria-busy", true);
  clearTimeout(pause);
  pause = setTimeout(drawContour, PAUSE_MS);
}

function moveToClick(event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(contourPlot.getScreenCTM().inverse());
  for (const [side, pixel] of [x, y].entries()) setNear(drawn.inputs[side], drawn.axes[side].valueAt(pixel));
}

function drawContour() {
  const [target, inputs] = [Number(targetList.value), axisLists.map((list) => Number(list.value))];
  const width = Math.max(Math.round(contourPlot.parentElement.clientWidth), 260);
  const height = Math.min(Math.round(0.9 * width), 460);
  const [top, bottom, right] = [8, height - 38, width - 8];
  const y = inputAxis(inputs[1], [bottom, top], 6);
  const left = labelWidth(y) + 26;
  const x = inputAxis(inputs[0], [left, right], 6);
  const specified = d3.range(specs.length).filter((own) => hasSpec(specs[own]));
  const targets = [...new Set([target, ...specified])];
  const surface = surfaceFor(inputs, [x, y], targets);

  const frame = { x: left, y: top, width: right - left, height: bottom - top };
  const { bands, lines, labels } = contourLines(surface, target, frame);
  const names = inputs.map((input) => shortened(setup.inputs[input].name, 36));
  contourPlot.setAttribute("viewBox", `0 0 ${width} ${height}`);
  contourPlot.setAttribute("aria-label", `Contours of ${setup.targets[target].name} over ${names.join(" and ")}`);
  contourPlot.replaceChildren(
    ...(specified.length === 0 ? bands : regions(surface, specified, frame)),
    hatching(),
    svg("path", { class: "guessing", d: surface.outline(surface.doubts(), 0.5) }),
    ...lines,
    svg("rect", { class: "frame", ...frame }),
    ...labels,
    ...labelsBelow(x, bottom + 15, width),
    ...labelsBeside(y, left - 5),
    svg("text", { class: "name", x: (left + right) / 2, y: height - 5, "text-anchor": "middle" }, names[0]),
    svg(
      "text",
      { class: "name", transform: `translate(12 ${bottom / 2}) rotate(-90)`, "text-anchor": "middle" },
      names[1],
    ),
  );
  const [cx, cy] = [x.place(settings[inputs[0]]), y.place(settings[inputs[1]])];
  if (!Number.isNaN(cx + cy)) contourPlot.append(svg("circle", { class: "now", cx, cy, r: 6 }));
  document.getElementById("contour-key").classList.toggle("with-specs", specified.length > 0);
  document.getElementById("contour-note").textContent = noteOn(surface, specified);
  const isCoarse = surface.n < GRID_POINTS.most;
  contourPlot.setAttribute("aria-busy", isCoarse);
  clearTimeout(pause);
  if (isCoarse) pause = setTimeout(refineContour, PAUSE_MS, targets);
}

function refineContour(targets) {
  drawn.finest ??= new Surface(drawn.inputs, drawn.axes, GRID_POINTS.most);
  const nRows = Math.ceil(rowsWithin(SLICE_MS, targets));
  const areDone = targets.map((target) => drawn.finest.advance(target, nRows));
  if (areDone.includes(false)) {
    pause = setTimeout(refineContour, 0, targets);
  } else {
    drawn.surface = drawn.finest;
    drawContour();
  }
}

/** A grid is kept until its axes, its targets or another input change. */
function surfaceFor(inputs, axes, targets) {
  const others = settings.filter((_, input) => !inputs.includes(input));
  const key = JSON.stringify([inputs, others, targets, axes.map((axis) => axis.pieces(2))]);
  if (key !== drawn.key) {
    const n = Math.floor(Math.sqrt(rowsWithin(CONTOUR_MS, targets)));
    const surface = new Surface(inputs, axes, Math.min(Math.max(n, GRID_POINTS.fewest), GRID_POINTS.most));
    drawn = { key, inputs, axes, surface };
  }
  return drawn.surface;
}

function contourLines(surface, target, frame) {
  const { prediction } = surface.estimates(target);
  const [low, high] = d3.extent(prediction);
  const step = Math.max(d3.tickStep(low, high, CONTOUR_LINES) || 0, setup.targets[target].resolution);
  const levels = d3.range(Math.floor(low / step) + 1, high / step).map((count) => count * step);
  const shade = (rank) => `hsl(211 65% ${97 - (34 * rank) / Math.max(levels.length, 1)}%)`;
  const [bands, lines, labels, taken] = [[svg("rect", { ...frame, fill: shade(0) })], [], [], []];
  for (const [rank, level] of levels.entries()) {
    const rings = surface.rings(prediction, level);
    const d = rings.map(through).join("");
    bands.push(svg("path", { d, fill: shade(rank + 1) }));
    lines.push(svg("path", { d, class: "isoline" }));
    const place = placeForLabel(rings.flat(), frame, taken);
    if (place) labels.push(isolabel(place, spelled(level, step)));
  }
  if (levels.length === 0) {
    const everywhere = `${spelled(low, setup.targets[target].resolution)} everywhere`;
    labels.push(isolabel([frame.x + frame.width / 2, frame.y + 2 * LABEL_MARGIN], everywhere));
  }
  return { bands, lines, labels };
}

function isolabel([x, y], text) {
  return svg("text", { class: "isolabel", x, y: y + 4, "text-anchor": "middle" }, text);
}

/** The one of `points` with the most room from the frame and from the labels that have `taken` their places. */
function placeForLabel(points, frame, taken) {
  const room = ([x, y]) => {
    const toFrame = Math.min(x - frame.x, frame.x + frame.width - x, y - frame.y, frame.y + frame.height - y);
    return Math.min(toFrame, ...taken.map((other) => Math.hypot(x - other[0], y - other[1]) / 2));
  };
  const best = d3.greatest(points, room);
  if (best === undefined || room(best) < LABEL_MARGIN) return null;
  taken.push(best);
  return best;
}

/** Where all predictions meet their specs, and within that, where their whole intervals do. */
function regions(surface, specified, frame) {
  const shapes = [];
  const kinds = [["meets", "prediction", "prediction"], ...(model.level === null ? [] : [["safe", "lower", "upper"]])];
  for (const [kind, lowest, highest] of kinds) {
    // Each limit clips the rest, which also keeps a band that is narrower than the grid.
    let region = svg("rect", { class: kind, ...frame });
    for (const target of specified) {
      const [found, { low, high }] = [surface.estimates(target), specs[target]];
      for (const [values, limit] of [
        [found[lowest], low],
        [found[highest].map((value) => -value), -high],
      ]) {
        if (limit === -Infinity) continue;
        const [id, d] = [`clip-${shapes.length}`, surface.outline(values, limit)];
        shapes.push(svg("clipPath", { id }, svg("path", { d })));
        region = svg("g", { "clip-path": `url(#${id})` }, region);
      }
    }
    shapes.push(region);
  }
  return shapes;
}

function hatching() {
  const size = { width: 7, height: 7, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" };
  return svg("pattern", { id: "hatching", ...size }, svg("path", { d: "M1,0V7" }));
}

function noteOn(surface, specified) {
  const crossed = specified.find((target) => specs[target].low > specs[target].high);
  if (crossed !== undefined) return `The lower limit of ${setup.targets[crossed].name} lies above its upper limit.`;
  const meets = (row, target) => {
    const value = surface.estimates(target).prediction[row];
    return specs[target].low <= value && value <= specs[target].high;
  };
  const isMet = surface.rows.some((_, row) => specified.every((target) => meets(row, target)));
  return isMet
    ? ""
    : "Little or none of this plot meets all specs. Move the other inputs, or let ofr suggest search them.";
}
