// Times a report's redrawing: `node speed.js report.html`. Each time runs from the event until the plot is laid out.
// On a busy machine, go by the page's CPU time, which also holds the test's own work.

import { statSync } from "node:fs";
import { resolve } from "node:path";

import { finish, open, settled } from "./harness.js";

const REPEATS = 9;
const path = resolve(process.argv[2]);
const { page } = await open(path);
const tools = await page.context().newCDPSession(page);
await tools.send("Performance.enable");

async function cpuMs() {
  const { metrics } = await tools.send("Performance.getMetrics");
  return 1000 * metrics.find((metric) => metric.name === "ThreadTime").value;
}

function summed(times) {
  const sorted = times.map(Math.round).sort((a, b) => a - b);
  return `${sorted[REPEATS >> 1]} ms (${sorted[0]} to ${sorted.at(-1)})`;
}

async function report(name, selector, change) {
  const [times, cpuTimes, control] = [[], [], await page.locator(selector).first().elementHandle()];
  await control.scrollIntoViewIfNeeded();
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    await settled(page);
    const before = await cpuMs();
    times.push(await control.evaluate(change, repeat));
    cpuTimes.push((await cpuMs()) - before);
  }
  console.log(`${name}: ${summed(times)}, and ${summed(cpuTimes)} of CPU`);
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
