import { z } from "zod";
import {
  admit,
  createToken,
  decline,
  getMe,
  invitationSchema,
  invite,
  joinRequestSchema,
  listInvitations,
  listJoinRequests,
  listMembers,
  listTokens,
  memberFilterSchema,
  memberSchema,
  meSchema,
  newInvitationSchema,
  newTokenSchema,
  removeMember,
  revokeInvitation,
  revokeToken,
  roleSchema,
  setRole,
  tokenSchema,
} from "@/lib/access";
import { pageQuerySchema, pageSchema } from "@/lib/platform/paging";
import { operation } from "./operation";

/** The answer of a change that leaves nothing to show. */
export const emptySchema = z.object({});
export const empty = (): Record<string, never> => ({});

export const peopleOperations = [
  operation(
    { id: "getMe", method: "GET", path: "/me", summary: "Who the caller is", answer: meSchema },
    ({ actor }) => getMe(actor),
  ),
  operation(
    {
      id: "listMembers",
      method: "GET",
      path: "/members",
      summary: "List members by name",
      query: memberFilterSchema,
      answer: pageSchema(memberSchema),
    },
    ({ actor, query }) => listMembers(actor, query),
  ),
  operation(
    {
      id: "setRole",
      method: "PATCH",
      path: "/members/{id}",
      summary: "Change a member's role",
      body: roleSchema,
      answer: memberSchema,
    },
    ({ actor, param, body }) => setRole(actor, param("id"), body.role),
  ),
  operation(
    {
      id: "removeMember",
      method: "DELETE",
      path: "/members/{id}",
      summary: "Remove a member, with their tokens, grants and places in teams",
      answer: emptySchema,
    },
    ({ actor, param }) => removeMember(actor, param("id")).then(empty),
  ),
  operation(
    {
      id: "listJoinRequests",
      method: "GET",
      path: "/join-requests",
      summary: "List those who wait to be admitted",
      query: pageQuerySchema,
      answer: pageSchema(joinRequestSchema),
    },
    ({ actor, query }) => listJoinRequests(actor, query),
  ),
  operation(
    {
      id: "admit",
      method: "POST",
      path: "/join-requests/{id}/admit",
      summary: "Admit someone who waits",
      body: roleSchema,
      answer: memberSchema,
    },
    ({ actor, param, body }) => admit(actor, param("id"), body.role),
  ),
  operation(
    {
      id: "decline",
      method: "DELETE",
      path: "/join-requests/{id}",
      summary: "Take someone off the waiting list",
      answer: emptySchema,
    },
    ({ actor, param }) => decline(actor, param("id")).then(empty),
  ),
  operation(
    {
      id: "listInvitations",
      method: "GET",
      path: "/invitations",
      summary: "List open invitations",
      query: pageQuerySchema,
      answer: pageSchema(invitationSchema),
    },
    ({ actor, query }) => listInvitations(actor, query),
  ),
  operation(
    {
      id: "invite",
      method: "POST",
      path: "/invitations",
      summary: "Make a link that lets one person join; it is shown only here",
      body: newInvitationSchema,
      idempotent: true,
      statuses: [201],
      answer: invitationSchema.extend({ link: z.string() }),
    },
    ({ actor, body, key }) => invite(actor, body, key),
  ),
  operation(
    {
      id: "revokeInvitation",
      method: "DELETE",
      path: "/invitations/{id}",
      summary: "Revoke an invitation",
      answer: emptySchema,
    },
    ({ actor, param }) => revokeInvitation(actor, param("id")).then(empty),
  ),
  operation(
    {
      id: "listTokens",
      method: "GET",
      path: "/tokens",
      summary: "List the caller's tokens; for an administrator, everyone's",
      query: pageQuerySchema,
      answer: pageSchema(tokenSchema),
    },
    ({ actor, query }) => listTokens(actor, query),
  ),
  operation(
    {
      id: "createToken",
      method: "POST",
      path: "/tokens",
      summary: "Make a token for the caller, who must not be using one; it is shown only here",
      body: newTokenSchema,
      idempotent: true,
      statuses: [201],
      answer: tokenSchema.extend({ token: z.string() }),
    },
    ({ actor, body, key }) => createToken(actor, actor.membershipId, body, key),
  ),
  operation(
    {
      id: "revokeToken",
      method: "DELETE",
      path: "/tokens/{id}",
      summary: "Revoke a token",
      answer: emptySchema,
    },
    ({ actor, param }) => revokeToken(actor, param("id")).then(empty),
  ),
];
