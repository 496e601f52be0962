import { eq } from "drizzle-orm";
import { db, type Queryable } from "@/db/client";
import { connections } from "@/db/schema/connections";
import { PlainError } from "@/lib/base/plain-error";
import { findUsableConnection } from "@/lib/connections/connections";
import { credentialFor } from "@/lib/connections/http/access";
import { secretsIn } from "@/lib/connections/http/headers";
import { trustFolder } from "@/lib/connections/http/sandbox-trust";
import { credentialHeaders } from "@/lib/connections/secrets";
import { covers } from "@/lib/policy/outgoing/paths";
import { AppError } from "@/lib/protocol/errors";
import type { GitSettings, Variables } from "@/lib/sandbox/environment";

const leadsTo = (connection: Parameters<typeof covers>[0], address: string): boolean =>
  URL.canParse(address) && covers(connection, new URL(address));

/** Throws unless a workspace with this source can go through the connection. */
export async function checkConnection(q: Queryable, id: string | null | undefined, source: string): Promise<void> {
  if (!id) return;
  const [connection] = await q.select().from(connections).where(eq(connections.id, id)).for("key share");
  if (!connection) throw new AppError("validation", "connection_id: there is no such connection");
  if (leadsTo(connection, source)) return;
  throw new AppError(
    "validation",
    `connection_id: it must be an http connection, and the repository must lie at or below its address, ${connection.url}`,
  );
}

/** What has the server's git clone through a connection, as the given person. */
export async function gitThrough(
  connectionId: string,
  userId: string,
  source: string,
): Promise<{ settings: GitSettings; variables: Variables; secrets: string[] }> {
  const connection = await findUsableConnection(db(), userId, connectionId);
  if (!connection || !leadsTo(connection, source)) {
    throw new PlainError(
      "This workspace's connection is not open to you, or no longer leads to its repository. Ask an admin.",
    );
  }
  const credential = await credentialFor(db(), connection, userId);
  const settings = {
    "credential.helper": "",
    "http.extraHeader": Object.entries(credentialHeaders(credential)).map(([name, value]) => `${name}: ${value}`),
    // Git would take the headers along to wherever it was sent.
    "http.followRedirects": "false",
  };
  return {
    settings,
    variables: { GIT_SSL_CAINFO: `${await trustFolder()}/bundle.pem` },
    secrets: secretsIn(credential),
  };
}
