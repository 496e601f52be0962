import { homedir } from "node:os";
import { join, resolve } from "node:path";
import * as z from "zod";
import { LONGEST_STALL_SECONDS, type Price } from "@/lib/protocol/models";
import { PlainError } from "./plain-error";
import { singleton } from "./singleton";

const wholeNumber = (min: number, max: number) => {
  const error = `a whole number from ${min} to ${max}`;
  return z.coerce.number({ error }).int({ error }).min(min, { error }).max(max, { error });
};
const oneOf = <const T extends readonly [string, ...string[]]>(words: T) =>
  z.enum(words, { error: `one of ${words.join(", ")}` });
const webAddress = z.url({ protocol: /^https?$/, error: "an address starting with http:// or https://" });
const price = z
  .string()
  .regex(/^\d{1,5}(\.\d+)?(\s*\/\s*\d{1,5}(\.\d+)?){1,2}$/, {
    error: "dollars for a million tokens, as INPUT/OUTPUT or INPUT/CACHED/OUTPUT, such as 3/0.3/15",
  })
  .transform((text): Price => {
    const [input = 0, second = 0, third] = text.split("/").map(Number);
    return third === undefined ? { input, output: second } : { input, cached_input: second, output: third };
  });

/** Every variable Holdpoint reads. Each error text completes the sentence "NAME must be ...". */
export const variables = z.object({
  HOLDPOINT_HOME: z.string().optional(),
  PORT: wholeNumber(1, 65535).default(4820),
  HOLDPOINT_HOST: z.string().default("127.0.0.1"),
  HOLDPOINT_URL: webAddress.optional(),
  DATABASE_URL: z
    .string()
    .regex(/^postgres(ql)?:\/\//, { error: "an address starting with postgres://" })
    .optional(),
  HOLDPOINT_DATABASE_POOL: wholeNumber(2, 100).optional(),
  HOLDPOINT_API_KEY: z.string().min(24, { error: "24 characters or more" }).optional(),
  OPENAI_BASE_URL: webAddress.optional(),
  OPENAI_API_KEY: z.string().optional(),
  HOLDPOINT_MODEL: z.string().optional(),
  HOLDPOINT_MODEL_API: oneOf(["responses", "chat", "anthropic"]).optional(),
  HOLDPOINT_MODEL_PRICE: price.optional(),
  HOLDPOINT_CONTEXT_TOKENS: wholeNumber(1000, 100_000_000).default(128_000),
  HOLDPOINT_OUTPUT_TOKENS: wholeNumber(16, 100_000_000).optional(),
  HOLDPOINT_MODEL_STALL_SECONDS: wholeNumber(1, LONGEST_STALL_SECONDS).optional(),
  HOLDPOINT_SANDBOX: oneOf(["auto", "required", "off"]).default("auto"),
  HOLDPOINT_MIN_FREE_MB: wholeNumber(0, 1_000_000_000).optional(),
  HOLDPOINT_LOG: oneOf(["debug", "info", "warn", "error", "silent"]).default("info"),
});

export type Config = z.infer<typeof variables> & { HOLDPOINT_HOME: string; HOLDPOINT_URL: string };

function parseConfig(env: Record<string, string | undefined>): Config {
  const given = Object.fromEntries(Object.keys(variables.shape).map((name) => [name, env[name]?.trim() || undefined]));
  const parsed = variables.safeParse(given);
  if (!parsed.success) {
    const issue = parsed.error.issues[0];
    throw new PlainError(`${String(issue?.path[0])} must be ${issue?.message}.`);
  }
  const { HOLDPOINT_HOME, HOLDPOINT_URL, HOLDPOINT_HOST, PORT } = parsed.data;
  return {
    ...parsed.data,
    HOLDPOINT_HOME: resolve((HOLDPOINT_HOME ?? "~/.holdpoint").replace(/^~(?=\/|$)/, homedir)),
    HOLDPOINT_URL: new URL(HOLDPOINT_URL ?? `http://${reachableHost(HOLDPOINT_HOST)}:${PORT}`).origin,
  };
}

function reachableHost(host: string): string {
  if (host === "0.0.0.0" || host === "::") return "127.0.0.1";
  return host.includes(":") ? `[${host}]` : host;
}

const parsed = singleton("config", (): { current?: Config } => ({}));

export function config(): Config {
  const kept = parsed();
  kept.current ??= parseConfig(process.env);
  return kept.current;
}

/** Sets variables for this process and its children. */
export function setVariables(values: Partial<Record<keyof Config, string>>): void {
  Object.assign(process.env, values);
  parsed().current = undefined;
}

export function homePath(...parts: string[]): string {
  return join(config().HOLDPOINT_HOME, ...parts);
}

/** Everything on disk that belongs to one session, so that deleting the session is deleting this folder. */
export function sessionPath(sessionId: string, ...parts: string[]): string {
  return homePath("sessions", sessionId, ...parts);
}
