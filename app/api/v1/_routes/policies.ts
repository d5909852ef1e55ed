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
import { pageQuerySchema, pageSchema } from "@/lib/platform/paging";
import { operation } from "./operation";

export const policyOperations = [
  operation(
    {
      id: "listPolicies",
      method: "GET",
      path: "/approval-policies",
      summary: "List approval policies, by name",
      query: pageQuerySchema,
      answer: pageSchema(policySchema),
    },
    ({ actor, query }) => listPolicies(actor, query),
  ),
  operation(
    {
      id: "createPolicy",
      method: "POST",
      path: "/approval-policies",
      summary: "Create an approval policy",
      body: policyInputSchema,
      idempotent: true,
      statuses: [201],
      answer: policySchema,
    },
    ({ actor, body, key }) => savePolicy(actor, body, undefined, key),
  ),
  operation(
    {
      id: "tryPolicy",
      method: "POST",
      path: "/approval-policies/try",
      summary: "Try a policy on past requests; saves nothing",
      query: z.object({
        replacing: idSchema.optional().describe("The policy that it would take the place of."),
      }),
      body: policyInputSchema,
      answer: trialSchema,
    },
    ({ actor, body, query }) => tryPolicy(actor, body, query.replacing),
  ),
  operation(
    {
      id: "getPolicy",
      method: "GET",
      path: "/approval-policies/{id}",
      summary: "Get an approval policy",
      answer: policySchema,
    },
    ({ actor, param }) => getPolicy(actor, param("id")),
  ),
  operation(
    {
      id: "replacePolicy",
      method: "PUT",
      path: "/approval-policies/{id}",
      summary: "Replace an approval policy; open requests keep their terms",
      body: policyInputSchema,
      answer: policySchema,
    },
    ({ actor, param, body }) => savePolicy(actor, body, param("id")),
  ),
  operation(
    {
      id: "deletePolicy",
      method: "DELETE",
      path: "/approval-policies/{id}",
      summary: "Delete an approval policy",
      answer: z.object({}),
    },
    ({ actor, param }) => deletePolicy(actor, param("id")).then(() => ({})),
  ),
];
