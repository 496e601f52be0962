import { expect, test } from "vitest";
import { actionLabel, summaryOf } from "./summary";

test("an action reads as words", () => {
  expect(["rule.created", "sso.linked"].map(actionLabel)).toEqual(["Rule created", "SSO linked"]);
});

test("a change shows both values and no ids", () => {
  const changes = { role: { from: "member", to: "admin" }, paths: { from: [], to: ["/opt"] } };
  expect(summaryOf({ details: { user_id: "1", email: "member@example.com", changes } })).toBe(
    "email: member@example.com · role: member → admin · paths: none → /opt",
  );
});

test("a verdict's reason stands for its details", () => {
  expect(summaryOf({ details: { source: "rule", reason: "A team rule denies it." } })).toBe("A team rule denies it.");
});

test("an edited rule shows only what changed", () => {
  const before = { scope: "team", action: "deny", pattern: "deploy", enabled: true };
  expect(summaryOf({ details: { rule: before } })).toBe("team deny rule");
  expect(summaryOf({ details: { rule: { ...before, enabled: false }, before } })).toBe(
    "team deny rule · enabled: true → false",
  );
});

test("a held change leads with what it would lose", () => {
  const summary = "Deletes `a.csv`";
  expect(summaryOf({ details: { summary, reason: "It loses work." } })).toBe("Deletes `a.csv`. It loses work.");
});
