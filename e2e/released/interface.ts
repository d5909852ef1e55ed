import { readFileSync } from "node:fs";
import path from "node:path";
import { z } from "zod";
import { operations } from "@/app/api/v1/_routes";
import { openApiDocument } from "@/app/api/v1/_routes/openapi";
import { program } from "@/cli/program";
import { ERROR_KINDS } from "@/lib/platform/errors";
import { SETTING_NAMES } from "@/lib/platform/settings";

/** What scripts rely on, as a record of parts by name. The baseline has a line for each. */

export const BASELINE = path.join(import.meta.dirname, "interface.jsonl");

export const releasedInterface = () =>
  Object.fromEntries(readFileSync(BASELINE, "utf8").trim().split("\n").map(JSON.parse));

export function presentInterface() {
  const { paths, components } = openApiDocument(operations);
  const parts = [
    ...operations.map((one) => [`route ${one.method} ${one.path}`, routeOf(one, paths)]),
    ...Object.entries(components.schemas).map(([name, schema]) => [`schema ${name}`, schema]),
    ...commandsOf(program, "command"),
    ...SETTING_NAMES.map((name) => [`setting ${name}`, true]),
    ...Object.entries(ERROR_KINDS).map(([code, kind]) => [`error ${code}`, kind]),
  ];
  const withoutProse = (key, value) =>
    key === "description" && typeof value === "string" ? undefined : value;
  return JSON.parse(JSON.stringify(Object.fromEntries(parts), withoutProse));
}

function routeOf({ method, path, query }, paths) {
  const { operationId, parameters, requestBody, responses } = paths[`/api/v1${path}`][method.toLowerCase()];
  const properties = Object.fromEntries(parameters.map(({ name, schema }) => [name, schema]));
  const { required } = query ? z.toJSONSchema(query, { io: "input" }) : {};
  const answers = Object.entries(responses).flatMap(([status, { content }]) =>
    Object.entries(content).map(([type, { schema = {} }]) => [`${status} ${type}`, schema]),
  );
  return {
    operationId,
    parameters: { type: "object", properties, required },
    body: requestBody?.content["application/json"].schema,
    answers: Object.fromEntries(answers),
  };
}

/** A command's input as a JSON Schema, so that one comparison serves routes and commands. */
function commandsOf(command, prefix) {
  const name = `${prefix} ${command.name()}`;
  const inputs = [
    ...command.registeredArguments.map((one, at) => ({
      ...one,
      key: `argument ${at + 1}`,
      needed: one.required,
      valued: true,
    })),
    ...command.options.flatMap((one) =>
      [one.long, one.short].filter(Boolean).map((key) => ({
        ...one,
        key,
        needed: one.mandatory && key === one.long,
        valued: one.required || one.optional,
      })),
    ),
  ];
  const properties = inputs.map(({ key, valued, argChoices, defaultValue }) => [
    key,
    { type: valued ? "string" : "boolean", enum: argChoices, default: defaultValue },
  ]);
  const required = inputs.filter(({ needed }) => needed).map(({ key }) => key);
  return [
    [name, { type: "object", properties: Object.fromEntries(properties), required }],
    ...command.commands.flatMap((child) => commandsOf(child, name)),
  ];
}
