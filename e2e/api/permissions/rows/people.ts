import { randomUUID } from "node:crypto";
import { ADMIN_PAGE, ADMINS, MANAGE_AGENT, MEMBERS, OUR_ADMIN, OUR_ADMIN_PAGE } from "../answers";
import { AGENT_NAME } from "../world";
import { agent, invitation } from "./targets";

const team = ({ ask }) => ask("POST", "/teams", { name: randomUUID() });
const teamAndMember = async (world) => ({
  id: (await team(world)).id,
  membershipId: world.callers.viewer.id,
});
const member = async (world) => ({ id: (await world.member("viewer")).id });
const waiting = async (world) => ({ id: (await world.waiting()).id });
const newToken = { name: "Script", scopes: ["read"] };

export const PEOPLE_ROWS = [
  { route: "getMe", path: "/settings", gives: MEMBERS },
  { route: "listMembers", gives: ADMINS },
  { path: "/settings/people", gives: ADMIN_PAGE },
  { route: "setRole", action: "setRoleAction", gives: OUR_ADMIN, on: member, body: { role: "operator" } },
  { route: "removeMember", action: "removeMemberAction", gives: OUR_ADMIN, on: member },
  { route: "listJoinRequests", gives: ADMINS },
  { route: "admit", action: "admitAction", gives: OUR_ADMIN, on: waiting, body: { role: "viewer" } },
  { route: "decline", action: "declineAction", gives: OUR_ADMIN, on: waiting },
  { route: "listInvitations", gives: ADMINS },
  { route: "invite", action: "inviteAction", gives: ADMINS, body: { role: "viewer" } },
  { route: "revokeInvitation", action: "revokeInvitationAction", gives: OUR_ADMIN, on: invitation },
  { route: "listTokens", path: "/settings/tokens", gives: MEMBERS },
  { route: "createToken", action: "createTokenAction", gives: MEMBERS, body: newToken },
  {
    route: "revokeToken",
    action: "revokeTokenAction",
    gives: "401 404 404 404 ok  ok  404",
    on: async ({ callers }) => ({
      id: (await callers["granted operator"].api("POST", "/tokens", newToken)).body.id,
    }),
  },

  { route: "listTeams", gives: ADMINS },
  { path: "/settings/teams", gives: ADMIN_PAGE },
  { route: "createTeam", action: "createTeamAction", gives: ADMINS, body: () => ({ name: randomUUID() }) },
  { route: "getTeam", gives: OUR_ADMIN, on: team },
  { path: "/settings/teams/[id]", gives: OUR_ADMIN_PAGE, on: team },
  {
    route: "renameTeam",
    action: "renameTeamAction",
    gives: OUR_ADMIN,
    on: team,
    body: () => ({ name: randomUUID() }),
  },
  { route: "deleteTeam", action: "deleteTeamAction", gives: OUR_ADMIN, on: team },
  { route: "addToTeam", action: "addToTeamAction", gives: OUR_ADMIN, on: teamAndMember },
  { route: "removeFromTeam", action: "removeFromTeamAction", gives: OUR_ADMIN, on: teamAndMember },
  {
    route: "grant",
    action: "grantAction",
    gives: MANAGE_AGENT,
    on: team,
    body: ({ id }, { agentId }) => ({ subjectType: "team", subjectId: id, agentId, permission: "read" }),
    form: ({ id }, { agentId }) => ({ subject: `team:${id}`, agentId, permission: "read" }),
  },
  { route: "listGrants", gives: ADMINS, shows: AGENT_NAME },
  { path: "/settings/access", gives: ADMIN_PAGE, shows: AGENT_NAME },
  {
    route: "revokeGrant",
    action: "revokeGrantAction",
    gives: OUR_ADMIN,
    on: async (world) => ({
      id: (
        await world.ask("POST", "/grants", {
          subjectType: "team",
          subjectId: (await team(world)).id,
          agentId: world.agentId,
          permission: "read",
        })
      ).id,
    }),
  },
  { route: "listReach", gives: MANAGE_AGENT, on: agent },
];
