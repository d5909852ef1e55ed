import {
  deleteEscalationPolicy,
  escalationInputSchema,
  escalationPolicySchema,
  getEscalationPolicy,
  listEscalationPolicies,
  saveEscalationPolicy,
} from "@/lib/ownership";
import { creates, operation, pagedList } from "./operation";

export const escalationOperations = [
  operation("listEscalationPolicies", "GET /escalation-policies", {
    summary: "List escalation policies, newest first",
    ...pagedList(escalationPolicySchema),
    handle: ({ actor, query }) => listEscalationPolicies(actor, query),
  }),
  operation("createEscalationPolicy", "POST /escalation-policies", {
    summary: "Create an escalation policy",
    body: escalationInputSchema,
    ...creates(escalationPolicySchema),
    handle: ({ actor, body, key }) => saveEscalationPolicy(actor, body, undefined, key),
  }),
  operation("getEscalationPolicy", "GET /escalation-policies/{id}", {
    summary: "Get an escalation policy",
    answer: escalationPolicySchema,
    handle: ({ actor, param }) => getEscalationPolicy(actor, param("id")),
  }),
  operation("replaceEscalationPolicy", "PUT /escalation-policies/{id}", {
    summary: "Replace an escalation policy; steps that have fired do not fire again",
    body: escalationInputSchema,
    answer: escalationPolicySchema,
    handle: ({ actor, param, body }) => saveEscalationPolicy(actor, body, param("id")),
  }),
  operation("deleteEscalationPolicy", "DELETE /escalation-policies/{id}", {
    summary: "Delete an escalation policy",
    handle: ({ actor, param }) => deleteEscalationPolicy(actor, param("id")),
  }),
];
