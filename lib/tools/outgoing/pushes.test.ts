import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commit, serveRepository } from "@/lib/connections/testing/repository";
import { useConnections } from "@/lib/connections/testing/use-connections";
import { shell, useApp } from "@/lib/services/testing/app";

const app = useApp();
const { connect, teamRule, holdFor, start } = useConnections(app);

async function forge() {
  const served = await serveRepository(connect);
  /** As a script, whose text no shell rule sees. */
  const script = (lines) =>
    `git clone -q ${served.url} app && cd app && cat >../run.sh <<'E'\n${lines}\nE\nbash ../run.sh`;
  return { ...served, script };
}

test("a push shows its commits and diffstat, and lands once approved", async () => {
  const { url, script, tip } = await forge();
  const large = "head -c 2000000 /dev/urandom >large.bin";
  const run = await start(
    script(`${commit("Mend the total")}\n${large}\n${commit("Add ü", "ü.txt")}\ngit push origin main main:new`),
  );
  const asked = await run.next("approval.required");
  const described = {
    commit_count: 2,
    commits: [{ subject: "Add ü", author: "Member" }, { subject: "Mend the total" }],
    files: [
      { path: "a.txt", added: 1, removed: 0 },
      { path: "large.bin", added: null },
      { path: "ü.txt", added: 1 },
    ],
    diffstat: "3 files changed, 2 insertions(+)",
  };
  expect(asked).toMatchObject({ tool: "push", pattern_key: null, arguments: { connection: "git", repository: url } });
  expect(asked.arguments.refs).toMatchObject([
    { ref: "refs/heads/main", change: "fast_forward", ...described },
    { ref: "refs/heads/new", change: "create", ...described },
  ]);
  expect(tip()).toBe("Second");
  await run.decide("once");
  expect(await run.printed()).toContain("Exit code 0");
  expect(await run.told()).not.toContain("has now sent it");
  expect([tip(), tip("new")]).toEqual(["Add ü", "Add ü"]);
});

test("a script does not get past a deny of git push, and git prints why", async () => {
  const { script, tip } = await forge();
  await teamRule("deny shell git push", { note: "Open a pull request." });
  const run = await start(script(`${commit("Sneaked")}\ngit push`));
  expect(await run.printed()).toMatch(/remote rejected.*Denied by the team rule “git push”. Note: Open a pull request/);
  expect(tip()).toBe("Second");
});

test("a wildcard allows new branches and fast-forwards, but no forcing or deleting", async () => {
  const { script, tip } = await forge();
  await teamRule("allow push *");
  const lines = [
    `git switch -qc agent/a && ${commit("One")} && git push -q origin agent/a`,
    "git push -q origin agent/a:main",
    "git commit -q --amend -m Rewritten && git push -q origin +agent/a",
    "git push -q origin :agent/a",
  ];
  const run = await start(script(lines.join("\n")));
  await run.decide("deny");
  await run.decide("deny", {}, 1);
  await run.end();
  expect(run.all("approval.required")).toMatchObject([
    {
      pattern_key: "git_force_push",
      command: expect.stringMatching(/^agent\/a \(forced\) to /),
      choices: ["once", "deny", "deny_always"],
      arguments: { refs: [{ change: "force" }] },
    },
    { pattern_key: "git_delete_ref", command: expect.stringMatching(/^agent\/a \(deletion\) to /) },
  ]);
  expect([tip(), tip("agent/a")]).toEqual(["One", "One"]);
});

test("a clone that lies about its history does not make a forced push a fast-forward", async () => {
  const { script, git, tip } = await forge();
  await teamRule("allow push *");
  const [second, first] = git("rev-list", "main").split("\n");
  // The file of the first commit is replaced by one that names the second as its parent.
  const forgery = `
    mv .git/objects/pack /tmp/pack && cat /tmp/pack/*.pack | git unpack-objects -q
    fake=$(git commit-tree -p ${second} -m Fake HEAD^{tree})
    cp -f .git/objects/\${fake:0:2}/\${fake:2} .git/objects/${first.slice(0, 2)}/${first.slice(2)}
    printf '%04x%s %s refs/heads/main\\0 report-status0000' 116 ${second} ${first} >/tmp/body
    git pack-objects -q --stdout </dev/null >>/tmp/body
    curl -s --data-binary @/tmp/body -H 'Content-Type: application/x-git-receive-pack-request' $(git remote get-url origin)/git-receive-pack`;
  const run = await start(script(forgery));
  expect((await run.next("approval.required")).arguments.refs).toMatchObject([{ change: "unproven" }]);
  expect(tip()).toBe("Second");
});

