import { button, cards, conversation, openRun } from "./testing/chat";
import { expect, test } from "./testing/fixtures";

test("a memory is approved on a card, then edited and deleted on its page", async ({ member, model }) => {
  const { page, api } = member;
  model.script({ calls: [{ name: "remember", arguments: { text: "Wants <b>short</b> answers" } }] }, "Noted.");
  await openRun(member);
  await expect(cards(page)).toContainText("For this person alone");
  await button(cards(page), /^Approve/).click();
  await expect(conversation(page)).toContainText("Noted.");

  await page.getByRole("link", { name: "Memory" }).click();
  const [dialog, rows] = [page.getByRole("dialog"), page.getByRole("list", { name: "Yours" }).getByRole("listitem")];
  await expect(rows).toContainText(["Wants <b>short</b> answers"]);
  await button(rows, "Edit").click();
  await dialog.getByLabel("Fact").fill("Wants tables");
  await button(dialog, "Save").click();
  await expect(rows).toContainText(["Wants tables"]);

  await button(page, "Add a memory").click();
  await dialog.getByLabel("Fact").fill("Works in euros");
  await button(dialog, "Save").dblclick();
  await expect(rows).toContainText(["Works in euros", "Wants tables"]);
  await button(rows.last(), "Delete").click();
  await button(dialog, "Delete").click();
  await expect(rows).toHaveCount(1);
  expect(await api.get("/v1/memory")).toMatchObject({ memories: [{ text: "Works in euros" }] });
});
