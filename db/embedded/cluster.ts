import { execFile, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { withConnection } from "@/db/connect";
import { codeOf, messageOf, PlainError } from "@/lib/base/plain-error";
import { type Binaries, findBinaries } from "./binaries";
import { disownStaleLock, serverPidIn } from "./lock-file";
import { unprivileged } from "./unprivileged";

const USER = "holdpoint";
const LOCALE = process.platform === "darwin" ? "en_US.UTF-8" : "C.UTF-8";
/** A socket's whole path must fit in 104 bytes on macOS. */
const LONGEST_SOCKET_FOLDER = 85;
const POLL_MS = 20;
const START_TIMEOUT_MS = 120_000;
const STOP_TIMEOUT_MS = 30_000;
const RETRY_MS = 250;
const SOCKET = ".s.PGSQL.5432";
const PID_FILE = "postmaster.pid";
/** What Postgres says while the processes of a killed server are still ending. */
const NOT_GONE_YET = /lock file .* already exists|shared memory block .* still in use/;

/** A private Postgres in one folder. It has no TCP port, and trusts whoever can reach its socket: the folder's owner. */
export class Cluster {
  readonly #folder: string;
  readonly #data: string;
  readonly #socketFolder: string;
  readonly #durable: boolean;

  /** A cluster that is not `durable` never waits for the disk or tidies its tables, which suits tests. */
  constructor(folder: string, { durable } = { durable: true }) {
    this.#folder = folder;
    this.#data = join(folder, "data");
    this.#durable = durable;
    // Postgres reads the setting as a list, so a comma or a quote in the path would split it.
    const fits = Buffer.byteLength(folder) <= LONGEST_SOCKET_FOLDER && /^[\w./@+-]+$/.test(folder);
    const digest = createHash("sha256").update(folder).digest("hex").slice(0, 16);
    this.#socketFolder = fits ? folder : `/tmp/holdpoint-${digest}`;
  }

  url(database = "postgres"): string {
    return `postgres://${USER}@/${database}?host=${this.#socketFolder}&port=5432&sslmode=disable`;
  }

  /** Makes the cluster if it is new, and starts it unless it runs. Several processes may call this at once. */
  async start(): Promise<void> {
    makePrivateFolder(this.#folder);
    makePrivateFolder(this.#socketFolder);
    if (await this.#answers()) return;
    const versionFile = join(this.#data, "PG_VERSION");
    const major = fs.existsSync(versionFile) ? Number(fs.readFileSync(versionFile, "utf8")) : null;
    const binaries = findBinaries(major, join(this.#folder, "lib"));
    if (major === null) await this.#create(binaries);
    await this.#launch(binaries);
  }

  async stop(): Promise<void> {
    const pid = this.#serverPid();
    if (pid === null) return;
    // To Postgres, SIGINT is "end the connections and save"; SIGQUIT leaves the saving to the next start.
    process.kill(pid, this.#durable ? "SIGINT" : "SIGQUIT");
    const deadline = Date.now() + STOP_TIMEOUT_MS;
    while (this.#serverPid() === pid && Date.now() < deadline) await sleep(POLL_MS);
    if (this.#socketFolder !== this.#folder) fs.rmSync(this.#socketFolder, { recursive: true, force: true });
  }

  /** Built aside and renamed, so that an interrupted first start leaves no half-made cluster. */
  async #create(binaries: Binaries): Promise<void> {
    const draft = fs.mkdtempSync(join(this.#folder, "draft-"));
    const options = ["-D", draft, "-U", USER, "--auth=trust", "--encoding=UTF8", `--locale=${LOCALE}`];
    if (!this.#durable) options.push("--no-sync");
    try {
      const [program, args] = unprivileged(join(binaries.folder, "initdb"), options, [draft]);
      await promisify(execFile)(program, args, { cwd: "/", env: environmentFor(binaries) });
      fs.renameSync(draft, this.#data);
    } catch (error) {
      if (codeOf(error) === "ENOTEMPTY") return;
      throw new PlainError(`The embedded database could not be made: ${lastLine(messageOf(error))}`);
    } finally {
      fs.rmSync(draft, { recursive: true, force: true });
    }
  }

  async #launch(binaries: Binaries): Promise<void> {
    const logPath = join(this.#folder, "server.log");
    const deadline = Date.now() + START_TIMEOUT_MS;
    for (;;) {
      disownStaleLock(join(this.#data, PID_FILE), this.#data);
      disownStaleLock(join(this.#socketFolder, `${SOCKET}.lock`), this.#data);
      const logged = fs.statSync(logPath, { throwIfNoEntry: false })?.size ?? 0;
      if (await this.#tryToLaunch(binaries, logPath, deadline)) return;
      const reason = lastLine(fs.readFileSync(logPath).subarray(logged).toString(), /FATAL|PANIC/);
      if (!NOT_GONE_YET.test(reason) || Date.now() > deadline) {
        throw new PlainError(`The embedded database did not start (see ${logPath}): ${reason}`);
      }
      await sleep(RETRY_MS);
    }
  }

  async #tryToLaunch(binaries: Binaries, logPath: string, deadline: number): Promise<boolean> {
    let exited = false;
    this.#spawnServer(binaries, logPath, () => {
      exited = true;
    });
    while (!(await this.#answers())) {
      // If another process has just started a server, ours exits at once, and we wait for that one instead.
      if ((exited && this.#serverPid() === null) || Date.now() > deadline) return false;
      await sleep(POLL_MS);
    }
    return true;
  }

  #spawnServer(binaries: Binaries, logPath: string, onExit: () => void): void {
    const settings = {
      listen_addresses: "",
      port: 5432,
      unix_socket_directories: this.#socketFolder,
      max_connections: 200,
      jit: "off",
      // Statements carry people's text, which does not belong in a log.
      log_min_error_statement: "panic",
      log_checkpoints: "off",
      ...(this.#durable ? {} : { fsync: "off", full_page_writes: "off", autovacuum: "off" }),
    };
    const options = Object.entries(settings).flatMap(([name, value]) => ["-c", `${name}=${value}`]);
    const [program, args] = unprivileged(
      join(binaries.folder, "postgres"),
      ["-D", this.#data, ...options],
      [this.#data],
    );
    const log = fs.openSync(logPath, "a");
    // Detached, so that Ctrl+C reaches it only after the worker has requeued its runs.
    spawn(program, args, { cwd: "/", env: environmentFor(binaries), detached: true, stdio: ["ignore", log, log] })
      .on("exit", onExit)
      .on("error", onExit)
      .unref();
    fs.closeSync(log);
  }

  #answers(): Promise<boolean> {
    if (!fs.existsSync(join(this.#socketFolder, SOCKET))) return Promise.resolve(false);
    return withConnection(this.url(), (sql) => sql`select 1`).then(
      () => true,
      () => false,
    );
  }

  #serverPid(): number | null {
    return serverPidIn(join(this.#data, PID_FILE), this.#data);
  }
}

function makePrivateFolder(path: string): void {
  fs.mkdirSync(path, { recursive: true, mode: 0o700 });
  if (fs.lstatSync(path).uid !== process.getuid?.()) {
    throw new PlainError(`${path} belongs to another user: run Holdpoint as that user.`);
  }
  fs.chmodSync(path, 0o700);
}

function environmentFor(binaries: Binaries): NodeJS.ProcessEnv {
  return { NODE_ENV: process.env.NODE_ENV, PATH: process.env.PATH, LC_ALL: LOCALE, ...binaries.env };
}

function lastLine(text: string, preferred = /error/): string {
  const lines = text.trim().split("\n");
  return lines.findLast((line) => preferred.test(line)) ?? lines.at(-1) ?? "";
}
