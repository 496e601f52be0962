import { execFileSync, spawn } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { expect, test } from "@/e2e/testing/fixtures";
import { REPORT, scriptReport } from "@/e2e/testing/main-job";
import { freePort } from "@/e2e/testing/process";
import { hold } from "@/lib/model/testing/scripted-server";

const SHIPPED = readFileSync(join(import.meta.dirname, "..", "..", "deploy", "nginx.conf"), "utf8");

/** The shipped file with only its ports and certificate changed, and the least that people write by hand. */
const SITES: Record<string, (port: number, upstreams: number[], folder: string) => string> = {
  "the shipped configuration": shippedSite,
  "nginx's defaults, which rewrite Host and buffer": (...site) =>
    shippedSite(...site).replace(/^ *proxy_(?!pass).*$/gm, ""),
};

function shippedSite(port: number, upstreams: number[], folder: string): string {
  return SHIPPED.replace("server 127.0.0.1:4820;", upstreams.map((each) => `server 127.0.0.1:${each};`).join(" "))
    .replace("listen 443", `listen 127.0.0.1:${port}`)
    .replaceAll("/etc/ssl/holdpoint", folder);
}

function startNginx(folder: string, site: string): () => Promise<unknown> {
  const certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout privkey.pem -out fullchain.pem";
  execFileSync("openssl", certificate.split(" "), { cwd: folder, stdio: "ignore" });
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`);
  const main = `daemon off; user ${userInfo().username}; pid nginx.pid; events {}`;
  writeFileSync(join(folder, "nginx.conf"), `${main} http { access_log off; ${temporary.join(" ")}\n${site} }`);
  const nginx = spawn("nginx", ["-p", folder, "-c", "nginx.conf", "-e", "stderr"], { stdio: "inherit" });
  const ended = once(nginx, "exit");
  return () => {
    nginx.kill();
    return ended;
  };
}

const sha256 = (bytes: Buffer): string => createHash("sha256").update(bytes).digest("hex");

test.use({ ignoreHTTPSErrors: true });

for (const [name, site] of Object.entries(SITES)) {
  test(`login, streams, server actions and uploads work over two web processes behind ${name}`, async ({
    install,
    model,
    page,
  }) => {
    const port = await freePort();
    const address = `https://127.0.0.1:${port}`;
    const installation = await install({ ...model.variables, HOLDPOINT_URL: address });
    const ports = [Number(installation.variables.PORT), await freePort()];
    await installation.cluster.start();
    const DATABASE_URL = installation.cluster.url();
    await Promise.all([
      installation.spawn(["worker"], { DATABASE_URL }).ready(),
      ...ports.map((each) => installation.spawn(["web"], { DATABASE_URL, PORT: String(each) }).ready()),
    ]);
    const admin = await installation.createAccount("admin");
    const stopNginx = startNginx(installation.home, site(port, ports, installation.home));

    try {
      await expect(async () => expect(await page.request.get(`${address}/v1/health`)).toBeOK()).toPass();
      const firstWords = hold();
      model.script({ text: "These words come early.", midway: firstWords });
      const { sessionId, runId } = await admin.api.startRun("Say something.");

      await page.goto(`${address}/sessions/${sessionId}`);
      await page.getByLabel("Email").fill(admin.email);
      await page.getByLabel("Password").fill(admin.password);
      await page.getByRole("button", { name: "Sign in" }).click();
      await expect(page.getByText("These words come early.")).toBeVisible();
      expect(await page.context().cookies()).toContainEqual(expect.objectContaining({ secure: true, httpOnly: true }));
      firstWords.release();
      await admin.api.event(runId, "run.completed");

      // The card can reach this page only by its open stream.
      scriptReport(model);
      const report = await admin.api.post(`/v1/sessions/${sessionId}/runs`, { input: "Write the report." });
      await page.getByRole("button", { name: "Approve", exact: true }).click();
      await expect(page.getByText("The report is attached.")).toBeVisible();
      const { url } = await admin.api.event(report.id, "artifact.created");
      expect(await (await page.request.get(address + url)).text()).toBe(REPORT);

      const buffer = randomBytes(30 * 2 ** 20);
      const upload = await page.request.post(`${address}/v1/files`, {
        headers: { origin: address },
        multipart: { file: { name: "large.bin", mimeType: "application/octet-stream", buffer } },
      });
      const download = await page.request.get(`${address}/v1/files/${(await upload.json()).id}`);
      expect(sha256(await download.body())).toBe(sha256(buffer));
    } finally {
      await page.close();
      await stopNginx();
    }
  });
}
