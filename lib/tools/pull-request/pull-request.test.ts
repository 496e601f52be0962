import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sessionPath } from "@/lib/base/config";
import { commit, LOGIN, serveRepository } from "@/lib/connections/testing/repository";
import { useConnections } from "@/lib/connections/testing/use-connections";
import { forgesOf } from "@/lib/policy/outgoing/forges";
import { callTool, shell, useApp } from "@/lib/services/testing/app";
import { scratchFolder } from "@/lib/tools/testing/scratch-folder";

const app = useApp();
const { connect, teamRule, start } = useConnections(app);

const propose = (more = {}) => callTool("pull_request", { title: "Mend it", body: "Why", ...more });

/** Answers as each product's API reference says. */
const API = {
  github: { probe: "/api/v3/meta", pulls: "/api/v3/repos/acme/app/pulls", link: "html_url" },
  gitlab: { probe: "/api/v4/version", pulls: "/api/v4/projects/acme%2Fapp/merge_requests", link: "web_url" },
};

async function workspace(kind = "github", session = {}) {
  const { probe, pulls, link } = API[kind];
  const opened = [];
  const served = await serveRepository(connect, ({ url, body }, response) => {
    if (url !== pulls) return response.writeHead(url === probe ? 200 : 404).end("{}");
    if (opened.push(JSON.parse(body)) > 1) return response.writeHead(422).end('"A pull request already exists"');
    response.writeHead(201).end(JSON.stringify({ [link]: "https://forge.test/1" }));
  });
  const { id } = await app.admin.post("/v1/workspaces", {
    name: "App",
    git_url: served.url,
    connection_id: served.server.id,
  });
  return { ...served, opened, session: { workspace_id: id, ...session } };
}

test.each([
  ["github", { title: "Mend it", body: "Why", head: "fix", base: "main" }],
  ["gitlab", { title: "Mend it", description: "Why", source_branch: "fix", target_branch: "main" }],
])("one approval pushes the commits and opens a pull request on %s", async (kind, fields) => {
  const { session, opened, git, tip } = await workspace(kind);
  const run = await start([shell(`${commit("Mend")}; touch stray; cat .git/config; env`), propose({ branch: "fix" })], {
    session,
  });
  const { effects, choices } = await run.next("approval.required");
  expect(effects.proposed).toMatchObject({ base: "main", uncommitted: 1, pushed: { commits: [{ subject: "Mend" }] } });
  expect([choices, git("branch", "--list", "fix"), opened]).toEqual([["once", "deny"], "", []]);
  await run.decide("once");
  expect(await run.printed()).not.toContain(LOGIN.password);
  expect(run.results("pull_request")).toMatchObject([{ status: "ok", details: { url: "https://forge.test/1" } }]);
  expect([tip("fix"), tip(), opened]).toEqual(["Mend", "Second", [fields]]);
});

test("a secret in any commit is named on the card, and no rule lets it be pushed", async () => {
  const { session, git, tip } = await workspace();
  const secrets = { NPM_TOKEN: "s3cr3t-value", UNUSED: "another-value", GIT_USERNAME: "Member" };
  await app.admin.patch(`/v1/workspaces/${session.workspace_id}`, { secrets });
  await teamRule("allow push *");
  const turns = [
    shell(`${commit("Clean")} && git push -q origin HEAD:clean`),
    shell(
      "printf '\\0s3cr3t-%s' value >key && git add key && git commit -qm Add && git rm -q key && git commit -qm Drop",
    ),
    propose({ branch: "fix" }),
    shell("git push origin HEAD:fix"),
    propose({ branch: "fix" }),
  ];
  const run = await start(turns, { session });
  expect((await run.next("approval.required")).effects).toMatchObject({
    summary: expect.stringContaining("It carries the workspace secret NPM_TOKEN"),
    proposed: { pushed: { secrets: ["NPM_TOKEN"] } },
  });
  await run.decide("deny");
  expect(await run.next("approval.required", 1)).toMatchObject({
    pattern_key: "git_push_secret",
    arguments: { refs: [{ secrets: ["NPM_TOKEN"] }] },
  });
  await teamRule("allow request POST git/*/pulls");
  await run.decide("deny", {}, 1);
  await run.end();
  expect(run.results("pull_request")[1].output).toMatch(/^Nothing was pushed.*NPM_TOKEN/);
  expect([tip("clean"), git("branch", "--list", "fix")]).toEqual(["Clean", ""]);
});

