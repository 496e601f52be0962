import { lookup } from "node:dns/promises";
import { db, retryWhileDatabaseDown } from "@/db/client";
import type { PolicyContext } from "@/lib/policy/types";
import { isPrivateAddress, type Reservations } from "@/lib/sandbox/host-guard";
import { endpointOf } from "./address";
import { allConnections, type ConnectionRow } from "./connections";

function wayTo({ name, kind, url }: ConnectionRow, { connections }: PolicyContext): string {
  if (!connections.some((usable) => usable.name === name))
    return "It belongs to a connection that is not open to this session's owner. An admin can open it.";
  const ways = {
    http: `Send requests to ${url} from a new shell command, with curl or git.`,
    postgres: "Use the sql tool.",
    tcp: `Run the command with use: ["${name}"].`,
  };
  return `It belongs to the connection ${name}, and is reached only through that. ${ways[kind]}`;
}

/** Another name for the same private address counts too. A public one does not, since unrelated sites share those. */
export const reservations: Reservations = async ({ host, port, addresses }, policy) => {
  const privateOnes = addresses.filter(isPrivateAddress);
  for (const connection of await retryWhileDatabaseDown(() => allConnections(db()))) {
    const endpoint = endpointOf(connection.url);
    if (endpoint.port !== port) continue;
    const found = privateOnes.length > 0 ? await lookup(endpoint.host, { all: true }).catch(() => []) : [];
    if (endpoint.host === host || found.some(({ address }) => privateOnes.includes(address)))
      return wayTo(connection, policy);
  }
  return null;
};
