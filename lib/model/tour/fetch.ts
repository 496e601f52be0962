import { parseObject } from "@/lib/model/json";
import { answerFrames } from "@/lib/model/script/frames";
import { readRequest } from "@/lib/model/script/read-request";
import { tourAnswer } from "./script";

/** Stands where the network would be, so that the tour goes through the same client and parser as a real model. */
export async function tourFetch(_url: unknown, init?: RequestInit): Promise<Response> {
  const request = readRequest("chat", parseObject(String(init?.body)) ?? {});
  const frames = answerFrames(tourAnswer(request), request);
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      init?.signal?.throwIfAborted();
      const { done, value } = await frames.next();
      if (done) controller.close();
      else controller.enqueue(Buffer.from(value));
    },
  });
  return new Response(body, { headers: { "content-type": "text/event-stream" } });
}
