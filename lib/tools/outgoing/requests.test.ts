import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { sessionPath } from "@/lib/base/config";
import { selfSigned } from "@/lib/connections/testing/servers";
import { useConnections } from "@/lib/connections/testing/use-connections";
import { callTool, shell, useApp } from "@/lib/services/testing/app";
import { scratchFolder } from "@/lib/tools/testing/scratch-folder";

const app = useApp();
const { connect, teamRule, holdFor, start } = useConnections(app);

const TOKEN = "a-token-that-stays-outside";
const headers = { Authorization: `Bearer ${TOKEN}`, Accept: "application/json" };
const ok = ({ method, url }, response) => response.end(`${method} ${url} done\n`);
const curl = (url, more = "") => `curl -sS -w ' [%{http_code}]\\n' ${more} '${url}'`;
const post = (url, body = "a=1") => curl(url, `-d '${body}'`);
const status = async (run) => (await app.member.get(`/v1/runs/${run.id}`)).status;
const parked = (run) => expect.poll(() => status(run)).toBe("waiting");

describe("a read", () => {
  test.each(["127.0.0.1", "localhost"])(
    "passes from curl, Node and Python over TLS to %s, with the credential",
    async (host) => {
      const api = await connect(ok, { headers, host, variables: ["API_TOKEN"] });
      const run = await start(
        [
          curl(`${api.url}/curl`, '-H "X-Key: $API_TOKEN" -u "me:$API_TOKEN"'),
          `node -e 'fetch("${api.url}/fetch").then((r) => r.text()).then(console.log)'`,
          `node -e 'require("https").get("${api.url}/https", (r) => r.pipe(process.stdout))'`,
          `python3 -c 'import urllib.request as u; print(u.urlopen("${api.url}/python").read().decode())'`,
          "env",
        ].join("\n"),
      );
      const printed = await run.printed();
      for (const client of ["curl", "fetch", "https", "python"]) expect(printed).toContain(`GET /${client} done`);
      expect(printed).toContain("API_TOKEN=holdpoint");
      expect(printed).not.toContain(TOKEN);
      expect(api.seen.map((one) => one.headers.authorization)).toEqual(Array(4).fill(`Bearer ${TOKEN}`));
      expect(api.seen[0].headers).not.toHaveProperty("x-key");
      expect(run.all("approval.required")).toEqual([]);
    },
  );

  test.runIf(spawnSync("wget", ["--version"]).status === 0)("passes from wget", async () => {
    const api = await connect(ok);
    expect(await (await start(`wget -qO- ${api.url}/wget`)).printed()).toContain("GET /wget done");
  });

  test.each([{}, { tls: null }])("whose address is not valid HTTP is told why (%j)", async (options) => {
    const api = await connect(ok, options);
    const printed = await (await start(`curl -s '${api.url}/find?q=Müller'`)).printed();
    expect([printed, api.seen]).toEqual([expect.stringMatching(/was not sent.*Percent-encode/), []]);
  });

  test.runIf(spawnSync("javac", ["-version"]).status === 0)("passes from Java", async () => {
    const api = await connect(ok);
    const program = `import java.net.*; class A { public static void main(String[] a) throws Exception {
      new URL("${api.url}/java").openStream().transferTo(System.out); } }`;
    const run = await start(`cat >A.java <<'E'\n${program}\nE\njava A.java`);
    expect(await run.printed()).toContain("GET /java done");
  });

  test("has an echo of the credential masked, in headers and in compressed or split bodies", async () => {
    const api = await connect(
      ({ url, headers: { authorization } }, response) => {
        response.setHeader("x-echo", authorization).setHeader("content-type", "application/json");
        if (url === "/zip") return response.setHeader("content-encoding", "gzip").end(gzipSync(authorization));
        if (url === "/whole") return response.end(authorization);
        response.write(authorization.slice(0, 15), () => response.end(authorization.slice(15)));
      },
      { headers },
    );
    const run = await start(`curl -sSi --compressed ${api.url}/{zip,whole,split}`);
    const printed = await run.printed();
    expect(printed.match(/Bearer \[masked\]/g)).toHaveLength(6);
    expect(printed).toContain("content-type: application/json");
  });

  test("is denied by a rule, however its path is spelled, and is sent as it was judged", async () => {
    const api = await connect(ok, { tls: null, prefix: "/v1" });
    await teamRule("deny request GET api/admin/*");
    const paths = ["/x/../admin/a", "//admin/a", "/%61dmin/a", "/x/..%2fadmin/a", "/../outside", "/x/.././%6fpen"];
    const run = await start(paths.map((path) => curl(api.url + path, "--path-as-is")).join("\n"));
    expect((await run.printed()).match(/\[\d+\]/g)).toEqual(["[403]", "[403]", "[403]", "[400]", "[403]", "[200]"]);
    expect(api.seen.map(({ url }) => url)).toEqual(["/v1/open"]);
  });

  test("is refused for another Host, or from a server with an unknown certificate", async () => {
    const api = await connect(ok, { headers });
    const stranger = await connect(ok, { name: "stranger", headers, tls: await selfSigned("A stranger") });
    const run = await start(`${curl(api.url, "-H 'Host: other.test'")}\n${curl(stranger.url)}`);
    expect(await run.printed()).toMatch(/names another host.*\[403\].*self.signed certificate.*\[502\]/s);
    expect([...api.seen, ...stranger.seen]).toEqual([]);
  });

  test("that fails has its cause in the result, though the script prints none", async () => {
    const answers = {
      reset: (_, response) => response.socket.resetAndDestroy(),
      cut: (_, response) => response.write("half", () => response.socket.destroy()),
      broken: (_, response) => response.writeHead(503).end(),
      stale: (_, response) => response.writeHead(401).end(),
      silent: () => {},
    };
    const urls = [];
    for (const [name, answer] of Object.entries(answers)) urls.push((await connect(answer, { name, tls: null })).url);
    const run = await start(`curl -fs ${urls.slice(0, -1).join(" ")} >/dev/null; curl -s -m 1 ${urls.at(-1)}`);
    expect((await run.printed()).split("\n")).toEqual([
      "[A read through the connection reset failed: the server closed the connection.]",
      "[A read through the connection cut failed: the server closed the connection.]",
      "[A read through the connection broken failed: the server answered 503.]",
      expect.stringMatching(/stale failed.*credential may need replacing/),
      "[The connection silent gave no answer in time.]",
      "[Exit code 28]",
    ]);
  });

  test.each([
    ["a deny rule", () => teamRule("deny request GET api/*")],
    ["a change of members", ({ id }) => app.admin.patch(`/v1/connections/${id}`, { members: [] })],
    ["a removal", ({ id }) => app.admin.call("DELETE", `/v1/connections/${id}`)],
  ])("is refused from the very next request after %s", async (_, change) => {
    const api = await connect((_, response) => change(api).then(() => response.end()));
    const run = await start(`curl -s -w '[%{http_code}]' ${api.url}/{a,b}`);
    expect((await run.printed()).match(/\[\d+\]/g)).toEqual(["[200]", "[403]"]);
  });

  test("leaves the sandbox's own servers reachable on loopback", async () => {
    await connect(ok);
    const serve = `node -e 'require("http").createServer((q, r) => r.end("mine")).listen(8123, "127.0.0.1")' &`;
    const run = await start(
      `${serve}\nuntil curl -fs http://127.0.0.1:8123; do sleep 0.05; done; curl -ps http://127.0.0.1:8123`,
    );
    expect(await run.printed()).toContain("minemine");
  });
});

