import dns from "node:dns/promises";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { connect } from "node:net";
import { basename, dirname } from "node:path";
import { pipeline } from "node:stream";
import { createServer } from "node:tls";
import { getGlobalDispatcher, setGlobalDispatcher } from "undici";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { homePath } from "@/lib/base/config";
import { routeFetch } from "@/lib/base/network/route-fetch";
import { OUTSIDE, startCompanyProxy } from "@/lib/base/network/testing/company-proxy";
import { gitBackend, selfSigned, startRecordingServer } from "@/lib/connections/testing/servers";
import { REFERENCE, serveReference } from "@/lib/mcp/testing/servers";
import { callTool, shell, useApp } from "./testing/app";
import { makeRepository } from "./testing/repository";

const resolved = { addresses: [] };
async function lookup() {
  if (resolved.addresses.length === 0) throw Object.assign(new Error("No such name"), { code: "ENOTFOUND" });
  return resolved.addresses.map((address) => ({ address, family: 4 }));
}

const app = useApp();
const nodesOwn = getGlobalDispatcher();
let proxy: Awaited<ReturnType<typeof startCompanyProxy>>;
let certificate: object;

beforeAll(async () => {
  [proxy, certificate] = [await startCompanyProxy(), await selfSigned("Company", OUTSIDE)];
  writeFileSync(homePath("company.pem"), certificate.cert);
  vi.spyOn(dns, "lookup").mockImplementation(lookup);
  syncBuiltinESMExports();
  routeFetch();
  await app.admin.post("/v1/rules", { action: "allow", tool: "network", pattern: "*", scope: "team" });
});
beforeEach(() => {
  // Set in a running process, as the home's .env does.
  vi.stubEnv("NODE_EXTRA_CA_CERTS", homePath("company.pem"))
    .stubEnv("HTTPS_PROXY", proxy.url)
    .stubEnv("HTTP_PROXY", proxy.url);
  proxy.seen.length = 0;
  resolved.addresses = [];
});
afterAll(() => {
  vi.restoreAllMocks();
  syncBuiltinESMExports();
  setGlobalDispatcher(nodesOwn);
  proxy.close();
});

/** The address of a loopback server as only the proxy can reach it, for https behind the company's certificate. */
async function outside(scheme, address, tls = certificate) {
  const url = new URL(address);
  const port = Number(url.port);
  if (scheme === "https") {
    const front = createServer(tls, (socket) => pipeline(socket, connect(port, "127.0.0.1"), socket, () => {}));
    await once(front.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void front.close());
    url.port = front.address().port;
  }
  return `${scheme}://${OUTSIDE}:${url.port}${url.pathname.replace(/\/$/, "")}`;
}

async function serve(scheme, answer = (_, response) => response.end("Hello from outside"), tls?) {
  const server = await startRecordingServer(answer);
  onTestFinished(server.close);
  return { ...server, url: await outside(scheme, server.url, tls) };
}

async function add(path, body) {
  const added = await app.admin.post(path, body);
  onTestFinished(() => app.admin.call("DELETE", `${path}/${added.id}`));
  return added;
}

async function outputOf(turn, session = {}) {
  app.model.script(turn, "Done.");
  const run = await app.member.ask("Go", { session: { mode: "auto", ...session } });
  expect((await run.end()).type).toBe("run.completed");
  return run.all("tool.completed")[0].output;
}

