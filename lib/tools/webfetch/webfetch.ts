import { STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import * as z from "zod";
import { hostOf } from "@/lib/base/network/address";
import { codeOf, messageOf, PlainError } from "@/lib/base/plain-error";
import { isSandboxLoopback } from "@/lib/policy/hosts";
import { approvableHosts, HostRefused, refuseIfPlainlyPrivate } from "@/lib/sandbox/host-guard";
import { sessionGuard } from "@/lib/tools/shell/guard";
import { shortenText } from "@/lib/tools/shorten";
import { defineTool, type ToolContext, type ToolResult } from "@/lib/tools/tool";
import { dialOwnServer } from "./own-server";
import { type Fetched, fetchGuarded, MAX_BODY_BYTES, parseWebAddress } from "./request";

const TIMEOUT_SECONDS = 30;

export const webfetchTool = defineTool({
  name: "webfetch",
  description:
    "Fetches a web address and gives it as text, with HTML reduced to its words and links. localhost is the shell's. To save a file, use curl in the shell.",
  schema: z.object({ url: z.string().max(8192).describe("Starts with http:// or https://.") }),
  // There is nothing to show, but nobody should be asked about a fetch that cannot succeed.
  async preview({ url: address }, { policy, sessionId }) {
    const url = parseWebAddress(address);
    if (isSandboxLoopback(hostOf(url), policy)) (await dialOwnServer(url, sessionId)).destroy();
    else refuseIfPlainlyPrivate(hostOf(url), policy);
    return null;
  },
  async run({ url: address }, context) {
    const url = parseWebAddress(address);
    // The call was let through for this host, but for none that it redirects to.
    const guard = sessionGuard(context.sessionId, [hostOf(url), ...context.grantedHosts]);
    const deadline = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
    const dialOwn = (next: URL): Promise<Duplex> | null =>
      isSandboxLoopback(hostOf(next), context.policy) ? dialOwnServer(next, context.sessionId) : null;
    const outcome = await fetchGuarded(url, guard, AbortSignal.any([context.cancel.signal, deadline]), dialOwn).then(
      (fetched) => ({ fetched }),
      (error: unknown) => ({ error }),
    );
    if ("fetched" in outcome) return present(outcome.fetched, url, context);
    const { error } = outcome;
    if (error instanceof HostRefused)
      return { output: error.message, failed: true, refusedHosts: approvableHosts(guard.refusals) };
    if (context.cancel.reason) return { output: "", failed: true };
    const cause = deadline.aborted ? `it took more than ${TIMEOUT_SECONDS} seconds` : messageOf(error) || codeOf(error);
    throw error instanceof PlainError ? error : new PlainError(`${url.href} could not be fetched: ${cause}`);
  },
});

async function present(fetched: Fetched, asked: URL, context: ToolContext): Promise<ToolResult> {
  const { url, status, contentType, body, cut } = fetched;
  const failed = status >= 400;
  const notes = [
    ...(url.href === asked.href ? [] : [`[Redirected to ${url.href}]`]),
    ...(failed ? [`[The server answered ${status} ${STATUS_CODES[status] ?? ""}]`] : []),
    ...(cut ? [`[Only the first ${MAX_BODY_BYTES / 1024 / 1024} MiB were read.]`] : []),
  ];
  const { textOf } = await import("./text");
  const text = textOf(fetched);
  if (text === null) {
    const binary = `This is ${contentType || "binary data"}, not text (${body.length} bytes read). Save it with curl in the shell to work on it.`;
    return { output: [...notes, binary].join("\n"), failed };
  }
  const { output, details } = await shortenText(context, text || "[The answer holds no text.]");
  return { output: [...notes, output].join("\n"), details, failed };
}
