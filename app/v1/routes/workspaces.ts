import { route } from "@/app/v1/route-definition";
import { pageQuery } from "@/lib/protocol/common";
import {
  folderListingSchema,
  folderQuery,
  patchSummarySchema,
  pathQuery,
  projectFileQuery,
  projectUploadQuery,
  projectUploadSchema,
  secretsQuery,
} from "@/lib/protocol/files";
import {
  newWorkspaceSchema,
  workspaceChangesSchema,
  workspaceListSchema,
  workspaceSchema,
} from "@/lib/protocol/workspaces";
import { sessionPatch } from "@/lib/services/files/patch";
import {
  deleteProjectFile,
  downloadProjectFile,
  listProjectFolder,
  uploadProjectFile,
} from "@/lib/services/workspaces/project-files";
import {
  createWorkspace,
  getWorkspace,
  listWorkspaces,
  removeWorkspace,
  updateWorkspace,
} from "@/lib/services/workspaces/workspaces";

const PATCH_TYPE = "text/x-diff";

export const workspaceRoutes = [
  route(
    "GET /v1/workspaces",
    { summary: "List the workspaces you may use", query: pageQuery, response: workspaceListSchema },
    ({ actor, query }) => listWorkspaces(actor, query),
  ),
  route(
    "POST /v1/workspaces",
    {
      summary: "Make a project or, as an admin, offer a server directory or a git repository",
      body: newWorkspaceSchema,
      response: workspaceSchema,
      status: 201,
    },
    ({ actor, body }) => createWorkspace(actor, body),
  ),
  route(
    "GET /v1/workspaces/:id",
    { summary: "Read a workspace that you may use", response: workspaceSchema },
    ({ actor, params }) => getWorkspace(actor, params.id),
  ),
  route(
    "PATCH /v1/workspaces/:id",
    { summary: "Change a workspace or its secrets", body: workspaceChangesSchema, response: workspaceSchema },
    ({ actor, params, body }) => updateWorkspace(actor, params.id, body),
  ),
  route(
    "DELETE /v1/workspaces/:id",
    { summary: "Stop offering a workspace, or delete a project", status: 204 },
    ({ actor, params }) => removeWorkspace(actor, params.id),
  ),
  route(
    "GET /v1/workspaces/:id/files",
    { summary: "List a folder of a project", query: folderQuery, response: folderListingSchema },
    ({ actor, params, query }) => listProjectFolder(actor, params.id, query.path),
  ),
  route(
    "GET /v1/workspaces/:id/files/content",
    { summary: "Download a project's file", query: projectFileQuery, produces: "application/octet-stream" },
    ({ actor, params, query, request }) => downloadProjectFile(actor, params.id, query, request),
  ),
  route(
    "POST /v1/workspaces/:id/files",
    {
      summary: "Upload a file, in the field `file`, to a folder of a project",
      query: projectUploadQuery,
      consumes: "multipart/form-data",
      response: projectUploadSchema,
      status: 201,
    },
    ({ actor, params, query, request }) => uploadProjectFile(actor, params.id, query, request),
  ),
  route(
    "DELETE /v1/workspaces/:id/files",
    { summary: "Delete a project's file or folder", query: pathQuery, status: 204 },
    ({ actor, params, query }) => deleteProjectFile(actor, params.id, query.path),
  ),
  route(
    "GET /v1/sessions/:id/patch",
    { summary: "Download a git workspace's changes as a patch", query: secretsQuery, produces: PATCH_TYPE },
    async ({ actor, params, query }) => {
      const { bytes } = await sessionPatch(actor, params.id, query.with_secrets);
      if (bytes.length === 0) return new Response(null, { status: 204 });
      const headers = {
        "content-type": PATCH_TYPE,
        "content-disposition": `attachment; filename="changes-${params.id.slice(0, 8)}.patch"`,
        "x-content-type-options": "nosniff",
      };
      return new Response(new Uint8Array(bytes), { headers });
    },
  ),
  route(
    "GET /v1/sessions/:id/patch/summary",
    { summary: "List what the patch holds and leaves out", query: secretsQuery, response: patchSummarySchema },
    async ({ actor, params, query }) => (await sessionPatch(actor, params.id, query.with_secrets)).summary,
  ),
];
