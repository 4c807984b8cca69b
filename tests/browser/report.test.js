// A report in a real browser.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { finish, ofr, open, settled, writeTable } from "./harness.js";

const TOOL = "</script><script>alert(1)</script>";
const TOOLS = ["<!--<script>", "<img src=x onerror=alert(2)>"];
const INPUTS = ["feed", "speed", TOOL, "twin"];
const TARGETS = ["sum", "<b>product"];

let seed = 1;
function random() {
  seed = (seed * 48271) % 2147483647;
  return seed / 2147483647;
}

// The twin follows the feed closely, and has gaps.
const rows = Array.from({ length: 400 }, (_, row) => {
  const [feed, speed, tool] = [random(), random(), Math.floor(2 * random())];
  const twin = row % 19 === 7 ? null : feed + 0.2 * random();
  const [sum, product] = [feed + speed + tool, 4 * feed * speed].map((value) => value + 0.02 * (random() - 0.5));
  return [feed, speed, TOOLS[tool], twin, sum, product];
});
writeTable("t.csv", [[...INPUTS, ...TARGETS], ...rows]);
ofr("fit", "t.csv", "--target", TARGETS.join(","), "--preset", "quick", "--out", "m.ofr", "--report", "r.html");
after(finish);

/** Runs `check` on the page, which must not complain. */
function onPage(name, check, file = "r.html", options = {}) {
  test(name, async () => {
    const { page, complaints } = await open(file, options);
    await check(page);
    assert.deepEqual(complaints, []);
    await page.close();
  });
}

function field(page, input) {
  return page.locator(`#input-${input}`);
}

async function shownSettings(page) {
  const [feed, speed, tool, twin] = await Promise.all(INPUTS.map((_, input) => field(page, input).inputValue()));
  return [Number(feed), Number(speed), TOOLS[tool], twin === "" ? null : Number(twin)];
}

/** For each row and target, the prediction and the bounds of `ofr predict`. */
function predicted(rows) {
  writeTable("new.csv", [INPUTS, ...rows]);
  const [header, ...lines] = ofr("predict", "m.ofr", "new.csv", "--interval", "0.9").trim().split("\n");
  const place = (target, part) => header.split(",").indexOf(`${target}_${part}`);
  const cells = (line, target) =>
    ["prediction", "lower", "upper"].map((part) => Number(line.split(",")[place(target, part)]));
  return lines.map((line) => TARGETS.map((target) => cells(line, target)));
}

async function assertShowsWhatPredictGives(page) {
  await settled(page);
  const right = predicted([await shownSettings(page)]).flat(2);
  const shown = await page
    .locator("#predictions data")
    .evaluateAll((all) => all.map((own) => [own.value, own.textContent]));
  assert.equal(shown.length, right.length);
  for (const [at, [value, text]] of shown.entries()) {
    assert.ok(Math.abs(value - right[at]) < 1e-5, `${value} against ${right[at]}`);
    assert.ok(Math.abs(text.replace("−", "-") - right[at]) < 0.01, `${text} against ${right[at]}`);
  }
}

/** The classes of what the contour plot draws at shares of its width and height, from the lower left. */
async function drawnAt(page, shares) {
  await page.locator("#contour").scrollIntoViewIfNeeded();
  await settled(page);
  return page.locator("#contour .frame").evaluate((frame, shares) => {
    const { left, bottom, width, height } = frame.getBoundingClientRect();
    const at = ([x, y]) => document.elementsFromPoint(left + x * width, bottom - y * height);
    return shares.map((share) => at(share).map((element) => element.getAttribute("class")));
  }, shares);
}

onPage("the mouse, the keyboard, the boxes and the list give the numbers of ofr predict", async (page) => {
  await assertShowsWhatPredictGives(page);
  const [start, curve] = [await shownSettings(page), page.locator(".card:has(#input-0) .curve").last()];
  const before = await curve.getAttribute("d");
  await page.getByRole("slider", { name: "speed" }).click({ position: { x: 30, y: 10 } });
  await assertShowsWhatPredictGives(page);
  assert.ok((await shownSettings(page))[1] < 0.25);
  assert.notEqual(await curve.getAttribute("d"), before);

  await page.getByRole("slider", { name: "feed" }).focus();
  for (let presses = 0; presses < 10; presses++) await page.keyboard.press("ArrowRight");
  await assertShowsWhatPredictGives(page);
  assert.ok(Math.abs((await shownSettings(page))[0] - start[0] - 0.1) < 0.02);

  await field(page, 2).selectOption({ label: TOOLS[1 - TOOLS.indexOf(start[2])] });
  await field(page, 3).fill("");
  await field(page, 0).fill("1.4");
  await assertShowsWhatPredictGives(page);
  await page.getByRole("button", { name: "Reset" }).click();
  await settled(page);
  assert.deepEqual(await shownSettings(page), start);
});

onPage("a curve has the model's slope, and passes through the prediction", async (page) => {
  const climbs = [];
  // The first visit to 0.8 lets the scale grow to hold both curves.
  for (const speed of ["0.8", "0.2", "0.8"]) {
    await field(page, 1).fill(speed);
    await settled(page);
    const [climb, isOnCurve] = await page.locator(".card:has(#input-0)").evaluate((card) => {
      const plot = card.querySelector("g:last-of-type");
      const [curve, dot] = [plot.querySelector(".curve"), plot.querySelector(".now")];
      const [from, to] = [0.4, 0.6].map((share) => curve.getPointAtLength(share * curve.getTotalLength()));
      return [
        (from.y - to.y) / (to.x - from.x),
        curve.isPointInStroke(new DOMPoint(dot.cx.baseVal.value, dot.cy.baseVal.value)),
      ];
    });
    assert.ok(isOnCurve, `at speed ${speed}, with a climb of ${climb}`);
    climbs.push(climb);
  }
  assert.ok(climbs[1] > 0 && climbs[2] > 2 * climbs[1], `${climbs}`);
});

