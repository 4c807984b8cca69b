// Brings the live part of the page to life. It stays hidden where this cannot run.

import { startContour } from "./contour.js";
import { startProfiler } from "./profiler.js";
import { startReadout } from "./readout.js";
import { changed, settings, setup } from "./state.js";

document.documentElement.classList.add("is-live");
startReadout();
startProfiler();
document.getElementById("contours").hidden = setup.inputs.length < 2;
if (setup.inputs.length >= 2) startContour();

for (const button of document.querySelectorAll("button[data-settings]")) {
  button.addEventListener("click", () => {
    const row = [setup.start, ...setup.choices][button.dataset.settings];
    for (const [input, value] of row.entries()) settings[input] = value ?? NaN;
    changed();
  });
}
