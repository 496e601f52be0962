import { describe, expect, test } from "vitest";
import { offeredChoices } from "./choices";
import { mayReachPrivate } from "./hosts";
import { judge, judgeParts } from "./judge";
import { hasPathDenies, pathDenier } from "./paths";
import { contextWith, judgeLine, rule, shell } from "./testing/judging";

const team = (written, more = {}) => rule(written, { scope: "team", ...more });
const file = (tool, file_path) => ({ tool, arguments: { file_path } });
const fetching = (url) => ({ tool: "webfetch", arguments: { url } });
const issue = (args = { title: "a", body: "b" }) => ({ tool: "mcp__tracker__create", arguments: args });
const offerFor = (call, context = contextWith()) => offeredChoices(call, judge(call, context), context);

test("a verdict names its rule, its note and the part at issue", () => {
  const deny = team("deny shell git push", { id: "r1", note: "Open a pull request." });
  expect(judgeLine("make && git push", [deny])).toEqual({
    verdict: "deny",
    source: "rule",
    staged: false,
    reason: "Denied by the team rule “git push”. Note: Open a pull request.",
    rule: deny,
    prefixes: [],
    patternKey: null,
    description: "Runs a command",
    reviewers: 0,
    adminReview: false,
    readOnly: false,
    highlights: [{ start: 8, end: 16 }],
    ruleIds: ["r1"],
  });
});

test("each part has a verdict of its own", () => {
  const parts = judgeParts(
    shell("ls | make > out; sh -c 'git push'"),
    contextWith(["allow shell make", "deny shell git push"]),
    10,
  );
  expect(parts.map(({ text, verdict, source }) => [text, verdict, source])).toEqual([
    ["ls", "allow", "read_only"],
    ["make > out", "allow", "rule"],
    ["> out", "ask", "risk"],
    ["sh -c 'git push'", "ask", "risk"],
    ["git push", "deny", "rule"],
  ]);
});

test("every danger in a line is described, once", () => {
  expect(judgeLine("git reset --hard && rm -rf build && rm -r dist")).toMatchObject({
    patternKey: "git_reset_hard",
    description: "Discards uncommitted changes; deletes folders and everything in them",
  });
});

test("plan mode denies before an ask rule asks", () => {
  expect(judgeLine("make", ["ask shell make"], { mode: "plan" })).toMatchObject({ verdict: "deny", source: "mode" });
  expect(judgeLine("ls", ["ask shell ls"], { mode: "plan" })).toMatchObject({ verdict: "ask", source: "rule" });
});

test("an expired rule does nothing", () => {
  const now = new Date();
  expect(judgeLine("ls", [rule("deny shell ls", { expiresAt: now })], { now }).verdict).toBe("allow");
});

test("the most reviewers among matching team rules are needed, even for a hidden match", () => {
  const rules = [team("ask shell kubectl", { reviewers: 1 }), team("ask shell kubectl delete", { reviewers: 2 })];
  const commands = ["kubectl get pods", "kubectl delete pod a", "kubectl $ACTION", 'eval "$LINE"'];
  expect(commands.map((command) => judgeLine(command, rules).reviewers)).toEqual([1, 2, 2, 2]);
  expect(offerFor(shell("kubectl get pods"), contextWith(rules))).toEqual({ choices: ["once", "deny"], remembers: {} });
});

test("the loop guard asks after three like results, in yolo too, and offers no allow", () => {
  const repeated = (...outputs) => ({
    mode: "yolo",
    recentCalls: outputs.map((output) => ({ ...shell("make"), output })),
  });
  expect(judgeLine("make", [], repeated("x", "a", "a", "a"))).toMatchObject({ verdict: "ask", source: "loop_guard" });
  expect(judgeLine("make", [], repeated("a", "a")).verdict).toBe("allow");
  expect(judgeLine("make", [], repeated("a", "b", "a")).verdict).toBe("allow");
  expect(judgeLine("make all", [], repeated("a", "a", "a")).verdict).toBe("allow");
  expect(offerFor(shell("make"), contextWith([], repeated("a", "a", "a"))).choices).toEqual([
    "once",
    "deny",
    "deny_always",
  ]);
});

describe("with no sandbox", () => {
  test.each(["default", "auto", "yolo"])("nothing is read-only and %s mode asks", (mode) => {
    expect(judgeLine("ls", [], { sandboxed: false, mode })).toMatchObject({
      verdict: "ask",
      readOnly: false,
      reviewers: 0,
    });
  });

  test("only a team rule spares a member the admin's review", () => {
    const member = { sandboxed: false, role: "approver" };
    expect(judgeLine("make", ["allow shell make"], member)).toMatchObject({
      verdict: "ask",
      reviewers: 1,
      adminReview: true,
    });
    expect(judgeLine("make", [team("allow shell make")], member).verdict).toBe("allow");
  });
});

