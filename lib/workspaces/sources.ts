import { existsSync } from "node:fs";
import { stat } from "node:fs/promises";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { fileURLToPath } from "node:url";
import { homePath } from "@/lib/base/config";
import { PlainError } from "@/lib/base/plain-error";
import { isWithin, realPathOf } from "@/lib/sandbox/paths";

const GIT_SCHEMES = ["https:", "http:", "ssh:", "git:"];
/** `git@host:team/project.git`, but not a `helper::address`, which would have git run that helper. */
const SCP_STYLE = /^(\w[\w.-]*@)?\w[\w.-]*:(?!:|\/\/)\S+$/;

/** The real path of a directory that may be offered. */
export async function checkDirectory(given: string): Promise<string> {
  const path = given.replace(/^~(?=\/|$)/, homedir);
  if (!isAbsolute(path)) throw new PlainError(`${given} is not a full path: it must start with /.`);
  const real = realPathOf(path);
  if (!real) throw new PlainError(`${given} does not exist on the server, or the server may not open it.`);
  if (!(await stat(real)).isDirectory()) throw new PlainError(`${given} is not a directory.`);
  if (/^\/((dev|proc|sys)(\/.*)?)?$/.test(real))
    throw new PlainError(`${given} would open the whole server to commands.`);
  if (isWithin(realPathOf(homePath()) ?? homePath(), real)) {
    throw new PlainError(`${given} is inside HOLDPOINT_HOME, which holds the database and everyone's files.`);
  }
  return real;
}

async function checkRepository(given: string): Promise<string> {
  const real = await checkDirectory(given);
  const has = (name: string): boolean => existsSync(join(real, name));
  if (has(".git") || (has("HEAD") && has("objects"))) return real;
  throw new PlainError(
    `${given} is not the top folder of a git repository. To share it as it is, add it as a directory.`,
  );
}

/** Splits off a login, which would otherwise be written into every clone and shown in every list. */
export async function checkGitAddress(given: string): Promise<{ address: string; login: string | null }> {
  if (given.startsWith("/")) return { address: await checkRepository(given), login: null };
  if (SCP_STYLE.test(given)) return { address: given, login: null };
  const url = URL.canParse(given) ? new URL(given) : null;
  if (url?.protocol === "file:" && !url.host && !/%2f/i.test(given)) {
    return { address: await checkRepository(fileURLToPath(url)), login: null };
  }
  if (!url || !GIT_SCHEMES.includes(url.protocol) || !/^[\w[]/.test(url.host)) {
    throw new PlainError("It must be an https://, ssh:// or git@host:path address, or the full path of a repository.");
  }
  const login =
    url.protocol.startsWith("http") && url.username + url.password ? `${url.username}:${url.password}` : null;
  url.password = "";
  if (login) url.username = "";
  return { address: url.href, login };
}
