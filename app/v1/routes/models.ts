import * as z from "zod";
import { route } from "@/app/v1/route-definition";
import { nextCursorSchema } from "@/lib/protocol/common";
import {
  connectionTestBody,
  modelSchema,
  newProviderBody,
  providerChangesBody,
  providerSchema,
  servedModelsSchema,
} from "@/lib/protocol/models";
import { listModels } from "@/lib/services/admin/models";
import {
  createProvider,
  deleteProvider,
  listProviders,
  testConnection,
  updateProvider,
} from "@/lib/services/admin/providers";

export const modelRoutes = [
  route(
    "GET /v1/models",
    { summary: "List the models, the default first", response: z.array(modelSchema) },
    ({ actor }) => listModels(actor),
  ),
  route(
    "GET /v1/providers",
    {
      summary: "List the model providers",
      response: z.object({ providers: z.array(providerSchema), next_cursor: nextCursorSchema }),
    },
    ({ actor }) => listProviders(actor),
  ),
  route(
    "POST /v1/providers",
    { summary: "Add a provider with its models", body: newProviderBody, response: providerSchema, status: 201 },
    ({ actor, body }) => createProvider(actor, body),
  ),
  route(
    "POST /v1/providers/test",
    { summary: "Ask a model server which models it has", body: connectionTestBody, response: servedModelsSchema },
    ({ actor, body }) => testConnection(actor, body),
  ),
  route(
    "PATCH /v1/providers/:id",
    { summary: "Change a provider, its key or its models", body: providerChangesBody, response: providerSchema },
    ({ actor, params, body }) => updateProvider(actor, params.id, body),
  ),
  route("DELETE /v1/providers/:id", { summary: "Remove a provider and its models", status: 204 }, ({ actor, params }) =>
    deleteProvider(actor, params.id),
  ),
];
