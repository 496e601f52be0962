import { z } from "zod";
import { idSchema, timeSchema } from "./common";

export const TOUR_MODEL = "tour";
export const DEFAULT_CONTEXT_WINDOW = 128_000;

export const modelApiSchema = z.enum(["chat", "responses"]);
export type ModelApi = z.infer<typeof modelApiSchema>;

export const modelSchema = z.object({
  id: z.string().describe("The model's name, or PROVIDER/NAME where an earlier model has that name."),
  provider: z.string(),
  context_window: z.number(),
  api: modelApiSchema,
  sees_images: z.boolean(),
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
  sees_images: z.boolean().default(true),
});
export type ProviderModel = z.infer<typeof providerModelSchema>;

export const providerSchema = z.object({
  id: idSchema,
  name: z.string(),
  base_url: z.string(),
  api: modelApiSchema,
  has_key: z.boolean().describe("The key itself is never sent back."),
  models: z.array(providerModelSchema.extend({ id: z.string() })),
  created_at: timeSchema,
});
export type Provider = z.infer<typeof providerSchema>;

const baseUrl = z
  .url({ protocol: /^https?$/, error: "must be an address starting with http:// or https://" })
  .max(2000)
  .refine((url) => !/^[^/]*\/\/[^/]*@|[?#]/.test(url), { error: "must not hold a password, a query or a fragment" })
  .overwrite((url) => url.replace(/\/+$/, "").replace(/\/(chat\/completions|responses)$/, ""));

const apiKey = z
  .string()
  .trim()
  .max(8000)
  .regex(/^[!-~]*$/, { error: "must be plain ASCII with no spaces" })
  .nullable();

const providerFields = z.object({
  name: label(60),
  base_url: baseUrl,
  api: modelApiSchema.optional().describe("`responses` for OpenAI's own host, else `chat`."),
  api_key: apiKey.optional(),
  models: z
    .array(providerModelSchema)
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
  api_key: apiKey.optional(),
  provider_id: idSchema.optional().describe("With no `api_key`, use this provider's stored one."),
});
export type ConnectionTest = z.infer<typeof connectionTestBody>;

export const servedModelsSchema = z.object({
  models: z.array(z.object({ name: z.string(), context_window: z.number().nullable() })),
});
export type ServedModels = z.infer<typeof servedModelsSchema>;

/** OpenAI's newest models take tools only through Responses; nearly every other server speaks only Chat Completions. */
export function usualApi(url: string): ModelApi {
  return new URL(url).hostname === "api.openai.com" ? "responses" : "chat";
}
