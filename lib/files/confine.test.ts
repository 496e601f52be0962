import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readdirSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { readAgentsFile } from "@/lib/agent/prompt/agents-file";
import { homePath, setVariables } from "@/lib/base/config";
import { planFile } from "@/lib/changes/planned";
import { contextWith } from "@/lib/policy/testing/judging";
import { landAndKeep } from "@/lib/undo/landing";
import { locate } from "./confine";
import { scratchWorkspace } from "./testing/scratch";
import { walk } from "./walk";
import type { Workspace } from "./workspace";
import { openFile, readStart, withFile } from "./workspace-files";

const realRelativePath = async (workspace, path) => (await locate(workspace, path)).real;

async function read(workspace: Workspace, path: string): Promise<string> {
  const real = await realRelativePath(workspace, path);
  return String(await withFile(openFile(workspace, real), (opened) => readStart(opened, 100)));
}

const write = async (workspace, path) =>
  landAndKeep(await planFile(randomUUID(), workspace, path, [Buffer.from("x")]), workspace, false);

describe("resolving a path", () => {
  it("takes relative paths and both absolute names", async () => {
    const workspace = scratchWorkspace({ "a/b.txt": "b" });
    for (const path of ["a/b.txt", "./a//b.txt", "x/../a/b.txt", "/workspace/a/b.txt", `${workspace.root}/a/b.txt`]) {
      expect(await realRelativePath(workspace, path)).toBe("a/b.txt");
    }
    expect(await realRelativePath(workspace, "/workspace")).toBe("");
    expect(await realRelativePath(workspace, "..dots")).toBe("..dots");
  });

  it("follows links that stay inside, as a sandboxed command would have written them", async () => {
    const workspace = scratchWorkspace({ "a/b.txt": "b" });
    symlinkSync("/workspace/a", join(workspace.root, "absolute"));
    symlinkSync("../absolute/new.txt", join(workspace.root, "a/dangling"));
    expect(await realRelativePath(workspace, "absolute/b.txt")).toBe("a/b.txt");
    expect(await realRelativePath(workspace, "a/dangling")).toBe("a/new.txt");
  });

  it("refuses every way out", async () => {
    const workspace = scratchWorkspace();
    const { root, outside } = workspace;
    symlinkSync(outside, join(root, "folder"));
    symlinkSync("../work-other/secret.txt", join(root, "file"));
    symlinkSync("/workspace/../work-other/missing", join(root, "dangling"));
    const paths = ["..", "../work-other/secret.txt", `${outside}/secret.txt`, "/workspace-other/x", "/workspace/../x"];
    for (const path of [...paths, "folder/secret.txt", "folder/new/file", "file", "dangling"]) {
      await expect(realRelativePath(workspace, path)).rejects.toThrow(`${path} is outside the workspace.`);
    }
  });

  it("names a loop of links and a NUL", async () => {
    const workspace = scratchWorkspace();
    symlinkSync("loop", join(workspace.root, "loop"));
    await expect(realRelativePath(workspace, "loop")).rejects.toThrow("loop of symbolic links");
    await expect(realRelativePath(workspace, "a\0b")).rejects.toThrow("NUL");
  });
});