describe("who may use a connection", () => {
  test("the model is told of its owner's connections alone, and of no credential", async () => {
    const api = await connect(ok, { headers, description: "Invoices and refunds" });
    const closed = await connect(ok, { name: "payroll", members: [] });
    await connect(ok, { name: "cache", kind: "tcp", url: "tcp://127.0.0.1:9", variables: { CACHE_PASSWORD: TOKEN } });
    const told = await (await start([])).told();
    expect(told).toContain("- cache (tcp, tcp://127.0.0.1:9, with CACHE_HOST CACHE_PORT CACHE_PASSWORD)");
    expect(told).toContain(`- api (http, ${api.url}): Invoices and refunds`);
    for (const hidden of [TOKEN, "payroll", closed.url]) expect(told).not.toContain(hidden);
  });

  test("a network rule opens no blind way to it, by any name or tool", async () => {
    const api = await connect(ok, { tls: null, members: [] });
    await teamRule("allow network 127.0.0.1");
    await teamRule("allow network localhost");
    const alias = api.url.replace("127.0.0.1", "localhost");
    const commands = [post(api.url), post(alias), curl(api.url, "-p")].join("\n");
    const run = await start([shell(commands), callTool("webfetch", { url: api.url })]);
    expect(await run.printed()).toContain("not open to this session's owner");
    expect(api.seen).toEqual([]);
  });

  test("a personal one acts as each person, and tells those without a credential what to do", async () => {
    const api = await connect(ok, { personal: true });
    const other = await app.person("member");
    await other.call("PUT", `/v1/connections/${api.id}/credential`, { headers: { "x-key": "the-other's-key" } });
    await (await start(curl(api.url), { person: other })).end();
    expect(await (await start(`curl -s -o /dev/null ${api.url}`)).printed()).toContain("on their account page");
    expect(api.seen.map((one) => one.headers["x-key"])).toEqual(["the-other's-key"]);
  });
});

