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
import { pageSchema } from "@/lib/platform/paging";
import { creates, operation, pagedList } from "./operation";

export const peopleOperations = [
  operation("getMe", "GET /me", {
    summary: "Get the caller's identity and role",
    answer: meSchema,
    handle: ({ actor }) => getMe(actor),
  }),
  operation("listMembers", "GET /members", {
    summary: "List members by name",
    query: memberFilterSchema,
    answer: pageSchema(memberSchema),
    handle: ({ actor, query }) => listMembers(actor, query),
  }),
  operation("setRole", "PATCH /members/{id}", {
    summary: "Change a member's role",
    body: roleSchema,
    answer: memberSchema,
    handle: ({ actor, param, body }) => setRole(actor, param("id"), body.role),
  }),
  operation("removeMember", "DELETE /members/{id}", {
    summary: "Remove a member, with their tokens, grants and places in teams",
    handle: ({ actor, param }) => removeMember(actor, param("id")),
  }),
  operation("listJoinRequests", "GET /join-requests", {
    summary: "List the people who are waiting to join",
    ...pagedList(joinRequestSchema),
    handle: ({ actor, query }) => listJoinRequests(actor, query),
  }),
  operation("admit", "POST /join-requests/{id}/admit", {
    summary: "Admit a person who is waiting to join",
    body: roleSchema,
    answer: memberSchema,
    handle: ({ actor, param, body }) => admit(actor, param("id"), body.role),
  }),
  operation("decline", "DELETE /join-requests/{id}", {
    summary: "Decline a person who is waiting to join",
    handle: ({ actor, param }) => decline(actor, param("id")),
  }),
  operation("listInvitations", "GET /invitations", {
    summary: "List open invitations",
    ...pagedList(invitationSchema),
    handle: ({ actor, query }) => listInvitations(actor, query),
  }),
  operation("invite", "POST /invitations", {
    summary: "Create a link that lets one person join; only this answer shows it",
    body: newInvitationSchema,
    ...creates(invitationSchema.extend({ link: z.string() })),
    handle: ({ actor, body, key }) => invite(actor, body, key),
  }),
  operation("revokeInvitation", "DELETE /invitations/{id}", {
    summary: "Revoke an invitation",
    handle: ({ actor, param }) => revokeInvitation(actor, param("id")),
  }),
  operation("listTokens", "GET /tokens", {
    summary: "List the caller's tokens; for an administrator, everyone's",
    ...pagedList(tokenSchema),
    handle: ({ actor, query }) => listTokens(actor, query),
  }),
  operation("createToken", "POST /tokens", {
    summary: "Create a token for the caller; only this answer shows it, and a token cannot do this",
    body: newTokenSchema,
    ...creates(tokenSchema.extend({ token: z.string() })),
    handle: ({ actor, body, key }) => createToken(actor, actor.membershipId, body, key),
  }),
  operation("revokeToken", "DELETE /tokens/{id}", {
    summary: "Revoke a token",
    handle: ({ actor, param }) => revokeToken(actor, param("id")),
  }),
];
