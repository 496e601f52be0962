import { type ChildProcess, fork } from "node:child_process";
import { fileURLToPath } from "node:url";
import { log } from "@/lib/base/log";
import { PlainError } from "@/lib/base/plain-error";
import { isExiting } from "./lifetime";
import type { WebMode } from "./web-server";

const ENTRY = fileURLToPath(new URL("web-child.js", import.meta.url));
const RESTART_DELAY_MS = 1000;

/** The web server as a child process. It loads while the database starts, and listens only when told. */
export class WebChild {
  readonly #mode: WebMode;
  #process: ChildProcess;
  #ended: Promise<void>;

  constructor(mode: WebMode) {
    this.#mode = mode;
    [this.#process, this.#ended] = this.#fork();
  }

  async listen(): Promise<void> {
    if (!(await this.#tellToListen())) throw new PlainError("The web server did not start.");
    void this.#restartWhenItEnds();
  }

  async stop(): Promise<void> {
    if (this.#process.connected) this.#process.disconnect();
    await this.#ended;
  }

  #fork(): [ChildProcess, Promise<void>] {
    // Detached, so that Ctrl+C goes to the parent alone, which ends things in order.
    const child = fork(ENTRY, [this.#mode], { detached: true, stdio: ["ignore", "inherit", "inherit", "ipc"] });
    child.on("error", (error) => log().warn({ error }, "the web server's process cannot be reached"));
    return [child, new Promise((resolve) => child.once("exit", () => resolve()))];
  }

  #tellToListen(): Promise<boolean> {
    // These are known only once the database has been reached, which is after the fork.
    const { DATABASE_URL, HOLDPOINT_DATABASE_POOL } = process.env;
    if (this.#process.connected) this.#process.send({ DATABASE_URL, HOLDPOINT_DATABASE_POOL });
    const listening = new Promise<boolean>((resolve) => this.#process.once("message", () => resolve(true)));
    return Promise.race([listening, this.#ended.then(() => false)]);
  }

  async #restartWhenItEnds(): Promise<void> {
    for (;;) {
      await this.#ended;
      await new Promise((resolve) => setTimeout(resolve, RESTART_DELAY_MS));
      if (isExiting()) return;
      log().error("the web server ended, so starting it again");
      [this.#process, this.#ended] = this.#fork();
      await this.#tellToListen();
    }
  }
}
