import { route } from "@/app/v1/route-definition";
import {
  memoryChangesSchema,
  memoryListSchema,
  memoryQuery,
  memorySchema,
  newMemorySchema,
} from "@/lib/protocol/memory";
import { createMemory, deleteMemory, editMemory, listMemories } from "@/lib/services/memory";

export const memoryRoutes = [
  route(
    "GET /v1/memory",
    { summary: "List your memories and your projects', newest first", query: memoryQuery, response: memoryListSchema },
    ({ actor, query }) => listMemories(actor, query),
  ),
  route(
    "POST /v1/memory",
    { summary: "Add a memory", body: newMemorySchema, response: memorySchema, status: 201 },
    ({ actor, body }) => createMemory(actor, body),
  ),
  route(
    "PATCH /v1/memory/:id",
    { summary: "Change a memory", body: memoryChangesSchema, response: memorySchema },
    ({ actor, params, body }) => editMemory(actor, params.id, body.text),
  ),
  route("DELETE /v1/memory/:id", { summary: "Delete a memory", status: 204 }, ({ actor, params }) =>
    deleteMemory(actor, params.id),
  ),
];
