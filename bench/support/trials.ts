// One measurement each, on any subject.

import { execFileSync } from "node:child_process";
import { type EventEmitter, once } from "node:events";
import { constants, openSync, rmSync, writeFileSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { HoldpointSubject } from "@/bench/subjects/holdpoint";
import type { Chat, Subject } from "@/bench/subjects/subject";
import { inParallel, now, percentile } from "./figures";
import { type Model, TOKENS_PER_SECOND } from "./model";
import { cpuMs, memoryMb } from "./processes";

/** How long a person takes to click, at the least. It lets the subject come to rest first. */
export const PAUSE_MS = 60;

async function withChat<T>(subject: Pick<Subject, "openChat">, trial: (chat: Chat) => Promise<T>): Promise<T> {
  const chat = await subject.openChat();
  await sleep(PAUSE_MS);
  const [result] = await Promise.all([trial(chat), once(chat, "idle")]);
  chat.close();
  return result;
}

/** The time from `act` to an event. */
async function delay(emitter: EventEmitter, event: string, act: () => Promise<unknown>): Promise<number> {
  const began = now();
  const [ended] = await Promise.all([once(emitter, event).then(now), act()]);
  return ended - began;
}

export async function untilAsked(chat: Chat, command: string): Promise<string> {
  const [[approval]] = await Promise.all([once(chat, "approval"), chat.prompt(`run ${command}`)]);
  return approval;
}

export const firstToken = (subject: Subject): Promise<number> =>
  withChat(subject, (chat) => delay(chat, "text", () => chat.prompt("hello")));

export const approveToNextRequest = (subject: Subject, model: Model): Promise<number> =>
  withChat(subject, async (chat) => {
    // `true` alone would be read-only to Holdpoint, which would then not ask.
    const approval = await untilAsked(chat, "X=1 true");
    await sleep(PAUSE_MS);
    return delay(model, "step", () => chat.approve(approval));
  });

/** The command has run by the time that a person is asked, so approving only lands its change. */
export const landToNextRequest = (subject: HoldpointSubject, model: Model): Promise<number> =>
  withChat(
    { openChat: () => subject.openChat({ mode: "guarded", workspace_id: subject.workspaceId }) },
    async (chat) => {
      writeFileSync(join(subject.folder, "notes.txt"), `Written at ${now()}\n`);
      const approval = await untilAsked(chat, "rm notes.txt");
      await sleep(PAUSE_MS);
      return delay(model, "step", () => chat.approve(approval));
    },
  );

/** The command holds a named pipe open: its first byte is its start, and the pipe's end is its death. */
export const startAndStop = (subject: Subject): Promise<{ start: number; stop: number }> =>
  withChat(subject, async (chat) => {
    const path = join(subject.folder, "pipe");
    execFileSync("mkfifo", [path]);
    const pipe = new Socket({ fd: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK), writable: false });
    const approval = await untilAsked(chat, "{ echo; exec sleep 60; } > pipe");
    await sleep(PAUSE_MS);
    const start = await delay(pipe, "data", () => chat.approve(approval));
    await sleep(PAUSE_MS);
    const stop = await delay(pipe, "end", () => chat.stop());
    rmSync(path);
    return { start, stop };
  });

/** Delays are in milliseconds, and CPU in milliseconds for 1,000 tokens. */
interface Load {
  perSecond: number;
  median: number;
  p99: number;
  cpu: number;
  databaseCpu: number;
}

/** `runs` answers at once, their prompts spread over a second. */
export async function streamLoad(subject: Subject, runs: number, seconds: number): Promise<Load> {
  const tokens = seconds * TOKENS_PER_SECOND;
  const chats = await inParallel(runs, 4, () => subject.openChat());
  const delays: number[] = [];
  const cpu = () => ({ own: cpuMs(subject.pids()), database: cpuMs(subject.databasePids()) });
  const [before, began] = [cpu(), now()];
  await Promise.all(
    chats.map(async (chat, index) => {
      chat.on("text", (text: string) => {
        const arrived = now();
        for (const stamp of text.split(";")) if (stamp) delays.push(arrived - Number(stamp));
      });
      await sleep((index * 1000) / runs);
      await Promise.all([once(chat, "idle"), chat.prompt(`stream ${tokens}`)]);
    }),
  );
  const after = cpu();
  const spent = (by: keyof typeof after) => ((after[by] - before[by]) * 1000) / delays.length;
  for (const chat of chats) chat.close();
  if (delays.length !== runs * tokens)
    throw new Error(`${subject.name} delivered ${delays.length} of ${runs * tokens} tokens.`);
  const perSecond = (delays.length * 1000) / (now() - began);
  return {
    perSecond,
    median: percentile(delays, 0.5),
    p99: percentile(delays, 0.99),
    cpu: spent("own"),
    databaseCpu: spent("database"),
  };
}

/** Kilobytes of the subject's own memory for each run left waiting, with no client attached. */
export async function memoryPerWaitingRun(subject: Subject, runs: number): Promise<number> {
  const leaveWaiting = (count: number) =>
    inParallel(count, 8, async () => {
      const chat = await subject.openChat();
      await untilAsked(chat, "touch never");
      chat.close();
    });
  await leaveWaiting(runs / 10);
  const before = memoryMb(subject.pids());
  await leaveWaiting(runs);
  return ((memoryMb(subject.pids()) - before) * 1024) / runs;
}
