import { STATUS_CODES } from "node:http";
import { z } from "zod";
import { isObject, type JsonObject } from "@/lib/platform/json";
import { PROBLEM_TYPE, problemSchema } from "@/lib/platform/problem";
import { idempotencyKeySchema } from "@/lib/tasks";
import type { Operation } from "./operation";

export function openApiDocument(operations: Operation[]): JsonObject {
  const schemas: JsonObject = {};

  /** A JSON Schema whose named parts have moved to the document's components. */
  function describe(schema: z.ZodType): JsonObject {
    const text = JSON.stringify(z.toJSONSchema(z.object({ root: schema }), { io: "input" }));
    const { properties, $defs } = JSON.parse(text.replaceAll('"#/$defs/', '"#/components/schemas/'));
    Object.assign(schemas, $defs);
    return properties.root;
  }

  function parametersOf({ path, query, idempotent }: Operation): JsonObject[] {
    const fields = query && describe(query).properties;
    return [
      ...[...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
        name,
        in: "path",
        required: true,
        schema: { type: "string" },
      })),
      ...Object.entries(isObject(fields) ? fields : {}).map(([name, schema]) => ({
        name,
        in: "query",
        schema,
      })),
      ...(idempotent
        ? [{ name: "Idempotency-Key", in: "header", schema: describe(idempotencyKeySchema) }]
        : []),
    ];
  }

  function responsesOf({ answer, statuses = [200], mediaTypes = [] }: Operation): JsonObject {
    const content = answer
      ? { "application/json": { schema: describe(answer) } }
      : Object.fromEntries(mediaTypes.map((type) => [type, {}]));
    return {
      ...Object.fromEntries(
        statuses.map((status) => [status, { description: STATUS_CODES[status], content }]),
      ),
      default: { description: "An error", content: { [PROBLEM_TYPE]: { schema: describe(problemSchema) } } },
    };
  }

  const paths: Record<string, JsonObject> = {};
  for (const operation of operations) {
    const { id, method, path, summary, body } = operation;
    (paths[`/api/v1${path}`] ??= {})[method.toLowerCase()] = {
      operationId: id,
      summary,
      parameters: parametersOf(operation),
      requestBody: body && { required: true, content: { "application/json": { schema: describe(body) } } },
      responses: responsesOf(operation),
    };
  }
  return { openapi: "3.1.0", info: { title: "Taskbay", version: "1" }, paths, components: { schemas } };
}
