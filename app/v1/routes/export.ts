import { Readable } from "node:stream";
import contentDisposition from "content-disposition";
import * as z from "zod";
import { route, typedJson } from "@/app/v1/route-definition";
import { earlierTurns, exportSession } from "@/lib/services/sessions/transcripts";

export const exportRoutes = [
  route(
    "GET /v1/sessions/:id/export",
    { summary: "Download a session as Markdown", produces: "text/markdown" },
    async ({ actor, params }) => {
      const { filename, markdown } = await exportSession(actor, params.id);
      return new Response(Readable.toWeb(Readable.from(markdown)) as ReadableStream, {
        headers: {
          "Content-Type": "text/markdown; charset=utf-8",
          "Content-Disposition": contentDisposition(filename),
          "X-Content-Type-Options": "nosniff",
        },
      });
    },
  ),
  route(
    "GET /v1/sessions/:id/transcript",
    {
      summary: "The turns before an event, as the chat page shows them; scripts should read the events instead",
      query: z.object({ before: z.coerce.number().int().min(0).default(Number.MAX_SAFE_INTEGER) }),
      produces: "application/json",
    },
    async ({ actor, params, query }) => typedJson(await earlierTurns(actor, params.id, query.before)),
  ),
];