describe("a write", () => {
  test("waits for a person while its command's timeout stands still, and then the script goes on", async () => {
    const api = await connect(ok, { headers });
    const command = `(sleep 1.5; echo outlived) & ${post(`${api.url}/pay`, '{"n":1}')}; echo next`;
    const run = await start([callTool("shell", { command, timeout: 1 })]);
    const asked = await run.next("approval.required");
    expect(asked).toMatchObject({ tool: "request", sent_by: { command } });
    expect(asked.arguments).toEqual({ connection: "api", method: "POST", url: `${api.url}/pay`, body: '{"n":1}' });
    await run.next("tool.progress");
    expect(api.seen).toEqual([]);
    const edit = { decision: "once", arguments: { ...asked.arguments, body: "" } };
    expect((await app.member.call("POST", await run.approvalPath(), edit)).status).toBe(422);
    await run.decide("once");
    expect(await run.printed()).toBe("outlived\nPOST /pay done\n [200]\nnext\n[Exit code 0]");
    expect(api.seen).toMatchObject([{ body: Buffer.from('{"n":1}'), headers: { authorization: `Bearer ${TOKEN}` } }]);
    await expect.poll(() => readdirSync(sessionPath(run.sessionId, "requests"))).toEqual([]);
  });

  test("gets a 403 when denied, as does its retry, and the model reads the comment", async () => {
    const api = await connect(ok);
    const run = await start(`${post(api.url)}; ${post(api.url)}`);
    await run.decide("deny", { comment: "Not on Fridays" });
    expect((await run.printed()).match(/Denied by Member.*\n \[403\]/g)).toHaveLength(2);
    expect(await run.told()).toMatch(
      /Request POST https:[^ ]+: Denied by Member. It was not sent. Their comment: Not on Fridays/,
    );
    expect(api.seen).toEqual([]);
  });

  test("outlives its hold, its command and its worker, and is then sent once by Holdpoint", async () => {
    const api = await connect(ok);
    await holdFor(0);
    const body = "x".repeat(300_000);
    const run = await start(
      `head -c 300000 /dev/zero | tr '\\0' x >body; for try in 1 2 3; do ${curl(api.url, "-T body")}; done`,
    );
    await parked(run);
    expect(run.results("shell")[0].output.match(/was not sent.*\n \[503\]/g)).toHaveLength(3);
    expect(run.all("approval.required")).toMatchObject([{ arguments: { body_bytes: 300_000 } }]);
    await app.stopWorker();
    await run.decide("once");
    await app.startWorker();
    expect(await run.told()).toContain("Holdpoint has now sent it. The server answered 200 OK.\\nPUT /body done");
    expect(api.seen.map((one) => one.body.toString())).toEqual([body]);
  });

  test("keeps its approval when the worker goes away during the hold", async () => {
    const api = await connect(ok);
    const run = await start(`${post(api.url)}; sleep 600`);
    await run.next("approval.required");
    await app.stopWorker();
    await app.startWorker();
    await parked(run);
    await run.decide("once");
    await run.end();
    expect([api.seen.length, run.all("approval.required").length]).toEqual([1, 1]);
  });

  test("gives a retry the answer that its first try left before", async () => {
    const api = await connect(ok);
    const sent = `until curl -s ${api.url}/count | grep -q yes; do sleep 0.05; done`;
    api.server.prependListener(
      "request",
      ({ url }, response) => url === "/count" && response.write(api.writes().length ? "yes" : "no"),
    );
    const run = await start(`curl -s -m 0.5 -d a=1 ${api.url}/pay; echo left; ${sent}; ${post(`${api.url}/pay`)}`);
    await run.next("tool.progress");
    await run.decide("once");
    expect(await run.printed()).toContain("POST /pay done\n [200]");
    expect([api.writes().length, run.all("approval.required").length]).toEqual([1, 1]);
  });

  test("is held from Node and from Python too", async () => {
    const api = await connect(ok);
    const run = await start(
      `node -e 'fetch("${api.url}/node", { method: "PUT", body: "é" }).then((r) => r.text()).then(console.log)'
      python3 -c 'import urllib.request as u; u.urlopen("${api.url}/python", b"a=1")'`,
    );
    await run.decide("once");
    await run.decide("deny", {}, 1);
    expect(await run.printed()).toMatch(/PUT \/node done.*HTTP Error 403/s);
    expect(api.seen.map(({ body }) => body.toString())).toEqual(["é"]);
  });

  test.each([
    ["once", "deny"],
    ["deny", "once"],
  ])("of a staged command is decided (%s) apart from its changes (%s)", async (request, changes) => {
    const api = await connect(ok);
    await holdFor(0);
    const path = scratchFolder();
    writeFileSync(join(path, "notes.txt"), "Mine\n");
    const { id } = await app.admin.post("/v1/workspaces", { name: `Notes ${request}`, path });
    const run = await start(`${post(api.url)}; rm notes.txt`, { session: { mode: "guarded", workspace_id: id } });
    await run.decide(changes, {}, 1);
    await run.decide(request);
    await run.end();
    expect([api.seen.length === 1, readdirSync(path).length === 0]).toEqual([request === "once", changes === "once"]);
  });

  test("is cancelled by Stop", async () => {
    const api = await connect(ok);
    const run = await start(post(api.url));
    const path = await run.approvalPath();
    await run.stop();
    expect((await run.end()).type).toBe("run.stopped");
    expect(run.results("request")).toMatchObject([{ status: "cancelled" }]);
    expect((await app.member.call("POST", path, { decision: "once" })).status).toBe(409);
    expect(api.seen).toEqual([]);
  });

  test("that a rule allows goes each time it is made, and is audited", async () => {
    const api = await connect(ok);
    await teamRule("allow request POST api/count");
    const run = await start(
      `for i in 1 2 3 4; do ${post(`${api.url}/count`)} & done; wait; ${post(`${api.url}/count`)}`,
    );
    expect(await run.told()).not.toContain("Request POST");
    expect(api.seen).toHaveLength(5);
    const { entries } = await app.admin.get(`/v1/audit?session_id=${run.sessionId}&action=call.judged`);
    expect(entries.filter(({ tool }) => tool === "request")).toHaveLength(5);
  });

  test("is released by a remembered decision, and denied by a rule added while it waits", async () => {
    const api = await connect(ok);
    const run = await start([post(`${api.url}/a`), post(`${api.url}/a`, "b=2"), post(`${api.url}/b`)].join("\n"));
    await run.decide("session");
    await run.next("approval.required", 1);
    await teamRule("deny request POST api/b");
    expect((await run.printed()).match(/\[\d+\]/g)).toEqual(["[200]", "[200]", "[403]"]);
  });

  test("needs the connection's reviewer", async () => {
    const api = await connect(ok, { reviewers: 1 });
    const run = await start(post(api.url));
    const path = await run.approvalPath();
    expect((await app.member.call("POST", path, { decision: "once" })).status).toBe(403);
    await app.admin.post(path, { decision: "once" });
    expect(await run.printed()).toContain("[200]");
  });

  test("is not sent once its connection leads elsewhere", async () => {
    const api = await connect(ok, { headers });
    await holdFor(0);
    const run = await start(post(`${api.url}/pay`));
    await parked(run);
    await app.admin.patch(`/v1/connections/${api.id}`, { url: `${api.url}/v2` });
    await run.decide("once");
    expect(await run.told()).toContain("It was not sent. The connection api has been removed, changed");
    expect(api.seen).toEqual([]);
  });

  test("whose server hangs up has an unknown outcome, and no retry is sent", async () => {
    const api = await connect((_, response) => response.socket.resetAndDestroy(), { tls: null });
    await teamRule("allow request POST api/*");
    const run = await start(`${post(api.url)}; ${post(api.url)}`);
    expect((await run.printed()).match(/outcome is unknown.*\n \[502\]/g)).toHaveLength(2);
    expect(run.results("request")).toMatchObject([{ status: "error", details: { outcome_unknown: true } }]);
    expect(api.seen).toHaveLength(1);
  });

  test("that has left when Stop comes has an unknown outcome", async () => {
    const api = await connect(() => {});
    await teamRule("allow request POST api/*");
    const run = await start(post(api.url));
    await expect.poll(() => api.seen).toHaveLength(1);
    await run.stop();
    await run.end();
    expect(run.results("request")).toMatchObject([{ output: expect.stringContaining("outcome is unknown") }]);
  });

  test("fails with the cause when its server is down or answers with an error", async () => {
    const api = await connect((_, response) => response.writeHead(422).end("no such plan"));
    const down = await connect(ok, { name: "down" });
    down.close();
    await teamRule("allow request *");
    const run = await start(`${post(api.url)}; ${post(down.url)}`);
    expect(await run.printed()).toMatch(/no such plan \[422\].*was not sent.*ECONNREFUSED/s);
    expect(run.results("request").map((result) => result.status)).toEqual(["error", "error"]);
  });

  test("that a gateway gave up on may have been done, and the model is told so", async () => {
    const api = await connect((_, response) => response.writeHead(504).end());
    await teamRule("allow request *");
    const run = await start(post(api.url));
    expect(await run.told()).toContain("504 Gateway Timeout. The system behind it may still have done the work");
  });

  test("is anything that overrides its method, and no GraphQL query", async () => {
    const api = await connect(ok);
    const commands = [
      curl(`${api.url}/a`, "-H 'X-HTTP-Method-Override: DELETE'"),
      curl(`${api.url}/a?_method=delete`),
      post(`${api.url}/graphql`, '{"query":"mutation { a }"}'),
      post(`${api.url}/graphql`, '{"query":"{ a }"}'),
    ];
    const run = await start(commands.join("\n"), { interactive: false });
    expect((await run.printed()).match(/\[\d+\]/g)).toEqual(["[403]", "[403]", "[403]", "[200]"]);
    expect(api.seen).toMatchObject([{ headers: { "content-type": "application/json" } }]);
  });

  test("that upgrades carries bytes both ways once approved", async () => {
    const api = await connect(ok);
    api.server.on("upgrade", (_, socket) => {
      socket.write("HTTP/1.1 101 Switching Protocols\r\nUpgrade: echo\r\nConnection: Upgrade\r\n\r\n");
      socket.on("error", () => {}).pipe(socket);
    });
    const client = `require("https").get("${api.url}", { headers: { upgrade: "echo", connection: "Upgrade" } })
      .on("upgrade", (_, socket) => socket.on("data", (data) => { console.log("got " + data); process.exit(); }).write("ping"))`;
    const run = await start(`node -e '${client}'`);
    expect((await run.next("approval.required")).arguments.upgrade).toBe("echo");
    await run.decide("once");
    expect(await run.printed()).toContain("got ping");
  });

  test("is refused when too large, or when too many wait already", async () => {
    const api = await connect(ok);
    await holdFor(0);
    const large = curl(api.url, "-X PUT -H 'Content-Length: 300000000'");
    const run = await start(`${large}; curl -s -o /dev/null -w '%{http_code} ' -d a '${api.url}/[1-21]'`);
    await parked(run);
    expect(run.results("shell")[0].output).toMatch(/at most 256 MiB.\n \[413\]\n(503 ){20}429/);
  });
});

