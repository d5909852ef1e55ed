import { z } from "zod";
import {
  absenceSchema,
  addNote,
  assignmentEventSchema,
  assignmentSchema,
  assignSchema,
  assignTask,
  claimTask,
  colleagueSchema,
  comeBack,
  dueSchema,
  getAbsence,
  getAssignment,
  goAway,
  goAwaySchema,
  listAssignmentEvents,
  listColleagues,
  listNotes,
  newNoteSchema,
  noteSchema,
  releaseTask,
  setDue,
} from "@/lib/ownership";
import { idSchema } from "@/lib/platform/input";
import { pageSchema } from "@/lib/platform/paging";
import { creates, operation, pagedList } from "./operation";

export const ownershipOperations = [
  operation("getAssignment", "GET /tasks/{id}/assignment", {
    summary: "Get a task's owner and due time",
    answer: assignmentSchema,
    handle: ({ actor, param }) => getAssignment(actor, param("id")),
  }),
  operation("listAssignmentEvents", "GET /tasks/{id}/assignment/events", {
    summary: "List the changes to a task's owner and due time, newest first",
    ...pagedList(assignmentEventSchema),
    handle: ({ actor, param, query }) => listAssignmentEvents(actor, param("id"), query),
  }),
  operation("claimTask", "POST /tasks/{id}/claim", {
    summary: "Become the owner of a task that has none, or whose owner is away",
    answer: assignmentSchema,
    handle: ({ actor, param }) => claimTask(actor, param("id")),
  }),
  operation("releaseTask", "POST /tasks/{id}/release", {
    summary: "Leave a task with no owner",
    answer: assignmentSchema,
    handle: ({ actor, param }) => releaseTask(actor, param("id")),
  }),
  operation("assignTask", "POST /tasks/{id}/assign", {
    summary: "Give a task to a member, whoever owned it",
    body: assignSchema,
    answer: assignmentSchema,
    handle: ({ actor, param, body }) => assignTask(actor, param("id"), body.membershipId),
  }),
  operation("setDue", "PUT /tasks/{id}/due", {
    summary: "Set a task's due time, or clear it with null",
    body: dueSchema,
    answer: assignmentSchema,
    handle: ({ actor, param, body }) => setDue(actor, param("id"), body),
  }),
  operation("listNotes", "GET /tasks/{id}/notes", {
    summary: "List a task's internal notes, newest first",
    ...pagedList(noteSchema),
    handle: ({ actor, param, query }) => listNotes(actor, param("id"), query),
  }),
  operation("addNote", "POST /tasks/{id}/notes", {
    summary: "Add a note, which never changes and never goes to the agent",
    body: newNoteSchema,
    ...creates(noteSchema),
    handle: ({ actor, param, body, key }) => addNote(actor, param("id"), body.body, key),
  }),
  operation("listColleagues", "GET /colleagues", {
    summary: "List who can be mentioned or assigned, for one task or for any of the caller's agents",
    query: z.object({ taskId: idSchema.optional() }),
    answer: pageSchema(colleagueSchema),
    handle: async ({ actor, query }) => ({ items: await listColleagues(actor, query.taskId), next: null }),
  }),
  operation("getAbsence", "GET /me/away", {
    summary: "Get whether the caller is away",
    answer: absenceSchema,
    handle: ({ actor }) => getAbsence(actor),
  }),
  operation("goAway", "PUT /me/away", {
    summary: "Mark the caller as away, so that escalation skips them",
    body: goAwaySchema,
    answer: absenceSchema,
    handle: ({ actor, body }) => goAway(actor, body),
  }),
  operation("comeBack", "DELETE /me/away", {
    summary: "Mark the caller as back",
    answer: absenceSchema,
    handle: ({ actor }) => comeBack(actor),
  }),
];
