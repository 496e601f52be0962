import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { withConnection } from "@/db/connect";
import { withHoldpoint } from "./subjects/holdpoint";
import { now, printTable, rounded } from "./support/figures";
import { TOKENS_PER_SECOND } from "./support/model";
import { memoryMb, openFiles } from "./support/processes";
import { streamLoad, untilAsked } from "./support/trials";

const LOADS = [100, 200, 250, 300, 400, 600, 800];
const SOAK_RUNS = 100;

/** Ever more runs at once. `streamLoad` throws if a run fails or a token is lost. */
export function capacity(model) {
  return withHoldpoint(model, async (subject) => {
    await streamLoad(subject, 50, 2);
    const rows = [];
    for (const runs of LOADS) {
      const { median, p99, perSecond } = await streamLoad(subject, runs, 10);
      rows.push([runs, rounded(median), rounded(p99), rounded(perSecond)]);
    }
    printTable("Token delay by load", ["Runs at once", "Median, ms", "p99, ms", "Tokens a second"], rows);
  });
}

/** People who stream an answer, approve a command and start a new session, over and over. */
export function soak(model, { minutes }) {
  return withHoldpoint(model, async (subject) => {
    const deadline = now() + minutes * 60_000;
    let finished = 0;
    const person = async (index) => {
      await sleep(index * 100);
      while (now() < deadline) {
        const chat = await subject.openChat({});
        await Promise.all([once(chat, "idle"), chat.prompt(`stream ${20 * TOKENS_PER_SECOND}`)]);
        await Promise.all([once(chat, "idle"), chat.approve(await untilAsked(chat, "date > now"))]);
        chat.close();
        finished += 2;
      }
    };
    const rows = [];
    const watch = async () => {
      for (let minute = 1; minute <= minutes; minute++) {
        await sleep(deadline - (minutes - minute) * 60_000 - now());
        const servers = subject.pids().slice(0, 2);
        const [{ count }] = await withConnection(
          subject.installation.cluster.url(),
          (sql) => sql`select count(*) from pg_stat_activity where application_name = 'holdpoint'`,
        );
        rows.push([minute, finished, rounded(memoryMb(servers)), count, openFiles(servers)]);
      }
    };
    await Promise.all([watch(), ...Array.from({ length: SOAK_RUNS }, (_person, index) => person(index))]);
    printTable(
      `${SOAK_RUNS} runs held`,
      ["Minute", "Runs finished", "Web and worker, MB", "Connections", "Open files"],
      rows,
    );
  });
}
