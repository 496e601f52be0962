import { execFileSync, spawnSync } from "node:child_process";
import { statSync } from "node:fs";

const NOBODY = 65534;
const IN_USER_NAMESPACE = ["--user", "--map-user=1000", "--map-group=1000"];
const AS_NOBODY = [
  `--reuid=${NOBODY}`,
  `--regid=${NOBODY}`,
  "--clear-groups",
  "--inh-caps=+dac_override",
  "--ambient-caps=+dac_override",
];

/**
 * The command line for a Postgres program, which refuses to run as root. In a user namespace it sees itself as an
 * ordinary user who owns root's files. Where those are forbidden, as in most containers, it runs as `nobody`, is given
 * `ownedFolders`, and keeps the one capability that lets it reach them through a private home.
 */
export function unprivileged(program: string, args: string[], ownedFolders: string[]): [string, string[]] {
  if (process.getuid?.() !== 0) return [program, args];
  const hasNamespaces = spawnSync("unshare", [...IN_USER_NAMESPACE, "true"]).status === 0;
  const owner = hasNamespaces ? 0 : NOBODY;
  for (const folder of ownedFolders) {
    if (statSync(folder).uid !== owner) execFileSync("chown", ["-R", `${owner}:${owner}`, folder]);
  }
  return hasNamespaces
    ? ["unshare", [...IN_USER_NAMESPACE, program, ...args]]
    : ["setpriv", [...AS_NOBODY, program, ...args]];
}
