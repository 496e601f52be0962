import { openApiDocument } from "./openapi";
import { type Route, route } from "./route-definition";
import { approvalRoutes } from "./routes/approvals";
import { auditRoutes } from "./routes/audit";
import { changeRoutes } from "./routes/changes";
import { connectionRoutes } from "./routes/connections";
import { deviceRoutes } from "./routes/devices";
import { exportRoutes } from "./routes/export";
import { fileRoutes } from "./routes/files";
import { jobRoutes } from "./routes/jobs";
import { mcpRoutes } from "./routes/mcp";
import { memoryRoutes } from "./routes/memory";
import { modelRoutes } from "./routes/models";
import { outputRoutes } from "./routes/outputs";
import { ruleRoutes } from "./routes/rules";
import { runRoutes } from "./routes/runs";
import { scheduleRoutes } from "./routes/schedules";
import { sessionRoutes } from "./routes/sessions";
import { settingsRoutes } from "./routes/settings";
import { skillRoutes } from "./routes/skills";
import { ssoRoutes } from "./routes/sso";
import { streamRoutes } from "./routes/streams";
import { systemRoutes } from "./routes/system";
import { usageRoutes } from "./routes/usage";
import { userRoutes } from "./routes/users";
import { webhookRoutes } from "./routes/webhooks";
import { workspaceRoutes } from "./routes/workspaces";

const TABLE = [
  ...systemRoutes,
  route("GET /v1/openapi.json", { summary: "This API as OpenAPI 3.1", produces: "application/json" }, async () =>
    Response.json(openApiDocument(ROUTES)),
  ),
  ...sessionRoutes,
  ...runRoutes,
  ...streamRoutes,
  ...approvalRoutes,
  ...exportRoutes,
  ...fileRoutes,
  ...outputRoutes,
  ...jobRoutes,
  ...changeRoutes,
  ...ruleRoutes,
  ...skillRoutes,
  ...memoryRoutes,
  ...auditRoutes,
  ...userRoutes,
  ...ssoRoutes,
  ...settingsRoutes,
  ...modelRoutes,
  ...usageRoutes,
  ...workspaceRoutes,
  ...connectionRoutes,
  ...mcpRoutes,
  ...webhookRoutes,
  ...deviceRoutes,
  ...scheduleRoutes,
];

export const ROUTES: Route[] = TABLE;

/** What each route takes and answers, by its signature. Pages import only this type, so they bundle no server code. */
export type RouteTypes = { [Entry in (typeof TABLE)[number] as Entry["signature"]]: NonNullable<Entry["types"]> };
