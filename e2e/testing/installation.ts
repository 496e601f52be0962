import { randomUUID } from "node:crypto";
import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Cluster } from "@/db/embedded/cluster";
import type { Role } from "@/lib/protocol/common";
import { type Api, apiOf } from "./api";
import { freePort, HoldpointProcess, type Variables } from "./process";

export interface Account {
  id: string;
  name: string;
  email: string;
  password: string;
  api: Api;
}

/** The built product with a home, a port and, unless given DATABASE_URL, an embedded database of its own. */
export class Installation {
  readonly url: string;
  readonly variables: Variables;
  /** The built-in admin account for scripts. */
  readonly api: Api;
  readonly #processes: HoldpointProcess[] = [];
  #server: HoldpointProcess | null = null;

  private constructor(
    readonly home: string,
    port: number,
    given: Variables,
    public program?: string[],
  ) {
    const key = randomUUID();
    this.url = `http://127.0.0.1:${port}`;
    this.variables = { HOLDPOINT_HOME: home, PORT: String(port), HOLDPOINT_API_KEY: key, ...given };
    this.api = apiOf(this.url, this.variables.HOLDPOINT_API_KEY ?? key);
  }

  /** Not yet started. `program` is the command line of a `holdpoint` other than this checkout's. */
  static async create(given: Variables = {}, program?: string[]): Promise<Installation> {
    const home = await realpath(await mkdtemp(join(tmpdir(), "holdpoint-e2e-")));
    return new Installation(home, await freePort(), given, program);
  }

  /** The process of the latest `start`. */
  get server(): HoldpointProcess {
    if (!this.#server) throw new Error("The installation has not been started.");
    return this.#server;
  }

  get cluster(): Cluster {
    return new Cluster(join(this.home, "postgres"));
  }

  /** All that its processes have printed. */
  get output(): string {
    return this.#processes.map((process) => process.output).join("");
  }

  /** The link that it prints until there is an admin. */
  async setupLink(): Promise<string> {
    await this.server.printed(/setup\?code=\w+\n/);
    return /http\S+setup\?code=\w+/.exec(this.server.output)?.[0] ?? "";
  }

  /** Runs any `holdpoint` command on this installation. */
  spawn(args: string[], more: Variables = {}): HoldpointProcess {
    const process = new HoldpointProcess(args, { ...this.variables, ...more }, this.program);
    this.#processes.push(process);
    return process;
  }

  async run(args: string[], more?: Variables): Promise<{ code: number | null; output: string }> {
    const process = this.spawn(args, more);
    return { code: await process.exitCode, output: process.output };
  }

  async start(...args: string[]): Promise<void> {
    this.#server = this.spawn(["start", ...args]);
    await this.#server.ready();
  }

  async startWithAdmin(): Promise<void> {
    await this.start();
    await this.createAccount("admin", "First admin");
  }

  async stop(signal?: NodeJS.Signals): Promise<void> {
    await this.#server?.stop(signal);
  }

  async restart(signal?: NodeJS.Signals): Promise<void> {
    await this.stop(signal);
    await this.start();
  }

  async createAccount(role: Role, name = role.charAt(0).toUpperCase() + role.slice(1)): Promise<Account> {
    const [email, password] = [`${role}-${randomUUID().slice(0, 8)}@example.com`, randomUUID()];
    const { id } = await this.api.post<{ id: string }>("/v1/users", { email, name, role, password });
    const { token } = await this.api.post<{ token: string }>("/v1/tokens", { name: "Tests", user_id: id });
    return { id, name, email, password, api: apiOf(this.url, token) };
  }

  async remove(): Promise<void> {
    await Promise.all(this.#processes.map((process) => process.stop()));
    await this.cluster.stop();
    await rm(this.home, { recursive: true, force: true, maxRetries: 5 });
  }
}
