import * as z from "zod";

export const healthSchema = z.object({
  status: z.enum(["ok", "degraded"]).describe("`degraded` while new work is refused."),
  version: z.string(),
  deps: z.object({
    db: z.object({ status: z.literal("ok") }),
    sandbox: z.object({ status: z.enum(["ok", "off"]) }),
    staging: z.object({ status: z.enum(["ok", "off"]) }).describe("Whether guarded mode works here."),
    disk: z.object({ status: z.literal("low") }).optional(),
  }),
});
export type Health = z.infer<typeof healthSchema>;