describe.each(["https", "http"])("%s through the company's proxy", (scheme) => {
  test("the model", async () => {
    const base_url = await outside(scheme, app.model.url);
    await add("/v1/providers", { name: "Far", base_url, models: [{ name: "far" }] });
    expect(await outputOf(shell("echo ran"), { model: "far" })).toContain("ran");
    expect(proxy.seen[0]).toContain(new URL(base_url).host);
  });

  test("a command, which never sees the proxy's login, and webfetch", async () => {
    const { url, seen } = await serve(scheme);
    const printed = await outputOf(shell(`curl -sS ${url}/page; env`));
    expect(printed).toContain("Hello from outside");
    expect(printed).not.toContain("p%40ss");
    expect(await outputOf(callTool("webfetch", { url: `${url}/page?q=1` }))).toBe("Hello from outside");
    expect(seen.map(({ url, headers }) => [url, headers["proxy-authorization"]])).toEqual([
      ["/page", undefined],
      ["/page?q=1", undefined],
    ]);
  });

  test("a connection", async () => {
    const { url, seen } = await serve(scheme);
    const { id } = await add("/v1/connections", { name: "api", kind: "http", url, headers: { "X-Key": "a long key" } });
    expect(await app.admin.post(`/v1/connections/${id}/test`, {})).toMatchObject({ ok: true });
    expect(await outputOf(shell(`curl -sS ${url}/things`))).toContain("Hello from outside");
    expect(seen.at(-1)).toMatchObject({ url: "/things", headers: { "x-key": "a long key" } });
  });

  test("a webhook, an MCP server and a sign-on provider", async () => {
    const { url, seen } = await serve(scheme, (_, response) =>
      response.end(JSON.stringify({ issuer: url, authorization_endpoint: url, token_endpoint: url, jwks_uri: url })),
    );
    const hook = await add("/v1/webhooks", { name: "Far", url: `${url}/hook`, events: ["rule.denied"] });
    await app.admin.post(`/v1/webhooks/${hook.id}/test`, {});
    await app.admin.call("PUT", "/v1/sso", {
      issuer: url,
      client_id: "id",
      client_secret: "secret",
      allowed_domains: [],
    });
    await app.admin.delete("/v1/sso");
    expect(seen.map((request) => request.url)).toEqual(["/hook", "/.well-known/openid-configuration"]);

    const connection = { transport: "http", url: await outside(scheme, (await serveReference("key")).connection.url) };
    const server = await add("/v1/mcp/servers", { name: "far", connection, secrets: { Authorization: "key" } });
    expect(server.problem).toBeNull();
  });

  test("a clone", async () => {
    const { path } = makeRepository({ "README.md": "Cloned from outside.\n" });
    const { url } = await serve(scheme, gitBackend(dirname(path), undefined));
    const { id } = await add("/v1/workspaces", { name: `far ${scheme}`, git_url: `${url}/${basename(path)}` });
    expect(await outputOf(callTool("read", { file_path: "README.md" }), { workspace_id: id })).toContain("Cloned from");
  });
});

test("a local MCP server is told of the proxy and the authority", async () => {
  await add("/v1/mcp/servers", { name: "ref", connection: REFERENCE });
  await add("/v1/rules", { action: "allow", tool: "mcp__ref__*", pattern: "*", scope: "team" });
  const output = await outputOf(callTool("mcp__ref__get-env", {}));
  expect(JSON.parse(output)).toMatchObject({
    HTTPS_PROXY: expect.any(String),
    NODE_EXTRA_CA_CERTS: homePath("company.pem"),
  });
  expect(output).not.toContain("p%40ss");
});

test("a name that resolves to a private address, even among others, is not handed to the proxy", async () => {
  const { url } = await serve("https");
  resolved.addresses = ["8.8.8.8", "127.0.0.1"];
  expect(await outputOf(callTool("webfetch", { url }))).toContain("loopback, private or link-local");
  expect(proxy.seen).toEqual([]);
});

test("a stranger's certificate, a wrong login and a refused host are each named", async () => {
  const { url } = await serve("https", undefined, await selfSigned("Stranger", OUTSIDE));
  expect(await outputOf(callTool("webfetch", { url }))).toContain("self-signed certificate");
  expect(await outputOf(callTool("webfetch", { url: "https://other.test" }))).toContain(
    "did not connect to other.test:443 (403)",
  );
  vi.stubEnv("HTTPS_PROXY", proxy.url.replace("word", "wrong"));
  expect(await outputOf(callTool("webfetch", { url }))).toContain("did not accept its login");
  await expect(fetch(url)).rejects.toMatchObject({ cause: { code: "PROXY_ANSWERED_407" } });
});
