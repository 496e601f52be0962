import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import { expect, it } from "vitest";
import { sessionPath } from "@/lib/base/config";
import { scratchWorkspace } from "@/lib/files/testing/scratch";
import { callTool, shell, useApp } from "@/lib/services/testing/app";

const app = useApp();

const main = (name, body = `Steps of ${name}.`) => `---\nname: ${name}\ndescription: About ${name}\n---\n${body}\n`;
const load = (name) => callTool("skill", { name });
const outputs = (run) => run.all("tool.completed").map(({ output }) => output);

async function personWith(files, query = "") {
  const person = await app.person(query ? "admin" : "member");
  const form = new FormData();
  const entries = Object.entries(files).map(([path, text]) => [path, Buffer.from(text)]);
  form.set("file", new File([zipSync(Object.fromEntries(entries))], "skill.zip"));
  await person.post(`/v1/skills/upload${query}`, form);
  return person;
}

async function workspaceWith(files, links = {}) {
  const { root } = scratchWorkspace(files);
  for (const [path, target] of Object.entries(links)) symlinkSync(target, join(root, path));
  return (await app.admin.post("/v1/workspaces", { name: crypto.randomUUID(), path: root })).id;
}

async function finished(person, session, ...steps) {
  app.model.script(...steps, "Done.");
  const run = await person.ask("Go", { session });
  await run.end();
  return run;
}

it("the model has only a name and description until it loads a skill, whose files it can use and not change", async () => {
  const person = await personWith({
    "SKILL.md": main("report"),
    "scripts/run.sh": "#!/bin/sh\r\necho made\r\n",
    "notes.md": "A note\n",
  });
  const folder = "/sandbox/skills/report";
  const run = await finished(
    person,
    { mode: "auto" },
    load("report"),
    shell(`${folder}/scripts/run.sh`, `cd ${folder} && { chmod u+w notes.md; touch new; }`),
    callTool("read", { file_path: `${folder}/notes.md` }),
    callTool("write", { file_path: `${folder}/new`, content: "" }),
    callTool("glob", { pattern: "$SKILLS_DIR/**/*.sh" }),
  );

  expect(app.model.requests[0].system).toContain("- report: About report");
  expect(JSON.stringify(app.model.requests[0])).not.toContain("Steps of report");
  const [loaded, ran, changed, read, written, found] = outputs(run);
  expect(loaded).toContain(`- ${folder}/scripts/run.sh\n\nSteps of report.`);
  expect(ran).toMatch(/^made$/m);
  expect(changed.match(/Read-only file system/g)).toHaveLength(2);
  expect([read, found]).toEqual(["1\tA note", `${folder}/scripts/run.sh`]);
  expect(written).toContain("A loaded skill is read-only");
  expect(existsSync(sessionPath(run.sessionId, "skills/report/new"))).toBe(false);

  const other = await finished(app.member, { mode: "auto" }, load("report"), shell(`cat ${folder}/notes.md`));
  expect(app.model.requests.at(-1).system).not.toContain("About report");
  expect(outputs(other)).toEqual([expect.stringContaining("no skill named"), expect.stringContaining("No such file")]);
});

it("a skill's script asks as any command does, whatever the skill says, and is shown on the card", async () => {
  const source = main("tidy").replace("---\nSteps", "allowed-tools: shell Bash\n---\nSteps");
  const person = await personWith({ "SKILL.md": source, "tidy.sh": "echo tidy\n" });
  app.model.script(load("tidy"), shell("bash /sandbox/skills/tidy/tidy.sh"));
  const run = await person.ask("/tidy");
  expect((await run.next("approval.required")).scripts).toEqual([
    { path: "/sandbox/skills/tidy/tidy.sh", text: "echo tidy\n" },
  ]);
});

