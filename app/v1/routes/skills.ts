import { route } from "@/app/v1/route-definition";
import {
  newSkillSchema,
  skillChangesSchema,
  skillDetailSchema,
  skillListSchema,
  skillsQuery,
  skillUploadQuery,
} from "@/lib/protocol/skills";
import {
  createSkill,
  deleteSkill,
  downloadSkill,
  editSkill,
  getSkill,
  uploadSkill,
} from "@/lib/services/skills/library";
import { listSkills } from "@/lib/services/skills/listing";

export const skillRoutes = [
  route(
    "GET /v1/skills",
    { summary: "List your skills and the team's, or a session's", query: skillsQuery, response: skillListSchema },
    ({ actor, query }) => listSkills(actor, query),
  ),
  route(
    "POST /v1/skills",
    { summary: "Write a skill", body: newSkillSchema, response: skillDetailSchema, status: 201 },
    ({ actor, body }) => createSkill(actor, body),
  ),
  route(
    "POST /v1/skills/upload",
    {
      summary: "Upload a skill, as a zip file or a SKILL.md in the field `file`",
      consumes: "multipart/form-data",
      query: skillUploadQuery,
      response: skillDetailSchema,
      status: 201,
    },
    ({ actor, query, request }) => uploadSkill(actor, query, request),
  ),
  route("GET /v1/skills/:id", { summary: "Get a skill", response: skillDetailSchema }, ({ actor, params }) =>
    getSkill(actor, params.id),
  ),
  route("GET /v1/skills/:id/zip", { summary: "Download a skill", produces: "application/zip" }, ({ actor, params }) =>
    downloadSkill(actor, params.id),
  ),
  route(
    "PATCH /v1/skills/:id",
    { summary: "Change a skill's SKILL.md", body: skillChangesSchema, response: skillDetailSchema },
    ({ actor, params, body }) => editSkill(actor, params.id, body),
  ),
  route("DELETE /v1/skills/:id", { summary: "Delete a skill", status: 204 }, ({ actor, params }) =>
    deleteSkill(actor, params.id),
  ),
];
