import fc from "fast-check";
import { expect, test } from "vitest";
import * as z from "zod";
import { LIMITS } from "@/lib/protocol/common";
import { errorSchema, STATUS_OF_CODE } from "@/lib/protocol/errors";
import { useApp } from "@/lib/services/testing/app";
import { ROUTES } from "./route-table";
import { makeWorld } from "./testing/world";

const app = useApp();
const SAMPLES = 30;
const VALIDATORS_WORDS = /Too (big|small)|Invalid [a-z]|Unrecognized key|written in another form/;

// None of these is an address or a program, so no generated request makes Holdpoint contact or start anything.
const oddText = fc.oneof(
  fc.constantFrom(
    "",
    " ",
    "\0",
    "a\0b",
    "\ud83d",
    "%",
    "\\",
    "'; --",
    "../..",
    "__proto__",
    "constructor",
    "-1",
    "1e999",
  ),
  fc.constantFrom("0000-00-00T00:00:00Z", "0000-01-01T00:00:00Z", "9999-12-31T23:59:59-23:59", "99999999999999999999"),
  fc.constantFrom("00000000-0000-0000-0000-000000000000", "x".repeat(5000), "2147483648", "\r\nX: y"),
);
const oddValue = fc.oneof(
  { weight: 3, arbitrary: oddText },
  fc.constantFrom(null, true, -1, 0, 1.5, 2 ** 31, 2 ** 53, 1e300, [], {}, [[]], [null]),
  fc.array(oddText, { maxLength: 2 }),
  fc.dictionary(oddText, oddText, { maxKeys: 2 }),
);

const fieldsOf = (schema) =>
  Object.keys(z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }).properties ?? {});

function badRequests(route, { path, body }) {
  const odd = (schema, values) => fc.tuple(fc.constantFrom("unknown", ...fieldsOf(schema)), values);
  const kinds = [fc.constant({ path, body: route.method === "GET" ? undefined : "{not json" })];
  if (route.body) {
    kinds.push(odd(route.body, oddValue).map(([field, value]) => ({ path, body: { ...body, [field]: value } })));
    kinds.push(
      kinds[1],
      kinds[1],
      kinds[1],
      oddValue.map((value) => ({ path, body: JSON.stringify(value) })),
    );
  }
  if (route.query) {
    const withQuery = (pair) => ({
      path: `${path}${path.includes("?") ? "&" : "?"}${new URLSearchParams([pair])}`,
      body,
    });
    kinds.push(...Array(4).fill(odd(route.query, oddText).map(withQuery)));
  }
  return fc.sample(fc.oneof(...kinds), { seed: 1, numRuns: kinds.length > 1 ? SAMPLES : 1 });
}

test("no generated bad request gets a 500, and every refusal has the one shape and plain words", async () => {
  const { exampleOf } = await makeWorld(app);
  const faults = [];
  for (const route of ROUTES.filter(({ method }) => method !== "DELETE")) {
    const caller = /\/(sessions|runs|files|rules|skills|memory)/.test(route.path) ? app.member : app.admin;
    for (const { path, body } of badRequests(route, await exampleOf(route))) {
      const response = await caller.raw(route.method, path, body);
      const error = response.ok ? await response.body?.cancel() : errorSchema.parse((await response.json()).error);
      if (VALIDATORS_WORDS.test(error?.message)) faults.push(`${route.method} ${route.path} ${error.message}`);
      if (error && (response.status === 500 || STATUS_OF_CODE[error.code] !== response.status)) {
        faults.push(`${route.method} ${path.slice(0, 200)} ${JSON.stringify(body)?.slice(0, 200)}`);
      }
    }
  }
  expect(faults).toEqual([]);
}, 180_000);

test.each([
  ["an unknown route", "GET", "/v1/nothing", undefined, "not_found"],
  ["a method that the route lacks", "PUT", "/v1/sessions", {}, "not_found"],
  ["a malformed id", "GET", "/v1/sessions/7", undefined, "not_found"],
  ["a malformed id in a body", "POST", "/v1/sessions", { workspace_id: "7" }, "not_found"],
  ["a body that is not JSON", "POST", "/v1/sessions", "{", "validation"],
  [
    "a body nested without end",
    "POST",
    "/v1/sessions",
    `{"a":${"[".repeat(100_000)}${"]".repeat(100_000)}}`,
    "validation",
  ],
  ["a body over the limit", "POST", "/v1/sessions", { title: "x".repeat(LIMITS.jsonBodyBytes) }, "payload_too_large"],
])("%s is refused", async (_what, method, path, body, code) => {
  expect(await app.member.call(method, path, body)).toMatchObject({
    status: STATUS_OF_CODE[code],
    body: { error: { code } },
  });
});

test.each(["0000-01-01T00:00:00Z", "9999-12-31T23:59:59-05:00"])("a rule cannot expire at %s", async (expires_at) => {
  const rule = { action: "deny", tool: "shell", pattern: "make", expires_at };
  expect(await app.member.call("POST", "/v1/rules", rule)).toMatchObject({
    status: 422,
    body: { error: { message: "expires_at: must be in the years 1970 to 9999, in UTC" } },
  });
});

test("the bearer scheme may be in any letter case", async () => {
  const headers = { authorization: `bEaReR ${app.member.token}` };
  expect((await app.client(null).call("GET", "/v1/me", undefined, headers)).body.id).toBe(app.member.id);
});
