// Times a report's redrawing: `node speed.js report.html`. Each time runs from the event until the plot is laid out.

import { statSync } from "node:fs";
import { resolve } from "node:path";

import { finish, open, settled } from "./harness.js";

const REPEATS = 15;
const path = resolve(process.argv[2]);
const { page } = await open(path);

async function report(name, selector, change) {
  const times = [];
  await page.locator(selector).first().scrollIntoViewIfNeeded();
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    await settled(page);
    times.push(await page.locator(selector).first().evaluate(change, repeat));
  }
  times.sort((a, b) => a - b);
  const [least, median, most] = [0, REPEATS >> 1, REPEATS - 1].map((at) => times[at].toFixed(0));
  console.log(`${name}: ${median} ms, from ${least} to ${most}`);
}

await report("slider", "#profiler [type=range]", async (slider, repeat) => {
  // The page redraws in the next frame, between these two callbacks.
  const began = new Promise((done) => requestAnimationFrame(() => done(performance.now())));
  slider.value = Number(slider.min) + (0.2 + 0.04 * repeat) * (slider.max - slider.min);
  slider.dispatchEvent(new Event("input"));
  await new Promise(requestAnimationFrame);
  document.body.getBoundingClientRect();
  return performance.now() - (await began);
});
await report("contour", "#contour-x", (list) => {
  const began = performance.now();
  list.selectedIndex = (list.selectedIndex + 1) % list.length;
  list.dispatchEvent(new Event("change"));
  document.body.getBoundingClientRect();
  return performance.now() - began;
});
console.log(`page: ${(statSync(path).size / 1e6).toFixed(2)} MB`);
await finish();
