import { readdir } from "node:fs/promises";
import { unlessAbsent } from "@/lib/files/pinned-folder";
import { idSchema } from "@/lib/protocol/common";

/** What one of Holdpoint's own folders holds. Most are made only when first needed. */
export async function storedNames(folder: string): Promise<string[]> {
  return (await readdir(folder).catch(unlessAbsent)) ?? [];
}

export async function storedIds(folder: string): Promise<string[]> {
  return (await storedNames(folder)).filter((name) => idSchema.safeParse(name).success);
}