test("a push that outlives its hold is made later, and the model reads what the server said", async () => {
  const { path, script, tip } = await forge();
  writeFileSync(join(path, "hooks/update"), '#!/bin/sh\n[ "$1" != refs/heads/locked ] || { echo Protected; exit 1; }', {
    mode: 0o755,
  });
  await holdFor(0);
  const run = await start(
    script(`${commit("Later")}\ngit push origin main main:locked\ngit push origin main main:locked`),
  );
  await expect.poll(() => run.results("shell")[0]?.output).toContain("was not sent");
  await run.decide("once");
  expect(await run.told()).toMatch(
    /has now sent it. The server accepted refs\/heads\/main\\nThe server refused refs\/heads\/locked: hook declined\\nProtected/,
  );
  expect(run.results("push")).toMatchObject([{ status: "error" }]);
  expect(tip()).toBe("Later");
});

test("a push that cannot be read is refused, whatever allows requests", async () => {
  const { url } = await forge();
  await teamRule("allow request *");
  const run = await start(`curl -s -d 'push-cert' ${url}/git-receive-pack; curl -s -d x ${url}/GIT-receive-pack/`);
  expect((await run.printed()).match(/cannot be judged/g)).toHaveLength(2);
});

test("a push whose server hangs up has an unknown outcome, and the script's second try is not sent", async () => {
  const { script, server, instead } = await forge();
  instead["/git-receive-pack"] = (_, response) => response.socket.destroy();
  await teamRule("allow push *");
  const run = await start(script(`${commit("Lost")}\ngit push || git push`));
  expect((await run.printed()).match(/outcome is unknown/g)).toHaveLength(2);
  expect(server.seen.filter(({ url }) => url.endsWith("/git-receive-pack"))).toHaveLength(1);
});

test("a push whose report breaks off has an unknown outcome, though its status was 200", async () => {
  const { script, instead } = await forge();
  instead["/git-receive-pack"] = (_, response) => response.write("00", () => response.socket.end());
  await teamRule("allow push *");
  const run = await start(script(`${commit("Lost")}\ngit push`));
  await run.end();
  expect(run.results("push")).toMatchObject([{ status: "error", details: { outcome_unknown: true } }]);
});

test("a staged command's push asks like any other, though its clone has not landed yet", async () => {
  const { script, tip } = await forge();
  const run = await start(script(`${commit("Staged")}\ngit push`), { session: { mode: "guarded" } });
  expect((await run.next("approval.required")).arguments.refs).toMatchObject([
    { change: "fast_forward", commits: [{ subject: "Staged" }], diffstat: "1 file changed, 1 insertion(+)" },
  ]);
  await run.decide("once");
  expect(await run.printed()).toContain("Exit code 0");
  expect(tip()).toBe("Staged");
});

test("git push -f asks once, as it leaves, unless the line or the clone may send it elsewhere", async () => {
  const { url, tip } = await forge();
  const turns = [
    `git clone -q ${url} app && git init -q --bare local.git && git clone -q ${url} mixed && git -C mixed remote add b ../local.git`,
    "cd app && git commit -q --amend --allow-empty -m Rewritten && git push -f",
    "git -C app push --force-with-lease ../local.git main",
    "cd app && git remote set-url origin ../local.git && git push -f origin main",
    "git -C app -c remote.origin.url=../local.git push -f",
    "git -C mixed push -f",
  ];
  const run = await start(turns.map((command) => shell(command)));
  await run.decide("once");
  for (const place of [1, 2, 3, 4]) await run.decide("deny", {}, place);
  await run.end();
  expect(run.all("approval.required").map(({ tool, pattern_key }) => `${tool} ${pattern_key}`)).toEqual([
    "push git_force_push",
    ...Array(4).fill("shell git_force_push"),
  ]);
  expect(tip()).toBe("Rewritten");
});
