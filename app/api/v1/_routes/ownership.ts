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
import { pageQuerySchema, pageSchema } from "@/lib/platform/paging";
import { operation } from "./operation";

export const ownershipOperations = [
  operation(
    {
      id: "getAssignment",
      method: "GET",
      path: "/tasks/{id}/assignment",
      summary: "Get a task's owner and due time",
      answer: assignmentSchema,
    },
    ({ actor, param }) => getAssignment(actor, param("id")),
  ),
  operation(
    {
      id: "listAssignmentEvents",
      method: "GET",
      path: "/tasks/{id}/assignment/events",
      summary: "List how they have changed, newest first",
      query: pageQuerySchema,
      answer: pageSchema(assignmentEventSchema),
    },
    ({ actor, param, query }) => listAssignmentEvents(actor, param("id"), query),
  ),
  operation(
    {
      id: "claimTask",
      method: "POST",
      path: "/tasks/{id}/claim",
      summary: "Take a task that nobody present owns",
      answer: assignmentSchema,
    },
    ({ actor, param }) => claimTask(actor, param("id")),
  ),
  operation(
    {
      id: "releaseTask",
      method: "POST",
      path: "/tasks/{id}/release",
      summary: "Leave a task with no owner",
      answer: assignmentSchema,
    },
    ({ actor, param }) => releaseTask(actor, param("id")),
  ),
  operation(
    {
      id: "assignTask",
      method: "POST",
      path: "/tasks/{id}/assign",
      summary: "Give a task to a member, whoever owned it",
      body: assignSchema,
      answer: assignmentSchema,
    },
    ({ actor, param, body }) => assignTask(actor, param("id"), body.membershipId),
  ),
  operation(
    {
      id: "setDue",
      method: "PUT",
      path: "/tasks/{id}/due",
      summary: "Set a task's due time, or clear it with null",
      body: dueSchema,
      answer: assignmentSchema,
    },
    ({ actor, param, body }) => setDue(actor, param("id"), body),
  ),
  operation(
    {
      id: "listNotes",
      method: "GET",
      path: "/tasks/{id}/notes",
      summary: "List a task's internal notes, newest first",
      query: pageQuerySchema,
      answer: pageSchema(noteSchema),
    },
    ({ actor, param, query }) => listNotes(actor, param("id"), query),
  ),
  operation(
    {
      id: "addNote",
      method: "POST",
      path: "/tasks/{id}/notes",
      summary: "Add a note, which never changes and never goes to the agent",
      body: newNoteSchema,
      idempotent: true,
      statuses: [201],
      answer: noteSchema,
    },
    ({ actor, param, body, key }) => addNote(actor, param("id"), body.body, key),
  ),
  operation(
    {
      id: "listColleagues",
      method: "GET",
      path: "/colleagues",
      summary: "List who can be mentioned or assigned, for one task or for any of the caller's agents",
      query: z.object({ taskId: idSchema.optional() }),
      answer: pageSchema(colleagueSchema),
    },
    async ({ actor, query }) => ({ items: await listColleagues(actor, query.taskId), next: null }),
  ),
  operation(
    {
      id: "getAbsence",
      method: "GET",
      path: "/me/away",
      summary: "Whether the caller is away",
      answer: absenceSchema,
    },
    ({ actor }) => getAbsence(actor),
  ),
  operation(
    {
      id: "goAway",
      method: "PUT",
      path: "/me/away",
      summary: "Mark the caller as away, so that escalation skips them",
      body: goAwaySchema,
      answer: absenceSchema,
    },
    ({ actor, body }) => goAway(actor, body),
  ),
  operation(
    {
      id: "comeBack",
      method: "DELETE",
      path: "/me/away",
      summary: "Mark the caller as back",
      answer: absenceSchema,
    },
    ({ actor }) => comeBack(actor),
  ),
];
