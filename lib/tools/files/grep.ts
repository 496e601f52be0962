import * as z from "zod";
import { messageOf, PlainError } from "@/lib/base/plain-error";
import { readAsks } from "@/lib/policy/paths";
import type { PolicyContext } from "@/lib/policy/types";
import { type Match, withPattern } from "@/lib/tools/pattern-thread";
import { defineTool, type ToolContext } from "@/lib/tools/tool";
import { isNamedAsDocument, readDocument } from "./documents";
import { type FoundFiles, findFiles, IGNORED_HINT, PARTIAL_NOTE } from "./find";
import { searchPathArgument } from "./path";
import { type Search, searchFile } from "./search-file";

const MAX_HITS = 200;
const MAX_CONTEXT = 50;
const MAX_CHARS = 60_000;
const FILES_AT_ONCE = 16;
const TIME_LIMIT_MS = 60_000;

export const grepTool = defineTool({
  name: "grep",
  description: `Searches text files, but not binary ones, for a regular expression, and gives each hit as path:line:text. A PDF or Office file is searched when path names it or include matches it, with the line numbers of read. ${IGNORED_HINT}`,
  schema: z.object({
    pattern: z.string().min(1).max(10_000).describe("JavaScript syntax, matched within a line. (?i) ignores case."),
    path: searchPathArgument,
    include: z.string().max(1000).nullish().describe("A glob that files must match, such as *.{ts,tsx}."),
    context: z.number().int().min(0).max(MAX_CONTEXT).nullish().describe("Lines to show before and after each hit."),
  }),
  async run({ pattern, path, include, context: around }, context) {
    const expression = compile(pattern);
    const found = await findFiles(path ?? "", include ?? null, context);
    const paths = withoutUnasked(found.paths, path ?? "", context.policy);
    const unasked = found.paths.length - paths.length;
    const documents = documentReader(found, Boolean(include), context);
    const { hits, finished } = await withPattern(expression, context.cancel.signal, (match) =>
      searchFiles(
        paths,
        { ...found, ...documents, match: oneAtATime(match), around: around ?? 0 },
        context.cancel.signal,
      ),
    );
    let room = MAX_CHARS;
    const shown = hits.slice(0, MAX_HITS).filter((hit) => {
      room -= hit.length;
      return room >= 0;
    });
    const lines = [
      ...shown,
      hits.length === 0 && "No matches.",
      ...found.skipped.describe(hits.length === 0),
      hits.length > shown.length
        ? `[The first ${shown.length} matches. Narrow the pattern, path or include to see the rest.]`
        : (found.partial || !finished) && PARTIAL_NOTE,
      unasked > 0 && `[Files left out because a rule asks before they are read: ${unasked}. Use read on each.]`,
    ];
    return { output: lines.filter(Boolean).join("\n") };
  },
});

/** Parsing every document of a folder would make each search slow, so only those that were asked for are read. */
function documentReader(found: FoundFiles, isIncluded: boolean, context: ToolContext): Pick<Search, "readDocument"> {
  if (found.isOneFile) return { readDocument: (name, opened) => readDocument(name, opened, context) };
  if (!isIncluded) return {};
  const deadline = Date.now() + TIME_LIMIT_MS;
  // One at a time, because each is held in memory whole.
  let last: Promise<string[] | null> = Promise.resolve(null);
  return {
    async readDocument(name, opened) {
      if (!isNamedAsDocument(name)) return null;
      last = last
        .then(() => (Date.now() > deadline ? [] : readDocument(name, opened, context)))
        .catch(() => {
          found.skipped.add("unreadable", name);
          return [];
        });
      return last;
    },
  };
}

/** The call was judged on the path that it names, which may be far above a file that an ask rule covers. */
function withoutUnasked(files: string[], judgedPath: string, policy: PolicyContext): string[] {
  const asked = new Set(readAsks(policy, judgedPath, true));
  return files.filter((file) => readAsks(policy, file).every((rule) => asked.has(rule)));
}

function compile(pattern: string): RegExp {
  const source = pattern.replace(/^\(\?i\)/, "");
  const flags = (source === pattern ? "" : "i") + (/\\p\{/i.test(source) ? "u" : "");
  try {
    return new RegExp(source, flags);
  } catch (error) {
    throw new PlainError(`${messageOf(error)}. Put a backslash before characters that are meant literally.`);
  }
}

/** Files are read side by side, but share one matching thread. After a failure, every later call fails too. */
function oneAtATime(match: Match): Match {
  let last: Promise<number[]> = Promise.resolve([]);
  return (texts) => {
    last = last.then(() => match(texts));
    return last;
  };
}

async function searchFiles(
  paths: string[],
  search: Omit<Search, "mostHits" | "mustStop">,
  signal: AbortSignal,
): Promise<{ hits: string[]; finished: boolean }> {
  const deadline = Date.now() + TIME_LIMIT_MS;
  const mustStop = (): boolean => signal.aborted || Date.now() > deadline;
  const inFile = (path: string): Promise<string[]> => searchFile(path, { ...search, mostHits: MAX_HITS + 1, mustStop });
  const hits: string[] = [];
  for (let at = 0; at < paths.length && hits.length <= MAX_HITS && !mustStop(); at += FILES_AT_ONCE)
    hits.push(...(await Promise.all(paths.slice(at, at + FILES_AT_ONCE).map(inFile))).flat());
  return { hits, finished: !mustStop() };
}
