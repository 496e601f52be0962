import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { useApp } from "@/lib/services/testing/app";
import { posterCommand, TOUR_FILE } from "./command";

const app = useApp({ HOLDPOINT_MODEL: "", HOLDPOINT_SANDBOX: "off" });

async function answering(response: string) {
  const run = await app.admin.ask("Show me", { session: { model: "tour" } });
  const { clarify_id } = await run.next("clarify.required");
  await app.admin.post(`/v1/runs/${run.id}/clarifications/${clarify_id}`, { response });
  return run;
}

test("asks, waits for approval and attaches a file, with no model and no sandbox", async () => {
  const run = await answering("Ship it");
  await run.decide("once");
  expect((await run.end()).data.output).toContain("There is your poster");
  expect((await run.next("message.completed")).text).toContain("scripted tour");
  expect(await app.admin.get((await run.next("artifact.created")).url)).toContain(">Ship it</h1>");
  expect([...app.model.requests, ...app.model.requestsWithoutTools]).toEqual([]);
  expect((await run.end()).data.usage.total_tokens).toBe(0);
  expect((await app.admin.get("/v1/usage")).models).toEqual([]);
});

test("takes a denial, and starts again on the next message", async () => {
  const run = await answering("Ship it");
  await run.decide("deny", { comment: "Not now" });
  expect((await run.end()).data.output).toContain("The poster was not made");
  expect(run.all("artifact.created")).toEqual([]);

  const again = await app.admin.ask("Again", { session: run.sessionId });
  expect((await again.next("clarify.required")).question).toBe("What should the poster say?");
});

test("ends by itself with nobody to ask", async () => {
  const run = await app.admin.ask("Show me", { session: { model: "tour" }, interactive: false });
  expect((await run.end()).data.output).toContain("The poster was not made");
  expect((await run.next("message.completed", 1)).text).toContain("No answer came");
});

test.each([
  ["$(touch a) `touch b` $HOME \\n", "$(touch a) `touch b` $HOME \\n"],
  ['it\'s "quoted"\nPAGE\ntouch c', 'it\'s "quoted" PAGE touch c'],
  ["<script>1 & 2</script>\0", "&lt;script&gt;1 &amp; 2&lt;/script&gt;"],
  ["😀".repeat(81), `${"😀".repeat(80)}…`],
])("the answer %j stays text", (answer, shown) => {
  const cwd = mkdtempSync(join(tmpdir(), "tour-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  execFileSync("sh", ["-c", posterCommand(answer)], { cwd });
  expect(readdirSync(cwd)).toEqual([TOUR_FILE]);
  expect(readFileSync(join(cwd, TOUR_FILE), "utf8")).toContain(`>${shown}</h1>`);
});
