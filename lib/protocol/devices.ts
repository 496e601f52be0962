import * as z from "zod";
import { idSchema, timeSchema } from "./common";

export const MAX_DEVICES = 20;

// A browser gives it encoded. In wider characters it could be too long for its index.
const endpoint = z
  .url({ protocol: /^https?$/, error: "must be an address that starts with https://" })
  .max(2000)
  .regex(/^[!-~]*$/, { error: "must be in ASCII" });
const key = z.string().max(200);

/** What a browser's `PushSubscription.toJSON()` gives, and a name. */
export const newDeviceBody = z.object({
  name: z.string().trim().min(1).max(100),
  endpoint,
  keys: z.object({ p256dh: key, auth: key }),
});
export type NewDeviceBody = z.infer<typeof newDeviceBody>;

export const subscriptionBody = z.object({ endpoint });

export const deviceSchema = z.object({
  id: idSchema,
  name: z.string(),
  service: z.string().describe("The host of its push service."),
  problem: z.string().nullable().describe("Why the last message was not sent."),
  created_at: timeSchema,
});
export type Device = z.infer<typeof deviceSchema>;

const publicKey = z.string().describe("The `applicationServerKey` to subscribe with.");

export const deviceListSchema = z.object({ devices: z.array(deviceSchema), public_key: publicKey });
export type DeviceList = z.infer<typeof deviceListSchema>;

export const recognisedDeviceSchema = z.object({ device: deviceSchema.nullable(), public_key: publicKey });
export type RecognisedDevice = z.infer<typeof recognisedDeviceSchema>;

/** What `public/service-worker.js` is sent. A lock screen shows it, so nothing here is typed in a chat or written by a model. */
export interface PushMessage {
  title: string;
  body: string;
  /** The page that a tap opens. */
  path: string;
  /** A later message with the same tag replaces this one. */
  tag: string;
}
