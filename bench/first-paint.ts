// From the moment that a reply's first token reaches Chromium until the end of the frame that shows it.
import { PassThrough } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "@playwright/test";
import { Installation } from "@/e2e/testing/installation";
import { startScriptedServer } from "@/lib/model/testing/scripted-server";
import { systemChromium } from "@/scripts/browser.js";
import { median, percentile, printTable, rounded } from "./support/figures";

const TURNS = 31;

/** Runs in the page, and is text so that no compiler adds helpers to it. It notes when each marker arrives. */
const PROBE = `
  window.arrivals = {};
  const { read } = ReadableStreamDefaultReader.prototype;
  ReadableStreamDefaultReader.prototype.read = async function () {
    const chunk = await read.call(this);
    const text = chunk.value instanceof Uint8Array ? new TextDecoder().decode(chunk.value) : JSON.stringify(chunk.value);
    for (const marker of text?.match(/Marker\\d+x/g) ?? []) arrivals[marker] ??= performance.now();
    return chunk;
  };
  window.painted = (marker) => new Promise((resolve) => {
    const watcher = new MutationObserver(() => {
      if (!document.querySelector("[role=log]").textContent.includes(marker)) return;
      watcher.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - arrivals[marker])));
    });
    watcher.observe(document.body, { childList: true, characterData: true, subtree: true });
  });`;

const model = await startScriptedServer();
const server = await Installation.create(model.variables);
const browser = await chromium.launch({ executablePath: systemChromium(), args: ["--disable-gpu"] });
try {
  await server.start();
  const { api, email, password } = await server.createAccount("admin");
  const { id } = await api.post<{ id: string }>("/v1/sessions", { title: "Paint" });
  const page = await browser.newPage({ baseURL: server.url });
  await page.addInitScript(PROBE);
  await page.request.post("/api/auth/sign-in/email", { data: { email, password }, headers: { origin: server.url } });
  await page.goto(`/sessions/${id}`);
  await page.locator("textarea:not([readonly])").waitFor();

  const delays: number[] = [];
  for (let turn = 0; turn < TURNS; turn++) {
    const text = new PassThrough({ objectMode: true });
    model.script({ text });
    await sleep(300);
    const painted = page.evaluate<number>(`painted("Marker${turn}x")`);
    const run = await api.post<{ id: string }>(`/v1/sessions/${id}/runs`, { input: "Go on." });
    // A quick model's time to think, and a little more each turn, so that tokens fall all over a frame.
    await sleep(200 + turn);
    text.write(`Marker${turn}x `);
    delays.push(await painted);
    text.end();
    await api.event(run.id, "run.completed");
  }
  const [first = Number.NaN, ...later] = delays;
  const figures = [first, median(later), percentile(later, 0.9)].map(rounded);
  printTable("First token, from arrival to paint, ms", ["A page's first reply", "Later: median", "p90"], [figures]);
} finally {
  await browser.close();
  await server.remove();
  await model.close();
}
