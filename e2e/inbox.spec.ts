import { button, cards, conversation, openRun, shell, workspaceFile } from "./testing/chat";
import { expect, test } from "./testing/fixtures";

test("a team rule holds a call until two reviewers agree, each seeing it live", async ({
  admin,
  member,
  signIn,
  model,
}) => {
  const [first, second] = [await signIn("approver", "First approver"), await signIn("approver", "Second approver")];
  const rule = { action: "ask", tool: "shell", pattern: "touch released", scope: "team", reviewers: 2 };
  await admin.api.post("/v1/rules", { ...rule, note: "A release is for good." });
  for (const { page } of [admin, first, second]) {
    await page.goto("/inbox");
    await expect(page.getByText("Nothing is waiting for you")).toBeVisible();
  }
  model.script(shell("touch released"), "Released.");
  const { sessionId } = await openRun(member, "Release version 2.");

  await expect(cards(member.page)).toContainText(/Waiting for .*First approver/);
  await expect(button(member.page, "Deny")).toBeVisible();
  await expect(button(member.page, "Approve")).toHaveCount(0);
  await expect(first.page.getByRole("link", { name: "Inbox 1 waiting" })).toBeVisible();
  for (const text of ["Member asked", "Release version 2.", "touch released", "A release is for good."]) {
    await expect(cards(first.page)).toContainText(text);
  }

  await button(first.page, "Approve").click();
  await expect(first.page.getByText("It now waits for another reviewer")).toBeVisible();
  for (const { page } of [member, second, admin]) {
    await expect(cards(page)).toContainText("1 of 2 reviewers agreed: First approver");
  }
  expect(await workspaceFile(member, sessionId, "released")).toBeNull();

  await button(second.page, "Approve").click();
  await expect(conversation(member.page)).toContainText("Released.");
  await expect(conversation(member.page)).toContainText("Approved by Second approver");
  await expect(admin.page.getByText("Nothing is waiting for you")).toBeVisible();
  await expect(admin.page.getByRole("link", { name: "Inbox", exact: true })).toBeVisible();
  expect(await workspaceFile(member, sessionId, "released")).toBe("");
});

test("a link to an approval lands on its card, and one reviewer's denial ends it", async ({
  server,
  member,
  approver,
  model,
}) => {
  await server.api.post("/v1/rules", { action: "ask", tool: "shell", pattern: "mkdir", scope: "team", reviewers: 2 });
  model.script(shell("mkdir out"), "Understood.");
  const { runId } = await openRun(member);
  const { approval_id } = await member.api.event(runId, "approval.required");

  await approver.page.goto(`/inbox#approval-${approval_id}`);
  await expect(cards(approver.page)).toBeFocused();
  await button(approver.page, "Deny").click();

  await expect(approver.page.getByText("You denied it.")).toBeVisible();
  await expect(conversation(member.page)).toContainText("Denied by Approver");
});

test("a member's inbox holds their own approvals and nobody else's", async ({ member, approver, model }) => {
  await member.page.goto("/inbox");
  model.script(shell("touch theirs"), shell("touch mine"));
  await approver.api.event((await approver.api.startRun("Theirs.")).runId, "approval.required");
  const { sessionId } = await member.api.startRun("Mine.");

  await expect(cards(member.page)).toHaveText([/touch mine/]);
  await member.page.getByRole("link", { name: "Open the session" }).click();
  await expect(member.page).toHaveURL(new RegExp(`/sessions/${sessionId}#approval-`));
  await expect(cards(member.page)).toBeFocused();
});

test("a link keeps its card through sign-in, puts it first, and explains it once decided", async ({
  server,
  member,
  approver,
  page,
  model,
}) => {
  await server.api.post("/v1/rules", { action: "ask", tool: "shell", pattern: "rmdir", scope: "team", reviewers: 1 });
  model.script(shell("rmdir older"), shell("rmdir linked"), "Done.");
  const older = await member.api.startRun("Older.");
  await member.api.event(older.runId, "approval.required");
  const { runId, sessionId } = await member.api.startRun("Linked.");
  const { approval_id } = await member.api.event(runId, "approval.required");

  await page.goto(`${server.url}/inbox#approval-${approval_id}`);
  await page.getByLabel("Email").fill(approver.email);
  await page.getByLabel("Password").fill(approver.password);
  await button(page, "Sign in").click();
  await expect(cards(page)).toHaveText([/rmdir linked/, /rmdir older/]);
  await expect(cards(page).first()).toBeFocused();

  await button(cards(page).first(), "Approve").click();
  await expect(page.getByRole("main")).toContainText(/rmdir linkedYou approved it\..*rmdir older/);
  await expect(cards(page)).toHaveCount(1);
  await member.api.event(runId, "run.completed");
  await page.reload();
  await expect(page.getByRole("main")).toContainText(/no longer waitsrmdir linkedApproved by you.*It already ran/);
  await member.page.goto(`/sessions/${sessionId}#approval-${approval_id}`);
  await expect(member.page.getByRole("main")).toContainText(/no longer waitsrmdir linkedApproved by Approver/);
  await member.api.post(`/v1/runs/${older.runId}/stop`);
});

test("like calls are decided together in the inbox, and the receipt stays above the next card", async ({
  member,
  model,
}) => {
  const { page } = member;
  model.script(shell("touch a", "touch b", "touch c"), shell("touch next"));
  await page.goto("/inbox");
  await member.api.startRun("Go.");
  await expect(cards(page)).toHaveText([/touch a/, /touch b/, /touch c/]);

  await button(page, "Deny all 3").click();

  await expect(cards(page)).toHaveText([/touch next/]);
  await expect(page.getByRole("main")).toContainText(/(touch [abc]You denied it\.){3}.*touch next/);
});

test("an inbox of more than fifty starts with the oldest, and shows the rest when asked", async ({ member, model }) => {
  const { page } = member;
  model.script(shell(...Array.from({ length: 52 }, (_, n) => `touch file-${n}`)));
  await member.api.event((await member.api.startRun("Go.")).runId, "approval.required");
  await page.goto("/inbox");
  await expect(cards(page)).toHaveCount(50);
  await expect(cards(page).first()).toContainText("touch file-0");
  await expect(button(page, "Approve all 50")).toBeEnabled();

  await button(page, "Show more").click();
  await expect(cards(page).last()).toContainText("touch file-51");
});
