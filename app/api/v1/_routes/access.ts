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
import { pageQuerySchema, pageSchema } from "@/lib/platform/paging";
import { operation } from "./operation";
import { empty, emptySchema } from "./people";

export const accessOperations = [
  operation(
    {
      id: "listTeams",
      method: "GET",
      path: "/teams",
      summary: "List teams by name",
      query: pageQuerySchema,
      answer: pageSchema(teamSchema),
    },
    ({ actor, query }) => listTeams(actor, query),
  ),
  operation(
    {
      id: "createTeam",
      method: "POST",
      path: "/teams",
      summary: "Create a team",
      body: teamNameSchema,
      idempotent: true,
      statuses: [201],
      answer: teamSchema,
    },
    ({ actor, body, key }) => createTeam(actor, body.name, key),
  ),
  operation(
    { id: "getTeam", method: "GET", path: "/teams/{id}", summary: "Get a team", answer: teamSchema },
    ({ actor, param }) => getTeam(actor, param("id")),
  ),
  operation(
    {
      id: "renameTeam",
      method: "PATCH",
      path: "/teams/{id}",
      summary: "Rename a team",
      body: teamNameSchema,
      answer: teamSchema,
    },
    ({ actor, param, body }) => renameTeam(actor, param("id"), body.name),
  ),
  operation(
    {
      id: "deleteTeam",
      method: "DELETE",
      path: "/teams/{id}",
      summary: "Delete a team and revoke its grants",
      answer: emptySchema,
    },
    ({ actor, param }) => deleteTeam(actor, param("id")).then(empty),
  ),
  operation(
    {
      id: "addToTeam",
      method: "PUT",
      path: "/teams/{id}/members/{membershipId}",
      summary: "Put a member in a team",
      answer: emptySchema,
    },
    ({ actor, param }) => addToTeam(actor, param("id"), param("membershipId").toLowerCase()).then(empty),
  ),
  operation(
    {
      id: "removeFromTeam",
      method: "DELETE",
      path: "/teams/{id}/members/{membershipId}",
      summary: "Take a member out of a team",
      answer: emptySchema,
    },
    ({ actor, param }) => removeFromTeam(actor, param("id"), param("membershipId")).then(empty),
  ),
  operation(
    {
      id: "listGrants",
      method: "GET",
      path: "/grants",
      summary: "List grants, newest first",
      query: grantFilterSchema,
      answer: pageSchema(grantSchema),
    },
    ({ actor, query }) => listGrants(actor, query),
  ),
  operation(
    {
      id: "grant",
      method: "POST",
      path: "/grants",
      summary: "Grant access to an agent or to one of its skills",
      body: newGrantSchema,
      statuses: [201],
      answer: grantSchema,
    },
    ({ actor, body }) => grant(actor, body),
  ),
  operation(
    {
      id: "revokeGrant",
      method: "DELETE",
      path: "/grants/{id}",
      summary: "Revoke a grant",
      answer: emptySchema,
    },
    ({ actor, param }) => revokeGrant(actor, param("id")).then(empty),
  ),
  operation(
    {
      id: "listReach",
      method: "GET",
      path: "/agents/{id}/reach",
      summary: "List who can reach an agent, and why",
      query: pageQuerySchema,
      answer: pageSchema(reachSchema),
    },
    ({ actor, param, query }) => listReach(actor, param("id"), query),
  ),
];
