import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import iconv from "iconv-lite";
import { expectFilesAccessible } from "./testing/axe";
import { expect, test } from "./testing/fixtures";

const sample = (name) => readFileSync(`lib/text/documents/fixtures/${name}`);

/** Uploads the files, has the agent attach them and say `reply`, and opens the session. */
async function deliver({ api, page }, model, files, reply = "Done.") {
  const attachments = [];
  for (const [name, content] of Object.entries(files)) {
    const form = new FormData();
    form.append("file", new File([content], name));
    attachments.push((await (await api.raw("POST", "/v1/files", form)).json()).id);
  }
  const calls = Object.keys(files).map((name) => ({
    name: "attach_file",
    arguments: { file_path: `uploads/${name}` },
  }));
  model.script({ calls }, reply);
  const session = await api.post("/v1/sessions", { mode: "auto" });
  const run = await api.post(`/v1/sessions/${session.id}/runs`, { input: "Hand these back", attachments });
  await api.event(run.id, "run.completed");
  await page.goto(`/sessions/${session.id}`);
  const panel = page.getByRole("complementary", { name: "Files" });
  // A click before the page is interactive does nothing.
  const preview = (name) =>
    expect(async () => {
      await page.getByTitle(`Preview ${name}`).click();
      await expect(panel.getByRole("heading", { name })).toBeVisible({ timeout: 1000 });
    }).toPass();
  return { panel, preview, frame: panel.frameLocator("iframe") };
}

test("workbooks, Word files and slides can be looked at", async ({ member, model }) => {
  const files = Object.fromEntries(["sales.xlsx", "report.docx", "deck.pptx"].map((name) => [name, sample(name)]));
  const { panel, preview, frame } = await deliver(member, model, {
    ...files,
    "half.docx": sample("report.docx").subarray(0, 900),
  });

  await preview("sales.xlsx");
  await expect(panel.getByRole("row").nth(2).getByRole("cell")).toHaveText([
    "Nord, Ost",
    "01/02/2024",
    "1,234.50 €",
    "26%",
    "00042",
  ]);
  await expectFilesAccessible(member.page);
  await panel.getByRole("tab", { name: "Notes" }).click();
  await expect(panel.getByRole("cell", { name: "two lines" })).toBeVisible();

  await preview("report.docx");
  await expect(frame.getByText("Sales rose. <b>Costs</b> fell.")).toBeVisible();
  await expect(frame.locator("img")).toHaveJSProperty("naturalWidth", 320);

  await preview("deck.pptx");
  await expect(panel.getByRole("heading", { level: 3 })).toHaveText(["Umsätze & costs", "Figures"]);
  await expect(panel.locator("img")).toHaveJSProperty("naturalWidth", 320);

  await preview("half.docx");
  await expect(panel.getByText("It is damaged")).toBeVisible();
});

test("a CSV table counts every row, and what it assumed can be changed", async ({ member, model }) => {
  const text = `имя;сумма\r\n${"Иванов, Иван;12,50\r\n".repeat(30_000)}`;
  const { panel, preview } = await deliver(member, model, { "pay.csv": iconv.encode(text, "windows-1251") });
  const firstRow = panel.locator("tbody tr:first-child td");

  await preview("pay.csv");
  await expect(firstRow).toHaveText(["Иванов, Иван", "12,50"]);
  await expect(panel.getByText("200 of 30,000 rows")).toBeVisible();
  await expect(panel.locator("option:checked")).toHaveText(["Semicolon", "Row 1", "Windows-1251"]);
  await panel.getByLabel("Header").selectOption("None");
  await expect(firstRow).toHaveText(["имя", "сумма"]);
  await panel.getByLabel("Separator").selectOption("None");
  await expect(firstRow).toHaveText(["имя;сумма"]);
  await panel.getByLabel("Encoding").selectOption("Windows-1252");
  await expect(firstRow).toHaveText(["èìÿ;ñóììà"]);
});

