import { route } from "@/app/v1/route-definition";
import { healthSchema } from "@/lib/protocol/health";
import { storageSchema } from "@/lib/protocol/storage";
import { readStorage } from "@/lib/services/admin/storage";
import { checkHealth } from "@/lib/services/health";

export const systemRoutes = [
  route(
    "GET /v1/health",
    { summary: "Tell whether the server works", response: healthSchema, open: true },
    checkHealth,
  ),

  route(
    "GET /v1/storage",
    { summary: "Report free disk space, and who holds the rest", response: storageSchema },
    ({ actor }) => readStorage(actor),
  ),

  route(
    "GET /v1/metrics",
    { summary: "Read metrics in Prometheus's text format", produces: "text/plain" },
    async ({ actor }) =>
      new Response(await (await import("@/lib/services/admin/metrics")).readMetrics(actor), {
        headers: { "content-type": "text/plain; version=0.0.4; charset=utf-8" },
      }),
  ),
];
