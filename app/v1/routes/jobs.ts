import * as z from "zod";
import { route } from "@/app/v1/route-definition";
import { jobSchema } from "@/lib/protocol/sessions";
import { listJobs, stopJob } from "@/lib/services/sessions/jobs";

export const jobRoutes = [
  route(
    "GET /v1/sessions/:id/jobs",
    { summary: "List the commands that run in the background", response: z.object({ jobs: z.array(jobSchema) }) },
    ({ actor, params }) => listJobs(actor, params.id),
  ),
  route(
    "POST /v1/sessions/:id/jobs/:job/stop",
    { summary: "Stop a background command", status: 204 },
    ({ actor, params }) => stopJob(actor, params.id, params.job),
  ),
];
