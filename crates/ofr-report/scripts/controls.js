// The slider and the box, or the list, that set one input.

import { MS_PER_UNIT } from "./axes.js";
import { html, rounded } from "./dom.js";
import { changed, onChange, settings, setup } from "./state.js";

/** A slider or a click gives a round value, with at least so many to choose from. */
const STEPS = 200;
/** For a date or a time, that is a whole minute. */
const MS_PER_MINUTE = 60_000;

/** The `field` that shows the setting, and for a number the `slider`. */
export function controlsOf(input) {
  const controls = setup.inputs[input].levels ? list(input) : sliderAndBox(input);
  controls.field.id = `input-${input}`;
  controls.show();
  onChange(controls.show);
  return controls;
}

/** Sets an input near `value`, as a reader who points there means it. */
export function setNear(input, value) {
  settings[input] = setup.inputs[input].levels ? value : roundValue(setup.inputs[input], value);
  changed();
}

function roundValue({ kind, ends: [low, high], isWhole }, value) {
  const step = (high - low) / STEPS;
  if (value <= low + step / 4) return low;
  if (value >= high - step / 4) return high;
  const unit = isWhole ? 1 : MS_PER_MINUTE / MS_PER_UNIT[kind];
  const near = isWhole || kind !== "number" ? unit * Math.round(value / unit) : rounded(value, step);
  return Math.min(Math.max(near, low), high);
}

function list(input) {
  const { levels, hasMissing } = setup.inputs[input];
  const field = html("select", {}, ...levels.map((level, code) => html("option", { value: code }, level)));
  if (hasMissing) field.append(html("option", { value: NaN }, "(missing)"));
  field.addEventListener("change", () => {
    settings[input] = Number(field.value);
    changed();
  });
  return { field, show: () => (field.value = settings[input]) };
}

function sliderAndBox(input) {
  const { name, kind, ends, isWhole } = setup.inputs[input];
  const slider = html("input", {
    type: "range",
    min: ends[0],
    max: ends[1],
    step: isWhole ? 1 : "any",
    "aria-label": name,
  });
  slider.addEventListener("input", () => setNear(input, slider.valueAsNumber));

  const type = kind !== "date" ? kind : isWhole ? "date" : "datetime-local";
  const [field, unit] = [html("input", { type, step: "any", placeholder: "missing" }), MS_PER_UNIT[kind] ?? 1];
  field.addEventListener("input", () => {
    if (field.validity.badInput) return;
    settings[input] = field.valueAsNumber / unit;
    changed();
  });
  field.addEventListener("blur", changed);

  function show() {
    // What the reader is typing stays as it is.
    if (
      !Object.is(field.valueAsNumber / unit, settings[input]) &&
      !(field.matches(":focus") && field.validity.badInput)
    ) {
      field.valueAsNumber = kind === "number" ? settings[input] : 1000 * Math.round((settings[input] * unit) / 1000);
    }
    if (!Number.isNaN(settings[input])) slider.value = settings[input];
  }
  return { field, slider, show };
}
