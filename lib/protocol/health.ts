import { z } from "zod";

export const healthSchema = z.object({
  status: z.literal("ok"),
  version: z.string(),
  deps: z.object({
    db: z.object({ status: z.literal("ok") }),
    sandbox: z.object({ status: z.enum(["ok", "off"]) }),
  }),
});
export type Health = z.infer<typeof healthSchema>;
