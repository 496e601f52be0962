import { and, eq, inArray, sql } from "drizzle-orm";
import type { Queryable } from "@/db/client";
import { prebuilt } from "@/db/prebuilt";
import { workspaceSecrets } from "@/db/schema/workspaces";
import type { Tx } from "@/db/transaction";
import { decryptSecret, encryptSecret, tryDecryptSecret } from "@/lib/base/secrets";
import { AppError } from "@/lib/protocol/errors";
import { MAX_SECRETS } from "@/lib/protocol/workspaces";
import type { Variables } from "@/lib/sandbox/environment";
import { maskValues } from "@/lib/sandbox/secret-mask";

const { workspaceId, name, sealedValue } = workspaceSecrets;
const readSecrets = prebuilt((q) =>
  q
    .select({ name, sealedValue })
    .from(workspaceSecrets)
    .where(eq(workspaceId, sql.placeholder("id")))
    .orderBy(name),
);

type Sealed = { name: string; sealedValue: string }[];

export async function sealedSecretsOf(q: Queryable, id: string | null): Promise<Sealed> {
  return id ? readSecrets(q, { id }) : [];
}

export function openEvery(rows: Sealed): Variables {
  return Object.fromEntries(
    rows.map((row) => [row.name, decryptSecret(row.sealedValue, `The workspace's secret ${row.name}`)]),
  );
}

/** A secret that can no longer be read cannot be masked, which is no reason to fail a call that does not need it. */
export function openReadable(rows: Sealed): Variables {
  const opened = rows.map((row) => [row.name, tryDecryptSecret(row.sealedValue)]);
  return Object.fromEntries(opened.filter(([, value]) => value));
}

export async function readableSecretsOf(q: Queryable, id: string | null): Promise<Variables> {
  return openReadable(await sealedSecretsOf(q, id));
}

/** For text that reaches the model by another way than a command's output, such as a file that a command wrote. */
export async function maskWorkspaceSecrets(q: Queryable, id: string | null, text: string): Promise<string> {
  return maskValues(text, Object.values(await readableSecretsOf(q, id)));
}

export function secretNamesOf(q: Queryable, ids: string[]): Promise<{ workspaceId: string; name: string }[]> {
  return q.select({ workspaceId, name }).from(workspaceSecrets).where(inArray(workspaceId, ids)).orderBy(name);
}

/** A null value removes that secret. */
export async function changeSecrets(tx: Tx, id: string, changes: Record<string, string | null>): Promise<void> {
  const tooMany = new AppError("validation", `secrets: a workspace holds at most ${MAX_SECRETS}`);
  const names = Object.keys(changes);
  if (names.length > 2 * MAX_SECRETS) throw tooMany;
  await tx.delete(workspaceSecrets).where(and(eq(workspaceId, id), inArray(name, names)));
  const rows = Object.entries(changes).flatMap(([key, value]) =>
    value === null ? [] : [{ workspaceId: id, name: key, sealedValue: encryptSecret(value) }],
  );
  if (rows.length) await tx.insert(workspaceSecrets).values(rows);
  if ((await tx.$count(workspaceSecrets, eq(workspaceId, id))) > MAX_SECRETS) throw tooMany;
}

export async function removeSecrets(tx: Tx, id: string): Promise<void> {
  await tx.delete(workspaceSecrets).where(eq(workspaceId, id));
}
