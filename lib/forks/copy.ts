import { randomUUID } from "node:crypto";
import type { Location } from "@/lib/files/confine";
import type { Workspace } from "@/lib/files/workspace";
import type { Variables } from "@/lib/sandbox/environment";
import type { ForkPoint } from "./point";

/** A fork while it is being made. */
export interface Copy extends ForkPoint {
  /** The fork's own id. */
  id: string;
  userId: string;
  /** Names the folder that its files are gathered in, which gets the fork's name as the rows commit. */
  draftId: string;
  /** Its maker owns the source, so nothing in that is hidden from them. */
  isOwn: boolean;
  /** The private folder or clone to copy, if there is one that its maker may open. */
  folder: Workspace | null;
  /** It works in the very directory or project that the source does. */
  sharesFolder: boolean;
  isWithheld(location: Location, isFolder?: boolean): boolean;
  /** A file that holds one of these stays behind. */
  secrets: Variables;
  ids: NewIds;
}

export const runIdsOf = ({ runs }: Copy): string[] => runs.map(({ id }) => id);

/** Gives each row of the source one new id, whichever of its mentions is met first. */
export class NewIds {
  readonly #ids = new Map<string, string>();

  of(id: string): string;
  of(id: string | null): string | null;
  of(id: string | null): string | null {
    if (id && !this.#ids.has(id)) this.#ids.set(id, randomUUID());
    return id && this.known(id);
  }

  /** An id that has no new one stays as it is. */
  known(id: string): string {
    return this.#ids.get(id) ?? id;
  }
}
