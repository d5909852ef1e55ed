import { z } from "zod";
import { namedMemberSchema as member } from "@/lib/access";
import { idSchema, shortText } from "@/lib/platform/input";
import { LIMITS } from "@/lib/platform/limits";
import { timeZoneSchema } from "@/lib/platform/time-zone";
import { CAUSES, EVENT_KINDS } from "./entities";

const time = z.iso.datetime();

export const typedTime = shortText(60)
  .min(1)
  .describe("An ISO time, or as people write one: `tomorrow 9:00`, `17:00`, `in 2 hours`, `1 March 2027`.");
export const inZone = { timeZone: timeZoneSchema.default("UTC").describe("For a time without an offset.") };

export const assignSchema = z.strictObject({ membershipId: idSchema });

export const dueSchema = z.strictObject({ dueAt: typedTime.nullable(), ...inZone });
export type DueInput = z.infer<typeof dueSchema>;

export const assignmentSchema = z
  .object({
    taskId: z.uuid(),
    owner: member.nullable(),
    ownerAbsent: z.boolean().describe("Whether the owner is away, or may no longer operate the task."),
    claimedAt: time.nullable().describe("Null while the owner has only been assigned the task."),
    dueAt: time.nullable(),
    escalationLevel: z.int(),
    escalatedAt: time.nullable(),
  })
  .meta({ id: "Assignment" });
export type AssignmentView = z.infer<typeof assignmentSchema>;

export const assignmentEventSchema = z
  .object({
    id: z.uuid(),
    kind: z.enum(EVENT_KINDS),
    actor: member.nullable().describe("Null for Taskbay itself."),
    owner: member.nullable().describe("After it."),
    dueAt: time.nullable().describe("After it."),
    escalation: z
      .object({
        cause: z.enum(CAUSES),
        step: z.int(),
        targetName: z.string(),
        reached: z.array(member).describe("Empty when the step was skipped."),
      })
      .nullable(),
    createdAt: time,
  })
  .meta({ id: "AssignmentEvent" });
export type AssignmentEventView = z.infer<typeof assignmentEventSchema>;

export const newNoteSchema = z.strictObject({
  body: shortText(LIMITS.noteLength).min(1).describe("`@Name` tells someone who may read the task."),
});

export const noteSchema = z
  .object({
    id: z.uuid(),
    taskId: z.uuid(),
    author: member,
    body: z.string(),
    mentions: z.array(member),
    createdAt: time,
  })
  .meta({ id: "Note" });
export type NoteView = z.infer<typeof noteSchema>;

export const colleagueSchema = member
  .extend({ away: z.boolean(), mayOwn: z.boolean(), mayRead: z.boolean() })
  .meta({ id: "Colleague" });
export type Colleague = z.infer<typeof colleagueSchema>;

export const goAwaySchema = z.strictObject({
  until: typedTime.nullish().describe("By default, until the member says that they are back."),
  ...inZone,
});
export type GoAway = z.infer<typeof goAwaySchema>;

export const absenceSchema = z.object({ away: z.boolean(), until: time.nullable() }).meta({ id: "Absence" });
export type AbsenceView = z.infer<typeof absenceSchema>;
