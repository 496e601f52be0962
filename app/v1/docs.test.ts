import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { variables } from "@/lib/base/config";
import { eventSchemas } from "@/lib/protocol/events";
import { BUILT_IN_TOOLS } from "@/lib/tools/registry";
import { openApiDocument } from "./openapi";
import { ROUTES } from "./route-table";

/** The words in backticks, by cell, of each row in the table under a heading. */
function tableUnder(heading, path = "docs/api.md") {
  const page = readFileSync(path, "utf8");
  const section = page.split(`\n## ${heading}\n`)[1].split("\n## ")[0];
  const rows = section.split("\n").filter((line) => line.startsWith("| `"));
  return rows.map((row) => row.split(" | ").map((cell) => [...cell.matchAll(/`([^`]+)`/g)].map(([, word]) => word)));
}

test("the API page lists every route", () => {
  const listed = tableUnder("Routes").map(([[name]]) => name);
  expect(listed.sort()).toEqual(ROUTES.map(({ method, path }) => `${method} ${path}`).sort());
});

test("the API page lists every event", () => {
  const listed = tableUnder("Events").flatMap(([names]) => names);
  expect(listed.sort()).toEqual(Object.keys(eventSchemas).sort());
});

test("the API page lists every tool with its arguments", () => {
  const listed = tableUnder("Tools").map(([[name], args]) => [name, args]);
  expect(listed).toEqual(BUILT_IN_TOOLS.map(({ name, schema }) => [name, Object.keys(schema.shape)]));
});

test("the configuration page lists every variable", () => {
  const listed = tableUnder("Variables", "docs/configuration.md").map(([[name]]) => name);
  expect(listed.sort()).toEqual(Object.keys(variables.shape).sort());
});

test("the OpenAPI document describes each route from its schemas", () => {
  const { paths } = JSON.parse(JSON.stringify(openApiDocument(ROUTES)));
  expect(Object.values(paths).flatMap(Object.keys)).toHaveLength(ROUTES.length);
  const { requestBody, responses } = paths["/v1/sessions/{id}/runs"].post;
  expect(requestBody.content["application/json"].schema.required).toEqual(["input"]);
  expect(Object.keys(responses)).toEqual(["201", "default"]);
});