describe("using a path", () => {
  it("fails if a folder or the file became a link after it was resolved", async () => {
    const workspace = scratchWorkspace({ "a/secret.txt": "inside" });
    const { root, outside } = workspace;
    const real = await realRelativePath(workspace, "a/secret.txt");
    renameSync(join(root, "a"), join(root, "moved"));
    symlinkSync(outside, join(root, "a"));
    symlinkSync(join(outside, "secret.txt"), join(root, "late.txt"));

    await expect(openFile(workspace, real)).rejects.toThrow("a/secret.txt");
    await expect(openFile(workspace, "late.txt")).rejects.toThrow("became a symbolic link");
    await expect(write(workspace, "a/new/file.txt")).rejects.toThrow("a/new/file.txt");
    expect(readdirSync(outside)).toEqual(["secret.txt"]);
  });

  it("stays inside while another process keeps swapping a folder for a link", async () => {
    const workspace = scratchWorkspace({ "real/secret.txt": "inside" });
    symlinkSync(workspace.outside, join(workspace.root, "link"));
    const script = `
      const { renameSync, rmSync } = require("node:fs");
      console.log("swapping");
      for (;;) for (const name of ["real", "link"]) {
        try { renameSync(name, "a"); } catch { try { rmSync("a", { recursive: true }); } catch {} continue; }
        for (const until = performance.now() + Math.random() / 2; performance.now() < until; );
        renameSync("a", name);
      }`;
    const swapper = spawn(process.execPath, ["-e", script], { cwd: workspace.root });
    const ended = once(swapper, "exit");
    const seen = new Set<string>();
    try {
      await once(swapper.stdout, "data");
      for (let round = 0; round < 300 || !seen.has("inside"); round++) {
        seen.add(await read(workspace, "a/secret.txt").catch(() => "refused"));
        await write(workspace, "a/written.txt").catch(() => null);
      }
    } finally {
      swapper.kill();
      await ended;
    }
    expect([...seen].sort()).toEqual(["inside", "refused"]);
    expect(readdirSync(workspace.outside)).toEqual(["secret.txt"]);
  });

  it("does not wait on a pipe", async () => {
    const workspace = scratchWorkspace();
    execFileSync("mkfifo", [join(workspace.root, "AGENTS.md")]);
    await expect(read(workspace, "AGENTS.md")).rejects.toThrow("AGENTS.md is not a regular file.");
    expect((await readAgentsFile(workspace, contextWith())).text).toBeNull();
  });

  it("keeps HOLDPOINT_HOME closed when the workspace contains it", async () => {
    const workspace = scratchWorkspace({ "home/secret": "key", "notes.txt": "notes" });
    const usualHome = homePath();
    setVariables({ HOLDPOINT_HOME: join(workspace.root, "home") });
    onTestFinished(() => setVariables({ HOLDPOINT_HOME: usualHome }));

    await expect(read(workspace, "home/secret")).rejects.toThrow("permission denied");
    await expect(write(workspace, "home/.env")).rejects.toThrow("permission denied");
    const walked = [];
    for await (const { path } of walk(workspace.root, "", { enters: () => true })) walked.push(path);
    expect(walked).toEqual(["home", "notes.txt"]);
  });
});

describe("AGENTS.md", () => {
  it("is left out when a rule denies reading it", async () => {
    const workspace = scratchWorkspace({ "AGENTS.md": "Use tabs." });
    expect((await readAgentsFile(workspace, contextWith(["deny read *.md"]))).text).toBeNull();
  });

  it("is read through a link to other Markdown, but not to anything else", async () => {
    const linked = scratchWorkspace({ "CLAUDE.md": "Use tabs.\n" });
    symlinkSync("CLAUDE.md", join(linked.root, "AGENTS.md"));
    expect((await readAgentsFile(linked, contextWith())).text).toBe("Use tabs.");

    const leaking = scratchWorkspace({ ".env": "KEY=1" });
    symlinkSync(".env", join(leaking.root, "AGENTS.md"));
    expect((await readAgentsFile(leaking, contextWith())).text).toBeNull();
  });

  it("brings in the Markdown that it imports, once, and nothing that it may not read", async () => {
    const main = "See @docs/style.md. Not `@a.md`, me@a.md, @gone.md, @../out.md, @.env, @denied.md or @asked.md";
    const style = "Use tabs.\r\n@more.md\r\n@../CLAUDE.md";
    const others = Object.fromEntries(["a.md", ".env", "denied.md", "asked.md"].map((name) => [name, "No."]));
    const workspace = scratchWorkspace({
      ...others,
      "CLAUDE.md": main,
      "docs/style.md": style,
      "docs/more.md": "Yes.",
    });
    const { text } = await readAgentsFile(workspace, contextWith(["deny read denied.md", "ask read asked.md"]));
    expect(text).toBe(`${main}\n\n## Imported from docs/style.md\n${style}\n\n## Imported from docs/more.md\nYes.`);
  });

  it("shares its room with its imports", async () => {
    const workspace = scratchWorkspace({ "CLAUDE.md": "@a.md @b.md", "a.md": "a".repeat(40_000), "b.md": "b" });
    expect((await readAgentsFile(workspace, contextWith())).text).toMatch(/\na{32757}\n\n\[a.md goes on[^\n]*$/);
  });

  it("is cut when it is long", async () => {
    const { text } = await readAgentsFile(scratchWorkspace({ "AGENTS.md": `x${"é".repeat(40_000)}` }), contextWith());
    expect(text).toMatch(/^xé+\n\n\[AGENTS.md goes on/);
  });
});
