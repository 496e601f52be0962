import { listen } from "@/db/notifications";
import { isAppError } from "@/lib/protocol/errors";
import { openSinks } from "./open-streams";

const BUFFER_BYTES = 256 * 1024;
const HEARTBEAT_MS = 10_000;

export interface Sink {
  send(frames: string): void;
  hasRoom(): boolean;
  close(): void;
}

export interface Source {
  /** The client has read enough for more to be sent. */
  resume?(): void;
  cancel(): void;
}

export function frame(type: string, data: string, id?: number): string {
  return `${id === undefined ? "" : `id: ${id}\n`}event: ${type}\ndata: ${data}\n\n`;
}

/**
 * A Server-Sent Events body. It ends when `checkAccess` throws an AppError, and when its client has left a full
 * buffer unread from one heartbeat to the next.
 */
export function openStream(
  checkAccess: () => Promise<unknown>,
  start: (sink: Sink) => Source,
): ReadableStream<Uint8Array> {
  let controller: ReadableStreamDefaultController<Uint8Array>;
  let source: Source | undefined;
  let open = true;
  let paused = false;
  let stalled = false;

  const sink: Sink = {
    hasRoom: () => (controller.desiredSize ?? 0) > 0,
    send(frames) {
      if (!open) return;
      controller.enqueue(Buffer.from(frames));
      paused = !sink.hasRoom();
    },
    close() {
      if (release()) controller.close();
    },
  };

  const recheck = (): void => void checkAccess().catch((error: unknown) => isAppError(error) && sink.close());
  const stopListening = listen("access", recheck);
  const heartbeat = setInterval(() => {
    if (stalled) return sink.close();
    stalled = !sink.hasRoom();
    sink.send(": heartbeat\n\n");
    recheck();
  }, HEARTBEAT_MS).unref();

  function release(): boolean {
    if (!open) return false;
    open = false;
    clearInterval(heartbeat);
    stopListening();
    source?.cancel();
    return openSinks().delete(sink);
  }

  return new ReadableStream<Uint8Array>(
    {
      start(streamController) {
        controller = streamController;
        openSinks().add(sink);
        // Sends the headers now, and tells EventSource how soon to come back.
        sink.send("retry: 1000\n\n");
        source = start(sink);
      },
      pull() {
        stalled = false;
        if (paused) source?.resume?.();
        paused = false;
      },
      cancel: () => void release(),
    },
    { highWaterMark: BUFFER_BYTES, size: (chunk) => chunk.byteLength },
  );
}
