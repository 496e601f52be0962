import { button, cards, composer, conversation, openRun, send, shell, visit, workspaceFile } from "./testing/chat";
import { expect, test } from "./testing/fixtures";

test("a waiting card survives a reload, and deciding in one tab settles the other", async ({ member, model }) => {
  model.script(shell("echo ran >> log.txt"), "Finished.");
  const { sessionId } = await openRun(member);
  await member.page.reload();
  const second = await member.page.context().newPage();
  await visit(second, sessionId);
  await expect(cards(member.page)).toContainText("echo ran >> log.txt");

  await button(second, "Approve").click();

  for (const page of [member.page, second]) {
    await expect(conversation(page)).toContainText("Finished.");
    await expect(conversation(page)).toContainText("Approved by you");
    await expect(cards(page)).toHaveCount(0);
  }
  expect(await workspaceFile(member, sessionId, "log.txt")).toBe("ran\n");
});

test("two calls of one turn each get their own decision, and a comment reaches the model", async ({
  member,
  model,
}) => {
  const { page } = member;
  model.script(shell("touch yes", "touch no"), "Finished.");
  const { sessionId } = await openRun(member);
  const refused = cards(page).filter({ hasText: "touch no" });

  await button(refused, "Comment").click();
  await refused.getByLabel("Comment").fill("Not that one");
  await button(refused, "Deny").click();
  await expect(conversation(page)).toContainText("Denied by you: “Not that one”");
  await button(page, "Approve").click();

  expect((await model.request(1)).results[1]).toContain("Not that one");
  expect(await workspaceFile(member, sessionId, "yes")).toBe("");
  expect(await workspaceFile(member, sessionId, "no")).toBeNull();
});

test("remembering names the rule, and settles the like calls that wait", async ({ member, model }) => {
  const { page } = member;
  model.script(shell("echo x >> n", "echo x >> n", "echo x >> n"), "Finished.");
  const { sessionId } = await openRun(member);
  await expect(cards(page)).toHaveCount(3);

  await button(cards(page).first(), "Remember").click();
  const choice = page.getByRole("menuitem", { name: /for this session/ });
  await expect(choice).toContainText("Session rule: allow shell exactly echo x >> n");
  await expect(page.getByRole("menuitem", { name: /whole team/ })).toHaveCount(0);
  await choice.click();

  await expect(conversation(page)).toContainText("Finished.");
  expect(await workspaceFile(member, sessionId, "n")).toBe("x\nx\nx\n");
});

test("a line is remembered by a prefix for each part, and a command can be denied alone", async ({ member, model }) => {
  const { page } = member;
  model.script(shell("mkdir d && touch d/a"), shell("touch b"), shell("cp b c"), "Finished.");
  await openRun(member);

  await button(page, "Remember").click();
  const prefixes = page.getByRole("menuitem", { name: /these 2 rules/ });
  await expect(prefixes).toContainText(/mkdir \*.*touch \*/);
  await prefixes.click();

  await button(cards(page).filter({ hasText: "cp b c" }), "Remember").click();
  await page.getByRole("menuitem", { name: /^Always deny this command/ }).click();
  await expect(conversation(page)).toContainText("Finished.");
  const { rules } = await member.api.get("/v1/rules");
  expect(rules.map(({ action, pattern }) => `${action} ${pattern}`).sort()).toEqual([
    "allow mkdir *",
    "allow touch *",
    "deny cp b c",
  ]);
});

test("a second approval appears when the provider reuses a call id", async ({ member, model }) => {
  const turn = (command: string) => ({ calls: [{ id: "call_0", name: "shell", arguments: { command } }] });
  model.script(turn("touch first"), turn("touch second"));
  await openRun(member);
  await button(member.page, "Approve").click();
  await expect(cards(member.page)).toContainText("touch second");
});

test("an edit that a rule denies is refused and kept; a good one runs instead", async ({ member, model }) => {
  const { page } = member;
  await member.api.post("/v1/rules", { action: "deny", tool: "shell", pattern: "mkdir" });
  model.script(shell("touch original"), "Finished.");
  const { sessionId } = await openRun(member);

  await button(cards(page), "Edit").click();
  const command = cards(page).getByLabel("Command");
  await command.fill("mkdir forbidden");
  await button(page, "Approve edited").click();
  await expect(cards(page).getByRole("alert")).toContainText("mkdir");
  await expect(command).toHaveValue("mkdir forbidden");
  await command.fill("touch edited");
  await button(page, "Approve edited").click();

  await expect(conversation(page)).toContainText("Finished.");
  await expect(conversation(page)).toContainText("Edited and approved by you");
  expect(await workspaceFile(member, sessionId, "edited")).toBe("");
  expect(await workspaceFile(member, sessionId, "original")).toBeNull();
});

test("the card shows the whole command, marks what is hidden and picks out the risk", async ({ member, model }) => {
  model.script(shell(`ls && echo a\u202eb\u200bc\u001b[2K${"\n".repeat(201)}touch tail`));
  await openRun(member);
  const card = cards(member.page);

  await expect(card.locator("pre")).toHaveText("ls && echo aU+202EbU+200BcU+001B[2K 200 blank lines touch tail");
  await expect(card).toContainText("hidden characters");
  await expect(card).toBeInViewport({ ratio: 1 });
  await expect.poll(async () => (await card.locator("mark").allTextContents()).join("")).toContain("touch tail");
  await expect(card.locator("mark", { hasText: /^ls/ })).toHaveCount(0);
});

