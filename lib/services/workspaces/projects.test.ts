import { existsSync, mkdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { sessionPath } from "@/lib/base/config";
import { callTool, shell, useApp } from "@/lib/services/testing/app";
import { guardedSession } from "@/lib/services/testing/guarded";
import { runApproved } from "@/lib/services/testing/run-command";
import { scratchFolder } from "@/lib/tools/testing/scratch-folder";
import { projectFolder } from "@/lib/workspaces/project-folder";

const app = useApp();

function formOf(name, text) {
  const form = new FormData();
  form.set("file", new File([text], name));
  return form;
}

async function makeProject(fields = {}, owner?) {
  owner ??= await app.person("member");
  const project = await owner.post("/v1/workspaces", { name: "Reports", project: true, ...fields });
  const url = `/v1/workspaces/${project.id}`;
  return {
    ...project,
    person: owner,
    url,
    root: projectFolder(project.id),
    upload: (name, text, query = "", by = owner) => by.call("POST", `${url}/files${query}`, formOf(name, text)),
    read: (path, by = owner) => by.call("GET", `${url}/files/content?${new URLSearchParams({ path })}`),
    remove: (path, by = owner) => by.call("DELETE", `${url}/files?${new URLSearchParams({ path })}`),
    names: async (path = "") => (await owner.get(`${url}/files?path=${path}`)).entries.map(({ name }) => name),
    run: (command, by = owner) => runApproved(app, by, command, { workspace_id: project.id, mode: "auto" }),
  };
}

describe("a project", () => {
  test("keeps its files from session to session, until it is deleted", async () => {
    const project = await makeProject();
    expect(project).toMatchObject({ project: true, members: [], owner: { id: project.person.id }, can_change: true });
    const { sessionId } = await project.run("echo 41 > total.txt");
    await project.person.delete(`/v1/sessions/${sessionId}`);
    expect((await project.run("cat total.txt")).output).toContain("41");

    await project.person.delete(project.url);
    expect(existsSync(project.root)).toBe(false);
    expect((await project.person.call("DELETE", project.url)).status).toBe(404);
  });

  test("is hidden from admins too, until it is shared, and only its owner changes it", async () => {
    const project = await makeProject({ name: "Plum", instructions: "Quince" });
    await project.upload("medlar.txt", "x".repeat(50_000));
    const statuses = async (person) => [
      (await person.call("GET", project.url)).status,
      (await project.read("medlar.txt", person)).status,
      (await person.call("POST", "/v1/sessions", { workspace_id: project.id })).status,
      (await person.call("PATCH", project.url, { members: null })).status,
      (await person.call("DELETE", project.url)).status,
    ];
    for (const person of [app.member, app.admin]) expect(await statuses(person)).toEqual([404, 404, 404, 404, 404]);
    await project.person.patch(project.url, { instructions: "Quince jam" });
    const [listed, storage, log] = await Promise.all(
      ["workspaces", "storage", "audit"].map((path) => app.admin.get(`/v1/${path}`)),
    );
    expect(JSON.stringify([listed, storage])).not.toContain("Plum");
    expect(storage.people.find(({ id }) => id === project.person.id).bytes).toBeGreaterThan(50_000);
    expect(log.entries.slice(0, 10).map(({ action }) => action)).toEqual(
      expect.arrayContaining(["workspace.created", "workspace.file_uploaded", "workspace.instructions_changed"]),
    );
    expect(JSON.stringify(log)).not.toMatch(/medlar|Quince/);

    await project.person.patch(project.url, { add_members: [app.member.id, app.admin.id] });
    for (const person of [app.member, app.admin]) expect(await statuses(person)).toEqual([200, 200, 201, 403, 403]);
    await app.admin.patch(`/v1/users/${project.person.id}`, { disabled: true });
    await app.admin.patch(project.url, { remove_members: [app.member.id] });
    expect((await project.read("medlar.txt", app.member)).status).toBe(404);
  });

  test("leaves each change in the audit log, without its instructions or the names of its files", async () => {
    const project = await makeProject();
    await project.upload("layoffs.csv", "a");
    await project.remove("layoffs.csv");
    await project.person.patch(project.url, { members: null, instructions: "Plan the layoffs." });
    await project.person.delete(project.url);
    const { entries } = await app.admin.get(`/v1/audit?action=workspace&user_id=${project.person.id}`);
    const verbs = ["created", "file_uploaded", "file_deleted", "updated", "instructions_changed", "removed"];
    expect(entries.map(({ action }) => action).reverse()).toEqual(verbs.map((verb) => `workspace.${verb}`));
    expect(JSON.stringify(entries)).not.toContain("layoffs");
  });

  test("offers the skills that were uploaded to it", async () => {
    const project = await makeProject();
    await project.upload(
      "SKILL.md",
      "---\nname: weekly\ndescription: The report\n---\nAdd up.",
      "?path=.agents/skills/weekly",
    );
    const { skills } = await project.person.get(`/v1/skills?workspace_id=${project.id}`);
    expect(skills).toMatchObject([{ name: "weekly", scope: "workspace" }]);
  });

  test("gives a member no path, secret or connection", async () => {
    for (const fields of [
      { path: scratchFolder() },
      { secrets: { NODE_OPTIONS: "--inspect" } },
      { connection_id: crypto.randomUUID() },
    ]) {
      const answer = await app.member.call("POST", "/v1/workspaces", { name: "Mine", project: true, ...fields });
      expect(answer.status).toBe(422);
    }
  });

  test("holds the deletion of what a colleague uploaded, in guarded mode", async () => {
    const project = await makeProject({ members: null });
    await project.upload("notes.txt", "mine");
    const session = await guardedSession(app, project.root, project.id);
    const run = await session.turn("rm notes.txt");
    await run.decide("deny");
    await run.end();
    expect((await project.read("notes.txt")).body).toBe("mine");
  });

  test("undoes a turn without what others did meanwhile, on the page or in a session", async () => {
    const project = await makeProject();
    await project.upload("old.txt", "old");
    const wait = "echo a > mine.txt; until [ -e colleague.txt ]; do sleep 0.05; done";
    app.model.respond(({ input, step }) =>
      step > 0
        ? "Done."
        : input === "Wait"
          ? shell(wait)
          : callTool("write", { file_path: "colleague.txt", content: "c" }),
    );
    const session = { workspace_id: project.id, mode: "auto" };
    const run = await project.person.ask("Wait", { session });
    await expect.poll(project.names).toContain("mine.txt");
    await project.upload("new.txt", "new");
    await project.remove("old.txt");
    await (await project.person.ask("Write", { session })).end();
    await run.end();
    const { files } = await project.person.get(`/v1/sessions/${run.sessionId}/changes/${run.id}`);
    await project.person.post(`/v1/sessions/${run.sessionId}/changes/${run.id}/restore`, { paths: ["mine.txt"] });
    // The colleague's landing may not yet be on record when the command ends, and is then a conflict.
    expect(files.filter(({ state }) => state !== "conflict").map(({ path }) => path)).toEqual(["mine.txt"]);
    expect(files.map(({ path }) => path)).not.toContain("new.txt");
    expect(await project.names()).toEqual(["colleague.txt", "new.txt"]);
  });
});

describe("a project's files", () => {
  test("are uploaded, replaced only when asked, and deleted", async () => {
    const project = await makeProject();
    const name = "Übersicht & 100%.csv";
    expect((await project.upload(name, "a", "?path=data/q1")).body).toEqual({ path: `data/q1/${name}`, size: 1 });
    expect((await project.upload(name, "b", "?path=data/q1")).status).toBe(409);
    expect((await project.read(`data/q1/${name}`)).body).toBe("a");
    await project.upload(name, "b", "?path=data/q1&replace=true");
    expect((await project.run("cat data/q1/*")).output).toMatch(/^b/);
    expect((await project.upload("q1", "c", "?path=data&replace=true")).status).toBe(422);
    expect((await project.remove("data")).status).toBe(204);
    expect(await project.names()).toEqual([]);
    expect((await project.remove("data")).status).toBe(404);

    await project.person.patch(project.url, { read_only: true });
    expect((await project.upload("a.txt", "a")).status).toBe(403);
  });

  test("cannot be left by a path or a link", async () => {
    const [project, outside] = [await makeProject(), scratchFolder()];
    writeFileSync(join(outside, "a.txt"), "outside");
    symlinkSync(outside, join(project.root, "out"));
    symlinkSync(join(outside, "a.txt"), join(project.root, "a.txt"));
    for (const path of ["out/a.txt", "../a.txt", "."]) {
      expect([(await project.read(path)).status, (await project.remove(path)).status]).toEqual([422, 422]);
    }
    for (const path of ["out", ".."]) expect((await project.upload("b.txt", "b", `?path=${path}`)).status).toBe(422);
    await project.upload("a.txt", "inside", "?replace=true");
    await project.remove("out");
    expect(readFileSync(join(outside, "a.txt"), "utf8")).toBe("outside");
    expect(await project.names()).toEqual(["a.txt"]);
  });

  test("obey the rules on paths", async () => {
    const project = await makeProject();
    for (const name of ["key.pem", "books.lock", "plain.txt"]) await project.upload(name, "before", "?path=kept");
    await project.person.post("/v1/rules", { action: "deny", tool: "read", pattern: "*.pem" });
    await project.person.post("/v1/rules", { action: "deny", tool: "write", pattern: "*.lock" });
    await app.admin.post("/v1/rules", {
      scope: "team",
      action: "ask",
      tool: "write",
      pattern: "*.signed",
      reviewers: 1,
    });
    expect(await project.names("kept")).toEqual(["books.lock", "plain.txt"]);
    expect((await project.read("kept/key.pem")).status).toBe(403);
    for (const name of ["key.pem", "books.lock", "deal.signed"])
      expect((await project.upload(name, "after", "?path=kept&replace=true")).status).toBe(403);
    expect((await project.remove("kept")).status).toBe(403);
    expect((await project.run("cat kept/*.p?m; cat kept/plain.txt | wc -c")).output).not.toContain("before");
    expect((await project.read("kept/plain.txt")).body).toBe("before");
  });
});

describe("a session's private folder", () => {
  const convert = (person, session_id) =>
    person.call("POST", "/v1/workspaces", { name: "Kept", project: true, session_id });

  test("becomes a project, in which its turns can still be undone", async () => {
    const { sessionId } = await runApproved(app, app.member, "echo one > a.txt", { mode: "auto" });
    await runApproved(app, app.member, "echo two > a.txt", sessionId);
    expect((await convert(app.admin, sessionId)).status).toBe(404);
    const { id } = (await convert(app.member, sessionId)).body;
    expect((await convert(app.member, sessionId)).status).toBe(409);
    expect((await app.member.get(`/v1/sessions/${sessionId}`)).workspace_id).toBe(id);

    // As after a crash between the commit and the move.
    mkdirSync(sessionPath(sessionId), { recursive: true });
    renameSync(projectFolder(id), sessionPath(sessionId, "workspace"));
    const text = () => app.member.get(`/v1/workspaces/${id}/files/content?path=a.txt`);
    expect(await text()).toBe("two\n");
    await app.member.post(`/v1/sessions/${sessionId}/undo`, { restore_files: true });
    await app.member.delete(`/v1/sessions/${sessionId}`);
    expect(await text()).toBe("one\n");
  });

  test("is not deleted with its session, if a crash kept it from moving", async () => {
    const { sessionId } = await runApproved(app, app.member, "echo one > a.txt", { mode: "auto" });
    const { id } = (await convert(app.member, sessionId)).body;
    renameSync(projectFolder(id), sessionPath(sessionId, "workspace"));
    await app.member.delete(`/v1/sessions/${sessionId}`);
    expect(await app.member.get(`/v1/workspaces/${id}/files/content?path=a.txt`)).toBe("one\n");
  });

  test("stays where it is during a run", async () => {
    app.model.script(shell("touch a"));
    const run = await app.member.ask("Go");
    await run.next("approval.required");
    expect((await convert(app.member, run.sessionId)).body.error.message).toContain("still at work");
  });
});

test("the model reads the instructions of the person, the project, its CLAUDE.md and the session", async () => {
  const project = await makeProject({ members: null, instructions: "Amounts are in euros." });
  await project.person.patch("/v1/me", { instructions: "Answer in Dutch." });
  await project.upload("CLAUDE.md", "Use tabs.");
  const { id } = await project.person.post("/v1/sessions", { title: "Test", workspace_id: project.id });
  await project.person.patch(`/v1/sessions/${id}`, { instructions: "Be brief." });
  const promptOf = async (person, session) => {
    app.model.script("Done.");
    await (await person.ask("Hello", { session })).end();
    return JSON.stringify(app.model.requests.at(-1));
  };
  expect(await promptOf(project.person, id)).toMatch(/in Dutch\..*in euros\..*CLAUDE\.md.{1,4}Use tabs\..*Be brief\./);

  await project.upload("AGENTS.md", "Use spaces.");
  const colleagues = await promptOf(app.member, { workspace_id: project.id });
  expect(colleagues).toMatch(/in euros\..*Use spaces\./);
  expect(colleagues).not.toMatch(/Dutch|Use tabs|Be brief/);
});
