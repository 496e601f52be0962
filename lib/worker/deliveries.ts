import { listen } from "@/db/notifications";
import { log } from "@/lib/base/log";
import { type Receiver, receiversWithDueDeliveries } from "@/lib/deliveries/queue";
import { deliverToDevice } from "@/lib/devices/send";
import { deliverToWebhook } from "@/lib/webhooks/send";

const POLL_MS = 5000;
const DELIVER = { webhook: deliverToWebhook, device: deliverToDevice };

/** Sends to webhooks and devices. Each has a lane of its own, so one that hangs delays no other. */
export function startDeliveries(): { stop(): Promise<void> } {
  const stopping = new AbortController();
  const tasks = new Set<Promise<void>>();
  /** Open lanes, each with whether more was announced since it last looked. */
  const lanes = new Map<string, boolean>();

  function track(work: Promise<void>): void {
    const task = work
      .catch((error: unknown) => log().warn({ error }, "deliveries are delayed"))
      .finally(() => tasks.delete(task));
    tasks.add(task);
  }

  async function drain({ kind, id }: Receiver): Promise<void> {
    try {
      while (!stopping.signal.aborted) {
        lanes.set(id, false);
        const attempted = await DELIVER[kind](id, stopping.signal);
        if (!attempted && !lanes.get(id)) return;
      }
    } finally {
      lanes.delete(id);
    }
  }

  async function openLanes(): Promise<void> {
    for (const receiver of await receiversWithDueDeliveries()) {
      if (lanes.has(receiver.id)) lanes.set(receiver.id, true);
      else track(drain(receiver));
    }
  }

  const wake = (): void => track(openLanes());
  const unlisten = listen("deliveries", wake);
  const timer = setInterval(wake, POLL_MS);
  wake();

  return {
    async stop() {
      unlisten();
      clearInterval(timer);
      stopping.abort();
      await Promise.all(tasks);
    },
  };
}