onPage("it says when the settings have left the training rows", async (page) => {
  const cases = [
    [["0.5", "0.6"], /lie among the training rows/],
    [["0.1", "1.0"], /combine (feed and twin|twin and feed) like this/],
    [["1.5", "1.0"], /feed lies outside its training range/],
    [["", "0.6"], /feed was never missing/],
    [["0.5", ""], /lie among the training rows/],
  ];
  for (const [[feed, twin], words] of cases) {
    await field(page, 0).fill(feed);
    await field(page, 3).fill(twin);
    await settled(page);
    assert.match(await page.locator("#support").textContent(), words);
  }
});

onPage("the shaded region is where ofr predict meets the typed specs", async (page) => {
  await page.locator("#contour-x").selectOption({ label: "speed" });
  await page.locator("#contour-y").selectOption({ label: "feed" });
  await field(page, 2).selectOption({ label: TOOLS[0] });
  await field(page, 3).fill("");
  const [low, high, least] = [0.8, 1.3, 0.5];
  await page.getByLabel("sum at least").fill(`${low}`);
  await page.getByLabel("sum at most").fill(`${high}`);
  await page.getByLabel("<b>product at least").fill(`${least}`);

  const shares = Array.from({ length: 225 }, (_, at) => [((at % 15) + 0.5) / 15, (Math.floor(at / 15) + 0.5) / 15]);
  const valueAt = (input, share) => {
    const values = rows.map((row) => row[input]);
    return Math.min(...values) + share * (Math.max(...values) - Math.min(...values));
  };
  const answers = predicted(shares.map(([x, y]) => [valueAt(0, y), valueAt(1, x), TOOLS[0], null]));
  const [drawn, counts] = [await drawnAt(page, shares), { true: 0, false: 0 }];
  for (const [at, [sum, product]] of answers.entries()) {
    const margins = {
      meets: Math.min(sum[0] - low, high - sum[0], product[0] - least),
      safe: Math.min(sum[1] - low, high - sum[2], product[1] - least),
    };
    // Nearer to a limit, the grid decides.
    for (const [kind, margin] of Object.entries(margins).filter(([, margin]) => Math.abs(margin) > 0.02)) {
      assert.equal(drawn[at].includes(kind), margin > 0, `${kind} at ${shares[at]}`);
      counts[margin > 0]++;
    }
  }
  assert.ok(counts.true > 60 && counts.false > 200, JSON.stringify(counts));

  await page.getByLabel("<b>product at least").fill("3");
  await settled(page);
  assert.match(await page.locator("#contour-note").textContent(), /none of this plot meets all specs/);
});

onPage("a category is an axis too, and a click moves the settings", async (page) => {
  await page.locator("#contour-y").selectOption({ label: "speed" });
  await page.locator("#contour-x").selectOption({ label: TOOL });
  await field(page, 0).fill("0.5");
  await page.getByLabel("sum at least").fill("1.75");
  const drawn = await drawnAt(page, [
    [0.25, 0.9],
    [0.75, 0.1],
    [0.75, 0.4],
    [0.52, 0.9],
  ]);
  assert.deepEqual(
    drawn.map((classes) => classes.includes("meets")),
    [false, false, true, true],
  );
  const { x, y, width, height } = await page.locator("#contour .frame").boundingBox();
  await page.mouse.click(x + 0.75 * width, y + 0.3 * height);
  await assertShowsWhatPredictGives(page);
  const [, speed, tool] = await shownSettings(page);
  assert.ok(tool === TOOLS[1] && Math.abs(speed - 0.7) < 0.02, `${tool} ${speed}`);
});

onPage(
  "it fits a phone",
  async (page) => {
    await settled(page);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
    assert.ok(await page.locator("#contour .isoline").first().isVisible());
  },
  "r.html",
  { viewport: { width: 360, height: 700 } },
);

onPage(
  "without scripts the still plots remain, and no dead controls",
  async (page) => {
    assert.ok((await page.locator("figure svg:visible").count()) > 12);
    assert.equal(await page.locator(":is(input, select, button):visible").count(), 0);
    assert.ok(await page.getByText("a browser that runs scripts").isVisible());
  },
  "r.html",
  { javaScriptEnabled: false },
);

onPage("in print the still plots remain", async (page) => {
  const count = await page.locator("figure svg").count();
  await page.emulateMedia({ media: "print" });
  assert.ok(count > 12 && (await page.locator("figure svg:visible").count()) === count);
  assert.equal(await page.locator("[type=range]:visible").count(), 0);
});

const question = ["--minimize", "sum", "--maximize", "<b>product", "--spec", "sum=0.6..1.5"];
const { choices } = JSON.parse(ofr("suggest", "m.ofr", ...question, "--json", "--report", "s.html"));

onPage(
  "suggest's page opens at its first choice, with its specs and the trade-off",
  async (page) => {
    const settingsOf = (choice) => INPUTS.map((name) => choice.inputs[name]);
    assert.deepEqual(await shownSettings(page), settingsOf(choices[0]));
    assert.equal(await page.getByLabel("sum at most").inputValue(), "1.5");
    assert.equal(await page.locator("#contour .meets").count(), 1);
    assert.equal(await page.locator("figure:has-text('against sum') circle").count(), choices.length);
    await page.getByRole("button", { name: `Try ${choices.length}` }).click();
    await assertShowsWhatPredictGives(page);
    assert.deepEqual(await shownSettings(page), settingsOf(choices.at(-1)));
  },
  "s.html",
);
