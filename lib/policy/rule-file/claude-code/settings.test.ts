import { expect, test } from "vitest";
import { judge } from "@/lib/policy/judge";
import { readRuleFile } from "@/lib/policy/rule-file/read";
import { contextWith, shell } from "@/lib/policy/testing/judging";
import { asPolicyRule } from "@/lib/policy/validate";

const read = (permissions, more = {}) => readRuleFile(JSON.stringify({ permissions, ...more }, null, 2), "team");
const written = ({ rules }) => rules.map(({ rule }) => `${rule.tool} ${rule.exact ? "exactly " : ""}${rule.pattern}`);
const verdictOf = (permissions, call) =>
  judge(call, contextWith(read(permissions).rules.map(({ rule }) => asPolicyRule(rule)))).verdict;
const file = (tool, file_path) => ({ tool, arguments: { file_path } });

test.each([
  ["allow", "Bash", "shell *"],
  ["allow", "Bash(npm run build)", "shell npm run build"],
  ["allow", "Bash(npm run test:*)", "shell npm run test *"],
  ["allow", "Bash(git commit *)", "shell git commit *"],
  ["allow", "Bash(cd web && make)", "shell exactly cd web && make"],
  ["allow", 'Bash(python3 -c "print\\(1\\)")', 'shell python3 -c "print(1)"'],
  ["allow", "Edit(/docs/**)", "write /docs/**"],
  ["allow", "Edit(src/)", "write /src/"],
  ["allow", "WebFetch", "webfetch *"],
  ["allow", "WebFetch(domain:*.Example.com)", "network *.example.com"],
  ["allow", "mcp__tracker", "mcp__tracker__* *"],
  ["allow", "mcp__tracker__get_*", "mcp__tracker__get_* *"],
  ["allow", "Skill(deploy)", "skill exactly deploy"],
  ["ask", "Bash(git push:*)", "shell git push *"],
  ["deny", "Read(./.env)", "read .env"],
  ["deny", "Read(./secrets/**)", "read **/secrets/**"],
  ["deny", "Read(//**/*.pem)", "read **/*.pem"],
  ["deny", "Write(config/prod.json)", "write config/prod.json"],
  ["deny", "Agent", "task *"],
  ["deny", "mcp__*", "mcp__* *"],
])("%s %s becomes %s", (action, permission, rule) => {
  const found = read({ [action]: [permission] });
  expect([written(found), found.rules[0].rule.action, found.leftOut]).toEqual([[rule], action, []]);
});

test.each([
  ["allow", "Bash(time:*)", "more than that"],
  ["allow", "Bash(! *)", "more than that"],
  ["allow", "Bash(make # all:*)", "more than that"],
  ["allow", "Bash(for f in a; do rm -r x; done)", "more than that"],
  ["allow", "Bash(:*)", "name nothing"],
  ["allow", "Bash()", "name nothing"],
  ["allow", "Bash(make", "not written as"],
  ["allow", "bash(make)", "no tool like bash"],
  ["allow", "Edit(//etc/**)", "computer that Claude Code ran on"],
  ["allow", "Edit(~/**/notes.md)", "computer that Claude Code ran on"],
  ["allow", "Edit(src/*)", "folders below"],
  ["allow", "Write(src/**)", "allowed nothing"],
  ["allow", "WebFetch(domain:localhost)", "would mean the server"],
  ["allow", "WebFetch(example.com)", "domain:"],
  ["allow", "WebSearch", "no tool like WebSearch"],
  ["allow", "mcp__*", "allowed nothing"],
  ["allow", "*", "allowed nothing"],
  ["allow", "mcp__tracker__close(7)", "all of this tool or none"],
  ["deny", "Agent(Explore)", "all of this tool or none"],
  ["deny", "Read(~/.ssh/**)", "computer that Claude Code ran on"],
  ["deny", "Bash(run_in_background:true)", "parameters"],
  ["deny", "WebFetch(domain:example.*)", "must be a host"],
])("%s %s is named and left out", (action, text, reason) => {
  const { rules, leftOut } = read({ [action]: [text] });
  expect([rules, leftOut]).toEqual([[], [{ line: 4, action, text, reason: expect.stringContaining(reason) }]]);
});

