import { mkdir, readFile, readlink, stat, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { apiOf } from "./testing/api";
import { expect, test } from "./testing/fixtures";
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
  const tools = join("sessions", belongings.finishedSessionId, "workspace", "tools");
  await mkdir(join(original.home, tools));
  await symlink("/usr/bin/env", join(original.home, tools, "env"));
  await writeFile(join(original.home, tools, "run"), "", { mode: 0o750 });

  expect(await original.run(["backup", file])).toEqual({ code: 0, output: expect.stringContaining("Saved") });
  expect((await stat(file)).mode & 0o777).toBe(0o600);
  expect(await original.api.get("/v1/health")).toMatchObject({ status: "ok" });
  await original.stop();

  const copy = await install(model.variables);
  expect(await copy.run(["restore", file])).toEqual({ code: 0, output: expect.stringContaining("Restored") });
  await copy.start();
  await expectBelongings(copy, model, belongings);
  expect((await apiOf(copy.url, token).raw("GET", "/v1/sessions")).status).toBe(200);
  expect(await readFile(join(copy.home, "secret"))).toEqual(await readFile(join(original.home, "secret")));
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
