import { readFileSync } from "node:fs";
import { program } from "commander";
import * as z from "zod";
import { offeredChoices } from "@/lib/policy/choices";
import { judge } from "@/lib/policy/judge";
import { contextWith, shell } from "@/lib/policy/testing/judging";
import type { PolicyRule } from "@/lib/policy/types";
import type { Mode } from "@/lib/protocol/common";

const entrySchema = z.object({ session: z.string(), command: z.string() });
type Entry = z.infer<typeof entrySchema>;

const [file = "", ...folders] = program
  .description("Says what share of recorded commands would ask. It runs none of them.")
  .argument("<trace>", 'JSON Lines of {"session", "command"}, oldest first')
  .argument("[folders...]", "where the commands' workspaces were")
  .parse().args;
const trace = readFileSync(file, "utf8")
  .trim()
  .split("\n")
  .map((line) => entrySchema.parse(JSON.parse(line)));
const workspaceRoots = ["/workspace", ...folders];

/** With `holderOf`, every prefix on offer is taken, and kept for the later commands of the same holder. */
function report(name: string, mode: Mode, holderOf?: (entry: Entry) => string): void {
  const remembered = new Map<string | undefined, PolicyRule[]>();
  let asks = 0;
  for (const entry of trace) {
    const [call, holder] = [shell(entry.command), holderOf?.(entry)];
    const context = contextWith(remembered.get(holder), { mode, workspaceRoots });
    const verdict = judge(call, context);
    if (verdict.verdict !== "ask") continue;
    asks++;
    const offered = holderOf && offeredChoices(call, verdict, context).remembers.always_prefix;
    if (offered) remembered.set(holder, [...context.rules, ...offered]);
  }
  console.log(`${name}: ${asks} of ${trace.length} ask (${((100 * asks) / trace.length).toFixed(1)}%)`);
}

report("default", "default");
report("default, with prefixes kept for a session", "default", ({ session }) => session);
report("default, with prefixes kept throughout", "default", () => "everyone");
report("auto", "auto");
