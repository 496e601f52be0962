import { describe, expect, test } from "vitest";
import { offeredChoices } from "@/lib/policy/choices";
import { judge } from "@/lib/policy/judge";
import { contextWith, rule } from "@/lib/policy/testing/judging";
import { problemOf } from "@/lib/policy/validate";
import { outgoingArgumentsOf } from "@/lib/protocol/outgoing";
import { ruleDraftSchema } from "@/lib/protocol/rules";

const connections = [
  { name: "billing", kind: "http", url: "https://billing.test/v1", reviewers: 0 },
  { name: "prod", kind: "http", url: "https://prod.test", reviewers: 2 },
];
const context = (rules = [], more = {}) => contextWith(rules, { connections, ...more });
const request = (text, more = {}) => ({
  tool: "request",
  arguments: { ...outgoingArgumentsOf("request", text), ...more },
});
const push = (change, ref = "refs/heads/main", more = {}) => ({
  tool: "push",
  arguments: { connection: "billing", repository: "https://billing.test/v1/a.git", refs: [{ ref, change }], ...more },
});
const verdictOn = (call, rules = [], more = {}) => judge(call, context(rules, more)).verdict;

describe("a request", () => {
  test.each(["default", "auto", "yolo"])("reads freely and asks to write in %s", (mode) => {
    for (const method of ["GET", "HEAD", "OPTIONS"])
      expect(verdictOn(request(`${method} billing/a`), [], { mode })).toBe("allow");
    for (const method of ["POST", "PUT", "PATCH", "DELETE", "PURGE"])
      expect(verdictOn(request(`${method} billing/a`), [], { mode })).toBe("ask");
  });

  test("is denied in plan mode if it writes, whatever allows it", () => {
    expect(verdictOn(request("POST billing/a"), ["allow request *"], { mode: "plan" })).toBe("deny");
    expect(verdictOn(request("GET billing/a"), [], { mode: "plan" })).toBe("allow");
  });

  test("needs the connection's reviewers, unless a team rule allows it", () => {
    const call = request("POST prod/a");
    const team = (written) => rule(written, { scope: "team" });
    expect(judge(call, context(["allow request *"]))).toMatchObject({ verdict: "ask", reviewers: 2 });
    expect(judge(call, context(["ask request *"]))).toMatchObject({ verdict: "ask", reviewers: 2 });
    expect(verdictOn(call, [team("allow request POST prod/*")])).toBe("allow");
    expect(judge(request("GET prod/a"), context(["ask request *"]))).toMatchObject({ verdict: "ask", reviewers: 0 });
  });

  test.each([
    "/admin/users",
    "//admin///users",
    "/x/../admin/users",
    "/x/%2e%2E/admin/users",
    "/%61dmin/users",
    "/admin%2Fusers",
    "/admin%252Fusers",
    "/ADMIN/users",
    "/admin;a=b/users",
    "/admin\\users",
    "/admin",
    "/admin/users?a=1",
  ])("is denied when spelled %s", (path) => {
    for (const pattern of ["GET billing/admin/*", "* */admin/*", "get billing/v1/admin/*"]) {
      const call = request("GET billing", { url: `https://billing.test/v1${path}` });
      expect(verdictOn(call, [`deny request ${pattern}`])).toBe("deny");
    }
  });

  test.each([
    ["POST billing/drafts/7", "allow"],
    ["POST billing/drafts/../invoices", "ask"],
    ["POST billing/drafts/..%2Finvoices", "ask"],
    ["POST billing/drafts/..;/invoices", "ask"],
    ["POST billing/Drafts/7", "ask"],
    ["POST billing/invoices?a=/drafts/7", "ask"],
    ["PUT billing/drafts/7", "ask"],
  ])("%s under an allow of the drafts: %s", (text, verdict) => {
    expect(verdictOn(request(text), ["allow request POST billing/drafts/*"])).toBe(verdict);
  });

  test("is judged as each method that it names", () => {
    const call = request("POST billing/a", { overrides: ["delete"] });
    expect(verdictOn(call, ["allow request POST billing/*"])).toBe("ask");
    expect(verdictOn(call, ["allow request *", "deny request DELETE billing/*"])).toBe("deny");
    expect(verdictOn(request("GET billing/a", { overrides: ["GET"] }))).toBe("ask");
    expect(verdictOn(request("GET billing/a", { upgrade: "websocket" }))).toBe("ask");
  });

  test("is denied by a network rule on its host, and allowed by none", () => {
    expect(verdictOn(request("GET billing/a"), ["deny network billing.test"])).toBe("deny");
    expect(verdictOn(request("POST billing/a"), ["allow network billing.test"])).toBe("ask");
  });

  test.each([
    ["allow", '{"query":"query Q($a: Int) { a(mutation: $a) { ...F } } fragment F on A { b }","variables":{"a":1}}'],
    ["allow", '[{"query":"{ a }"},{"query":"# mutation\\n{ b }"}]'],
    ["allow", "{ viewer { login } }"],
    ["ask", '{"query":"mutation { a }"}'],
    ["ask", '{"query":"query A { a } mutation B { b }","operationName":"A"}'],
    ["ask", '{"query":"subscription { a }"}'],
    ["ask", '[{"query":"{ a }"},{"query":"mutation { b }"}]'],
    ["ask", '{"query":"mutation { b }","query":"{ a }"}'],
    ["ask", '{"query":"{ a }","Query":"mutation { b }"}'],
    ["allow", '{"query":"{ a }","extensions":{"clientLibrary":{"name":"@apollo/client"}}}'],
    ["ask", '{"query":"{ a }","extensions":{"clientLibrary":{},"persistedQuery":{}}}'],
    ["ask", '{"query":"{ a }","extensions":"{}"}'],
    ["ask", '{"query":"{ a }","extensions":{"persistedQuery":{}}}'],
    ["ask", '{"query":"{ a"}'],
    ["ask", "[]"],
    ["ask", "[".repeat(60_000)],
  ])("GraphQL %#: %s", (verdict, body) => {
    expect(verdictOn(request("POST billing/graphql", { body }))).toBe(verdict);
  });

  test("is no read for only looking like one", () => {
    expect(verdictOn(request("POST billing/invoices", { body: '{"query":"{ a }"}' }))).toBe("ask");
    expect(verdictOn(request("POST billing/graphql", { body: "{ a }", body_bytes: 1e6 }))).toBe("ask");
    expect(verdictOn(request("GET billing/graphql?query=mutation{a}"))).toBe("ask");
    expect(verdictOn(request("POST billing/a/git-upload-pack", { body: '{"a":1}' }))).toBe("ask");
    expect(verdictOn(request("POST billing/a/git-upload-pack", { body: "0014command=ls-refs\n" }))).toBe("allow");
  });

  test("can be remembered by its path or its folder", () => {
    const call = request("POST billing/invoices/7?a=1");
    expect(offeredChoices(call, judge(call, context()), context()).remembers).toMatchObject({
      always_command: [{ tool: "request", pattern: "POST billing/invoices/7", exact: true }],
      always_prefix: [{ tool: "request", pattern: "POST billing/invoices/*" }],
    });
  });
});