test("the public hosts have their own API addresses", () => {
  expect(forgesOf("https://github.com/acme/app.git")).toMatchObject([
    { pulls: "https://api.github.com/repos/acme/app/pulls" },
  ]);
  expect(forgesOf("https://gitlab.com/acme/team/app/")).toMatchObject([
    { pulls: "https://gitlab.com/api/v4/projects/acme%2Fteam%2Fapp/merge_requests" },
  ]);
});

test("an approval is pinned to its commit", async () => {
  const { session, git, tip } = await workspace();
  const run = await start([shell(commit("Seen")), propose({ branch: "fix" })], { session });
  await run.next("approval.required");
  const identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"];
  execFileSync("git", [...identity, "commit", "-qm", "Unseen", "--allow-empty"], {
    cwd: sessionPath(run.sessionId, "workspace"),
  });
  await run.decide("once");
  expect((await run.next("approval.required", 1)).effects.proposed.pushed.commit_count).toBe(2);
  expect(git("branch", "--list", "fix")).toBe("");
  await run.decide("once", {}, 1);
  await run.end();
  expect(tip("fix")).toBe("Unseen");
});

test("push and request rules bear on it, and it never forces or pushes to its base", async () => {
  const { session, tip } = await workspace();
  await teamRule("deny push release");
  await teamRule("allow push *");
  await teamRule("allow request POST git/*/pulls");
  const turns = [
    propose(),
    shell(commit("One")),
    ...["release", "main", "fix"].map((branch) => propose({ branch })),
    shell(commit("Two")),
    propose({ branch: "fix" }),
    shell("git commit -q --amend -m Other"),
    propose({ branch: "fix" }),
  ];
  const run = await start(turns, { session });
  await run.end();
  expect(run.results("pull_request").map(({ output }) => output)).toEqual(
    ["no new commits", "Denied", "branch to merge into", "Opened", "open already", "Merge them"].map((text) =>
      expect.stringContaining(text),
    ),
  );
  expect([tip("fix"), tip()]).toEqual(["Two", "Second"]);
});

const hangUp = (_, response) => response.socket.destroy();
const answering = (status) => (_, response) => response.writeHead(status).end('{"message":"No"}');

test.each([
  ["/meta", answering(503), /Nothing was pushed.*503/, false],
  ["/meta", answering(403), /Nothing was pushed.*403/, false],
  ["/git-receive-pack", hangUp, /outcome is unknown/, false],
  ["/pulls", answering(500), /Pushed 1 commit.*answered 500/, true],
  ["/pulls", hangUp, /Pushed 1 commit.*outcome is unknown/, true],
])("a failure at %s is named, and nothing is sent again (%#)", async (path, answer, said, isPushed) => {
  const { session, server, instead, git } = await workspace();
  instead[path] = answer;
  await teamRule("allow push *");
  await teamRule("allow request POST git/*");
  const run = await start([shell(commit("Mend")), propose({ branch: "fix" })], { session });
  await run.end();
  expect(run.results("pull_request")).toMatchObject([{ status: "error", output: expect.stringMatching(said) }]);
  expect(server.seen.filter(({ url }) => url.endsWith(path))).toHaveLength(1);
  expect(git("branch", "--list", "fix") !== "").toBe(isPushed);
});

test.each([
  ["/git-receive-pack", /outcome is unknown/],
  ["/pulls", /Pushed 1 commit.*outcome is unknown/],
])("Stop while %s is silent leaves the outcome unknown", async (path, said) => {
  const { session, server, instead } = await workspace();
  instead[path] = () => {};
  const run = await start([shell(commit("Mend")), propose()], { session });
  await run.decide("once");
  await expect.poll(() => server.seen.at(-1).url).toContain(path);
  await run.stop();
  await run.end();
  expect(run.results("pull_request")).toMatchObject([
    { output: expect.stringMatching(said), details: { outcome_unknown: true } },
  ]);
});

