import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gitBackend, startRecordingServer } from "@/lib/connections/testing/servers";
import { violations } from "./testing/axe";
import { button, cards, chooseMode, conversation, shell } from "./testing/chat";
import { expect, test } from "./testing/fixtures";

const root = mkdtempSync(join(tmpdir(), "holdpoint-forge-"));
const TOKEN = "Bearer a-token-that-stays-outside";
let forge: Awaited<ReturnType<typeof startRecordingServer>>;

test.beforeAll(async () => {
  const setUp = `git init -q -b main seed && cd seed && git -c user.name=A -c user.email=a@example.com commit -qm First --allow-empty &&
    git branch develop && git clone -q --bare . ../acme/app.git`;
  execFileSync("bash", ["-c", setUp], { cwd: root });
  const git = gitBackend(root, TOKEN);
  forge = await startRecordingServer((request, response) => {
    if (request.method === "DELETE") return response.socket.destroy();
    if (!request.url.startsWith("/api/v1/")) return git(request, response);
    response.writeHead(request.method === "GET" ? 200 : 201).end('{"html_url":"https://forge.test/acme/app/pulls/1"}');
  });
});
test.afterAll(() => {
  forge.close();
  rmSync(root, { recursive: true, force: true });
});

test("a request, a push and a pull request each show what would leave", async ({ admin: { page, api }, model }) => {
  await api.post("/v1/connections", { name: "forge", kind: "http", url: forge.url, headers: { authorization: TOKEN } });
  await page.goto("/admin/workspaces");
  await button(page, "Add workspace").click();
  await page.getByLabel("Name").fill("App");
  await page.getByLabel("Repository address").fill(`${forge.url}/acme/app.git`);
  await page.getByLabel("Connection").selectOption({ index: 1 });
  await button(page, "Add").click();
  await expect(page.getByRole("row", { name: /App/ })).toBeVisible();

  const issue = `{"title":"Totals are off","labels":["bug"],"id":12345678901234567890}`;
  model.script(
    shell(
      `curl -s -H 'Sudo: root' -H 'Content-Type: application/json' -d '${issue}' ${forge.url}/api/v1/repos/acme/app/issues`,
    ),
    shell(
      "seq 30 >total.py && git add . && git commit -qm 'Round totals to cents' && git push -q origin HEAD:spare; touch notes.txt",
    ),
    shell(`curl -s -X DELETE ${forge.url}/drafts/7`),
    "Done.",
  );
  await page.goto("/");
  await button(page, /^Workspace:/).click();
  await page.getByRole("menuitemradio", { name: /App/ }).click();
  await page.getByLabel("Branch to start from").fill("develop");
  await chooseMode(page, "Auto");
  await page.getByRole("textbox", { name: "Message" }).fill("Mend the totals");
  await page.keyboard.press("Enter");

  const approve = async (...texts) => {
    for (const text of texts) await expect(cards(page)).toContainText(text);
    await expect(button(cards(page), "Approve")).toBeEnabled();
    expect(await violations(page)).toEqual([]);
    await button(cards(page), "Approve").click();
  };
  await expect(page.getByRole("img", { name: "Waiting" })).toBeVisible();
  await page.reload();
  await approve("Send this request?", "sudo: root", '"id": 12345678901234567890', "Sent by curl");
  await approve("Make this push?", "spare", "Round totals to cents", "total.py+30");
  await approve("Send this request?", "/drafts/7");
  await expect(conversation(page)).toContainText("Done.");
  await expect(conversation(page)).toContainText("Outcome unknown");

  await button(page, "Open a pull request").click();
  await page.getByRole("textbox", { name: "Title" }).fill("Round totals");
  await page.getByLabel("Description").fill("Totals were summed before rounding.");
  await button(page, "Continue").click();
  await approve("Open this pull request?", "Into develop", "Round totals to cents", "1 uncommitted file");
  await expect(page.getByRole("link", { name: "forge.test/acme/app/pulls/1" })).toBeVisible();
  expect(forge.writes().filter(({ url }) => url.startsWith("/api/"))).toHaveLength(2);
});
