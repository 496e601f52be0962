import type { Page } from "@playwright/test";
import { button, composer, conversation, send, visit, workspaceFile } from "./testing/chat";
import { expect, test, type Visitor } from "./testing/fixtures";

async function openEmptySession({ api, page }: Visitor) {
  const { id } = await api.post("/v1/sessions", { title: "Under test" });
  await visit(page, id);
  return id;
}

/** Puts a picture on the real clipboard, with text beside it if given, and pastes. */
async function pastePicture(page: Page, text?: string) {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.evaluate(async (text) => {
    const canvas = new OffscreenCanvas(2, 2);
    canvas.getContext("2d");
    const item = { "image/png": await canvas.convertToBlob(), ...(text && { "text/plain": text }) };
    await navigator.clipboard.write([new ClipboardItem(item)]);
  }, text);
  await composer(page).press("ControlOrMeta+V");
}

const chips = (page: Page) => page.getByRole("list", { name: "Files to send" }).getByRole("listitem");

test("the Enter that confirms an IME choice does not send", async ({ member, model }) => {
  const { page } = member;
  model.script("Received.");
  await openEmptySession(member);
  const input = await page.context().newCDPSession(page);

  await composer(page).focus();
  await input.send("Input.imeSetComposition", { text: "ほうこく", selectionStart: 4, selectionEnd: 4 });
  await input.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 229 });
  await input.send("Input.insertText", { text: "報告" });
  // Safari's order: the composition has already ended when the key arrives.
  await input.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 229 });
  await page.keyboard.press("Shift+Enter");
  await page.keyboard.type("please");
  await page.keyboard.press("Enter");

  expect((await model.request(0)).input).toBe("報告\nplease");
});

test("cells from a spreadsheet paste as text, and a picture alone as a file", async ({ member }) => {
  await openEmptySession(member);

  await pastePicture(member.page, "a\tb\n1\t2");
  await expect(composer(member.page)).toHaveValue("a\tb\n1\t2");
  await expect(chips(member.page)).toHaveCount(0);

  await pastePicture(member.page);
  await expect(chips(member.page)).toHaveText([/image\.png\d+ bytes/]);
});

test("files come by button and by drop, and reach the workspace", async ({ member, model }) => {
  const { page } = member;
  model.script("Received.");
  const sessionId = await openEmptySession(member);

  const choosing = page.waitForEvent("filechooser");
  await button(page, "Attach files").click();
  await (await choosing).setFiles({ name: "chosen.txt", mimeType: "text/plain", buffer: Buffer.from("one") });
  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(["two"], "報告.txt"));
    transfer.items.add(new File([new Uint8Array(100 * 1024 * 1024 + 1)], "huge.bin"));
    return transfer;
  });
  await conversation(page).dispatchEvent("drop", { dataTransfer });
  await expect(chips(page)).toHaveText([
    /chosen\.txt3 bytes/,
    /報告\.txt3 bytes/,
    /huge\.binLarger than the limit of 100 MB/,
  ]);

  await composer(page).fill("Read these.");
  await composer(page).press("Enter");
  await expect(page.getByText("huge.bin was not uploaded")).toBeVisible();
  await button(page, "Remove huge.bin").click();
  await button(page, "Send").click();

  await expect(conversation(page)).toContainText("Received.");
  await expect(chips(page)).toHaveCount(0);
  expect(await workspaceFile(member, sessionId, "uploads/chosen.txt")).toBe("one");
  expect(await workspaceFile(member, sessionId, "uploads/報告.txt")).toBe("two");
});

test("it grows with the text, and each session keeps its own draft", async ({ member }) => {
  const { page } = member;
  const first = await openEmptySession(member);
  const height = () => composer(page).evaluate((box) => box.clientHeight);
  const empty = await height();

  await composer(page).fill("one\ntwo\nthree\nfour");
  expect(await height()).toBeGreaterThan(empty * 2);
  await openEmptySession(member);
  await expect(composer(page)).toHaveValue("");
  await visit(page, first);
  await expect(composer(page)).toHaveValue("one\ntwo\nthree\nfour");
});

test("offline, a message stays in the composer until it can be sent", async ({ member, model, allowedErrors }) => {
  allowedErrors.push(/ERR_INTERNET_DISCONNECTED/);
  const { page } = member;
  model.script("Received.");
  await openEmptySession(member);

  await page.context().setOffline(true);
  await expect(page.getByText("Reconnecting")).toBeVisible();
  await composer(page).fill("Typed on the train.");
  await composer(page).press("Enter");
  await expect(page.getByText("The server cannot be reached")).toBeVisible();
  await expect(composer(page)).toHaveValue("Typed on the train.");

  await page.context().setOffline(false);
  await expect(page.getByText("Reconnecting")).toBeHidden();
  await send(page, "Typed on the train.");
  await expect(conversation(page)).toContainText("Received.");
});

test("sending again after a lost answer starts no second run", async ({ member, model, allowedErrors }) => {
  allowedErrors.push(/ERR_FAILED/);
  const { page } = member;
  model.respond(() => "Received.");
  const sessionId = await openEmptySession(member);
  await page.route("**/runs", (route) => route.fetch().then(() => route.abort()), { times: 1 });

  await composer(page).fill("Only once.");
  await composer(page).press("Enter");
  await expect(button(page, "Retry")).toBeVisible();
  await expect(page.getByText("The server cannot be reached")).toBeVisible();
  await send(page, "Only once.");

  const { messages } = await member.api.get<{ messages: { content: string }[] }>(`/v1/sessions/${sessionId}`);
  expect(messages.map(({ content }) => content)).toEqual(["Only once.", "Received."]);
});
