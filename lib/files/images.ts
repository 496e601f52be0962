import type { ModelImage } from "@/lib/model/types";
import { type OpenFile, readStart } from "./workspace-files";

/** The strictest provider takes 5 MiB, counted in base64. */
export const MAX_IMAGE_BYTES = 3.75 * 1024 * 1024;

/** The formats that every provider takes. Going by content matters: a wrongly labelled image fails the whole request. */
const SIGNATURES: [mediaType: string, signature: RegExp][] = [
  ["image/png", /^89504e470d0a1a0a/],
  ["image/jpeg", /^ffd8ff/],
  ["image/gif", /^474946383[79]61/],
  ["image/webp", /^52494646.{8}57454250/],
];

export async function imageTypeOf(opened: OpenFile): Promise<string | null> {
  const start = (await readStart(opened, 12)).toString("hex");
  return SIGNATURES.find(([, signature]) => signature.test(start))?.[0] ?? null;
}

/** Null for what is not an image, or is too large to send. */
export async function asModelImage(opened: OpenFile): Promise<ModelImage | null> {
  const mediaType = await imageTypeOf(opened);
  if (!mediaType || opened.stats.size > MAX_IMAGE_BYTES) return null;
  return { mediaType, base64: (await readStart(opened, MAX_IMAGE_BYTES)).toString("base64") };
}
