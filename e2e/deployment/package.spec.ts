import { execFileSync, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { button, cards, conversation, send, shell } from "@/e2e/testing/chat";
import { expect, test } from "@/e2e/testing/fixtures";
import { Installation } from "@/e2e/testing/installation";
import { OrdinaryUser } from "@/e2e/testing/ordinary-user";
import { VERSION } from "@/lib/base/version";

// Both packages are made from the last commit, in a folder outside the checkout.
const CANARY = randomUUID();
let scratch: string;
let clone: string;
let user: OrdinaryUser;

test.describe.configure({ timeout: 20 * 60_000 });

test.beforeAll(() => {
  scratch = mkdtempSync(join(tmpdir(), "holdpoint-package-"));
  clone = join(scratch, "clone");
  // With hard links, giving the clone away would give the checkout's objects too.
  execFileSync("git", ["clone", "--quiet", "--no-hardlinks", join(import.meta.dirname, "..", ".."), clone]);
  user = new OrdinaryUser(scratch);
  user.own(scratch);
});

test.afterAll(() => rmSync(scratch, { recursive: true, force: true }));

function packTarball(): string {
  writeFileSync(join(clone, ".env"), `OPENAI_API_KEY=${CANARY}\n`);
  user.run(clone, "npm", "pack", "--pack-destination", scratch);
  // The installed program must not lean on the folder that it was built in.
  for (const built of ["node_modules", ".next", "dist"]) rmSync(join(clone, built), { recursive: true });
  return join(scratch, `holdpoint-${VERSION}.tgz`);
}

function filesWithSecrets(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((path) => !path.startsWith("node_modules/") && statSync(join(folder, path)).isFile())
    .filter((path) => /(^|\/)(\.env[^/]*|secret)$/.test(path) || readFileSync(join(folder, path)).includes(CANARY));
}

/** The shells that the worker has started ahead, and that have no script yet. */
function waitingShells(worker: number): string[] {
  const { stdout } = spawnSync("pgrep", ["--parent", String(worker), "--full", "^bash --norc"], { encoding: "utf8" });
  return stdout.split("\n").filter(Boolean);
}

async function createAdmin(page: Page, link: string): Promise<void> {
  await page.goto(link);
  await page.getByLabel("Name").fill("First admin");
  await page.getByLabel("Email").fill("admin@example.com");
  await page.getByLabel("Password", { exact: true }).fill(randomUUID());
  await button(page, "Create admin account").click();
  await expect(button(page, "Mode: Guarded")).toBeVisible();
}

const SALES = { name: "sales.csv", mimeType: "text/csv", buffer: Buffer.from("north,40\nsouth,2\n") };
// Modes such as these bind every user but root.
const PREPARE = [
  "id -u",
  "mkdir -p work/old && echo draft > work/old/notes && chmod 444 work/old/notes && chmod 555 work/old",
  "chmod u+w work/old && rm -r work && mkdir work && echo sealed > work/key && chmod 000 work/key",
];
/** It appends, so a second run would show in the file. */
const SUM_AND_DELETE =
  "awk -F, '{ sum += $2 } END { print sum }' uploads/sales.csv >> total.csv && rm uploads/sales.csv";
const SOURCES = { "a tarball": packTarball, "a git URL": () => `git+file://${clone}` };

for (const [name, source] of Object.entries(SOURCES)) {
  test(`installed from ${name} by an ordinary user, it goes through a held change to a download`, async ({
    model,
    page,
  }) => {
    const prefix = mkdtempSync(join(scratch, "prefix-"));
    user.own(prefix);
    user.run(scratch, "npm", "install", "--global", "--install-links", "--prefix", prefix, source());
    expect(filesWithSecrets(join(prefix, "lib", "node_modules", "holdpoint"))).toEqual([]);

    const installation = await Installation.create(model.variables, user.command(join(prefix, "bin", "holdpoint")));
    user.own(installation.home);
    try {
      await installation.start();
      const worker = installation.server.pid;
      expect(user.id).not.toBe(0);
      expect(statSync(`/proc/${worker}`).uid).toBe(user.id);
      await createAdmin(page, await installation.setupLink());

      model.script(...PREPARE.map((command) => shell(command)), "Ready.");
      await page.locator("input[type=file]").setInputFiles(SALES);
      await expect(page.getByText("17 bytes")).toBeVisible();
      await send(page, "Get ready.");
      await expect(conversation(page)).toContainText("Ready.");

      const sessionId = new URL(page.url()).pathname.split("/").at(-1);
      const workspace = join(installation.home, "sessions", sessionId, "workspace");
      const files = () => readdirSync(workspace, { recursive: true }).sort();
      expect(model.requests.at(-1).results).toEqual([`${user.id}\n[Exit code 0]`, "[Exit code 0]", "[Exit code 0]"]);
      expect(files()).toEqual(["uploads", "uploads/sales.csv", "work", "work/key"]);
      await expect.poll(() => waitingShells(worker)).toHaveLength(2);
      const waiting = waitingShells(worker);

      const attach = { calls: [{ name: "attach_file", arguments: { file_path: "total.csv" } }] };
      model.script(shell(SUM_AND_DELETE), attach, "The total is attached.");
      await send(page, "Add up the sales, and delete them.");
      await expect(cards(page)).toContainText("Deletes uploads/sales.csv");
      expect(files()).toEqual(["uploads", "uploads/sales.csv", "work", "work/key"]);
      expect(waitingShells(worker)).not.toEqual(expect.arrayContaining(waiting));

      await button(cards(page), "Approve").click();
      const saving = page.waitForEvent("download");
      await page.getByRole("link", { name: "Download total.csv" }).click();
      expect(readFileSync(await (await saving).path(), "utf8")).toBe("42\n");
      expect(files()).toEqual(["total.csv", "uploads", "work", "work/key"]);

      await page.close();
      expect(await installation.server.stop()).toBe(0);
      expect(installation.output).not.toMatch(/"level":"(warn|error)"/);
    } catch (error) {
      console.log(installation.output);
      throw error;
    } finally {
      await installation.remove();
    }
  });
}