test("a reply shows attached images, diagrams and maths, and its links open files", async ({ member, model }) => {
  const { page } = member;
  const reply = [
    "![chart](chart.png) ![gone](gone.png)",
    "See the [notes](uploads/notes.md). From $5 to $10, by $r^2$:",
    "\\[\n\\frac{a}{b} = \\sum_{i=1}^n x_i\n\\]",
    "```mermaid\nflowchart LR\n  Load --> Clean --> R[Report & send]\n```",
    "```mermaid\nflowchart LR\n  A -->\n```",
  ].join("\n\n");
  const files = { "chart.png": sample("chart.png"), "notes.md": "# Notes\n\n![again](./chart.png)" };
  const { panel, preview } = await deliver(member, model, files, reply);

  await expect(page.getByRole("img", { name: "chart", exact: true })).toHaveJSProperty("naturalWidth", 320);
  await expect(page.getByText("gone.png is not attached")).toBeVisible();
  await expect(page.getByText("From $5 to $10")).toBeVisible();
  await expect(page.locator(".katex annotation")).toHaveText(["r^2", String.raw`\frac{a}{b} = \sum_{i=1}^n x_i`]);
  const diagram = page.getByRole("img", { name: /^Diagram/ });
  await expect(diagram).toHaveAttribute("src", /Clean/);
  await expect(diagram).not.toHaveJSProperty("naturalWidth", 0);
  await expect(page.getByText("This diagram could not be drawn. Parse error")).toBeVisible();

  await preview("chart.png");
  await page.getByRole("link", { name: "notes", exact: true }).click();
  await expect(panel.getByRole("img", { name: "again" })).toHaveJSProperty("naturalWidth", 320);
});

test("a report has its attached files, reaches nothing else, and what it lacks is named", async ({
  member,
  model,
  allowedErrors,
}) => {
  allowedErrors.push(/Content Security Policy/);
  const requests = [];
  const outside = createServer((request, response) => response.end(String(requests.push(request.url))));
  await new Promise((resolve) => outside.listen(0, "127.0.0.1", resolve));
  const site = `http://127.0.0.1:${outside.address().port}`;
  const files = {
    "report.html": `<link rel="stylesheet" href="style.css"><h1>Umsätze</h1><img id="chart" src="chart.png"><img id="late">
      <img src="gone.png"><p id="total"></p><p id="old"></p><p id="app"></p><a href="${site}/page">Source</a>
      <button onclick="location = '${site}/away'">Leave</button>
      <script src="${site}/charts.js"></script><script type="module" src="main.js"></script>`,
    "style.css": "h1 { color: rgb(20, 102, 90) }",
    "main.js": `import { sum } from "./sum.js";
      total.textContent = sum(await (await fetch("data.json")).json());
      late.src = "chart.png";
      const request = new XMLHttpRequest();
      request.open("GET", "data.json");
      request.onload = () => { old.textContent = request.responseText; };
      request.send();
      app.textContent = origin + await fetch(location.origin + "/v1/sessions", { mode: "no-cors" }).then(() => " fetched", () => " refused");`,
    "sum.js": "export const sum = (all) => all.reduce((a, b) => a + b);",
    "data.json": "[1,2,3]",
    "chart.png": sample("chart.png"),
  };
  const { panel, preview, frame } = await deliver(member, model, files);

  await preview("report.html");
  await expect(frame.getByRole("heading", { name: "Umsätze" })).toHaveCSS("color", "rgb(20, 102, 90)");
  await expect(frame.locator("p")).toHaveText(["6", "[1,2,3]", "null refused"]);
  for (const id of ["#chart", "#late"]) await expect(frame.locator(id)).toHaveJSProperty("naturalWidth", 320);
  await expect(panel.getByRole("listitem")).toHaveText([`${site}/charts.js`, /\/v1\/sessions$/, "uploads/gone.png"]);
  await frame.getByRole("link", { name: "Source" }).click();
  await expect(panel.getByRole("link", { name: `${site}/page` })).toBeVisible();
  await frame.getByRole("button", { name: "Leave" }).click();
  await expect(panel.getByRole("listitem")).toHaveCount(4);
  expect(requests).toEqual([]);
  outside.close();
});
