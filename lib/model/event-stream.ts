import { createParser } from "eventsource-parser";
import { ModelError } from "./errors";
import { Complaint } from "./failures";
import { parseObject } from "./json";
import type { StreamReader } from "./protocol";

const LINGER_MS = 1000;
const LONGEST_WHOLE_BODY = 16 * 1024 * 1024;

/**
 * Feeds a response to a reader, and says whether its end was marked. The `openai` package's own iterator would not
 * tell `[DONE]` from a dropped connection, and takes an answer that is not a stream for an empty one.
 */
export async function readEvents(response: Response, reader: StreamReader, onEvent: () => void): Promise<boolean> {
  if (!response.body) return false;
  let started = false;
  let marked = false;
  let beforeEvents = "";

  const parser = createParser({
    onEvent({ data }) {
      // Some gateways keep the line open with a word of their own.
      if (marked || !/^\s*[{[]/.test(data)) return;
      started = true;
      marked = data.startsWith("[DONE]") || reader.read(checked(data));
      onEvent();
    },
  });

  const body = response.body.getReader();
  const decoder = new TextDecoder();
  while (!marked) {
    const { done, value } = await body.read();
    // The last event may lack its blank line.
    const text = done ? "\n\n" : decoder.decode(value, { stream: true });
    if (!started && beforeEvents.length < LONGEST_WHOLE_BODY) beforeEvents += text;
    parser.feed(text);
    if (done) break;
  }
  if (!started) readUnstreamed(beforeEvents.trim(), reader);
  letEnd(body);
  return marked;
}

function checked(data: string): Record<string, unknown> {
  const event = parseObject(data);
  if (!event) throw new ModelError("unavailable", "The model server sent something that is not JSON.");
  if (event.error) throw new Complaint(event.error);
  return event;
}

function readUnstreamed(body: string, reader: StreamReader): void {
  if (body.startsWith("{")) reader.readWhole(checked(body));
  if (body.startsWith("<")) {
    const advice = "Check its base URL, which usually ends in /v1.";
    throw new ModelError("not_found", `The model server answered with a web page. ${advice}`);
  }
}

/** A response that is read to its end leaves its connection for the next request. */
function letEnd(body: ReadableStreamDefaultReader<Uint8Array>): void {
  const hangUp = (): void => {
    clearTimeout(timer);
    body.cancel().catch(() => {});
  };
  const timer = setTimeout(hangUp, LINGER_MS).unref();
  body.read().then(hangUp, hangUp);
}
