import { posix } from "node:path";
import type { Tree } from "@/lib/changes/tree";
import { SANDBOX_ROOT } from "@/lib/files/workspace";
import { workspacePath } from "@/lib/policy/path-pattern";
import { OUTER_GIT_MOUNT, type OuterGit, readGitFile } from "@/lib/sandbox/outer-git";

export interface Repository {
  /** Relative to the workspace, whose root is ".". */
  workTree: string;
  /** Outside the workspace, it is the full path that a sandbox has for it, or null if a sandbox has none. */
  gitFolder: string | null;
}

const MAX_POINTER_BYTES = 4096;
const MAX_INDEX_BYTES = 256 * 1024 * 1024;
/** What a git folder holds. In one that is not named `.git`, anything else is an ordinary file. */
const GIT_ENTRY =
  /^([A-Z_]*HEAD|COMMIT_EDITMSG|config|config\.worktree|description|hooks|index|info|logs|objects|packed-refs|refs|shallow|worktrees)$/;

/** The folders above a path, the nearest first, without the root. */
export function parentsOf(path: string): string[] {
  const parents: string[] = [];
  for (let end = path.lastIndexOf("/"); end > 0; end = path.lastIndexOf("/", end - 1)) parents.push(path.slice(0, end));
  return parents;
}

/** Where a `.git` file, or a `commondir` file, that lies in `folder` leads. Null if it leads out of the workspace. */
export function pointedAt(folder: string, pointer: string): string | null {
  const target = pointer.replace(/^gitdir:/, "").trim();
  return workspacePath(target.startsWith("/") ? target : posix.join(folder, target), [SANDBOX_ROOT]);
}

/** Finds the repositories that changed paths belong to. It looks only at the folders above them. */
export class Repositories {
  readonly #isGitFolder = new Map<string, boolean>();
  readonly #repositories = new Map<string, Repository | null>();

  constructor(
    private readonly before: Tree,
    private readonly after: Tree,
    private readonly outer: OuterGit | null,
  ) {}

  /** The innermost git folder that holds a path, before or after the change: a `.git`, a submodule's, or a bare one. */
  async gitFolderOf(path: string): Promise<string | undefined> {
    for (const folder of parentsOf(path)) {
      if (posix.basename(folder) === ".git") return folder;
      const [entry = ""] = path.slice(folder.length + 1).split("/", 1);
      if (GIT_ENTRY.test(entry) && (await this.#looksLikeGitFolder(folder))) return folder;
    }
  }

  async #looksLikeGitFolder(folder: string): Promise<boolean> {
    const has = async (name: string): Promise<boolean> =>
      Boolean((await this.before.stat(`${folder}/${name}`)) ?? (await this.after.stat(`${folder}/${name}`)));
    const known =
      this.#isGitFolder.get(folder) ?? ((await has("HEAD")) && (await has("objects")) && (await has("refs")));
    this.#isGitFolder.set(folder, known);
    return known;
  }

  /** The repository whose work tree held a path before the change. */
  repositoryOf(path: string): Promise<Repository | null> {
    return this.#repositoryAt(posix.dirname(path));
  }

  async #repositoryAt(folder: string): Promise<Repository | null> {
    const known = this.#repositories.get(folder);
    if (known !== undefined) return known;
    const dotGit = posix.join(folder, ".git");
    const stats = await this.before.stat(dotGit);
    let repository: Repository | null = null;
    if (stats) {
      const pointer = await this.before.smallFile(dotGit, MAX_POINTER_BYTES);
      const inner = stats.isDirectory() ? dotGit : pointer && pointedAt(folder, `${pointer}`);
      const outer = folder === "." && this.outer ? OUTER_GIT_MOUNT + this.outer.own : null;
      repository = { workTree: folder, gitFolder: outer ?? inner };
    } else if (folder !== ".") repository = await this.#repositoryAt(posix.dirname(folder));
    this.#repositories.set(folder, repository);
    return repository;
  }

  /** Those of these objects that the index named before the change. */
  async namedByIndex(gitFolder: string, ids: string[]): Promise<string[]> {
    const sought = ids.map((id) => Buffer.from(id, "hex"));
    if (!posix.isAbsolute(gitFolder))
      return (await this.before.search(`${gitFolder}/index`, sought)).map((id) => id.toString("hex"));
    const index = await this.fileOf(gitFolder, "index");
    return ids.filter((id) => index?.includes(id, 0, "hex"));
  }

  /** One of a git folder's own files, as it was before the change. */
  async fileOf(gitFolder: string, name: "config" | "index"): Promise<Buffer | null> {
    if (!this.outer || !posix.isAbsolute(gitFolder))
      return this.before.smallFile(`${gitFolder}/${name}`, MAX_INDEX_BYTES);
    return readGitFile(`${name === "index" ? this.outer.own : this.outer.shared}/${name}`, MAX_INDEX_BYTES);
  }
}
