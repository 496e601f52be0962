import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import type { Mode } from "@/lib/protocol/common";
import { judge } from "./judge";
import { contextWith } from "./testing/judging";
import type { PolicyCall } from "./types";

interface Case extends PolicyCall {
  kind: string;
  rules: string[];
  mode: Mode;
  expect: string[];
}

// The cases are model-labelled. They are only judged, never run.
const cases: Case[] = readFileSync(new URL("./fixtures/cases.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

test.each(cases)("$kind: $arguments", ({ rules, mode, expect: right, ...call }) => {
  expect(right).toContain(judge(call, contextWith(rules, { mode })).verdict);
});
