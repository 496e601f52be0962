import { execFileSync } from "node:child_process";
import { chmod, mkdir, readFile, readlink, stat, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { apiOf } from "./testing/api";
import { expect, test } from "./testing/fixtures";
import { BUILT_PROGRAM, HoldpointProcess } from "./testing/process";
import { expectBelongings, putToUse } from "./testing/used-installation";

const refusal = (text: string) => ({ code: 1, output: expect.stringContaining(text) });

test("a backup of a running server restores whole, and its waiting approval goes on", async ({
  install,
  model,
}, info) => {
  const file = info.outputPath("backup.tar.gz");
  const original = await install(model.variables);
  await original.start();
  const belongings = await putToUse(original, model);
  const { token } = await original.api.post("/v1/tokens", {
    name: "Kept",
    user_id: belongings.member.id,
  });
  const project = await original.api.post("/v1/workspaces", { name: "Reports", project: true });
  await writeFile(join(original.home, "projects", project.id, "total.txt"), "41");
  await original.api.post("/v1/memory", { text: "Weeks end on Friday", workspace_id: project.id });
  const skill = await original.api.post("/v1/skills", {
    name: "weekly",
    description: "A report",
    instructions: "Add up.",
  });
  const tools = join("sessions", belongings.finishedSessionId, "workspace", "tools");
  await mkdir(join(original.home, tools));
  await symlink("/usr/bin/env", join(original.home, tools, "env"));
  await writeFile(join(original.home, tools, "run"), "", { mode: 0o750 });

  expect(await original.run(["backup", file])).toEqual({ code: 0, output: expect.stringContaining("Saved") });
  expect((await stat(file)).mode & 0o777).toBe(0o600);
  expect(await original.api.get("/v1/health")).toMatchObject({ status: "ok" });
  const { public_key } = await original.api.get("/v1/devices");
  await original.stop();

  const copy = await install(model.variables);
  expect(await copy.run(["restore", file])).toEqual({ code: 0, output: expect.stringContaining("Restored") });
  await copy.start();
  await expectBelongings(copy, model, belongings);
  expect((await apiOf(copy.url, token).raw("GET", "/v1/sessions")).status).toBe(200);
  expect(await readFile(join(copy.home, "secret"))).toEqual(await readFile(join(original.home, "secret")));
  expect(await (await copy.api.raw("GET", `/v1/workspaces/${project.id}/files/content?path=total.txt`)).text()).toBe(
    "41",
  );
  expect(await copy.api.get("/v1/memory")).toMatchObject({ memories: [{ text: "Weeks end on Friday" }] });
  expect(await copy.api.get(`/v1/skills/${skill.id}`)).toEqual(skill);
  expect((await copy.api.get("/v1/devices")).public_key).toBe(public_key);
  expect(await readlink(join(copy.home, tools, "env"))).toBe("/usr/bin/env");
  expect((await stat(join(copy.home, tools, "run"))).mode & 0o777).toBe(0o750);
});

test("backup and restore refuse what would lose data", async ({ install }, info) => {
  const [file, cut] = [info.outputPath("backup.tar.gz"), info.outputPath("cut.tar.gz")];
  const installation = await install();
  const emails = async (): Promise<string> => JSON.stringify(await installation.api.get("/v1/users"));
  expect(await installation.run(["backup", file])).toEqual(refusal("has never been started here"));

  await installation.start();
  const early = await installation.createAccount("admin");
  expect((await installation.run(["backup", file])).code).toBe(0);
  const late = await installation.createAccount("member");
  expect(await installation.run(["backup", file])).toEqual(refusal("exists already"));
  expect(await installation.run(["backup", join(installation.home, "b.tar.gz")])).toEqual(
    refusal("outside HOLDPOINT_HOME"),
  );
  expect(await installation.run(["restore", file, "--force"])).toEqual(refusal("already running"));

  await installation.stop();
  await writeFile(cut, (await readFile(file)).subarray(0, -100));
  expect(await installation.run(["restore", file])).toEqual(refusal("add --force"));
  expect(await installation.run(["restore", cut, "--force"])).toEqual(refusal("not a whole backup"));
  await installation.start();
  expect(await emails()).toContain(late.email);

  await installation.stop();
  expect((await installation.run(["restore", file, "--force"])).code).toBe(0);
  await installation.start();
  expect(await emails()).toContain(early.email);
  expect(await emails()).not.toContain(late.email);
});

test("a backup names what a command made unreadable, but fails without the secret", async ({ install }, info) => {
  const installation = await install();
  await installation.startWithAdmin();
  const { id } = await installation.api.post("/v1/sessions", {});
  const at = (path: string): string => join(installation.home, "sessions", id, path);
  for (const folder of ["tmp", "workspace/shut", "../../staging"]) await mkdir(at(folder), { recursive: true });
  for (const name of ["tmp/locked", "workspace/kept"]) await writeFile(at(name), "text");
  for (const name of ["tmp/locked", "workspace/shut"]) await chmod(at(name), 0);
  // Root reads any file, unless it gives that up.
  const asOwner = process.getuid?.() === 0 ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] : [];
  const backUp = async (name: string) => {
    const args = ["backup", info.outputPath(name)];
    const command = new HoldpointProcess(args, installation.variables, [...asOwner, ...BUILT_PROGRAM]);
    return { code: await command.exitCode, output: command.output };
  };

  const { code, output } = await backUp("most.tar.gz");
  await chmod(at("workspace/shut"), 0o700);
  for (const text of ["Left out", "tmp/locked", "workspace/shut", "Saved"]) expect(output).toContain(text);
  expect(code).toBe(0);
  const saved = execFileSync("tar", ["-tf", info.outputPath("most.tar.gz")], { encoding: "utf8" });
  expect(saved).toContain("workspace/kept");
  expect(saved).not.toContain("staging");

  await writeFile(join(installation.home, "secret"), "", { flag: "a" });
  await chmod(join(installation.home, "secret"), 0);
  expect(await backUp("none.tar.gz")).toEqual(refusal("secret: Cannot open"));
});
