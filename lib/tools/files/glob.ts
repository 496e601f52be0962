import * as z from "zod";
import { relativePath } from "@/lib/files/confine";
import { SANDBOX_ROOT } from "@/lib/files/workspace";
import { asSessionPath, SESSION_VARIABLES } from "@/lib/policy/session-paths";
import { defineTool } from "@/lib/tools/tool";
import { findFiles, IGNORED_HINT, PARTIAL_NOTE } from "./find";
import { searchPathArgument, shownPath } from "./path";

const MAX_LISTED = 500;

export const globTool = defineTool({
  name: "glob",
  description: `Lists the files whose paths match a glob, such as src/**/*.{ts,tsx}. ${IGNORED_HINT}`,
  schema: z.object({
    pattern: z.string().min(1).max(1000).describe("Without a slash, it matches file names at any depth."),
    path: searchPathArgument,
  }),
  async run({ pattern, path }, context) {
    const own = asSessionPath(pattern, context.policy);
    const inside = own?.path ?? relativePath(pattern, [context.workspace.root, SANDBOX_ROOT]);
    // A pattern that had a slash stays tied to its folder, even if only a name is left of it.
    const glob = pattern.includes("/") ? `./${inside}${/(^|\/)\.?$/.test(pattern) ? "/**" : ""}` : inside;
    const start = own ? SESSION_VARIABLES[own.folder] : (path ?? "");
    const { within, paths, skipped, partial } = await findFiles(start, inside ? glob : null, context);
    const lines = [
      ...paths.slice(0, MAX_LISTED).map((one) => shownPath(within, one)),
      paths.length === 0 && `No files match ${pattern}.`,
      ...skipped.describe(paths.length === 0),
      paths.length > MAX_LISTED && `[${MAX_LISTED} of ${paths.length} files. Narrow the pattern to see the rest.]`,
      partial && PARTIAL_NOTE,
    ];
    return { output: lines.filter(Boolean).join("\n") };
  },
});
