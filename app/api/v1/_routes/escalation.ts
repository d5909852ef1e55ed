import * as ownership from "@/lib/ownership";
import { creates, operation, pagedList } from "./operation";

export const escalationOperations = [
  operation("listEscalationPolicies", "GET /escalation-policies", {
    summary: "List escalation policies, newest first",
    ...pagedList(ownership.escalationPolicySchema),
    handle: ({ actor, query }) => ownership.listEscalationPolicies(actor, query),
  }),
  operation("createEscalationPolicy", "POST /escalation-policies", {
    summary: "Create an escalation policy",
    body: ownership.escalationInputSchema,
    ...creates(ownership.escalationPolicySchema),
    handle: ({ actor, body, key }) => ownership.saveEscalationPolicy(actor, body, undefined, key),
  }),
  operation("getEscalationPolicy", "GET /escalation-policies/{id}", {
    summary: "Get an escalation policy",
    answer: ownership.escalationPolicySchema,
    handle: ({ actor, param }) => ownership.getEscalationPolicy(actor, param("id")),
  }),
  operation("replaceEscalationPolicy", "PUT /escalation-policies/{id}", {
    summary: "Replace an escalation policy; steps that have fired do not fire again",
    body: ownership.escalationInputSchema,
    answer: ownership.escalationPolicySchema,
    handle: ({ actor, param, body }) => ownership.saveEscalationPolicy(actor, body, param("id")),
  }),
  operation("deleteEscalationPolicy", "DELETE /escalation-policies/{id}", {
    summary: "Delete an escalation policy",
    handle: ({ actor, param }) => ownership.deleteEscalationPolicy(actor, param("id")),
  }),
];
