import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { expect, type Page } from "@playwright/test";
import type { Result } from "axe-core";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

/** What axe finds wrong with the page, or with the part that `within` selects. It does not look into frames. */
export async function violations(page: Page, { within = "html", rule = "" } = {}): Promise<Result[]> {
  if (await page.evaluate(() => !window.axe)) await page.evaluate(`${AXE};undefined`);
  // A button that is still fading in has too little contrast.
  await page.waitForFunction(() => !document.getAnimations().some((animation) => animation instanceof CSSTransition));
  // Describing all that passed would take as long as the checks.
  const options = { resultTypes: ["violations"], ...(rule ? { runOnly: [rule] } : {}) };
  return page.evaluate(async (given) => (await window.axe.run(...given)).violations, [within, options]);
}

export const isSerious = ({ impact }: Result): boolean => impact === "serious" || impact === "critical";

export async function expectFilesAccessible(page: Page): Promise<void> {
  expect((await violations(page, { within: "aside[aria-label=Files]" })).filter(isSerious)).toEqual([]);
}
