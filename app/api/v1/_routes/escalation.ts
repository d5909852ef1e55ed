import { z } from "zod";
import {
  deleteEscalationPolicy,
  escalationInputSchema,
  escalationPolicySchema,
  getEscalationPolicy,
  listEscalationPolicies,
  saveEscalationPolicy,
} from "@/lib/ownership";
import { pageQuerySchema, pageSchema } from "@/lib/platform/paging";
import { operation } from "./operation";

export const escalationOperations = [
  operation(
    {
      id: "listEscalationPolicies",
      method: "GET",
      path: "/escalation-policies",
      summary: "List escalation policies, newest first",
      query: pageQuerySchema,
      answer: pageSchema(escalationPolicySchema),
    },
    ({ actor, query }) => listEscalationPolicies(actor, query),
  ),
  operation(
    {
      id: "createEscalationPolicy",
      method: "POST",
      path: "/escalation-policies",
      summary: "Create an escalation policy",
      body: escalationInputSchema,
      idempotent: true,
      statuses: [201],
      answer: escalationPolicySchema,
    },
    ({ actor, body, key }) => saveEscalationPolicy(actor, body, undefined, key),
  ),
  operation(
    {
      id: "getEscalationPolicy",
      method: "GET",
      path: "/escalation-policies/{id}",
      summary: "Get an escalation policy",
      answer: escalationPolicySchema,
    },
    ({ actor, param }) => getEscalationPolicy(actor, param("id")),
  ),
  operation(
    {
      id: "replaceEscalationPolicy",
      method: "PUT",
      path: "/escalation-policies/{id}",
      summary: "Replace an escalation policy; steps that have fired do not fire again",
      body: escalationInputSchema,
      answer: escalationPolicySchema,
    },
    ({ actor, param, body }) => saveEscalationPolicy(actor, body, param("id")),
  ),
  operation(
    {
      id: "deleteEscalationPolicy",
      method: "DELETE",
      path: "/escalation-policies/{id}",
      summary: "Delete an escalation policy",
      answer: z.object({}),
    },
    ({ actor, param }) => deleteEscalationPolicy(actor, param("id")).then(() => ({})),
  ),
];
