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
