import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import querystring from "node:querystring";
import { eq } from "drizzle-orm";
import { db, onlyRow } from "@/db/client";
import { sessions } from "@/db/schema/sessions";
import { workspaces } from "@/db/schema/workspaces";
import { sessionPath } from "@/lib/base/config";
import { hostOf } from "@/lib/base/network/address";
import { networkVariables, proxyFor } from "@/lib/base/network/proxy";
import { addedRoots, certificatesIn, serverRoots } from "@/lib/base/network/roots";
import { codeOf, PlainError } from "@/lib/base/plain-error";
import { decryptSecret } from "@/lib/base/secrets";
import type { Workspace } from "@/lib/files/workspace";
import { gitVariables, type Variables } from "@/lib/sandbox/environment";
import { maskValues } from "@/lib/sandbox/secret-mask";
import { runUnconfined } from "@/lib/sandbox/unconfined";
import { gitThrough } from "./connection";
import { openEvery, sealedSecretsOf } from "./secrets";

const CLONE_TIMEOUT_MS = 15 * 60_000;
const REDIRECTED =
  "A connection's credential follows no redirect, so the workspace needs the repository's final address. On GitLab that ends in .git.";

// Without --no-local, a clone of a path shares its objects' bytes with the original, and a command could ruin both.
// An empty repository has no commit, so its changes count from the empty tree.
const CLONE = `git clone --quiet --no-local \${BRANCH:+"--branch=$BRANCH"} -- "$ADDRESS" clone && cd clone &&
  { git rev-parse --quiet --verify HEAD || git hash-object -t tree /dev/null; } >../base`;

export const clonedCommitPath = (sessionId: string): string => sessionPath(sessionId, "cloned-commit");

/** The commit that a session's clone began at, kept where its commands cannot change it. Null before the clone. */
export async function clonedCommit({ sessionId, root }: Workspace): Promise<string | null> {
  if (!existsSync(clonedCommitPath(sessionId)) || !existsSync(root)) return null;
  return (await readFile(clonedCommitPath(sessionId), "utf8")).trim();
}

/** Has git answer this one server with GIT_TOKEN, and keeps other helpers from saving it. */
export function gitLoginSettings(address: string, variables: Variables): Variables {
  if (variables.GIT_TOKEN === undefined || !/^https?:\/\//.test(address)) return {};
  const answer = `printf "username=%s\\npassword=%s\\n" "\${GIT_USERNAME:-x-access-token}" "$GIT_TOKEN"`;
  return { "credential.helper": "", [`credential.${new URL(address).origin}.helper`]: `!f() { ${answer}; }; f` };
}

async function loginFor(id: string, sealedLogin: string | null): Promise<Variables> {
  if (sealedLogin) {
    const [user = "", password = ""] = decryptSecret(sealedLogin).split(":");
    return { GIT_USERNAME: querystring.unescape(user), GIT_TOKEN: querystring.unescape(password) };
  }
  const secrets = Object.entries(openEvery(await sealedSecretsOf(db(), id)));
  return Object.fromEntries(secrets.filter(([name]) => name === "GIT_TOKEN" || name === "GIT_USERNAME"));
}

/**
 * The one time that git runs on a workspace outside the sandbox, so that the server's own keys work. The clone is new,
 * so it has no hooks or config of its own yet. It appears whole or not at all.
 */
export async function cloneRepository(id: string, { sessionId, root }: Workspace, signal: AbortSignal): Promise<void> {
  const { name, source, sealedLogin, connectionId } = onlyRow(
    await db().select().from(workspaces).where(eq(workspaces.id, id)),
  );
  const { userId, branch } = onlyRow(await db().select().from(sessions).where(eq(sessions.id, sessionId)));
  const through = connectionId ? await gitThrough(connectionId, userId, source) : null;
  const login = through?.variables ?? (await loginFor(id, sealedLogin));
  const settings = gitVariables({
    "core.hooksPath": "/dev/null",
    ...gitLoginSettings(source, login),
    ...through?.settings,
  });
  const variables = {
    ...serverVariables(),
    ...login,
    ...settings,
    ADDRESS: source,
    BRANCH: branch ?? "",
    GIT_TERMINAL_PROMPT: "0",
  };
  await mkdir(sessionPath(sessionId), { recursive: true, mode: 0o700 });
  const draft = await mkdtemp(sessionPath(sessionId, "cloning-"));
  const deadline = AbortSignal.timeout(CLONE_TIMEOUT_MS);
  try {
    let said = "";
    const onOutput = (chunk: Buffer): void => {
      said = (said + chunk).slice(-2000);
    };
    const exitCode = await runUnconfined(
      CLONE,
      { cwd: draft, variables: { ...variables, ...(await companyVariables(source, draft)) } },
      { signal: AbortSignal.any([signal, deadline]), onOutput },
    );
    signal.throwIfAborted();
    if (exitCode !== 0) {
      const cause = deadline.aborted
        ? "It took too long."
        : maskValues(said.trim(), through?.secrets ?? Object.values(login));
      const advice = through && /returned error: 30\d/.test(said) ? `\n${REDIRECTED}` : "";
      throw new PlainError(`The repository of the workspace "${name}" could not be cloned. ${cause}${advice}`);
    }
    await writeFile(clonedCommitPath(sessionId), await readFile(join(draft, "base")));
    await rename(join(draft, "clone"), root).catch((error: unknown) => {
      // Another process finished the same clone first.
      if (codeOf(error) !== "ENOTEMPTY") throw error;
    });
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

/** Git reads NO_PROXY more narrowly than Holdpoint does, and NODE_EXTRA_CA_CERTS not at all. */
async function companyVariables(source: string, folder: string): Promise<Variables> {
  const url = URL.parse(source);
  const variables = networkVariables(url && !proxyFor(url) ? [hostOf(url)] : []);
  if (addedRoots().length === 0) return variables;
  const bundle = join(folder, "roots.pem");
  await writeFile(bundle, [...serverRoots(), ...certificatesIn(process.env.GIT_SSL_CAINFO)].join("\n"));
  return { ...variables, GIT_SSL_CAINFO: bundle, GIT_PROXY_SSL_CAINFO: bundle };
}

/** What git needs to find the server's keys and certificates. */
function serverVariables(): Variables {
  const needed = /^(PATH|HOME|USER|XDG_CONFIG_HOME|SSH_AUTH_SOCK|GIT_SS[HL].*|SSL_CERT_.*|(no|all)_proxy)$/i;
  return Object.fromEntries(
    Object.entries(process.env).flatMap(([name, value]) => (value && needed.test(name) ? [[name, value]] : [])),
  );
}
