import {
  addToTeam,
  createTeam,
  deleteTeam,
  getTeam,
  grant,
  grantFilterSchema,
  grantSchema,
  listGrants,
  listReach,
  listTeams,
  newGrantSchema,
  reachSchema,
  removeFromTeam,
  renameTeam,
  revokeGrant,
  teamNameSchema,
  teamSchema,
} from "@/lib/access";
import { pageSchema } from "@/lib/platform/paging";
import { creates, operation, pagedList } from "./operation";

export const accessOperations = [
  operation("listTeams", "GET /teams", {
    summary: "List teams by name",
    ...pagedList(teamSchema),
    handle: ({ actor, query }) => listTeams(actor, query),
  }),
  operation("createTeam", "POST /teams", {
    summary: "Create a team",
    body: teamNameSchema,
    ...creates(teamSchema),
    handle: ({ actor, body, key }) => createTeam(actor, body.name, key),
  }),
  operation("getTeam", "GET /teams/{id}", {
    summary: "Get a team",
    answer: teamSchema,
    handle: ({ actor, param }) => getTeam(actor, param("id")),
  }),
  operation("renameTeam", "PATCH /teams/{id}", {
    summary: "Rename a team",
    body: teamNameSchema,
    answer: teamSchema,
    handle: ({ actor, param, body }) => renameTeam(actor, param("id"), body.name),
  }),
  operation("deleteTeam", "DELETE /teams/{id}", {
    summary: "Delete a team and revoke its grants",
    handle: ({ actor, param }) => deleteTeam(actor, param("id")),
  }),
  operation("addToTeam", "PUT /teams/{id}/members/{membershipId}", {
    summary: "Put a member in a team",
    handle: ({ actor, param }) => addToTeam(actor, param("id"), param("membershipId").toLowerCase()),
  }),
  operation("removeFromTeam", "DELETE /teams/{id}/members/{membershipId}", {
    summary: "Take a member out of a team",
    handle: ({ actor, param }) => removeFromTeam(actor, param("id"), param("membershipId")),
  }),
  operation("listGrants", "GET /grants", {
    summary: "List grants, newest first",
    query: grantFilterSchema,
    answer: pageSchema(grantSchema),
    handle: ({ actor, query }) => listGrants(actor, query),
  }),
  operation("grant", "POST /grants", {
    summary: "Grant access to an agent or to one of its skills",
    body: newGrantSchema,
    statuses: [201],
    answer: grantSchema,
    handle: ({ actor, body }) => grant(actor, body),
  }),
  operation("revokeGrant", "DELETE /grants/{id}", {
    summary: "Revoke a grant",
    handle: ({ actor, param }) => revokeGrant(actor, param("id")),
  }),
  operation("listReach", "GET /agents/{id}/reach", {
    summary: "List who has access to an agent, and why",
    ...pagedList(reachSchema),
    handle: ({ actor, param, query }) => listReach(actor, param("id"), query),
  }),
];
