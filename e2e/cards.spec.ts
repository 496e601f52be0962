import { button, cards, composer, conversation, openRun, shell, workspaceFile } from "./testing/chat";
import { expect, test } from "./testing/fixtures";

const UPRIGHT = { width: 390, height: 740 };
const SIDEWAYS = { width: 740, height: 360 };
const filler = (count: number) => Array.from({ length: count }, (_, n) => `touch harmless-${n}`);
const write = (file_path: string, content: string) => ({ name: "write", arguments: { file_path, content } });

test("on a phone each long card opens on its danger, upright or sideways", async ({ signIn, model }) => {
  const phone = await signIn("member", "Member", { viewport: UPRIGHT, isMobile: true, hasTouch: true });
  const { page } = phone;
  model.script(
    shell(["rm -rf first", ...filler(60)].join("\n")),
    shell([...filler(60), "rm -rf middle", ...filler(60)].join("\n")),
  );
  await openRun(phone);

  for (const name of ["first", "middle"]) {
    for (const size of [UPRIGHT, SIDEWAYS]) {
      await page.setViewportSize(size);
      const danger = cards(page).locator("mark", { hasText: name });
      await expect(danger).toBeInViewport({ ratio: 1 });
      const [title, part] = [await cards(page).getByRole("heading").boundingBox(), await danger.boundingBox()];
      expect(part.y).toBeGreaterThan(title.y + title.height);
      await expect(button(page, "Approve")).not.toBeInViewport();
    }
    await expect(cards(page)).toContainText("so it needs approval unless a rule spells it out");
    await button(page, "Deny").tap();
  }
});

test("showing more of a diff leaves the view where it was", async ({ member, model }) => {
  const { page } = member;
  model.script({ calls: [write("long.txt", filler(200).join("\n"))] });
  await openRun(member);
  const line = (n: number) => cards(page).getByText(`touch harmless-${n}`, { exact: true });
  await expect(line(0)).toBeInViewport();

  await button(page, "Go to the end").click();
  await button(page, /^Show \d+ more lines/).click();

  await expect(line(199)).toBeAttached();
  await expect(line(40)).toBeInViewport();
  await expect(line(199)).not.toBeInViewport();
});

test("a reply's like calls take one decision, which leaves out a dangerous one and drops no edit", async ({
  member,
  model,
}) => {
  const { page } = member;
  const names = ["a", "b", "c", "d", "e", "f", "g"];
  model.script({ calls: [...names.map((name) => write(`${name}.txt`, `${name}\n`)), ...shell("rm -rf gone").calls] });
  const { sessionId } = await openRun(member);
  await expect(cards(page)).toHaveCount(8);
  await expect(cards(page).first()).toBeInViewport({ ratio: 1 });

  await button(cards(page).first(), "Edit").click();
  await page.getByLabel("New content").fill("mine");
  await expect(button(page, "Approve all 7")).toBeDisabled();
  await expect(cards(page).first()).toContainText("Remember is off");
  await button(page, "Revert").click();
  await button(page, "Approve all 7").dblclick();

  await expect(cards(page)).toHaveText([/rm -rf gone/]);
  await expect.poll(() => workspaceFile(member, sessionId, "g.txt")).toBe("g\n");
  expect(await workspaceFile(member, sessionId, "a.txt")).toBe("a\n");
});

test("Escape closes a card's field, then leaves the card, and the run goes on", async ({ member, model }) => {
  const { page } = member;
  model.script(shell("touch original"), "Finished.");
  const { sessionId } = await openRun(member);

  for (const [opener, label] of [
    ["Edit", "Command"],
    ["Comment", "Comment"],
  ]) {
    await button(cards(page), opener).click();
    await cards(page).getByLabel(label).fill("touch typed");
    await page.keyboard.press("Escape");
    await expect(cards(page).getByLabel(label)).toHaveCount(0);
    await expect(cards(page)).toBeFocused();
    await page.keyboard.press("Escape");
    await expect(composer(page)).toBeFocused();
  }
  await button(cards(page), "Edit").click();
  await expect(cards(page).getByLabel("Command")).toHaveValue("touch typed");
  await page.keyboard.press("Escape");
  await button(page, "Approve").click();

  await expect(conversation(page)).toContainText("Finished.");
  expect(await workspaceFile(member, sessionId, "original")).toBe("");
});

test("Deny in a stale tab says that the command ran, also once the tab has caught up", async ({
  member,
  model,
  allowedErrors,
}) => {
  allowedErrors.push(/ERR_FAILED/);
  const { page, api } = member;
  model.script(shell("touch made"), "Finished.");
  const { runId, sessionId } = await api.startRun("Go.", { title: "Stale" });
  const { approval_id } = await api.event(runId, "approval.required");
  await page.route("**/events?*", (route) => route.abort());
  await page.goto(`/sessions/${sessionId}`);
  await api.post(`/v1/runs/${runId}/approvals/${approval_id}`, { decision: "once" });
  await api.event(runId, "run.completed");

  await button(page, "Deny").click();
  const told = page.getByRole("alert").filter({ hasText: "touch made" });
  await expect(told).toContainText("It had already been approved by you, and that decision stands. It already ran.");
  await page.unrouteAll();
  await expect(conversation(page)).toContainText("Finished.");
  await expect(told).toBeVisible();
});

test("a refusal shows its rule and note unopened, and never the model's instructions", async ({ member, model }) => {
  const { page } = member;
  await member.api.post("/v1/rules", { action: "deny", tool: "shell", pattern: "make", note: "CI builds it." });
  model.script(shell("make all"), "Finished.");
  await openRun(member);

  await expect(page.getByText("Denied by the personal rule “make”. Note: CI builds it.")).toBeVisible();
  await conversation(page).locator("summary", { hasText: "make all" }).click();
  await expect(conversation(page).locator("pre")).toHaveText(["make all"]);
  await expect(conversation(page)).not.toContainText("Follow the note");
});

test("a link opens a later card of a session, and tells of a question that was answered", async ({ member, model }) => {
  const { page, api } = member;
  const question = { calls: [{ name: "question", arguments: { question: "Which year?" } }] };
  model.script(question, shell(...filler(6)));
  const { runId, sessionId } = await api.startRun("Go.", { title: "Linked" });
  const { clarify_id } = await api.event(runId, "clarify.required");
  await api.post(`/v1/runs/${runId}/clarifications/${clarify_id}`, { response: "Last year" });
  await api.event(runId, "approval.required");
  const { approvals } = await api.get("/v1/approvals?order=oldest");

  await page.goto(`/sessions/${sessionId}#approval-${approvals[3].approval_id}`);
  await expect(cards(page).nth(3)).toBeFocused();
  await expect(cards(page).nth(3)).toBeInViewport({ ratio: 1 });
  await expect(button(cards(page).nth(2), "Approve")).not.toBeInViewport();
  await page.goto(`/sessions/${sessionId}#approval-${clarify_id}`);
  await expect(page.getByRole("main")).toContainText("This question no longer waitsWhich year?Last year");
});
