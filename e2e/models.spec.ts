import { text } from "node:stream/consumers";
import { expect, logIn, test } from "./testing/fixtures";

test("the first admin connects a model, and chats with it", async ({
  install,
  DATABASE_URL,
  model,
  page,
  allowedErrors,
}) => {
  const fresh = await install({ DATABASE_URL });
  await fresh.start();
  await page.goto(await fresh.setupLink());
  await page.getByLabel("Name").fill("First admin");
  await page.getByLabel("Email").fill("admin@example.com");
  await page.getByLabel("Password", { exact: true }).fill("a long password");
  await page.getByRole("button", { name: "Create admin account" }).click();
  await expect(page.getByRole("link", { name: "Take the tour" })).toHaveAttribute("href", "/?tour=1");

  await page.getByRole("radio", { name: "Anthropic" }).check();
  await expect(page.getByLabel("Protocol")).toHaveValue("anthropic");
  await page.getByRole("radio", { name: "Ollama" }).check();
  await expect(page.getByLabel("Base URL")).toHaveValue("http://127.0.0.1:11434/v1");
  await page.getByRole("radio", { name: "Other" }).check();
  await page.getByLabel("Name", { exact: true }).fill("Gateway");
  await page.getByLabel("Base URL").fill(model.url);

  model.requiredKey = "the-right-key";
  model.served = [{ id: "large", context_length: 64_000 }, { id: "small" }];
  allowedErrors.push(/status of 502/);
  await page.getByLabel("API key").fill("the-wrong-key");
  await page.getByRole("button", { name: "Test connection" }).click();
  await expect(page.getByText("did not accept the API key")).toBeVisible();

  await page.getByLabel("API key").fill("the-right-key");
  await page.getByRole("button", { name: "Test connection" }).click();
  await expect(page.getByText("lists 2 models")).toBeVisible();
  await page.getByRole("button", { name: "Add large" }).click();
  await expect(page.getByLabel("Context window of large")).toHaveValue("64000");
  await page.getByLabel("Output limit of large").fill("8000");
  await page.getByLabel("Silence limit").fill("900");
  await page.getByRole("button", { name: "Add small" }).click();
  await page.getByRole("button", { name: "Save and start" }).click();
  await expect(page).toHaveURL(`${fresh.url}/`);

  model.script("Connected and listening.");
  await page.getByRole("textbox", { name: "Message" }).fill("Hello");
  await page.keyboard.press("Enter");
  await expect(page.getByText("Connected and listening.")).toBeVisible();
  expect(model.requests[0]?.body).toMatchObject({ model: "large", max_tokens: 8000 });

  await page.goto(`${fresh.url}/admin/models`);
  await page.getByRole("button", { name: "Make default: small" }).click();
  await expect(page.getByRole("row", { name: /small/ }).getByText("Default", { exact: true })).toBeVisible();
  await page.getByRole("button", { name: "Edit Gateway" }).click();
  await expect(page.getByLabel("Silence limit")).toHaveValue("900");
  await page.getByLabel("Output limit of large").clear();
  await page.getByRole("button", { name: "Save provider" }).click();
  await expect(
    page.getByRole("row", { name: /large/ }).getByRole("cell", { name: "Not set", exact: true }),
  ).toBeVisible();
});

test("with no model, the tour leads to a downloaded file", async ({ install, DATABASE_URL, page, context }) => {
  const fresh = await install({ DATABASE_URL });
  await fresh.start();
  await logIn(context, fresh.url, await fresh.createAccount("admin"));
  await page.goto(`${fresh.url}/welcome`);
  await page.getByRole("link", { name: "Take the tour" }).click();
  await expect(page.getByText("Scripted", { exact: true })).toBeVisible();
  await page.getByRole("button", { name: "Measure twice, cut once" }).click();
  await page.getByRole("button", { name: "Approve", exact: true }).click();

  const downloading = page.waitForEvent("download");
  await page
    .getByRole("link", { name: /Download/ })
    .first()
    .click();
  const download = await downloading;
  expect(download.suggestedFilename()).toBe("first-file.html");
  expect(await text(await download.createReadStream())).toContain("<h1>Measure twice, cut once</h1>");
});

test("an admin adds, edits and removes a provider, and never sees its key again", async ({
  admin: { page },
  model,
}) => {
  await page.goto("/admin/models");
  const models = page.getByRole("table", { name: "Models" });
  await expect(models.getByRole("row", { name: /scripted/ })).toContainText("From variables");

  await page.getByRole("button", { name: "Add provider" }).click();
  await page.getByLabel("Name", { exact: true }).fill("<b>Gateway</b>");
  await page.getByLabel("Base URL").fill(model.url);
  await page.getByLabel("API key").fill("a-private-key");
  await page.getByRole("button", { name: "Save provider" }).click();
  await expect(page.getByText("Add at least one model")).toBeVisible();
  await page.getByLabel("Model name").fill("unlisted");
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Save provider" }).click();
  await expect(models.getByRole("row", { name: /unlisted/ })).toContainText("<b>Gateway</b>");

  model.requiredKey = "a-private-key";
  expect(await (await page.reload())?.text()).not.toContain("a-private-key");
  await page.getByRole("button", { name: "Edit <b>Gateway</b>" }).click();
  await expect(page.getByLabel("API key")).toHaveValue("");
  await page.getByRole("button", { name: "Test connection" }).click();
  await page.getByRole("button", { name: "Add scripted" }).click();
  await page.getByRole("button", { name: "Save provider" }).click();
  await expect(models).toContainText("<b>Gateway</b>/scripted");

  await page.getByRole("button", { name: "Remove <b>Gateway</b>" }).click();
  await page.getByRole("button", { name: "Remove provider" }).click();
  await expect(models).not.toContainText("unlisted");
});

test("the overview shows tokens and approvals by day and by person", async ({ admin: { page }, signIn, model }) => {
  const { api } = await signIn("member", "Busy member");
  const usage = { input: 6000, output: 250 };
  model.script(
    { calls: [{ name: "shell", arguments: { command: "touch made" } }], usage },
    { text: "Left it.", usage },
  );
  const { runId } = await api.startRun("Make a file", { title: "Costs no tokens to name" });
  const { approval_id } = await api.event(runId, "approval.required");
  await api.post(`/v1/runs/${runId}/approvals/${approval_id}`, { decision: "deny" });
  await api.event(runId, "run.completed");

  await page.goto("/admin");
  await page.getByRole("link", { name: "7 days" }).click();
  await expect(page.getByRole("link", { name: "7 days" })).toHaveAttribute("aria-current", "true");
  const person = page.getByRole("row", { name: /Busy member/ }).getByRole("cell");
  await expect(person).toHaveText(["Busy member", "No price", "12,000", "500", "1", "0", "1", /\d/]);
  await expect(page.getByRole("table", { name: "Tokens a day" }).getByRole("cell")).toHaveText(["12K", "500"]);
  await expect(page.getByRole("table", { name: "Approvals a day" }).getByRole("cell")).toHaveText(["0", "1", "0", "0"]);
});
