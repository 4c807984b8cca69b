// What the reader has set, and the model's answers to it. `model` holds the exports of `ofr export --format js`.

export const setup = JSON.parse(document.getElementById("setup").textContent);
/** A row for the model. */
export const settings = setup.start.map((value) => value ?? NaN);
/** For each target, the lowest and the highest value that meets its spec. */
export const specs = setup.specs.map(([low, high]) => ({ low: low ?? -Infinity, high: high ?? Infinity }));

const listeners = [];
let isPending = false;

/** Calls `listener` whenever the settings or the specs have changed. */
export function onChange(listener) {
  listeners.push(listener);
}

/** Tells the listeners, at most once for each frame. */
export function changed() {
  if (isPending) return;
  isPending = true;
  requestAnimationFrame(() => {
    isPending = false;
    for (const listener of listeners) listener();
  });
}

export function hasSpec({ low, high }) {
  return low > -Infinity || high < Infinity;
}

/** The settings, with the input of each `[input, value]` at that value. */
export function rowWith(...changes) {
  const row = settings.slice();
  for (const [input, value] of changes) row[input] = value;
  return row;
}

/** Fewer rows say more about the clock than about the model. */
const ROWS_TO_TIME = 8;
const msPerRow = setup.targets.map(() => 0.05);

/** One target's `prediction`, `lower` and `upper` for each row. Without intervals, the bounds are the prediction. */
export function estimates(rows, target) {
  const began = performance.now();
  const prediction = model.level === null ? model.predictRows(rows, target) : null;
  const found = prediction ? { prediction, lower: prediction, upper: prediction } : model.estimateRows(rows, target);
  if (rows.length >= ROWS_TO_TIME)
    msPerRow[target] = (msPerRow[target] + (performance.now() - began) / rows.length) / 2;
  return found;
}

/** How many rows this device can predict for `targets` in so many milliseconds. */
export function rowsWithin(ms, targets) {
  return (
    ms /
    Math.max(
      d3.sum(targets, (target) => msPerRow[target]),
      1e-6,
    )
  );
}
