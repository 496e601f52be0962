import { readFile } from "node:fs/promises";
import { unzipSync } from "fflate";
import { expectFilesAccessible } from "./testing/axe";
import { expect, test } from "./testing/fixtures";

const call = (name, args) => ({ calls: [{ name, arguments: args }] });
const write = (file_path, content) => call("write", { file_path, content });
const attach = (file_path, filename?) => call("attach_file", { file_path, filename });

/** Plays one turn to its end, and opens its session. */
async function open({ api, page }, model, ...turns) {
  model.script(...turns, "Done.");
  const { sessionId, runId } = await api.startRun("Make the files", { mode: "auto" });
  await api.event(runId, "run.completed");
  await page.goto(`/sessions/${sessionId}`);
  return { sessionId, panel: page.getByRole("complementary", { name: "Files" }) };
}

/** A click before the page is interactive does nothing, so it is repeated until the panel opens. */
async function openPanel(button, panel) {
  await expect(async () => {
    if (await panel.isHidden()) await button.click();
    await expect(panel).toBeVisible({ timeout: 1000 });
  }).toPass();
}

async function save(page, link) {
  const [download] = await Promise.all([page.waitForEvent("download"), link.click()]);
  return { name: download.suggestedFilename(), bytes: await readFile(await download.path()) };
}

test("each card gives its own bytes, under any name, and versions can be compared", async ({ member, model }) => {
  const { page } = member;
  const name = '報告 Q3 "final".md';
  const turns = [write("r.md", "# First"), attach("r.md", name), write("r.md", "# Second"), attach("r.md", name)];
  const { panel } = await open(member, model, ...turns);

  const links = page.getByRole("link", { name: `Download ${name}` });
  const saved = await save(page, links.first());
  // Chromium itself replaces the characters that Windows forbids in a name.
  expect(saved.name).toMatch(/^報告 Q3 ["_]final["_]\.md$/);
  expect(String(saved.bytes)).toBe("# First");
  expect(String((await save(page, links.last())).bytes)).toBe("# Second");

  await openPanel(page.getByTitle(`Preview ${name}`).last(), panel);
  await expect(panel.getByRole("heading", { name: "Second" })).toBeVisible();
  await panel.getByLabel("Version").selectOption({ index: 0 });
  await expect(panel.getByRole("heading", { name: "First" })).toBeVisible();
  await panel.getByRole("button", { name: "All artifacts" }).click();
  const zip = await save(page, panel.getByRole("link", { name: "Download all" }));
  expect(Buffer.from(unzipSync(zip.bytes)[name]).toString()).toBe("# Second");
  await expectFilesAccessible(page);
  await page.keyboard.press("Escape");
  await expect(panel).toBeHidden();
});

