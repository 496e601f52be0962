import { createReadStream } from "node:fs";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { db, retryWhileDatabaseDown } from "@/db/client";
import { sessionPath } from "@/lib/base/config";
import { PlainError } from "@/lib/base/plain-error";
import { usableConnections } from "@/lib/connections/connections";
import { type ForgeAccess, findForge } from "@/lib/connections/git/forge";
import { inspectPush } from "@/lib/connections/git/inspect";
import { packHead } from "@/lib/connections/git/pack-head";
import { pushCommand, readPushReport } from "@/lib/connections/git/receive-pack";
import { type Remote, readBranches, remoteOnServer, remoteOverHttp } from "@/lib/connections/git/remote";
import type { Scratch } from "@/lib/connections/git/scratch";
import { credentialFor } from "@/lib/connections/http/access";
import type { Forge } from "@/lib/policy/outgoing/forges";
import { connectionFor } from "@/lib/policy/outgoing/paths";
import type { PolicyOrigin } from "@/lib/policy/types";
import type { Proposed } from "@/lib/protocol/outgoing";
import type { PreviewContext } from "@/lib/tools/tool";
import { clonedCommit } from "@/lib/workspaces/clone";
import { readableSecretsOf } from "@/lib/workspaces/secrets";
import { prepareWorkspace } from "@/lib/workspaces/workspaces";

type Context = Omit<PreviewContext, "planned">;

/** The session's commits, packed and ready to go, with all that the card says of them. */
export interface Proposal {
  shown: Proposed;
  branch: string;
  /** Null where there is only a branch to push. */
  api: { forge: Forge; access: ForgeAccess } | null;
  push(): Promise<void>;
}

function originOf({ workspace, policy }: Context): PolicyOrigin {
  if (!policy.origin) throw new PlainError("Only a session in a git workspace can open a pull request.");
  if (workspace.readOnly) throw new PlainError("This workspace is read-only, so nothing can be pushed from it.");
  if (policy.origin.connection || policy.origin.address.startsWith("/")) return policy.origin;
  throw new PlainError(
    "This workspace has no connection that is open to you, so Holdpoint cannot push to its repository. An admin can give it one, with an https address.",
  );
}

async function reach(origin: PolicyOrigin, context: Context, scratch: Scratch): Promise<[Remote, Proposal["api"]]> {
  const { address } = origin;
  if (!origin.connection) return [remoteOnServer(address, scratch), null];
  const connections = await retryWhileDatabaseDown(() => usableConnections(db(), context.userId));
  const own = connections.find(({ name }) => name === origin.connection);
  if (!own) throw new PlainError(`The connection ${origin.connection} has been removed or closed to this person.`);
  const credentialOf = (connection = own) =>
    retryWhileDatabaseDown(() => credentialFor(db(), connection, context.userId));
  // GitHub's API has a host of its own, which may have a connection of its own.
  const access: ForgeAccess = {
    credentialFor: (url) => credentialOf(connectionFor(connections, url)),
    signal: scratch.signal,
  };
  const forge = await findForge(address, access);
  return [remoteOverHttp(address, await credentialOf(), scratch.signal), forge && { forge, access }];
}

async function propose(branch: string, origin: PolicyOrigin, context: Context, scratch: Scratch): Promise<Proposal> {
  const { workspace, signal, folder } = scratch;
  const [remote, api] = await reach(origin, context, scratch);
  const { defaultBranch, tipOf } = readBranches(await remote.advertise());
  const base = (origin.startBranch !== branch && origin.startBranch) || defaultBranch;
  if (base === branch) throw new PlainError(`${branch} is the branch to merge into. Name another one, or none.`);
  if (api && !(base && tipOf(base))) throw new PlainError("The repository has no branch to merge into.");

  const serverHas = [
    (base && tipOf(base)) ?? [],
    (origin.startBranch !== branch && (await clonedCommit(workspace))) || [],
  ].flat();
  const { head, uncommitted } = await packHead(scratch, serverHas);
  const [ref, none] = [`refs/heads/${branch}`, "0".repeat(head.length)];
  const update = { ref, from: tipOf(branch) ?? none, to: head };
  const updates = update.from === none ? [update] : [{ ...update, from: none }, update];
  const secrets = await retryWhileDatabaseDown(() => readableSecretsOf(db(), workspace.id));
  const [whole, moved = whole] = await inspectPush(
    { updates, packOffset: 0 },
    { bodyPath: join(folder, "pack"), workspace, signal, secrets },
  );
  if (!whole?.commit_count) {
    throw new PlainError(
      `There are no new commits to propose.${uncommitted ? " Commit the changed files first." : ""}`,
    );
  }
  if (moved?.change !== "create" && moved?.change !== "fast_forward") {
    throw new PlainError(
      `${branch} has commits on the server that the clone's HEAD lacks. Merge them, or name another branch.`,
    );
  }
  if (!api && update.from === head)
    throw new PlainError(`${branch} already has these commits, and this repository has no pull requests.`);

  const push = async (): Promise<void> => {
    if (update.from === head) return;
    const bodyPath = join(folder, "body");
    await writeFile(bodyPath, pushCommand(update));
    await writeFile(bodyPath, createReadStream(join(folder, "pack")), { flag: "a" });
    const { accepted, text } = readPushReport(await remote.receive(bodyPath));
    if (!accepted) throw new PlainError(text);
  };
  const shown: Proposed = {
    // Only admins learn where a repository lies on the server.
    repository: origin.connection ? origin.address : null,
    base: api ? (base ?? null) : null,
    pushed: { ...whole, ...update, change: moved.change },
    uncommitted,
  };
  return { shown, branch, api, push };
}

/** Reads the server and the clone, and changes neither. The proposal lasts as long as `use` does. */
export async function withProposal<T>(
  branch: string | null | undefined,
  context: Context,
  use: (proposal: Proposal) => Promise<T>,
): Promise<T> {
  const { workspace, sessionId, cancel } = context;
  const origin = originOf(context);
  await retryWhileDatabaseDown(() => prepareWorkspace(workspace, cancel.signal));
  await mkdir(sessionPath(sessionId, "requests"), { recursive: true, mode: 0o700 });
  const folder = await mkdtemp(sessionPath(sessionId, "requests", "proposal-"));
  try {
    return await use(
      await propose(branch ?? origin.ownBranch, origin, context, { folder, workspace, signal: cancel.signal }),
    );
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
