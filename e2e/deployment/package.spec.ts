import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "@/e2e/testing/fixtures";
import { Installation } from "@/e2e/testing/installation";
import { approveReport, askForReport, scriptReport } from "@/e2e/testing/main-job";
import { VERSION } from "@/lib/base/version";

// Both packages are made from the last commit, in a folder outside the checkout.
const CANARY = randomUUID();
let scratch: string;
let clone: string;

test.describe.configure({ timeout: 20 * 60_000 });

test.beforeAll(() => {
  scratch = mkdtempSync(join(tmpdir(), "holdpoint-package-"));
  clone = join(scratch, "clone");
  run(import.meta.dirname, "git", "clone", "--quiet", join(import.meta.dirname, "..", ".."), clone);
});

test.afterAll(() => rmSync(scratch, { recursive: true, force: true }));

function run(cwd: string, program: string, ...args: string[]): void {
  execFileSync(program, args, { cwd, stdio: "pipe", maxBuffer: 2 ** 26 });
}

function packTarball(): string {
  writeFileSync(join(clone, ".env"), `OPENAI_API_KEY=${CANARY}\n`);
  run(clone, "npm", "pack", "--pack-destination", scratch);
  // The installed program must not lean on the folder that it was built in.
  for (const built of ["node_modules", ".next", "dist"]) rmSync(join(clone, built), { recursive: true });
  return join(scratch, `holdpoint-${VERSION}.tgz`);
}

function filesWithSecrets(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((path) => !path.startsWith("node_modules/") && statSync(join(folder, path)).isFile())
    .filter((path) => /(^|\/)(\.env[^/]*|secret)$/.test(path) || readFileSync(join(folder, path)).includes(CANARY));
}

const SOURCES = { "a tarball": packTarball, "a git URL": () => `git+file://${clone}` };

for (const [name, source] of Object.entries(SOURCES)) {
  test(`installed from ${name}, it holds no secret and does the main job`, async ({ model, page }) => {
    const prefix = mkdtempSync(join(scratch, "prefix-"));
    run(scratch, "npm", "install", "--global", "--install-links", "--prefix", prefix, source());
    expect(filesWithSecrets(join(prefix, "lib", "node_modules", "holdpoint"))).toEqual([]);

    scriptReport(model);
    const installation = await Installation.create(model.variables, [join(prefix, "bin", "holdpoint")]);
    try {
      await installation.start();
      await page.goto(await installation.setupLink());
      await expect(page.getByRole("button", { name: "Create admin account" })).toBeVisible();
      await approveReport(installation.api, await askForReport(installation.api));
      await page.close();
    } finally {
      await installation.remove();
    }
  });
}