test("HTML and SVG never run with the app's origin", async ({ member, model, allowedErrors }) => {
  const { page, api } = member;
  allowedErrors.push(/Content Security Policy|Blocked script execution/);
  const html = `<p id="out">Not run</p><p id="word">Umsätze</p><script>
    fetch(location.origin + "/v1/sessions").then(() => "fetched", () => "refused").then((how) => { out.textContent = origin + " " + how; });
  </script>`;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="90" height="30"><text id="out" y="20">Not run</text>
    <script>document.getElementById("out").textContent = "Ran"</script></svg>`;
  const turns = [write("a.html", html), attach("a.html"), write("a.svg", svg), attach("a.svg")];
  const { panel, sessionId } = await open(member, model, ...turns);

  await openPanel(page.getByTitle("Preview a.html"), panel);
  await expect(panel.frameLocator("iframe").locator("#out")).toHaveText("null refused");
  await page.getByTitle("Preview a.svg").click();
  await expect(panel.getByRole("img", { name: "a.svg" })).toHaveJSProperty("naturalWidth", 90);

  for (const { url, filename } of (await api.get(`/v1/sessions/${sessionId}/artifacts`)).artifacts) {
    await page.goto(`${url}?inline=true`);
    await expect(page.locator("#out")).toHaveText("Not run");
    if (filename === "a.html") await expect(page.locator("#word")).toHaveText("Umsätze");
    expect(await page.evaluate(() => window.origin)).toBe("null");
  }
});

test("the workspace can be browsed, and a spreadsheet's CSV shows as a table", async ({ member, model }) => {
  const { page } = member;
  const command = String.raw`mkdir data; printf 'Sales;\r\nR\351gion;Total\r\nNord;1,50 \200\r\n' > data/q3.csv`;
  const { panel } = await open(member, model, call("shell", { command }));

  await openPanel(page.getByRole("button", { name: "1 file changed" }), panel);
  await panel.getByRole("tab", { name: "Workspace" }).click();
  await panel.getByRole("button", { name: /^data/ }).click();
  await panel.getByRole("button", { name: /^q3\.csv/ }).click();
  const table = panel.getByRole("table", { name: "Sales" });
  await expect(table.getByRole("columnheader")).toHaveText(["Région", "Total"]);
  await expect(table.getByRole("cell")).toHaveText(["Nord", "1,50 €"]);
  await expectFilesAccessible(page);
});

test("a turn's changes can be restored, over a later change only when confirmed", async ({ member, model }) => {
  const { page, api } = member;
  const { panel, sessionId } = await open(member, model, write("a.txt", "one\n"), write("b.txt", "b\n"));
  const statusOf = async (path) => (await api.raw("GET", `/v1/files?session_id=${sessionId}&path=${path}`)).status;
  model.script(write("a.txt", "two\n"), "Done.");
  await api.event((await api.post(`/v1/sessions/${sessionId}/runs`, { input: "Again" })).id, "run.completed");

  await openPanel(page.getByRole("button", { name: "2 files changed" }), panel);
  await expect(panel.getByText("one", { exact: true })).toBeVisible();
  await expect(panel.getByText("Changed since")).toBeVisible();
  await expectFilesAccessible(page);
  await panel.getByRole("button", { name: "Restore b.txt" }).click();
  await expect.poll(() => statusOf("b.txt")).toBe(404);
  await panel.getByRole("button", { name: "Undo restore" }).click();
  await expect(panel.getByText("Restored", { exact: true })).toBeHidden();
  expect(await statusOf("b.txt")).toBe(200);

  await panel.getByRole("button", { name: "Restore all" }).click();
  await expect(page.getByRole("dialog")).toContainText("a.txt");
  expect(await statusOf("a.txt")).toBe(200);
  await page.getByRole("button", { name: "Overwrite and restore" }).click();
  await expect(panel.getByText("Restored 2 files.")).toBeVisible();
  expect(await statusOf("a.txt")).toBe(404);
});

test("the open panel follows new turns and Undo, and asks before it deletes a restored file", async ({
  member,
  model,
}) => {
  const { page, api } = member;
  const made = ["north", "south"].flatMap((folder) => [
    write(`${folder}/sum.csv`, folder),
    attach(`${folder}/sum.csv`),
  ]);
  const { panel, sessionId } = await open(member, model, ...made);
  const turn = async (command) => {
    model.script(call("shell", { command }), "Done.");
    await api.event((await api.post(`/v1/sessions/${sessionId}/runs`, { input: "Next" })).id, "run.completed");
  };
  await expect(page.getByTitle("Preview sum.csv")).toContainText(["north/sum.csv", "south/sum.csv"]);
  await openPanel(page.getByRole("button", { name: "Files", exact: true }), panel);
  await panel.getByRole("tab", { name: "Changes" }).click();

  await turn("mv north/sum.csv /tmp; truncate -s 11M large.bin");
  await expect(panel.getByRole("listitem").filter({ hasText: "Too large to restore" })).toContainText("large.bin");
  await panel.getByRole("button", { name: "Restore all" }).click();
  await panel.getByRole("button", { name: "Undo restore" }).click();
  await expect(page.getByRole("dialog")).toContainText("north/sum.csv");
  await page.getByRole("button", { name: "Cancel" }).click();
  await api.post(`/v1/sessions/${sessionId}/undo`, {});
  await expect(panel.getByLabel("Turn")).toContainText("turn undone");
  await turn("ls");
  await expect(panel.getByRole("button", { name: "Undo restore" })).toBeHidden();

  await panel.getByRole("button", { name: "Close panel" }).click();
  await page.setViewportSize({ width: 390, height: 800 });
  await page.getByTitle("Preview sum.csv").first().click();
  await expect(panel).toBeVisible();
  await page.goBack();
  await expect(panel).toBeHidden();
  await expect(page).toHaveURL(new RegExp(sessionId));

  model.script("Received.");
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "only.txt", mimeType: "text/plain", buffer: Buffer.from("x") });
  await expect(async () => {
    await page.getByRole("button", { name: "Send" }).click({ timeout: 1000 });
    await expect(page.getByRole("link", { name: /only\.txt/ })).toBeVisible({ timeout: 2000 });
  }).toPass();
  await expect(page.getByText("Received.")).toBeVisible();
});

test("a large upload arrives whole, and one over the limit is refused in words", async ({ member }) => {
  const send = (mebibytes) => {
    const form = new FormData();
    form.append("file", new File([Buffer.alloc(mebibytes * 1024 ** 2)], "large.bin"));
    return member.api.raw("POST", "/v1/files", form);
  };
  expect(await (await send(30)).json()).toMatchObject({ size: 30 * 1024 ** 2 });
  expect((await (await send(101)).json()).error.code).toBe("payload_too_large");
});