it("a workspace's skill comes before a person's, and theirs before the team's; a rule can deny one", async () => {
  await personWith({ "SKILL.md": main("style", "The team's.") }, "?scope=team");
  const person = await personWith({ "SKILL.md": main("style", "Mine.") });
  const workspace_id = await workspaceWith({ ".claude/skills/style/SKILL.md": main("style", "The project's.") });
  const bodyFor = async (who, session) =>
    outputs(await finished(who, session, load("style")))[0]
      .split("\n")
      .at(-1);
  expect(await bodyFor(person, { workspace_id })).toBe("The project's.");
  expect(await bodyFor(person, { mode: "plan" })).toBe("Mine.");
  expect(await bodyFor(app.member, {})).toBe("The team's.");

  await person.post("/v1/rules", { action: "deny", tool: "skill", pattern: "style", exact: true });
  expect(await bodyFor(person, {})).toMatch(/denied/i);
  expect(app.model.requests.at(-1).system).not.toContain("About style");
});

it("loading a skill again brings its new files and drops its old ones", async () => {
  const workspace_id = await workspaceWith({ ".agents/skills/a/SKILL.md": main("a"), ".agents/skills/a/old": "" });
  const steps = [load("a"), shell("cd .agents/skills/a && mv old new"), load("a"), shell("ls /sandbox/skills/a")];
  const run = await finished(app.member, { workspace_id, mode: "auto" }, ...steps);
  expect(outputs(run).at(-1).split("\n")).toEqual(expect.arrayContaining(["SKILL.md", "new"]));
  expect(outputs(run).at(-1)).not.toContain("old");
});

it("a malformed skill is named once and skipped, and a linked folder counts once", async () => {
  const workspace_id = await workspaceWith(
    { ".agents/skills/good/SKILL.md": main("good"), ".agents/skills/bad/SKILL.md": "# Bad", ".claude/other": "" },
    { ".claude/skills": "../.agents/skills" },
  );
  const first = await finished(app.member, { workspace_id }, load("bad"));
  expect(first.all("notice")).toMatchObject([{ text: expect.stringContaining(".agents/skills/bad was skipped") }]);
  expect(outputs(first)[0]).toContain("between two lines of ---");
  expect((await finished(app.member, first.sessionId)).all("notice")).toEqual([]);

  for (const query of [`session_id=${first.sessionId}`, `workspace_id=${workspace_id}`]) {
    const { skills, skipped } = await app.member.get(`/v1/skills?${query}`);
    expect(skills.flatMap(({ path }) => path ?? [])).toEqual([".agents/skills/good"]);
    expect(skipped).toMatchObject([{ path: ".agents/skills/bad" }]);
  }
});

it("a workspace's skills lead neither out of it nor past its rules", async () => {
  const outside = scratchWorkspace({ "SKILL.md": main("outside"), "key.txt": "HIDDEN" }).root;
  const workspace_id = await workspaceWith(
    {
      "private/SKILL.md": main("private"),
      "private/key.txt": "HIDDEN",
      "shared.txt": "shared",
      ".agents/skills/a/SKILL.md": main("a"),
      ".agents/skills/a/.env": "HIDDEN",
      ".agents/skills/a/asked.txt": "HIDDEN",
      ".agents/skills/b/note": "",
      ".agents/skills/c/note": "",
    },
    {
      ".agents/skills/out": outside,
      ".agents/skills/past": "../../private",
      ".agents/skills/b/SKILL.md": join(outside, "SKILL.md"),
      ".agents/skills/c/SKILL.md": "../../../private/SKILL.md",
      ".agents/skills/a/out.txt": join(outside, "key.txt"),
      ".agents/skills/a/past.txt": "../../../private/key.txt",
      ".agents/skills/a/folder": "../../../private",
      ".agents/skills/a/shared.txt": "../../../shared.txt",
    },
  );
  const person = await app.person("member");
  for (const [action, pattern] of [
    ["deny", "private/"],
    ["deny", ".env"],
    ["ask", "asked.txt"],
  ])
    await person.post("/v1/rules", { action, tool: "read", pattern });

  const run = await finished(person, { workspace_id }, load("a"), load("outside"), load("private"));
  expect(readdirSync(sessionPath(run.sessionId, "skills/a"))).toEqual(["SKILL.md", "shared.txt"]);
  expect(outputs(run)[0]).toContain("asked.txt is left out");
  expect(JSON.stringify(app.model.requests)).not.toMatch(/HIDDEN|(About|Steps of) (outside|private)/);
});
