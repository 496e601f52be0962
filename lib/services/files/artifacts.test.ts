import { createHash } from "node:crypto";
import { existsSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import contentDisposition from "content-disposition";
import { unzipSync } from "fflate";
import { describe, expect, it, onTestFinished } from "vitest";
import { sessionPath } from "@/lib/base/config";
import { scratchWorkspace } from "@/lib/files/testing/scratch";
import { LIMITS } from "@/lib/protocol/common";
import { callTool, useApp } from "@/lib/services/testing/app";

const app = useApp();

const write = (file_path, content) => callTool("write", { file_path, content });
const attach = (file_path, filename?) => callTool("attach_file", { file_path, filename });

async function play(turns, { person = app.member, session = {} } = {}) {
  app.model.script(...turns, "Done.");
  const run = await person.ask("Go", { session: typeof session === "string" ? session : { mode: "auto", ...session } });
  expect((await run.end()).type).toBe("run.completed");
  return { ...run, artifacts: run.all("artifact.created"), outputs: run.all("tool.completed").map((c) => c.output) };
}

const status = async (person, path) => (await person.call("GET", path)).status;

describe("attach_file", () => {
  it("tells the model what a page still lacks, and how to link a name with a space", async () => {
    const page = '<link rel=stylesheet href="css/a.css"><img src="a%20b.svg"><a href="https://example.com">More</a>';
    const { outputs } = await play([
      write("out/index.html", page),
      write("out/a b.svg", "<svg/>"),
      attach("out/a b.svg"),
      attach("out/index.html"),
    ]);
    expect(outputs[2]).toMatch(/artifact\. A Markdown link to it needs angle brackets: \(<out\/a b.svg>\)\.$/);
    expect(outputs[3]).toMatch(
      /artifact\. The page also needs these, which are not attached so far: out\/css\/a.css\.$/,
    );
  });

  it("keeps each version's own bytes", async () => {
    const turns = [write("out/r.csv", "one"), attach("out/r.csv"), write("out/r.csv", "two!"), attach("./out/r.csv")];
    const { artifacts, outputs, sessionId } = await play(turns);
    expect(outputs[1]).toBe("Attached r.csv (3 bytes) as a downloadable artifact.");
    expect(artifacts[0]).toMatchObject({
      path: "out/r.csv",
      filename: "r.csv",
      content_type: "text/csv",
      byte_size: 3,
      sha256: createHash("sha256").update("one").digest("hex"),
      url: `/v1/files/${artifacts[0].id}`,
    });
    expect(await app.member.get(artifacts[0].url)).toBe("one");
    expect(await app.member.get(artifacts[1].url)).toBe("two!");
    expect(await app.member.get("/v1/files?path=/workspace/out/r.csv")).toBe("two!");

    const first = await app.member.get(`/v1/sessions/${sessionId}/artifacts?limit=1`);
    const second = await app.member.get(`/v1/sessions/${sessionId}/artifacts?cursor=${first.next_cursor}`);
    expect([...first.artifacts, ...second.artifacts].map(({ id }) => id)).toEqual(artifacts.map(({ id }) => id));
    expect(second.next_cursor).toBeNull();
  });

  it("gives the model a distinct error for each mistake", async () => {
    const { root, outside } = scratchWorkspace({ "folder/a": "", huge: "" });
    symlinkSync(join(outside, "secret.txt"), join(root, "link"));
    truncateSync(join(root, "huge"), LIMITS.artifactBytes + 1);
    const { id } = await app.admin.post("/v1/workspaces", { name: "Mistakes", path: root });
    const turns = ["", "missing", "folder", "link", "../work-other/secret.txt", "huge"].map((path) => attach(path));
    const { outputs, artifacts } = await play(turns, { session: { workspace_id: id } });
    const reasons = [
      /must not be empty/,
      /does not exist/,
      /not a regular file/,
      /outside/,
      /outside/,
      /limit of 1 GB/,
    ];
    expect(outputs).toEqual(reasons.map((reason) => expect.stringMatching(reason)));
    expect(artifacts).toEqual([]);
  });
});

describe("a download", () => {
  it("saves under any name, even when empty", async () => {
    const name = '報告 Q3 "final".txt';
    const { artifacts } = await play([write("a", ""), attach("a", name)]);
    const response = await app.member.raw("GET", artifacts[0].url);
    const disposition = contentDisposition.parse(response.headers.get("content-disposition"));
    expect(disposition).toEqual({ type: "attachment", parameters: { filename: name } });
    expect(await response.text()).toBe("");
  });

  it("honours ranges and entity tags", async () => {
    const { artifacts } = await play([write("a.txt", "0123456789"), attach("a.txt")]);
    const etag = `"${artifacts[0].sha256}"`;
    const get = async (headers) => {
      const response = await app.member.raw("GET", artifacts[0].url, undefined, headers);
      return [response.status, response.headers.get("content-range"), await response.text()];
    };
    expect(await get({ range: "bytes=2-4", "if-range": etag })).toEqual([206, "bytes 2-4/10", "234"]);
    expect(await get({ range: "bytes=8-99" })).toEqual([206, "bytes 8-9/10", "89"]);
    expect(await get({ range: "bytes=-3" })).toEqual([206, "bytes 7-9/10", "789"]);
    expect(await get({ range: "bytes=10-" })).toEqual([416, "bytes */10", expect.stringContaining("outside the file")]);
    expect(await get({ range: "bytes=2-4", "if-range": '"older"' })).toEqual([200, null, "0123456789"]);
    expect(await get({ range: "bytes=0-1,4-5" })).toEqual([200, null, "0123456789"]);
    expect(await get({ "if-none-match": `"other", W/${etag}` })).toEqual([304, null, ""]);
    expect((await app.member.raw("HEAD", artifacts[0].url)).headers.get("content-length")).toBe("10");
  });

  it("never gives HTML or SVG the app's origin", async () => {
    const { artifacts } = await play([write("a", "<script></script>"), attach("a", "a.html"), attach("a", "a.svg")]);
    for (const url of artifacts.flatMap(({ url }) => [url, `${url}?inline=true`])) {
      const { headers } = await app.member.raw("HEAD", url);
      expect(headers.get("content-security-policy")).toMatch(/^sandbox; default-src 'none'/);
      expect(headers.get("x-content-type-options")).toBe("nosniff");
    }
  });
});

describe("Download all", () => {
  async function unzipped(sessionId, person = app.member) {
    const response = await person.raw("GET", `/v1/sessions/${sessionId}/artifacts/zip`);
    const files = Object.entries(unzipSync(new Uint8Array(await response.arrayBuffer())));
    return files.map(([name, bytes]) => `${name}=${Buffer.from(bytes)}`);
  }
  const made = (path, content, filename?) => [write(path, content), attach(path, filename)];

  it("holds the newest versions in their folders, under distinct names", async () => {
    const { sessionId } = await play([
      ...made("a/r.txt", "old"),
      ...made("a/r.txt", "new"),
      ...made("plain", "file", "B"),
      ...made("b/r.txt", "b"),
      attach("b/r.txt", "報告"),
      ...made("b/other.txt", "other", "R.txt"),
      ...made("..\\up/r.txt", "up"),
      ...made("/tmp/out/r.txt", "temp"),
    ]);
    expect(await unzipped(sessionId)).toEqual([
      "a/r.txt=new",
      "B-2=file",
      "b/r.txt=b",
      "b/報告.txt=b",
      "b/R-2.txt=other",
      "..-up/r.txt=up",
      "tmp/out/r.txt=temp",
    ]);
  });

  it.each([
    ["undo", {}],
    ["retry", { input: "Something else" }],
  ])("has nothing of a turn after %s, and nor has any list or colleague", async (action, body) => {
    const { sessionId, artifacts: kept } = await play(made("kept.txt", "first"));
    const session = `/v1/sessions/${sessionId}`;
    const { artifacts: undone } = await play([...made("kept.txt", "second"), ...made("pay.txt", "private")], {
      session: sessionId,
    });
    app.model.script("Done.");
    const { run_id } = await app.member.post(`${session}/${action}`, body);
    if (run_id) await (await app.member.follow(run_id, sessionId)).end();
    await app.member.patch(session, { shared: true });

    for (const person of [app.member, app.admin]) {
      expect(await unzipped(sessionId, person)).toEqual(["kept.txt=first"]);
      expect((await person.get(`${session}/artifacts`)).artifacts.map(({ id }) => id)).toEqual([kept[0].id]);
    }
    expect(await app.member.get("/v1/files?path=kept.txt")).toBe("first");
    expect([await status(app.member, undone[1].url), await status(app.admin, undone[1].url)]).toEqual([200, 404]);
  });

  it("names what a rule keeps out of it", async () => {
    const { sessionId } = await play([...made("a.txt", "a"), ...made("pay.csv", "private")]);
    const rule = { action: "ask", tool: "read", pattern: "pay.csv", scope: "team", reviewers: 1 };
    const { id } = await app.admin.post("/v1/rules", rule);
    onTestFinished(() => app.admin.delete(`/v1/rules/${id}`));
    expect(await unzipped(sessionId)).toEqual([
      "a.txt=a",
      expect.stringMatching(/^About this download.txt=pay.csv is left out. .*needs a reviewer/),
    ]);
  });
});

describe("who may download", () => {
  it("is the owner, then the team while it is shared, and nobody once it is deleted", async () => {
    const { artifacts, sessionId } = await play([write("mine.txt", "x"), attach("mine.txt")]);
    const session = `/v1/sessions/${sessionId}`;
    const inWorkspace = `/v1/files?session_id=${sessionId}&path=mine.txt`;
    const paths = [
      artifacts[0].url,
      inWorkspace,
      `${session}/artifacts`,
      `${session}/artifacts/zip`,
      `${session}/files`,
    ];
    const statuses = (person) => Promise.all(paths.map((path) => status(person, path)));

    expect(await statuses(app.admin)).toEqual([404, 404, 404, 404, 404]);
    await app.member.patch(session, { shared: true });
    expect(await statuses(app.admin)).toEqual([200, 200, 200, 200, 200]);
    expect(await status(app.admin, "/v1/files?path=mine.txt")).toBe(404);
    await app.member.delete(session);
    expect(await statuses(app.member)).toEqual([404, 404, 404, 404, 404]);
    expect(existsSync(sessionPath(sessionId))).toBe(false);
  });

  it("does not include a workspace's other files, for someone who is not its member", async () => {
    const { root } = scratchWorkspace({ "a.txt": "a" });
    const { id } = await app.admin.post("/v1/workspaces", { name: "Closed", path: root, members: [app.member.id] });
    const { artifacts, sessionId } = await play([attach("a.txt")], { session: { workspace_id: id } });
    await app.member.patch(`/v1/sessions/${sessionId}`, { shared: true });
    const colleague = await app.person("member");
    expect(await status(colleague, artifacts[0].url)).toBe(200);
    expect(await status(colleague, `/v1/files?session_id=${sessionId}&path=a.txt`)).toBe(404);

    await app.admin.delete(`/v1/workspaces/${id}`);
    expect(await app.member.get(artifacts[0].url)).toBe("a");
  });

  it("is nobody, once a read rule denies the file", async () => {
    const person = await app.person("member");
    const turns = [write("keys/a.pem", "key"), attach("keys/a.pem", "notes.txt"), write("keys/b.txt", "b")];
    const { artifacts, sessionId } = await play(turns, { person });
    symlinkSync("keys/a.pem", sessionPath(sessionId, "workspace", "link"));
    await person.post("/v1/rules", { action: "deny", tool: "read", pattern: "*.pem" });

    const inWorkspace = `/v1/files?session_id=${sessionId}&path=`;
    for (const path of [
      artifacts[0].url,
      "/v1/files?path=keys/a.pem",
      `${inWorkspace}keys/a.pem`,
      `${inWorkspace}link`,
    ]) {
      expect(await status(person, path), path).toBe(403);
    }
    expect(await status(person, `/v1/sessions/${sessionId}/artifacts/zip`)).toBe(404);
    const { entries } = await person.get(`/v1/sessions/${sessionId}/files?path=keys`);
    expect(entries).toMatchObject([{ path: "keys/b.txt", kind: "file", size: 1 }]);
  });
});

it("answers 422 for no path or one that leaves the workspace, and 404 for a missing file", async () => {
  const { sessionId } = await play([write("folder/a", "a")]);
  symlinkSync(scratchWorkspace().outside, sessionPath(sessionId, "workspace", "out"));
  const inWorkspace = `/v1/files?session_id=${sessionId}&path=`;
  const invalid = ["", "../x", "/etc/hostname", "a%00b"].flatMap((path) => [
    `/v1/files?path=${path}`,
    inWorkspace + path,
  ]);
  for (const path of ["/v1/files", ...invalid, `${inWorkspace}out/secret.txt`, `${inWorkspace}folder`]) {
    expect(await status(app.member, path), path).toBe(422);
  }
  for (const path of [`${inWorkspace}missing`, "/v1/files?path=folder/a", "/v1/files?path=a&session_id=nonsense"]) {
    expect(await status(app.member, path), path).toBe(404);
  }
});
