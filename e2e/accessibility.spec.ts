import type { Page } from "@playwright/test";
import { isSerious, violations } from "./testing/axe";
import { button, cards, openRun } from "./testing/chat";
import { expect, test } from "./testing/fixtures";

const ADMIN_PAGES = [
  "rules",
  "users",
  "models",
  "workspaces",
  "connections",
  "mcp",
  "webhooks",
  "sso",
  "audit",
  "storage",
  "settings",
];
const PAGES = [
  "/",
  "/inbox",
  "/projects",
  "/rules",
  "/schedules",
  "/skills",
  "/memory",
  "/account",
  "/admin",
  ...ADMIN_PAGES.map((name) => `/admin/${name}`),
];

/** Everything in the light theme, and contrast again in the dark one. */
async function expectAccessible(page: Page) {
  const light = await violations(page);
  await page.emulateMedia({ colorScheme: "dark" });
  const dark = await violations(page, { rule: "color-contrast" });
  await page.emulateMedia({ colorScheme: "light" });
  const findings = [...light, ...dark]
    .filter(isSerious)
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
  expect.soft(findings, page.url()).toEqual([]);
}

test("no page has a serious finding, or is wider than a phone", async ({ admin: { page } }) => {
  test.slow();
  for (const path of PAGES) {
    await page.setViewportSize({ width: 1280, height: 800 });
    await page.goto(path);
    await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
    await expectAccessible(page);
    await page.setViewportSize({ width: 390, height: 780 });
    const overflow = await page.getByRole("main").evaluate((main) => main.scrollWidth - main.clientWidth);
    expect.soft(overflow, path).toBe(0);
  }
});

test("nor has a session with every kind of row, or its menus", async ({ member, model }) => {
  const call = (name: string, args: object) => ({ name, arguments: args });
  model.script(
    {
      reasoning: "Thinking.",
      text: "## Plan\n\n- [x] [Read](https://example.com)\n\n| a |\n| - |\n| `1` |\n\n```py\nx = f('a') # note\n```",
      calls: [
        call("todowrite", { todos: [{ content: "Look", status: "in_progress" }] }),
        call("read", { file_path: "missing.txt" }),
      ],
    },
    {
      calls: [
        call("question", { question: "Which?", options: ["One"] }),
        call("write", { file_path: "a.txt", content: "a\n" }),
        call("shell", { command: "ls && git reset --hard 'HEAD' \u200b" }),
      ],
    },
  );
  const { page } = member;
  await openRun(member);
  await expect(cards(page)).toHaveCount(2);
  await expect(cards(page).locator("mark[style]").first()).toBeVisible();
  await expect(button(page, "Approve").last()).toHaveCSS("opacity", "1");
  for (const summary of await page.locator("summary").all()) await summary.click();
  await expectAccessible(page);

  await button(page, "Remember").first().click();
  await expectAccessible(page);
});

test("nor has the sign-in page, which like every page runs only scripts that carry its nonce", async ({
  page,
  server,
}) => {
  const policyOf = async () => (await page.goto(`${server.url}/login`))?.headers()["content-security-policy"];
  const [first, second] = [await policyOf(), await policyOf()];

  expect(first).toMatch(/script-src 'self' 'nonce-[\w=]+' 'strict-dynamic';/);
  expect(first).toContain("frame-ancestors 'none'");
  expect(second).not.toBe(first);
  await expectAccessible(page);
});
