import * as z from "zod";
import { errorSchema } from "@/lib/protocol/errors";
import { eventSchemas } from "@/lib/protocol/events";
import packageJson from "@/package.json";
import type { Route } from "./route-definition";

function jsonSchema(schema: z.ZodType, io: "input" | "output"): z.core.JSONSchema.BaseSchema {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, { io, unrepresentable: "any" });
  return rest;
}

function content(
  schema: z.ZodType | undefined,
  io: "input" | "output",
  mediaType: string | undefined,
): object | undefined {
  if (schema) return { "application/json": { schema: jsonSchema(schema, io) } };
  return mediaType ? { [mediaType]: {} } : undefined;
}

function parameters({ path, query }: Route): object[] {
  const inPath = [...path.matchAll(/:(\w+)/g)].map(([, name]) => ({
    name,
    in: "path",
    required: true,
    schema: { type: "string", format: "uuid" },
  }));
  const { properties = {}, required = [] } = query ? jsonSchema(query, "input") : {};
  const inQuery = Object.entries(properties).map(([name, schema]) => ({
    name,
    in: "query",
    required: required.includes(name),
    schema,
  }));
  return [...inPath, ...inQuery];
}

function operation(route: Route): object {
  const requestContent = content(route.body, "input", route.consumes);
  return {
    summary: route.summary,
    security: route.open ? [] : undefined,
    parameters: parameters(route),
    requestBody: requestContent && { content: requestContent },
    responses: {
      [route.status ?? 200]: { description: "Success", content: content(route.response, "output", route.produces) },
      default: { $ref: "#/components/responses/Error" },
    },
  };
}

export function openApiDocument(routes: Route[]): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const route of routes) {
    const path = route.path.replace(/:(\w+)/g, "{$1}");
    paths[path] = { ...paths[path], [route.method.toLowerCase()]: operation(route) };
  }
  const events = Object.entries(eventSchemas).map(([type, schema]) => [`event.${type}`, jsonSchema(schema, "output")]);
  return {
    openapi: "3.1.0",
    info: { title: "Holdpoint", version: packageJson.version },
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      responses: {
        Error: { description: "Failure", content: content(z.object({ error: errorSchema }), "output", undefined) },
      },
      schemas: Object.fromEntries(events),
    },
  };
}
