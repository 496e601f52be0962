import * as z from "zod";
import { dollars, idSchema, timeSchema } from "./common";

export const TOUR_MODEL = "tour";
export const DEFAULT_CONTEXT_WINDOW = 128_000;
/** How long a model may send nothing, where no limit is set. */
export const STALL_SECONDS = { hosted: 180, local: 1800 };
export const LONGEST_STALL_SECONDS = 7200;

export const modelApiSchema = z.enum(["chat", "responses", "anthropic"]);
export type ModelApi = z.infer<typeof modelApiSchema>;

const perMillion = dollars.max(100_000);
const priceSchema = z
  .strictObject({ input: perMillion, cached_input: perMillion.optional(), output: perMillion })
  .describe("Dollars for a million tokens. Without `cached_input`, cached tokens cost as much as other input.");
export type Price = z.infer<typeof priceSchema>;

export const modelSchema = z.object({
  id: z.string().describe("The model's name, or PROVIDER/NAME where an earlier model has that name."),
  provider: z.string(),
  context_window: z.number(),
  api: modelApiSchema,
  max_output_tokens: z.number().nullable(),
  sees_images: z.boolean(),
  price: priceSchema.nullable(),
  default: z.boolean(),
  provider_id: idSchema.nullable().describe("Null for the model given by the server's variables."),
});
export type Model = z.infer<typeof modelSchema>;

const label = (max: number) =>
  z
    .string()
    .trim()
    .min(1, { error: "must not be empty" })
    .max(max)
    .regex(/^[^\p{Cc}\p{Cs}]*$/u, { error: "must not hold control characters" });

const providerModelSchema = z.object({
  name: label(200),
  context_window: z.number().int().min(1000).max(100_000_000).default(DEFAULT_CONTEXT_WINDOW),
  max_output_tokens: z
    .number()
    .int()
    .min(16)
    .max(100_000_000)
    .nullable()
    .default(null)
    .describe("Null leaves it to the server."),
  sees_images: z.boolean().default(true),
  price: priceSchema.nullish().describe("Null for none. If left out, a model keeps the price that it has."),
});
export type ProviderModel = z.infer<typeof providerModelSchema>;

export const providerSchema = z.object({
  id: idSchema,
  name: z.string(),
  base_url: z.string(),
  api: modelApiSchema,
  stall_seconds: z.number().nullable(),
  has_key: z.boolean().describe("The key itself is never sent back."),
  models: z.array(providerModelSchema.extend({ id: z.string() })),
  created_at: timeSchema,
});
export type Provider = z.infer<typeof providerSchema>;

const baseUrl = z
  .url({ protocol: /^https?$/, error: "must be an address starting with http:// or https://" })
  .max(2000)
  .refine((url) => !/^[^/]*\/\/[^/]*@|[?#]/.test(url), { error: "must not hold a password, a query or a fragment" })
  .overwrite((url) => url.replace(/\/+$/, "").replace(/\/(chat\/completions|responses|(?<=v1\/)messages)$/, ""));

const apiKey = z
  .string()
  .trim()
  .max(8000)
  .regex(/^[!-~]*$/, { error: "must be plain ASCII with no spaces" })
  .nullable();

const providerFields = z.object({
  name: label(60),
  base_url: baseUrl,
  api: modelApiSchema
    .optional()
    .describe("`responses` for OpenAI's own host, `anthropic` for Anthropic's, else `chat`."),
  api_key: apiKey.optional(),
  stall_seconds: z
    .number()
    .int()
    .min(1)
    .max(LONGEST_STALL_SECONDS)
    .nullable()
    .optional()
    .describe("How long it may send nothing before a request is tried again. Null for the default."),
  models: z
    .array(
      providerModelSchema.refine((model) => (model.max_output_tokens ?? 0) < model.context_window, {
        path: ["max_output_tokens"],
        error: "must be less than the context window",
      }),
    )
    .min(1, { error: "choose at least one" })
    .max(200)
    .refine((models) => new Set(models.map(({ name }) => name)).size === models.length, {
      error: "each may be listed once",
    }),
});

export const newProviderBody = providerFields;
export type NewProvider = z.infer<typeof newProviderBody>;

export const providerChangesBody = providerFields.partial();
export type ProviderChanges = z.infer<typeof providerChangesBody>;

export const connectionTestBody = z.object({
  base_url: baseUrl,
  api: modelApiSchema.optional(),
  api_key: apiKey.optional(),
  provider_id: idSchema.optional().describe("With no `api_key`, use this provider's stored one."),
});
export type ConnectionTest = z.infer<typeof connectionTestBody>;

export const servedModelsSchema = z.object({
  models: z.array(z.object({ name: z.string(), context_window: z.number().nullable() })),
});
export type ServedModels = z.infer<typeof servedModelsSchema>;

/** OpenAI's newest models take tools only through Responses; nearly every server but Anthropic's speaks only Chat Completions. */
export function usualApi(url: string): ModelApi {
  const { hostname } = new URL(url);
  if (hostname === "api.anthropic.com") return "anthropic";
  return hostname === "api.openai.com" ? "responses" : "chat";
}
