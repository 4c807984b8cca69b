// The predictions at the settings, and the boxes for the specs.

import { html, spelled } from "./dom.js";
import { changed, estimates, hasSpec, onChange, settings, setup, specs } from "./state.js";
import { doubtAbout } from "./support.js";

export function startReadout() {
  document.getElementById("specs").append(...setup.targets.flatMap((_, target) => specBoxes(target)));
  showReadout();
  onChange(showReadout);
}

function showReadout() {
  document.getElementById("predictions").replaceChildren(...setup.targets.map((_, target) => prediction(target)));
  const [status, doubt] = [document.getElementById("support"), doubtAbout(settings)];
  const text = doubt ? `${doubt}, so the model is guessing.` : "These settings lie among the training rows.";
  // A screen reader speaks every change.
  if (status.textContent !== text) status.textContent = text;
  status.className = doubt ? "doubtful" : "";
}

function prediction(target) {
  const { name, resolution } = setup.targets[target];
  const found = estimates([settings], target);
  const [mean, lower, upper] = [found.prediction[0], found.lower[0], found.upper[0]];
  const number = (value) => html("data", { value }, spelled(value, resolution));
  const interval = model.level === null ? [] : [number(lower), " to ", number(upper)];
  const [tone, words] = standing(specs[target], mean, lower, upper);
  return html(
    "div",
    {},
    html("dt", { title: name }, name),
    html(
      "dd",
      {},
      html("span", { class: "value" }, number(mean)),
      " ",
      html("span", { class: `standing ${tone}` }, words),
    ),
    html("dd", {}, ...interval),
  );
}

/** A class of the style sheet, and what it means. */
function standing(spec, mean, lower, upper) {
  if (!hasSpec(spec)) return ["", ""];
  if (mean < spec.low || mean > spec.high) return ["bad", "misses"];
  return lower < spec.low || upper > spec.high ? ["doubtful", "may miss"] : ["good", "meets"];
}

function specBoxes(target) {
  const [{ name }, spec] = [setup.targets[target], specs[target]];
  const boxes = [];
  for (const [end, words, none] of [
    ["low", "at least", -Infinity],
    ["high", "at most", Infinity],
  ]) {
    const box = html("input", { type: "number", step: "any", placeholder: words, "aria-label": `${name} ${words}` });
    if (spec[end] !== none) box.value = spec[end];
    box.addEventListener("input", () => {
      spec[end] = Number.isNaN(box.valueAsNumber) ? none : box.valueAsNumber;
      changed();
    });
    boxes.push(box);
  }
  return [html("span", { title: name }, name), ...boxes];
}
