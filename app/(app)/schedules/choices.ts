import type { RefusedModes } from "@/app/(app)/composer/modes";
import type { Actor, Mode } from "@/lib/protocol/common";
import { listModels } from "@/lib/services/admin/models";
import { serverInfo } from "@/lib/services/server-info";
import { listWorkspaces } from "@/lib/services/workspaces/workspaces";

/** What a person's schedule can run with. */
export interface Choices {
  models: string[];
  workspaces: { id: string; name: string }[];
  refusedModes: RefusedModes;
  defaultMode: Mode;
}

export async function loadChoices(actor: Actor): Promise<Choices> {
  const [models, { workspaces }, { refusedModes, defaultMode }] = await Promise.all([
    listModels(actor),
    listWorkspaces(actor, { limit: 1000 }),
    serverInfo(),
  ]);
  return {
    models: models.map(({ id }) => id),
    workspaces: workspaces.map(({ id, name }) => ({ id, name })),
    refusedModes,
    defaultMode,
  };
}
