// The real program in a fresh folder, and its pages in headless Chromium. OFR_BINARY and CHROMIUM name the two.

import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

const binary = resolve(process.env.OFR_BINARY ?? fileURLToPath(new URL("../../target/debug/ofr", import.meta.url)));
const folder = mkdtempSync(join(tmpdir(), "ofr-browser-"));
const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));

export const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? onPath.find(existsSync) ?? "chromium",
  args: [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ],
});

export async function finish() {
  await browser.close();
  rmSync(folder, { recursive: true });
}

export function ofr(...words) {
  return execFileSync(binary, words, { cwd: folder, encoding: "utf8", stdio: "pipe" });
}

export function writeTable(name, rows) {
  const quoted = (cell) => (typeof cell === "string" ? `"${cell.replaceAll('"', '""')}"` : cell);
  writeFileSync(join(folder, name), rows.map((row) => `${row.map(quoted).join(",")}\n`).join(""));
}

/** Opens a file. `complaints` gathers every message on its console, uncaught error, dialog and further request. */
export async function open(name, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1100, height: 900 }, ...options });
  const [url, complaints] = [pathToFileURL(resolve(folder, name)).href, []];
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("dialog", (dialog) => complaints.push(dialog.message()));
  page.on("request", (request) => request.url() !== url && complaints.push(request.url()));
  await page.goto(url);
  return { page, complaints };
}

/** Waits until the plots show the last change. */
export async function settled(page) {
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  await page.waitForFunction(() => !document.querySelector('[aria-busy="true"]'));
}
