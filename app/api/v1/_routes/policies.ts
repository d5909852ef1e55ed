import { z } from "zod";
import {
  deletePolicy,
  getPolicy,
  listPolicies,
  policyInputSchema,
  policySchema,
  savePolicy,
  trialSchema,
  tryPolicy,
} from "@/lib/approvals";
import { idSchema } from "@/lib/platform/input";
import { creates, operation, pagedList } from "./operation";

export const policyOperations = [
  operation("listPolicies", "GET /approval-policies", {
    summary: "List approval policies, by name",
    ...pagedList(policySchema),
    handle: ({ actor, query }) => listPolicies(actor, query),
  }),
  operation("createPolicy", "POST /approval-policies", {
    summary: "Create an approval policy",
    body: policyInputSchema,
    ...creates(policySchema),
    handle: ({ actor, body, key }) => savePolicy(actor, body, undefined, key),
  }),
  operation("tryPolicy", "POST /approval-policies/try", {
    summary: "Try a policy on past requests; saves nothing",
    query: z.object({
      replacing: idSchema.optional().describe("The policy that it would take the place of."),
    }),
    body: policyInputSchema,
    answer: trialSchema,
    handle: ({ actor, body, query }) => tryPolicy(actor, body, query.replacing),
  }),
  operation("getPolicy", "GET /approval-policies/{id}", {
    summary: "Get an approval policy",
    answer: policySchema,
    handle: ({ actor, param }) => getPolicy(actor, param("id")),
  }),
  operation("replacePolicy", "PUT /approval-policies/{id}", {
    summary: "Replace an approval policy; requests that are already open are not affected",
    body: policyInputSchema,
    answer: policySchema,
    handle: ({ actor, param, body }) => savePolicy(actor, body, param("id")),
  }),
  operation("deletePolicy", "DELETE /approval-policies/{id}", {
    summary: "Delete an approval policy",
    handle: ({ actor, param }) => deletePolicy(actor, param("id")),
  }),
];
