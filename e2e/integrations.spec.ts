import { once } from "node:events";
import { createServer } from "node:http";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { button, openRun, shell } from "./testing/chat";
import { expect, test } from "./testing/fixtures";

test("an admin adds an MCP server, and a member approves a call to its tool", async ({ admin, member, model }) => {
  const { page } = admin;
  await page.goto("/admin/mcp");
  await page.getByRole("button", { name: "Add server" }).click();
  await page.getByLabel("Name", { exact: true }).fill("reference");
  await page.getByLabel("Connection").selectOption("stdio");
  await expect(page.getByText("This runs outside the sandbox")).toBeVisible();
  await page.getByLabel("Command").fill("no-such-program");
  await page
    .getByLabel("Arguments")
    .fill(resolve("node_modules/@modelcontextprotocol/server-everything/dist/index.js"));
  await page.getByLabel("Variables").fill("TRACKER_LOGIN=a-long-private-value");
  await page.getByRole("button", { name: "Save and connect" }).click();

  const card = page.getByRole("group", { name: "reference" });
  await expect(card).toContainText("The command was not found");
  await card.getByRole("button", { name: "Actions for reference" }).click();
  await page.getByRole("menuitem", { name: "Edit" }).click();
  await page.getByLabel("Command").fill(process.execPath);
  await page.getByRole("button", { name: "Save and connect" }).click();
  await expect(card).toContainText("Working");
  await expect(card).toContainText("TRACKER_LOGIN");
  await card.getByText(/^\d+ tools$/).click();
  await expect(card.getByText("mcp__reference__get-sum")).toBeVisible();

  model.script(
    { calls: [{ name: "mcp__reference__get-sum", arguments: { a: 2, b: 3 } }] },
    (request) => request.results[0],
  );
  await openRun(member, "Add these");
  await button(member.page, "Approve").click();
  await expect(member.page.getByText("The sum of 2 and 3 is 5.").last()).toBeVisible();
});

test("an admin adds and tests a webhook, whose link leads to the waiting card", async ({ admin, member, model }) => {
  const received = [];
  const receiver = createServer(async (request, response) => {
    received.push({ headers: request.headers, body: await text(request) });
    response.writeHead(received.length === 1 ? 503 : 200, { connection: "close" }).end();
  }).unref();
  await once(receiver.listen(0, "127.0.0.1"), "listening");

  const { page } = admin;
  await page.goto("/admin/webhooks");
  await page.getByRole("button", { name: "Add webhook" }).click();
  await page.getByLabel("Name", { exact: true }).fill("On call");
  await page.getByLabel("Format").selectOption("json");
  await page.getByLabel("Address").fill(`http://127.0.0.1:${receiver.address().port}/hook`);
  await page.getByRole("button", { name: "Save" }).click();
  const secret = await page.getByText(/^whsec_/).innerText();
  await page.getByRole("button", { name: "Done" }).click();
  await page.getByRole("button", { name: "Send test" }).click();
  await expect(page.getByRole("table", { name: "Deliveries" })).toContainText("HTTP 503");

  model.script(shell("touch report.txt"));
  await member.api.startRun("Make the report");
  await expect.poll(() => received.length).toBe(2);
  const { data } = new Webhook(secret).verify(received[1].body, received[1].headers);
  await member.page.goto(data.url);
  await expect(member.page.locator(new URL(data.url).hash)).toContainText("touch report.txt");
  await page.reload();
  await expect(page.getByRole("table", { name: "Deliveries" })).toContainText("Delivered");
  receiver.close();
});
