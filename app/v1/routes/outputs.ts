import * as z from "zod";
import { route } from "@/app/v1/route-definition";
import { downloadOutput } from "@/lib/services/files/outputs";

export const outputRoutes = [
  route(
    "GET /v1/sessions/:id/outputs/:output",
    {
      summary: "Read the whole of a shortened output",
      query: z.object({
        download: z.stringbool().default(false),
        plain: z.stringbool().default(false).describe("Takes out a terminal's colour codes."),
      }),
      produces: "text/plain",
    },
    ({ actor, params, query, request }) =>
      downloadOutput(
        actor,
        { sessionId: params.id, outputId: params.output, save: query.download, plain: query.plain },
        request,
      ),
  ),
];
