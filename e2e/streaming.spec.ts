import { PassThrough } from "node:stream";
import { hold } from "@/lib/model/testing/scripted-server";
import { button, cards, composer, conversation, openRun, setHidden, shell, visit } from "./testing/chat";
import { expect, test } from "./testing/fixtures";

/** A reply that the test writes piece by piece. */
const liveText = () => new PassThrough({ objectMode: true });
const paragraphs = (from: number, count: number) =>
  Array.from({ length: count }, (_, index) => `Paragraph ${from + index}.\n\n`).join("");

test("scrolling up during a stream keeps the view, and a button returns to the end", async ({ member, model }) => {
  const { page } = member;
  const text = liveText();
  model.script({ text });
  await openRun(member);
  text.write(paragraphs(0, 60));
  await expect(page.getByText("Paragraph 59.")).toBeInViewport();

  await page.getByText("Paragraph 55.").hover();
  await page.mouse.wheel(0, -10_000);
  await expect(page.getByText("Begin.")).toBeInViewport({ ratio: 1 });
  for (let index = 60; index < 200; index++) text.write(paragraphs(index, 1));
  await expect(page.getByText("Paragraph 199.")).toBeAttached();
  await expect(page.getByText("Begin.")).toBeInViewport({ ratio: 1 });

  await button(page, "Go to the end").click();
  text.end(paragraphs(200, 30));
  await expect(page.getByText("Paragraph 229.")).toBeInViewport();
  await expect(button(page, "Go to the end")).toBeHidden();
});

test("a connection dropped mid-message resumes with no text lost or doubled", async ({
  member,
  model,
  allowedErrors,
}) => {
  allowedErrors.push(/ERR_INTERNET_DISCONNECTED/);
  const { page } = member;
  const text = liveText();
  model.script({ text });
  const { runId } = await openRun(member);
  text.write("One, ");
  await expect(page.locator(".prose")).toHaveText("One,");
  await member.api.event(runId, "message.delta");

  await page.context().setOffline(true);
  await expect(page.getByText("Reconnecting")).toBeVisible();
  text.write("two, ");
  const resuming = page.waitForResponse(/\/events\?after=[1-9]/);
  await page.context().setOffline(false);
  await resuming;
  text.write("three.");

  // Before the end, whose whole text would hide a fault in the pieces.
  await expect(page.locator(".prose")).toHaveText("One, two, three.");
  text.end();
  await expect(button(page, "Retry")).toBeVisible();
});

test("eight tabs all load, and all come to show a new message", async ({ member, model }) => {
  test.slow();
  model.script("Seen everywhere.");
  const { id } = await member.api.post("/v1/sessions", { title: "Under test" });
  const tabs = [];
  for (let count = 0; count < 8; count++) {
    const tab = await member.page.context().newPage();
    await visit(tab, id);
    tabs.push(tab);
  }

  await composer(tabs[0]).fill("From the oldest tab.");
  await composer(tabs[0]).press("Enter");

  for (const tab of tabs) await expect(conversation(tab)).toContainText("Seen everywhere.");
});

test("a hidden tab learns of a waiting approval: a mark in its title, and a notification", async ({
  member,
  model,
}) => {
  const { page } = member;
  await page.addInitScript(() => {
    // Headless Chromium shows no notifications, and always refuses the permission.
    class RecordedNotification {
      static permission = "granted";
      static requestPermission = async () => "granted";
      constructor(_title: string, { body }: { body: string }) {
        document.documentElement.dataset.notified = body;
      }
    }
    Object.assign(window, { Notification: RecordedNotification });
  });
  const text = liveText();
  model.script({ text, ...shell("touch x") });
  await openRun(member);
  await button(page, /^Member/).click();
  await page.getByRole("menuitem", { name: /^Notify me/ }).click();

  await setHidden(page, true);
  text.end("May I?");
  await expect(page).toHaveTitle("● Under test · Holdpoint");
  await expect(page.locator("html")).toHaveAttribute("data-notified", "Under test");

  await setHidden(page, false);
  await expect(page).toHaveTitle("Under test · Holdpoint");
  await expect(cards(page)).toBeVisible();
});

test("a long session opens at its end, and earlier turns load in place", async ({ member, model }) => {
  const { page, api } = member;
  model.respond(({ input }) => `Answer to ${input}`);
  const { id } = await api.post("/v1/sessions", { title: "Under test" });
  for (let turn = 0; turn < 20; turn++) {
    const run = await api.post(`/v1/sessions/${id}/runs`, { input: `question ${turn}.` });
    await api.event(run.id, "run.completed");
  }
  await visit(page, id);
  await expect(page.getByText("Answer to question 19.")).toBeInViewport();
  await expect(page.getByText("Answer to question 4.")).toHaveCount(0);

  await page.getByText("Answer to question 19.").hover();
  await page.mouse.wheel(0, -10_000);

  await expect(page.getByText(/^Answer to/)).toHaveCount(20);
  await expect(page.getByText("Answer to question 5.")).toBeInViewport();
});

test("opening a running command keeps its output in view", async ({ member, model }) => {
  const { page } = member;
  model.script({ text: paragraphs(0, 40), ...shell("seq 100; sleep 300") });
  await openRun(member);
  await button(page, "Approve").click();

  await conversation(page).getByRole("img", { name: "Running" }).click();
  const output = page.getByRole("region", { name: "Output" });
  await expect(output).toContainText("100");
  await expect(output).toBeInViewport({ ratio: 0.9 });
  await button(page, "Stop").click();
  await expect(page.getByText("Stopped by you")).toBeInViewport();
});

test("scrolling up before the page's scripts have loaded keeps the view", async ({ member, model }) => {
  const { page } = member;
  model.script(paragraphs(0, 60));
  const { sessionId, runId } = await member.api.startRun("Begin.");
  await member.api.event(runId, "run.completed");
  const scripts = hold();
  await page.route("**/_next/**/*.js", (route) => scripts.wait().then(() => route.continue()));

  await page.goto(`/sessions/${sessionId}`, { waitUntil: "commit" });
  await expect(button(page, "Retry")).toBeInViewport();
  const first = conversation(page).getByText("Begin.");
  await first.scrollIntoViewIfNeeded();
  scripts.release();

  await expect(button(page, "Go to the end")).toBeVisible();
  await expect(first).toBeInViewport();
});
