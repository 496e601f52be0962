import { existsSync, lstatSync, readdirSync, readlinkSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative, resolve } from "node:path";
import { homePath } from "@/lib/base/config";
import { singleton } from "@/lib/base/singleton";
import type { MountWord } from "./bubblewrap";
import { isWithin, realPathOf } from "./paths";

/** The part of the server that a command sees, all of it read-only. */
export interface SystemView {
  mounts: MountWord[];
  searchPath: string[];
  variables: Record<string, string>;
}

interface Folder {
  /** Its path on the server and in the sandbox. */
  path: string;
  real: string;
}

const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"];
const SYSTEM_PROGRAMS = ["/usr/local/bin", "/usr/local/sbin", "/usr/bin", "/usr/sbin", "/bin", "/sbin"];

// /etc also holds keys and service passwords, so only what programs need to start comes in.
const ETC =
  /^(alternatives|crypto-policies|fonts|group|hosts|ImageMagick.*|java.*|ld\.so\.cache|libreoffice|localtime|maven|mime\.types|nsswitch\.conf|os-release|php|protocols|R|services|texmf)$/;
const CERTIFICATES = [
  "ssl/certs",
  "ssl/cert.pem",
  "ssl/openssl.cnf",
  "pki/tls/certs",
  "pki/ca-trust",
  "ca-certificates",
];

/** Installations whose programs need more than their own `bin`. */
const TOOLCHAIN =
  /^(.*\/(?:\.(?:asdf|goenv|linuxbrew|nodenv|pyenv|rbenv|rvm|sdkman)|(?:ana|mini)(?:conda|forge)\d?))\/|^(\/opt\/.+|.*\/\.cargo\/bin)$/;

/** Server variables that only say where a file is. They pass when that file is in view. */
const LOCATIONS = ["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "JAVA_HOME", "RUSTUP_HOME"];

/** Mounting one of these would cover what the sandbox makes for itself. */
const RESERVED = /^\/((dev|proc|sys|sandbox|workspace)(\/.*)?|tmp)?$/;

function serverSearchPath(): string[] {
  const entries = (process.env.PATH ?? "").split(":");
  return entries.filter((entry) => entry.startsWith("/") && !entry.includes("node_modules"));
}

function toolchainPaths(): string[] {
  const installations = serverSearchPath().flatMap((entry) => {
    const [, managed, standalone] = TOOLCHAIN.exec(entry) ?? [];
    return managed ?? standalone?.replace(/^(\/opt\/.+)\/bin$/, "$1") ?? [];
  });
  const node = dirname(process.execPath);
  const besideNode = ["lib/node_modules", "include/node"].map((name) => join(node, "..", name));
  return [...installations, node, ...besideNode, rustupHome()];
}

function rustupHome(): string {
  return process.env.RUSTUP_HOME ?? join(homedir(), ".rustup");
}

/** Those that exist, without any that lies in another or in HOLDPOINT_HOME. */
function mountable(paths: string[], already: Folder[]): Folder[] {
  const home = realPathOf(homePath());
  const folders: Folder[] = [];
  for (const path of paths.map((given) => resolve(given)).sort()) {
    const real = realPathOf(path);
    if (!real || RESERVED.test(path) || RESERVED.test(real) || (home && isWithin(home, real))) continue;
    if (![...already, ...folders].some((folder) => isWithin(folder.path, path))) folders.push({ path, real });
  }
  return folders;
}

const machineFolders = singleton("system folders", (): Folder[] => {
  const etc = [...readdirSync("/etc").filter((name) => ETC.test(name)), ...CERTIFICATES];
  return mountable([...SYSTEM, ...etc.map((name) => join("/etc", name)), ...toolchainPaths()], []);
});

/** A mount takes about a millisecond, and copying a small file a tenth of that. */
function isCheaperToCopy({ path, real }: Folder): boolean {
  if (!isWithin("/etc", path)) return false;
  const stats = statSync(real, { throwIfNoEntry: false });
  return Boolean(stats?.isFile() && stats.mode & 0o004);
}

function mountOf(folder: Folder): MountWord[] {
  const { path, real } = folder;
  if (isCheaperToCopy(folder)) return ["--file", { file: real }, path];
  const isAlias = SYSTEM.includes(path) && lstatSync(path).isSymbolicLink();
  return isAlias ? ["--symlink", readlinkSync(path), path] : ["--ro-bind", real, path];
}

/** Covers each private path wherever a mounted folder would show it. */
function coversOf(folders: Folder[], privatePaths: string[]): string[] {
  const reals = [...new Set(privatePaths.flatMap((path) => realPathOf(path) ?? []))];
  return folders.flatMap((folder) => {
    const inside = reals.filter((real) => real !== folder.real && isWithin(folder.real, real));
    const outermost = inside.filter((real) => !inside.some((other) => other !== real && isWithin(other, real)));
    return outermost.flatMap((real) => {
      const shownAt = join(folder.path, relative(folder.real, real));
      if (!statSync(real).isDirectory()) return ["--ro-bind", "/dev/null", shownAt];
      return ["--tmpfs", shownAt, "--remount-ro", shownAt];
    });
  });
}

/** After `pip install`, pyenv rewrites its shims. They are read-only here, so an install that worked would end in failure. */
function withoutRehash({ path }: Folder): MountWord[] {
  const hook = join(path, "pyenv.d/exec/pip-rehash.bash");
  return basename(path) === ".pyenv" && existsSync(hook) ? ["--ro-bind-data", { text: "" }, hook] : [];
}

/** A member could turn such a path into a link to anywhere. */
function leadsThroughWorkspace(path: string, workspaces: string[]): boolean {
  const parent = dirname(resolve(path));
  const real = realPathOf(parent) ?? parent;
  if (workspaces.some((workspace) => isWithin(workspace, real))) return true;
  return parent !== "/" && leadsThroughWorkspace(parent, workspaces);
}

/** `added` are an admin's folders, whose programs come first. `otherWorkspaces` stay hidden inside any folder. */
export function systemView(added: string[], otherWorkspaces: string[]): SystemView {
  const trusted = added.filter((path) => !leadsThroughWorkspace(path, otherWorkspaces));
  const folders = [...machineFolders(), ...mountable(trusted, machineFolders())];
  const inView = (path: string): boolean => folders.some((folder) => isWithin(folder.path, path));
  const addedPrograms = trusted.map((path) => (basename(path) === "bin" ? path : join(path, "bin")));
  const searchPath = [...addedPrograms, ...serverSearchPath(), dirname(process.execPath), ...SYSTEM_PROGRAMS];
  const locations: NodeJS.Dict<string> = { ...process.env, RUSTUP_HOME: rustupHome() };
  return {
    mounts: [
      ...folders.flatMap(mountOf),
      ...folders.flatMap(withoutRehash),
      ...coversOf(folders, [homePath(), resolve(".env"), ...otherWorkspaces]),
    ],
    searchPath: [...new Set(searchPath.filter(inView))],
    variables: Object.fromEntries(
      LOCATIONS.flatMap((name) => {
        const path = locations[name];
        return path && inView(path) ? [[name, path]] : [];
      }),
    ),
  };
}