test.each([
  ["Bash(npm run build)", shell("npm run build"), shell("npm run build --watch")],
  ["Bash(make:*)", shell("make all"), shell("makepkg")],
  ["Bash(make:*)", shell("make"), shell("make && touch a")],
  ["Bash(touch a && touch b)", shell("touch a && touch b"), shell("touch b")],
  ["Edit(src/**)", file("edit", "src/a/b.ts"), file("edit", "vendor/src/b.ts")],
  ["Edit(./notes.md)", file("write", "notes.md"), file("write", "docs/notes.md")],
  ["Edit(/workspace/**)", file("write", "workspace/a"), file("write", "a")],
  [
    "WebFetch",
    { tool: "webfetch", arguments: { url: "https://example.com/" } },
    { tool: "network", arguments: { host: "example.com" } },
  ],
  ["mcp__git", { tool: "mcp__git__log", arguments: {} }, { tool: "mcp__github__merge", arguments: {} }],
])("the allow %s is no wider than it was (%#)", (permission, within, beyond) => {
  expect([within, beyond].map((call) => verdictOf({ allow: [permission] }, call))).toEqual(["allow", "ask"]);
});

test.each([
  ["Read(secrets/**)", file("read", "api/secrets/key")],
  ["Read(./.env.*)", shell("cat .env.local")],
  ["Bash(rm -rf*)", shell("rm -rf build")],
  ["Bash(git push --force*)", shell("git push --force-with-lease origin")],
  ["Bash(curl:*)", shell("curl")],
  ["Bash(git * main)", shell("git push origin main")],
  ["*", shell("ls")],
])("the deny %s is no narrower than it was", (permission, call) => {
  expect(verdictOf({ deny: [permission] }, call)).toBe("deny");
});

test("an allow is left out with a deny that limited it and does not carry over whole", () => {
  const found = read({
    allow: ["Bash(psql:*)", "Bash(make:*)", "WebFetch", "Agent"],
    deny: ["Bash(psql *DROP*)", "WebFetch(domain:example.*)", "Agent(Explore)"],
  });
  expect(written(found)).toEqual(["shell make *", "shell psql *DROP*"]);
  expect(found.rules[1].remark).toContain("may match less");
  expect(found.leftOut[0]).toMatchObject({
    text: "Bash(psql:*)",
    reason: expect.stringContaining("“Bash(psql *DROP*)” on line 10"),
  });
});

test("other settings are named, and no secret is kept or shown", () => {
  const secret = `sk-${"a".repeat(30)}`;
  const found = read(
    { allow: ["Read", `Bash(deploy ${secret})`], defaultMode: "plan" },
    { env: { KEY: secret }, hooks: {} },
  );
  expect(found.leftOut.map(({ text }) => text)).toEqual(["Bash(deploy [masked])", "defaultMode", "env", "hooks"]);
  expect([found.problems, JSON.stringify(found).includes(secret)]).toEqual([[], false]);
});

test.each([
  ['{"permissions": {"deny": "Bash"}}', "must be a list"],
  ['{"permissions": {"deny": [7]}}', "must hold only text"],
  ['{"permissions": {"allow": ["WebSearch"]}}', "holds no rules"],
])("%s is refused", (text, message) => {
  expect(readRuleFile(text, "user").problems).toEqual([{ line: 1, message: expect.stringContaining(message) }]);
});

test("the lists may stand alone, with comments", () => {
  expect(written(readRuleFile('// ours\r\n{"deny": ["Bash(sudo:*)",]}', "user"))).toEqual(["shell sudo *"]);
});