test("a file change is shown as a diff", async ({ member, model }) => {
  model.script({ calls: [{ name: "write", arguments: { file_path: "notes.md", content: "one\n-- two\n" } }] });
  await openRun(member);
  await expect(cards(member.page).getByRole("figure")).toContainText(/notes\.md\+2−0.*\+one.*\+-- two/);
});

test("shortcuts work on the card and never from the composer", async ({ member, model }) => {
  const { page } = member;
  model.script(shell("touch first", "touch second"), "Finished.");
  const { sessionId } = await openRun(member);
  await expect(cards(page)).toHaveCount(2);

  await expect(composer(page)).toBeFocused();
  await page.keyboard.press("Control+Enter");
  await page.keyboard.type("ec yes");
  await page.keyboard.press("Control+Backspace");
  await expect(composer(page)).toHaveValue("ec ");
  await page.keyboard.press("Alt+ArrowUp");
  await page.keyboard.press("Control+Backspace");
  await expect(cards(page)).toHaveCount(1);
  await expect(composer(page)).toBeFocused();
  await page.keyboard.press("Alt+ArrowUp");
  await page.keyboard.press("Control+Enter");

  await expect(conversation(page)).toContainText("Finished.");
  expect(await workspaceFile(member, sessionId, "first")).toBeNull();
  expect(await workspaceFile(member, sessionId, "second")).toBe("");
});

test("Stop cancels the card, nothing runs, and the session goes on", async ({ member, model }) => {
  const { page } = member;
  model.script(shell("touch never"), "Still here.");
  const { sessionId } = await openRun(member);
  await expect(cards(page)).toBeVisible();

  await button(page, "Stop").click();
  await expect(conversation(page)).toContainText("Cancelled before a decision");
  await expect(conversation(page)).toContainText("Stopped by you");
  await expect(cards(page)).toHaveCount(0);
  await send(page, "Go on.");

  await expect(conversation(page)).toContainText("Still here.");
  expect(await workspaceFile(member, sessionId, "never")).toBeNull();
});

test("a question takes an option, several with a free answer, or a reply in the composer", async ({
  member,
  model,
}) => {
  const { page } = member;
  const ask = (args: object) => ({ calls: [{ name: "question", arguments: args }] });
  model.script(
    ask({ question: "Which format?", options: ["CSV", "PDF"] }),
    ask({ question: "Which regions?", options: ["North", "South"], multiple: true }),
    ask({ question: "Which year?" }),
    "Finished.",
  );
  await openRun(member);

  await button(page, "PDF").click();
  await page.getByLabel("South").check();
  await page.getByLabel("Your answer").fill("Overseas");
  await button(page, "Answer").click();
  await expect(page.getByRole("heading", { name: "Which year?" })).toBeVisible();
  await send(page, "Last year");

  const { results } = await model.request(3);
  expect(results).toEqual([/PDF/, /South.*Overseas/s, /Last year/].map((answer) => expect.stringMatching(answer)));
  await expect(conversation(page)).toContainText("South, Overseas");
});

test("a phone can approve without scrolling sideways", async ({ signIn, model }) => {
  const phone = await signIn("member", "Member", {
    viewport: { width: 360, height: 740 },
    isMobile: true,
    hasTouch: true,
  });
  model.script(shell(`touch ${"long-name-".repeat(20)}`), "Finished.");
  await openRun(phone);

  await expect(button(phone.page, "Approve")).toBeInViewport({ ratio: 1 });
  for (const box of [conversation(phone.page), cards(phone.page), cards(phone.page).locator("pre")]) {
    expect(await box.evaluate((element) => element.scrollWidth - element.clientWidth)).toBe(0);
  }
  await button(phone.page, "Approve").tap();
  await expect(conversation(phone.page)).toContainText("Finished.");
});

test.describe(() => {
  test.use({ ownServer: true });

  test("a card left open through a server restart can still be approved", async ({
    member,
    model,
    server,
    allowedErrors,
  }) => {
    allowedErrors.push(/net::ERR_|status of 503/);
    const { page } = member;
    model.script(shell("echo ran >> log.txt"), "Finished.");
    const { sessionId } = await openRun(member);
    await expect(cards(page)).toBeVisible();

    await server.stop();
    await expect(page.getByText("Reconnecting")).toBeVisible();
    await button(page, "Approve").click();
    await expect(cards(page).getByRole("alert")).toContainText("cannot be reached");
    await server.start();
    await expect(cards(page).getByRole("alert")).toHaveCount(0);
    await button(page, "Approve").click();

    await expect(conversation(page)).toContainText("Finished.");
    expect(await workspaceFile(member, sessionId, "log.txt")).toBe("ran\n");
  });
});

test("a card taller than the screen still says what it asks, and about which file", async ({ member, model }) => {
  const content = "const total = 1;\n".repeat(60);
  model.script({ calls: [{ name: "write", arguments: { file_path: "totals.ts", content } }] });
  await openRun(member);
  const card = cards(member.page);

  await expect(card.locator("span[style*=keyword]").first()).toHaveText("const");
  await button(card, "Approve").scrollIntoViewIfNeeded();
  for (const part of [button(card, "Approve"), card.getByRole("heading"), card.locator("figcaption")]) {
    await expect(part).toBeInViewport({ ratio: 0.9 });
  }
});

test("a very long file name does not cover its diff", async ({ member, model }) => {
  const file_path = `${"a-long-folder-name/".repeat(100)}notes.txt`;
  model.script({ calls: [{ name: "write", arguments: { file_path, content: "line\n".repeat(40) } }] });
  await openRun(member);

  await expect(cards(member.page).locator("figcaption")).toHaveCSS("position", "static");
});
