import { LIMITS } from "@/lib/protocol/common";
import { AppError } from "@/lib/protocol/errors";

const DEEPEST_NESTING = 64;

export async function readBytes(request: Request, limit: number, what: string): Promise<Buffer> {
  const tooLarge = (): AppError => new AppError("payload_too_large", `${what} may be at most ${limit / 2 ** 20} MiB.`);
  if (Number(request.headers.get("content-length")) > limit) throw tooLarge();
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    // Next hands over no body at all when the client has already left, which must not pass for an empty one.
    request.signal.throwIfAborted();
    for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
      size += chunk.byteLength;
      if (size > limit) break;
      chunks.push(chunk);
    }
  } catch {
    throw new AppError("validation", "The request ended before its body did.");
  }
  if (size > limit) throw tooLarge();
  return Buffer.concat(chunks);
}

function nestsDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((item) => nestsDeeperThan(item, levels - 1));
}

/** An empty body reads as `{}`, so that routes whose fields are all optional need none. */
export async function readJson(request: Request): Promise<unknown> {
  const bytes = await readBytes(request, LIMITS.jsonBodyBytes, "A JSON body");
  let value: unknown;
  try {
    value = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes).trim() || "{}");
  } catch (error) {
    const cause = error instanceof SyntaxError ? error.message : "it is not UTF-8";
    throw new AppError("validation", `The body is not valid JSON: ${cause}`);
  }
  if (nestsDeeperThan(value, DEEPEST_NESTING)) {
    throw new AppError("validation", `The body nests deeper than ${DEEPEST_NESTING} levels.`);
  }
  return value;
}
