import { setTimeout as sleep } from "node:timers/promises";
import { Installation } from "@/e2e/testing/installation";
import { freePort } from "@/e2e/testing/process";
import { LEASE_SECONDS } from "@/lib/runs/workers";

const ROLES = ["web", "web", "worker", "worker", "worker"];

/** Two web and three worker processes on one Postgres, and the ways to hurt them. */
export class Fleet {
  members = [];
  /** Processes that ended when nothing had told them to. */
  deaths = [];

  static async start(variables) {
    const fleet = new Fleet();
    fleet.installation = await Installation.create(variables);
    await fleet.installation.cluster.start();
    for (const role of ROLES) fleet.members.push({ role, port: await freePort() });
    fleet.database = { role: "database" };
    await Promise.all(fleet.members.map((member) => fleet.#launch(member)));
    return fleet;
  }

  get origins() {
    return this.members.filter(({ role }) => role === "web").map(({ port }) => `http://127.0.0.1:${port}`);
  }

  get databaseUrl() {
    return this.installation.cluster.url();
  }

  /** A process that starts while Postgres is down says so and exits; a supervisor would try again too. */
  async #launch(member) {
    for (;;) {
      const process = this.installation.spawn([member.role], {
        DATABASE_URL: this.databaseUrl,
        PORT: String(member.port),
      });
      try {
        await process.ready();
      } catch (error) {
        if (!/database/i.test(process.output)) throw error;
        continue;
      }
      member.process = process;
      process.exitCode.then(() => member.process === process && this.deaths.push(process.output.slice(-2000)));
      return;
    }
  }

  /** Waits for a target that no other fault is busy with, and returns once the fault has begun. */
  async inflict([kind, role], random) {
    const free = () => [...this.members, this.database].filter((member) => member.role === role && !member.healing);
    // One worker is always spared, so that runs have somewhere to go.
    while (free().length < (role === "worker" ? 2 : 1)) await sleep(50);
    const target = random.pick(free());
    target.healing = this.#hurt(target, kind)
      .catch((error) => this.deaths.push(error.message))
      .finally(() => {
        target.healing = null;
      });
  }

  async #hurt(target, kind) {
    if (kind === "restart") {
      await this.installation.cluster.stop();
      return this.installation.cluster.start();
    }
    const { process } = target;
    if (kind === "SIGSTOP") {
      process.signal("SIGSTOP");
      await sleep((LEASE_SECONDS + 3) * 1000);
      return process.signal("SIGCONT");
    }
    target.process = null;
    await process.stop(kind);
    await this.#launch(target);
  }

  async heal() {
    await Promise.all([...this.members, this.database].map(({ healing }) => healing));
  }

  async stop() {
    await this.heal();
    for (const member of this.members) member.process = null;
    await this.installation.remove();
  }
}

export const FAULTS = [
  ["SIGKILL", "worker"],
  ["SIGSTOP", "worker"],
  ["SIGTERM", "worker"],
  ["SIGKILL", "web"],
  ["SIGSTOP", "web"],
  ["SIGTERM", "web"],
  ["restart", "database"],
];
