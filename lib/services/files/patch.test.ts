import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test } from "vitest";
import { sessionPath, setVariables } from "@/lib/base/config";
import { shell, useApp } from "@/lib/services/testing/app";
import { makeRepository } from "@/lib/services/testing/repository";
import { runApproved } from "@/lib/services/testing/run-command";
import { scratchFolder } from "@/lib/tools/testing/scratch-folder";

const app = useApp();
afterEach(() => setVariables({ HOLDPOINT_SANDBOX: "auto" }));

async function changeClone(files, command, fields = {}) {
  const repository = makeRepository(files);
  const { id } = await app.admin.post("/v1/workspaces", { name: "Project", git_url: repository.path, ...fields });
  const { sessionId, status } = await runApproved(app, app.member, command, { workspace_id: id });
  expect(status).toBe("ok");
  return { repository, sessionId, path: `/v1/sessions/${sessionId}/patch` };
}

test.each(["auto", "off"])(
  "with the sandbox %s, the patch holds every change and runs nothing of the clone's",
  async (HOLDPOINT_SANDBOX) => {
    const marker = join(scratchFolder(), "ran");
    const { repository, sessionId, path } = await changeClone(
      {
        "edit.txt": "old\n",
        "gone.txt": "old\n",
        folder: "a file",
        ".gitignore": "*.log\n",
        ".gitattributes": "*.txt filter=mine diff=mine\n",
      },
      `echo new >edit.txt && git commit -qam Second && rm gone.txt folder && mkdir folder && echo in >folder/file &&
     printf '\\0\\377' >'報告 1.bin' && echo noise >build.log &&
     for key in core.fsmonitor filter.mine.clean diff.mine.textconv diff.external; do git config $key 'touch ${marker}'; done`,
    );
    const index = readFileSync(sessionPath(sessionId, "workspace/.git/index"));
    setVariables({ HOLDPOINT_SANDBOX });
    const response = await app.member.raw("GET", path);
    expect(response.headers.get("content-disposition")).toMatch(/^attachment; filename="changes-\w+\.patch"$/);

    repository.git(["apply", "--index"], await response.text());
    expect(repository.git(["diff", "--cached", "--name-status", "-z"]).split("\0").join(" ")).toBe(
      "M edit.txt D folder A folder/file D gone.txt A 報告 1.bin ",
    );
    expect(readFileSync(join(repository.path, "報告 1.bin"))).toEqual(Buffer.from([0, 255]));
    expect(existsSync(marker)).toBe(false);
    expect(readFileSync(sessionPath(sessionId, "workspace/.git/index"))).toEqual(index);
  },
);

test("a repository with no commit gives its new files", async () => {
  const { path } = await changeClone({}, "echo first >a.txt");
  expect(await app.member.get(path)).toContain("+first");
});

test("a file that is named like a trigger's body is not left out as an upload", async () => {
  const workspace = await app.admin.post("/v1/workspaces", { name: "Project", git_url: makeRepository({}).path });
  const fields = { name: "Alerts", input: "Look", timezone: "UTC", mode: "auto", workspace_id: workspace.id };
  const { id } = await app.member.post("/v1/schedules", fields);
  const { url } = await app.member.post(`/v1/schedules/${id}/trigger`);
  app.model.script(shell("echo saved >trigger.json"), "Seen.");
  const {
    body: { run_id, session_id },
  } = await app.client(null).call("POST", new URL(url).pathname, {}, { "content-type": "application/json" });
  await (await app.member.follow(run_id, session_id)).end();
  expect(await app.member.get(`/v1/sessions/${session_id}/patch`)).toContain("+saved");
});

test("paths that a rule hides are left out", async () => {
  const { path } = await changeClone({ "it's.pem": "old key\n" }, `echo "new key" >"it's.pem"; echo code >a.txt`);
  const rule = await app.member.post("/v1/rules", { action: "deny", tool: "read", pattern: "*.pem" });
  const patch = await app.member.get(path);
  await app.member.delete(`/v1/rules/${rule.id}`);
  expect(patch).toContain("+code");
  expect(patch).not.toContain("key");
});

