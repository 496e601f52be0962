import { mkdir, rm, writeFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { VERSION } from "@/lib/base/version";
import { startScriptedServer } from "@/lib/model/testing/scripted-server";
import { buildRelease } from "./earlier-release";
import { Installation } from "./installation";
import { putToUse } from "./used-installation";

// Run at each release. The fixtures of earlier releases stay, and e2e/upgrade.spec.ts opens every one.
// Given a commit, it is that commit which makes the fixture, and names it.
const commit = process.argv[2];
const folder = fileURLToPath(new URL(`../fixtures/upgrade/${commit ?? VERSION}`, import.meta.url));
const model = await startScriptedServer();
const installation = await Installation.create(model.variables, commit ? buildRelease(commit) : undefined);
try {
  await installation.start();
  const belongings = await putToUse(installation, model);
  await installation.stop();
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { recursive: true });
  await writeFile(`${folder}/belongings.json`, `${JSON.stringify(belongings, null, 2)}\n`);
  const { code, output } = await installation.run(["backup", `${folder}/backup.tar.gz`]);
  if (code !== 0) throw new Error(output);
  console.log(`Wrote ${folder}`);
} finally {
  await installation.remove();
  await model.close();
}
