import { execFileSync } from "node:child_process";
import { join } from "node:path";

const isRoot = process.getuid?.() === 0;
/** Not `nobody`, whose id a user namespace also shows for every file of a user that it does not know. */
const STAND_IN = "daemon";

/** Whoever runs the tests or, in place of root, an account with no privileges. */
export class OrdinaryUser {
  readonly id = Number(execFileSync("id", isRoot ? ["-u", STAND_IN] : ["-u"], { encoding: "utf8" }));

  constructor(private readonly home: string) {}

  /** Makes the folder and all that it holds theirs. */
  own(folder: string): void {
    if (isRoot) execFileSync("chown", ["-R", `${STAND_IN}:`, folder]);
  }

  /** The command line that runs `words` as them. */
  command(...words: string[]): string[] {
    if (!isRoot) return words;
    // `npm run` hands on the paths of root's own cache and settings.
    const npm = [`npm_config_cache=${join(this.home, ".npm")}`, `npm_config_userconfig=${join(this.home, ".npmrc")}`];
    const account = [`--reuid=${STAND_IN}`, `--regid=${STAND_IN}`, "--clear-groups"];
    return ["setpriv", ...account, "env", `HOME=${this.home}`, ...npm, ...words];
  }

  run(cwd: string, ...words: string[]): void {
    const [program = "", ...args] = this.command(...words);
    execFileSync(program, args, { cwd, stdio: "pipe", maxBuffer: 2 ** 26 });
  }
}