test("it names each file that it leaves out, and still applies", async () => {
  const repository = makeRepository({ ".gitignore": ".env\ndist/\n", "old.txt": "s3cr3t-value\n" });
  const secrets = { NPM_TOKEN: "s3cr3t-value" };
  const { id } = await app.admin.post("/v1/workspaces", { name: "Project", git_url: repository.path, secrets });
  const form = new FormData();
  form.append("file", new File(["private"], "notes.txt"));
  const attachments = [(await app.member.post("/v1/files", form)).id];
  app.model.script(
    shell(`echo "token=$NPM_TOKEN" >.npmrc; printf '\\0%s' "$NPM_TOKEN" >$'a\\nb.bin'; echo A=1 >.env; echo code >a.txt
      mkdir dist; touch dist/a dist/b; git init -q inner; touch inner/a`),
    "Done.",
  );
  const run = await app.member.ask("Go", { session: { workspace_id: id }, attachments });
  await run.decide("once");
  await run.end();

  const path = `/v1/sessions/${run.sessionId}/patch`;
  const left_out = [
    { path: ".npmrc", reason: "It holds the workspace secret NPM_TOKEN." },
    { path: "a\nb.bin", reason: "It holds the workspace secret NPM_TOKEN." },
    { path: "uploads/notes.txt", reason: "It was uploaded in the chat." },
    { path: ".env", reason: "Git ignores it." },
    { path: "dist/", reason: "Git ignores it." },
    { path: "inner/", reason: "It is a repository of its own." },
  ];
  expect(await app.member.get(`${path}/summary`)).toEqual({ files: ["a.txt"], left_out, secrets: [] });
  const patch = await app.member.get(path);
  expect(patch).not.toContain(secrets.NPM_TOKEN);
  for (const { path, reason } of left_out) expect(patch).toContain(`# Left out: ${JSON.stringify(path)}. ${reason}\n`);
  repository.git(["apply", "--index"], patch);
  expect(repository.git(["diff", "--cached", "--name-only"])).toBe("a.txt\n");

  const announced = /^# This patch carries the workspace secret NPM_TOKEN/;
  expect(await app.member.get(`${path}?with_secrets=true`)).toMatch(announced);
  rmSync(sessionPath(run.sessionId, "workspace/old.txt"));
  expect(await app.member.get(path)).toMatch(announced);
});

test("with nothing changed there is no file", async () => {
  const { path } = await changeClone({ "a.txt": "" }, "touch a.txt");
  expect((await app.member.raw("GET", path)).status).toBe(204);
  expect(await app.member.get(`${path}/summary`)).toEqual({ files: [], left_out: [], secrets: [] });
});

test("it is for those who may see both the session and the repository", async () => {
  const [colleague, outsider] = [await app.person("member"), await app.person("member")];
  const { path, sessionId } = await changeClone({ "a.txt": "" }, "touch b.txt", {
    members: [app.member.id, colleague.id],
  });
  const statuses = () =>
    Promise.all([colleague, outsider].map(async (person) => (await person.call("GET", path)).status));
  expect(await statuses()).toEqual([404, 404]);
  await app.member.patch(`/v1/sessions/${sessionId}`, { shared: true });
  expect(await statuses()).toEqual([200, 404]);
});

test("a private folder has none, and a ruined clone says what is wrong", async () => {
  const { id } = await app.member.post("/v1/sessions", {});
  expect((await app.member.call("GET", `/v1/sessions/${id}/patch`)).status).toBe(409);
  const { path } = await changeClone({ "a.txt": "" }, "mv .git moved");
  expect(await app.member.call("GET", path)).toMatchObject({
    status: 409,
    body: { error: { message: expect.stringContaining("could not compare") } },
  });
});
