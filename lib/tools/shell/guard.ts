import { reservations } from "@/lib/connections/reservations";
import { currentContext } from "@/lib/gate/session-context";
import type { PolicyContext } from "@/lib/policy/types";
import { HostGuard } from "@/lib/sandbox/host-guard";

/** Goes by the rules as they are at each connection, since a command may run for longer than they stay the same. */
export function sessionGuard(sessionId: string, grantedHosts: string[], onRefusal?: () => void): HostGuard {
  const currentPolicy = async (): Promise<PolicyContext> => (await currentContext(sessionId)).policy;
  return new HostGuard(currentPolicy, grantedHosts, onRefusal, reservations);
}