describe("a background command", () => {
  const background = (command) => callTool("shell", { command, run_in_background: true });

  test("asks in the run that is going, and gets its answer while another command runs", async () => {
    const api = await connect(ok);
    const run = await start([
      background(`${post(api.url)} >draft; mv draft answer`),
      shell("until cat answer 2>/dev/null; do sleep 0.05; done"),
    ]);
    await run.decide("once");
    await run.end();
    expect(run.results("shell")[1].output).toContain("POST / done");
    expect(api.seen).toHaveLength(1);
  });

  test("after its run, sends only what a rule allows", async () => {
    const api = await connect(ok);
    await teamRule("allow request POST api/allowed");
    const ready = `until curl -s ${api.url}/go | grep -q yes; do sleep 0.05; done`;
    let isOver = false;
    api.server.prependListener(
      "request",
      ({ url }, response) => url === "/go" && response.write(isOver ? "yes" : "no"),
    );
    const run = await start([
      background(`${ready}; ${post(`${api.url}/other`)}; ${post(`${api.url}/allowed`)}; touch over`),
    ]);
    await run.end();
    isOver = true;
    await expect.poll(() => existsSync(sessionPath(run.sessionId, "workspace", "over"))).toBe(true);
    expect(api.writes().map(({ url }) => url)).toEqual(["/allowed"]);
  });
});
