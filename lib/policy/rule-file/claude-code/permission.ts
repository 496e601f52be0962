import { maskSecrets } from "@/lib/base/mask";
import { canonicalHost } from "@/lib/policy/host-pattern";
import { type CommandPattern, shellPattern } from "@/lib/policy/shell/pattern";

/** A rule without its action. */
export interface Equivalent {
  tool: string;
  pattern: string;
  exact?: boolean;
  /** What it does here that it did not do there. */
  remark?: string;
}

/** `tool` and `pattern` say what it was about, where an allow rule could be about the same. */
export interface NoEquivalent extends Partial<Equivalent> {
  reason: string;
}

const EXCUSES_LOSSES =
  "In guarded mode, this also lets a command's changes to these files land unasked, deletions too.";

/** What each of Claude Code's tools is called here, when a permission names all of it. */
const TOOLS = new Map(
  Object.entries({
    Bash: "shell",
    BashOutput: "shell_output",
    KillShell: "shell_kill",
    Read: "read",
    Glob: "glob",
    Grep: "grep",
    Edit: "write",
    Write: "write",
    WebFetch: "webfetch",
    Agent: "task",
    Task: "task",
    Skill: "skill",
    TodoWrite: "todowrite",
    AskUserQuestion: "question",
  }),
);

const PATH_TOOLS = new Map(
  Object.entries({ Read: "read", Glob: "read", Grep: "read", Edit: "write", Write: "write", MultiEdit: "write" }),
);

/** Translates one entry such as `Bash(npm test:*)`. A deny or an ask may come out wider, and an allow only narrower. */
export function equivalentOf(permission: string, allows: boolean): Equivalent | NoEquivalent {
  const [, name, written] = /^([\w*.-]+)(?:\((.*)\))?$/s.exec(permission.trim()) ?? [];
  if (!name) return { reason: "It is not written as Tool or Tool(pattern)." };
  const given = written?.replace(/\\([()\\])/g, "$1").trim();
  if (given === undefined || given === "*") return wholeTool(name, allows);
  if (given === "" || given === ":*") return { reason: "Its brackets name nothing." };
  if (name === "Bash") return command(given, allows);
  if (name === "WebFetch") return host(given, allows);
  if (name === "Skill" && /^[\w:-]+$/.test(given)) return { tool: "skill", pattern: given, exact: true };
  const tool = PATH_TOOLS.get(name);
  if (tool && allows && name !== "Read" && name !== "Edit")
    return { reason: "Claude Code looks at the path only in Read and Edit, so this allowed nothing there." };
  if (tool) return path(tool, given, allows);
  const whole = wholeTool(name, allows);
  return "reason" in whole
    ? whole
    : { reason: "A rule here covers all of this tool or none of it.", tool: whole.tool, pattern: "*" };
}

function wholeTool(name: string, allows: boolean): Equivalent | NoEquivalent {
  const [, server, own] = /^mcp__(.+?)(?:__(.+))?$/.exec(name) ?? [];
  if (allows && (server ?? name).includes("*"))
    return { reason: "Claude Code allows tools by * only within one MCP server, so this allowed nothing there." };
  if (server) return { tool: own || server.endsWith("*") ? name : `${name}__*`, pattern: "*" };
  const tool = name === "*" ? name : TOOLS.get(name);
  if (!tool) return { reason: `Holdpoint has no tool like ${name}.` };
  return { tool, pattern: "*", remark: allows && tool === "write" ? EXCUSES_LOSSES : undefined };
}

function command(given: string, allows: boolean): Equivalent | NoEquivalent {
  if (/^\w+:[^\s*]+$/.test(given)) return { reason: "A rule here cannot name one of a tool's parameters." };
  const pattern = given.replace(/\s*:\*$/, " *");
  if (maskSecrets(given) !== given)
    return { reason: "It holds something like a secret, which admins and exports would show.", tool: "shell", pattern };
  const isWhole = ({ written }: CommandPattern): boolean => written.text === pattern;
  const exact = !pattern.includes("*") && !shellPattern(pattern, false).commands.some(isWhole);
  // As bash reads them, `time *` and `! *` are the command `*`, which would allow everything.
  if (allows && (!shellPattern(pattern, exact).commands.every(isWhole) || pattern.includes("\\*")))
    return { reason: "An allow rule here covers the words of one command, and this is more than that." };
  return { tool: "shell", pattern, exact };
}

function host(given: string, allows: boolean): Equivalent | NoEquivalent {
  const [, pattern] = /^domain:\s*(.+)$/.exec(given.toLowerCase()) ?? [];
  if (!pattern) return { reason: "It does not start with domain:, so it matched nothing in Claude Code." };
  if (allows && /(^|\.)localhost$|^(127\.[\d.]+|0\.0\.0\.0|::1?)$/.test(canonicalHost(pattern) ?? ""))
    return { reason: "It meant the computer that Claude Code ran on, and here it would mean the server." };
  return { tool: "network", pattern };
}

function path(tool: string, written: string, allows: boolean): Equivalent | NoEquivalent {
  const given = written.replace(/^[/~]\/(?=\*\*\/.)/, allows ? "$&" : "");
  if (/^(\/\/|~(\/|$)|\.\.\/)/.test(given))
    return {
      reason:
        "It is a path on the computer that Claude Code ran on. For a file of the project, write it from the project's root.",
    };
  if (!allows) return { tool, pattern: /^(\.\/)?[^/]+(\/(\*\*)?)?$/.test(given) ? atAnyDepth(given) : fromRoot(given) };
  if (given.endsWith("/*"))
    return { reason: "Here it would cover the folders below too. If that is meant, end it with /**." };
  const pattern = fromRoot(/^[^/]+\/$/.test(given) ? `/${given}` : given);
  return { tool, pattern, remark: tool === "write" ? EXCUSES_LOSSES : undefined };
}

/** Claude Code denies `secrets/**` in every folder, which .gitignore does not. */
function atAnyDepth(given: string): string {
  return given.replace(/^\.\//, "").replace(/^(?!\*\*\/).+\/\*\*$/, "**/$&");
}

/** Here `/workspace/` is the root itself. */
function fromRoot(given: string): string {
  return given.replace(/^\/workspace\//, "./workspace/");
}