test("a clone follows no redirect, and says what to do", async () => {
  const { session, server, instead } = await workspace();
  instead["/info/refs"] = (_, response) => response.writeHead(301, { location: `${server.url}/moved` }).end();
  expect((await (await start("true", { session })).end()).data.error).toContain("final address");
  expect(server.seen).toHaveLength(1);
});

test("the button asks no model, and proposes into the branch that the session started from", async () => {
  const { session, git, opened } = await workspace("github", { branch: "develop" });
  git("branch", "develop", "main~");
  const first = await start(`git log --format=%s; ${commit("Mend")}`, { session });
  expect(await first.printed()).toBe("First\n[Exit code 0]");
  const asked = app.model.requests.length;
  const press = (title) => app.member.call("POST", `/v1/sessions/${first.sessionId}/pull-request`, { title });
  const { run_id } = (await press("Mend it")).body;
  expect([(await press("Mend it")).body.run_id, (await press("Another")).status]).toEqual([run_id, 409]);
  const run = await app.member.follow(run_id, first.sessionId);
  await run.decide("once");
  expect((await run.end()).type).toBe("run.completed");
  expect(opened).toMatchObject([{ head: `agent/${first.sessionId.slice(0, 8)}`, base: "develop" }]);
  expect(app.model.requests).toHaveLength(asked);
  app.model.script("Fine.");
  await (await app.member.ask("And?", { session: first.sessionId })).end();
  expect(JSON.stringify(app.model.requests.at(-1))).toContain("Opened https://forge.test/1");
});

test("a repository on the server gets the branch, and its hooks run in a sandbox", async () => {
  const { path, tip } = await serveRepository(connect);
  const outside = join(scratchFolder(), "escaped");
  writeFileSync(join(path, "hooks/post-receive"), `#!/bin/sh\ntouch ${outside}; touch hooked`, { mode: 0o755 });
  const { id } = await app.admin.post("/v1/workspaces", { name: "Local", git_url: path });
  const run = await start([shell(commit("Mend")), propose({ branch: "fix" })], { session: { workspace_id: id } });
  expect(JSON.stringify(await run.next("approval.required"))).not.toContain(path);
  await run.decide("once");
  await run.end();
  expect([tip("fix"), existsSync(join(path, "hooked")), existsSync(outside)]).toEqual(["Mend", true, false]);
});

test("a connection must lead to the repository, and a branch must be one", async () => {
  const { server, session } = await workspace();
  const elsewhere = { name: "Other", git_url: "https://other.test/a.git", connection_id: server.id };
  expect((await app.admin.call("POST", "/v1/workspaces", elsewhere)).status).toBe(422);
  for (const body of [{ ...session, branch: "--upload-pack=x" }, { ...session, branch: "a..b" }, { branch: "main" }])
    expect((await app.member.call("POST", "/v1/sessions", body)).status).toBe(422);
  const run = await start("true", { session: { ...session, branch: "missing" } });
  expect((await run.end()).data.error).toContain("missing not found");
});

test("with no branch named, it proposes the one that the session pushed, and is judged as a push to it", async () => {
  const { session, opened, git, tip } = await workspace();
  await teamRule("allow push *");
  const turns = [
    shell(`${commit("Shared")} && git push -q origin main`),
    shell(`git switch -qc fix && ${commit("One")} && git push -q origin fix fix:spare && git push -q origin :spare`),
    propose(),
    shell(commit("Two")),
    propose({ branch: "other" }),
    shell(commit("Three")),
    propose(),
  ];
  const run = await start(turns, { session });
  for (const place of [0, 1, 2]) await run.decide("once", {}, place);
  await run.next("approval.required", 3);
  await teamRule("deny push other");
  await run.end();
  expect(run.all("approval.required")[1].effects.summary).toMatch(
    /^Opens a pull request for 1 commit.* from fix into main$/,
  );
  expect(run.results("pull_request")[0].output).toContain("nothing was pushed. Opened https://forge.test/1");
  expect(opened.map(({ head }) => head)).toEqual(["fix", "other"]);
  expect(run.results("pull_request").map(({ status }) => status)).toEqual(["ok", "ok", "denied"]);
  expect([tip("fix"), tip("other"), git("branch", "--list", "agent/*")]).toEqual(["One", "Two", ""]);
});