describe("a push", () => {
  test.each([
    ["fast_forward", "allow push *", "allow"],
    ["create", "allow push billing:ma*", "allow"],
    ["create", "allow push prod:main", "ask"],
    ["create", "allow request *", "ask"],
    ["create", "allow shell git push *", "ask"],
    ["force", "allow push *", "ask"],
    ["delete", "allow push ma*", "ask"],
    ["unproven", "allow push *:main", "ask"],
    ["force", "allow push main", "allow"],
    ["fast_forward", "deny push main", "deny"],
    ["fast_forward", "deny push refs/heads/main", "deny"],
    ["fast_forward", "deny push prod:main", "ask"],
    ["fast_forward", "deny request * billing/*", "deny"],
    ["fast_forward", "deny shell git push", "deny"],
    ["fast_forward", "deny shell git push *", "deny"],
    ["fast_forward", "deny shell git push * main", "deny"],
    ["fast_forward", "deny shell git push * release", "ask"],
    ["fast_forward", "deny shell git push --force", "ask"],
    ["force", "deny shell git push --force", "deny"],
  ])("%s of main under %s: %s", (change, written, verdict) => {
    expect(verdictOn(push(change), [written], { mode: "yolo" })).toBe(verdict);
  });

  test("takes the reviewers of a shell rule, over any allow", () => {
    const asks = rule("ask shell git push", { scope: "team", reviewers: 2 });
    expect(judge(push("create"), context([asks, "allow push *"]))).toMatchObject({ verdict: "ask", reviewers: 2 });
  });

  test("is allowed only if every ref is, and never with an option", () => {
    const refs = ["agent/a", "main"].map((name) => ({ ref: `refs/heads/${name}`, change: "create" }));
    expect(verdictOn(push("", "", { refs }), ["allow push agent/*"])).toBe("ask");
    expect(verdictOn(push("create", "refs/heads/a", { options: ["merge"] }), ["allow push *"])).toBe("ask");
  });

  test("that was remembered does not allow forcing", () => {
    const call = push("fast_forward");
    const { always_command } = offeredChoices(call, judge(call, context()), context()).remembers;
    expect(verdictOn(call, always_command)).toBe("allow");
    expect(judge(push("force"), context(always_command))).toMatchObject({
      verdict: "ask",
      patternKey: "git_force_push",
    });
  });
});

test.each([
  [
    "request",
    ["*", "DELETE *", "* billing/*", "POST gh/repos/*/pulls"],
    ["billing/*", "GET billing", "GET https://a.b/*", "GET /a", "GET a/b?c"],
  ],
  ["push", ["*", "main", "gh:agent/*", "refs/tags/*"], ["origin main", "gh:", "+main", "a:b:c"]],
])("a %s rule's pattern is checked", (tool, sound, unsound) => {
  const problem = (pattern) => problemOf(ruleDraftSchema.parse({ action: "deny", tool, pattern }));
  expect(sound.filter(problem)).toEqual([]);
  expect(unsound.filter(problem)).toEqual(unsound);
});
