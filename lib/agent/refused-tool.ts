import { ModelError } from "@/lib/model/errors";
import type { ModelEndpoint, ModelRequest, ModelTool } from "@/lib/model/types";
import { askModel } from "./ask-model";
import type { RunHandle } from "./run-handle";

/**
 * Adds to a refusal which MCP tool caused it, if one did. Few servers say, so this halves the list, asking with the
 * tools and no conversation and hanging up as each answer starts.
 */
export async function nameRefusedTool(
  error: unknown,
  endpoint: ModelEndpoint,
  frame: ModelRequest,
  handle: RunHandle,
): Promise<unknown> {
  const added = frame.tools.filter(({ name }) => name.startsWith("mcp__"));
  if (!(error instanceof ModelError) || error.code !== "rejected" || added.length === 0) return error;
  const own = frame.tools.filter((tool) => !added.includes(tool));
  const refuses = (tools: ModelTool[]): Promise<boolean> =>
    isRefused(endpoint, { ...frame, tools: [...own, ...tools] }, handle);
  try {
    if (!(await refuses(added)) || (await refuses([]))) return error;
    let [taken, refused] = [0, added.length];
    while (refused - taken > 1) {
      const middle = (taken + refused) >> 1;
      if (await refuses(added.slice(0, middle))) refused = middle;
      else taken = middle;
    }
    const last = added.slice(taken, refused);
    const cause = (await refuses(last))
      ? `The cause is the MCP tool ${last[0]?.name}. An admin can turn it off under Admin, MCP, or a deny rule can leave it out.`
      : `It takes ${taken} of the ${added.length} MCP tools on offer. An admin can choose fewer under Admin, MCP.`;
    return new ModelError("rejected", `${error.message} ${cause}`);
  } catch (failure) {
    return handle.cancel.signal.aborted ? failure : error;
  }
}

/** Throws when the answer says nothing either way. */
async function isRefused(endpoint: ModelEndpoint, frame: ModelRequest, { lease, cancel }: RunHandle): Promise<boolean> {
  const answered = new AbortController();
  const request: ModelRequest = {
    ...frame,
    system: "Say OK.",
    history: [{ role: "user", text: "Say OK.", images: [] }],
  };
  try {
    await askModel(lease, endpoint, request, {
      signal: AbortSignal.any([cancel.signal, answered.signal]),
      onDelta: () => answered.abort(),
    });
    return false;
  } catch (error) {
    if (answered.signal.aborted) return false;
    if (error instanceof ModelError && error.code === "rejected") return true;
    throw error;
  }
}
