import { z } from "zod";
import * as ownership from "@/lib/ownership";
import { idSchema } from "@/lib/platform/input";
import { pageSchema } from "@/lib/platform/paging";
import { creates, operation, pagedList } from "./operation";

export const ownershipOperations = [
  operation("getAssignment", "GET /tasks/{id}/assignment", {
    summary: "Get a task's owner and due time",
    answer: ownership.assignmentSchema,
    handle: ({ actor, param }) => ownership.getAssignment(actor, param("id")),
  }),
  operation("listAssignmentEvents", "GET /tasks/{id}/assignment/events", {
    summary: "List the changes to a task's owner and due time, newest first",
    ...pagedList(ownership.assignmentEventSchema),
    handle: ({ actor, param, query }) => ownership.listAssignmentEvents(actor, param("id"), query),
  }),
  operation("claimTask", "POST /tasks/{id}/claim", {
    summary: "Become the owner of a task that has none, or whose owner is away",
    answer: ownership.assignmentSchema,
    handle: ({ actor, param }) => ownership.claimTask(actor, param("id")),
  }),
  operation("releaseTask", "POST /tasks/{id}/release", {
    summary: "Leave a task with no owner",
    answer: ownership.assignmentSchema,
    handle: ({ actor, param }) => ownership.releaseTask(actor, param("id")),
  }),
  operation("assignTask", "POST /tasks/{id}/assign", {
    summary: "Give a task to a member, whoever owned it",
    body: ownership.assignSchema,
    answer: ownership.assignmentSchema,
    handle: ({ actor, param, body }) => ownership.assignTask(actor, param("id"), body.membershipId),
  }),
  operation("setDue", "PUT /tasks/{id}/due", {
    summary: "Set a task's due time, or clear it with null",
    body: ownership.dueSchema,
    answer: ownership.assignmentSchema,
    handle: ({ actor, param, body }) => ownership.setDue(actor, param("id"), body),
  }),
  operation("listNotes", "GET /tasks/{id}/notes", {
    summary: "List a task's internal notes, newest first",
    ...pagedList(ownership.noteSchema),
    handle: ({ actor, param, query }) => ownership.listNotes(actor, param("id"), query),
  }),
  operation("addNote", "POST /tasks/{id}/notes", {
    summary: "Add a note, which never changes and never goes to the agent",
    body: ownership.newNoteSchema,
    ...creates(ownership.noteSchema),
    handle: ({ actor, param, body, key }) => ownership.addNote(actor, param("id"), body.body, key),
  }),
  operation("listColleagues", "GET /colleagues", {
    summary: "List who can be mentioned or assigned, for one task or for any of the caller's agents",
    query: z.object({ taskId: idSchema.optional() }),
    answer: pageSchema(ownership.colleagueSchema),
    handle: async ({ actor, query }) => ({
      items: await ownership.listColleagues(actor, query.taskId),
      next: null,
    }),
  }),
  operation("getAbsence", "GET /me/away", {
    summary: "Get whether the caller is away",
    answer: ownership.absenceSchema,
    handle: ({ actor }) => ownership.getAbsence(actor),
  }),
  operation("goAway", "PUT /me/away", {
    summary: "Mark the caller as away, so that escalation skips them",
    body: ownership.goAwaySchema,
    answer: ownership.absenceSchema,
    handle: ({ actor, body }) => ownership.goAway(actor, body),
  }),
  operation("comeBack", "DELETE /me/away", {
    summary: "Mark the caller as back",
    answer: ownership.absenceSchema,
    handle: ({ actor }) => ownership.comeBack(actor),
  }),
];
