import { execFile } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import { promisify } from "node:util";
import { expect, test } from "./testing/fixtures";

test("the API page's walk-through goes from prompt to download", async ({ server, model }, testInfo) => {
  model.script(
    { calls: [{ name: "shell", arguments: { command: "echo All well > report.txt" } }] },
    { calls: [{ name: "attach_file", arguments: { file_path: "report.txt" } }] },
    "Attached.",
  );
  const [, script] = /```bash\n([^`]+)```/.exec(readFileSync("docs/api.md", "utf8"));
  const env = { PATH: process.env.PATH, HOLDPOINT_URL: server.url, TOKEN: server.variables.HOLDPOINT_API_KEY };
  mkdirSync(testInfo.outputDir, { recursive: true });
  const { stdout } = await promisify(execFile)("bash", ["-ec", script], { cwd: testInfo.outputDir, env });
  expect(stdout).toBe("Approving: echo All well > report.txt\n");
  expect(readFileSync(testInfo.outputPath("report.txt"), "utf8")).toBe("All well\n");
});