describe("hosts", () => {
  const call = fetching("https://example.com/a");

  test("a member cannot open the network alone", () => {
    const own = ["allow network example.com", "allow * *"];
    expect(judge(call, contextWith(own, { role: "member", mode: "yolo" }))).toMatchObject({
      verdict: "ask",
      reviewers: 1,
    });
    expect(judge(call, contextWith(own, { role: "member", membersMayAllowHosts: true })).verdict).toBe("allow");
    expect(judge(call, contextWith([team("allow network example.com")], { role: "member" })).verdict).toBe("allow");
  });

  test.each([
    ["Example.COM.", "https://example.com.:8443/", "deny"],
    ["example.com", "https://other.org@example.com/", "deny"],
    ["example.com", "https://example.com@other.org/", "allow"],
    ["example.com", "https://www.example.com/", "allow"],
    ["*.example.com", "https://a.b.example.com/", "deny"],
    ["*.example.com", "https://notexample.com/", "allow"],
    ["bücher.example", "https://xn--bcher-kva.example/", "deny"],
    ["192.0.2.1", "http://0xc0000201/", "deny"],
    ["192.0.2.1", "http://[::ffff:192.0.2.1]/", "deny"],
    ["example.com", "not an address", "ask"],
  ])("deny network %s on %s gives %s", (pattern, url, verdict) => {
    expect(judge(fetching(url), contextWith([`deny network ${pattern}`], { mode: "yolo" })).verdict).toBe(verdict);
  });

  test("a private address needs a team rule that names it", () => {
    const reaches = (...rules) => mayReachPrivate("10.0.0.5", contextWith(rules, { mode: "yolo" }));
    expect(reaches(team("allow network 10.0.0.5"))).toBe(true);
    expect(reaches(team("allow network *"), "allow network 10.0.0.5")).toBe(false);
    expect(reaches(team("allow network 10.0.0.5"), "deny network *")).toBe(false);
  });
});

describe("files", () => {
  test.each([
    ["deny read .env", file("edit", "/srv/project/.env"), "deny"],
    ["deny read secrets/", { tool: "grep", arguments: { pattern: "x", path: "secrets" } }, "deny"],
    ["deny read ./secrets/**", file("read", "/workspace/secrets/a/b"), "deny"],
    ["deny read /workspace/a", file("read", "../workspace/a"), "deny"],
    ["deny read *", { tool: "glob", arguments: { pattern: "*" } }, "deny"],
    ["ask read *.csv", file("read", "a.csv"), "ask"],
    ["allow read *", file("edit", "a"), "ask"],
    ["allow write src/", file("edit", "src/a.ts"), "allow"],
    ["allow write src/", file("write", "src/../a.ts"), "ask"],
    ["allow write src/", file("write", "SRC/a.ts"), "ask"],
    ["allow write *", file("write", "../a"), "ask"],
    ["deny edit *", file("edit", "a"), "deny"],
  ])("%s on %j gives %s", (written, call, verdict) => {
    expect(judge(call, contextWith([written])).verdict).toBe(verdict);
  });

  test("the sandbox and the file tools learn which paths are denied", () => {
    const context = contextWith(["deny read secrets/", "ask read a"]);
    const denied = pathDenier("read", context);
    const found = [denied("secrets", true), denied("secrets"), denied("x/secrets/a"), denied("a"), denied("", true)];
    expect(found.map(Boolean)).toEqual([true, false, true, false, false]);
    expect([hasPathDenies(context), hasPathDenies(contextWith(["ask read a"]))]).toEqual([true, false]);
  });
});

describe("what a decision remembers", () => {
  test("a command: itself, or its prefix", () => {
    const exact = { action: "allow", tool: "shell", pattern: "git commit -m x", exact: true };
    const prefix = { tool: "shell", pattern: "git commit *", exact: false, scope: "user" };
    expect(offerFor(shell("git commit -m x"))).toEqual({
      choices: ["once", "session", "always_command", "always_prefix", "deny", "deny_command", "deny_always"],
      remembers: {
        session: [{ ...exact, scope: "session" }],
        always_command: [{ ...exact, scope: "user" }],
        always_prefix: [{ action: "allow", ...prefix }],
        deny_command: [{ ...exact, action: "deny", scope: "user" }],
        deny_always: [{ action: "deny", ...prefix }],
      },
    });
  });

  test("a line: a prefix for each uncovered part, but a denial only of the line", () => {
    const line = "npm run build && git add -A && git status && git commit -m x && git add b";
    const { remembers } = offerFor(shell(line), contextWith(["allow shell npm run build"]));
    expect(remembers.always_prefix.map(({ pattern }) => pattern)).toEqual(["git add *", "git commit *"]);
    expect(remembers.deny_always).toMatchObject([{ pattern: line, exact: true }]);
  });

  test("a file: itself, or its folder and no other of that name", () => {
    const { remembers } = offerFor(file("edit", "/workspace/[id]/page.tsx"));
    expect(remembers.always_command).toMatchObject([{ tool: "write", pattern: "[id]/page.tsx", exact: true }]);
    const paths = ["[id]/new.ts", "i/new.ts", "other/[id]/new.ts"];
    const verdicts = paths.map((path) => judge(file("write", path), contextWith(remembers.always_prefix)).verdict);
    expect(verdicts).toEqual(["allow", "ask", "ask"]);
  });

  test("an MCP tool asks in auto, and its exact rule covers only those arguments", () => {
    const context = contextWith(offerFor(issue()).remembers.session, { mode: "auto" });
    expect(judge(issue({ body: "b", title: "a" }), context).verdict).toBe("allow");
    expect(judge(issue({ title: "other", body: "b" }), context).verdict).toBe("ask");
    expect(judge({ ...issue(), tool: "mcp__tracker__delete" }, context).verdict).toBe("ask");
    expect(judge(issue(), contextWith(["allow mcp__tracker__* *"])).verdict).toBe("allow");
  });

  test("one page does not open its host", () => {
    const context = contextWith(offerFor(fetching("https://example.com/a")).remembers.always_command);
    expect(judge({ tool: "network", arguments: { host: "example.com" } }, context).verdict).toBe("ask");
  });

  test("nothing that holds a secret", () => {
    expect(offerFor(shell("API_TOKEN=abc123 ./deploy")).choices).toEqual(["once", "deny"]);
  });
});

test("a verdict tells the dangerous part from the others that ask", () => {
  expect(judgeLine("make && rm -rf out", [])).toMatchObject({
    highlights: [{ start: 0 }, { start: 8 }],
    dangers: [{ start: 8, end: 18 }],
  });
});
