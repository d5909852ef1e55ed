import { runInNewContext } from "node:vm";
import { CfWorkerJsonSchemaValidator } from "@modelcontextprotocol/server/validators/cf-worker";
import { TaskbayError } from "@/lib/platform/errors";
import { excerpt, type JsonObject } from "@/lib/platform/json";
import { LIMITS } from "@/lib/platform/limits";
import { textField } from "@/lib/platform/loose-json";

/** Refuses edited arguments that do not fit a tool's schema. The validator generates no code, and fetches no `$ref`. */
export function requireFitsSchema(schema: JsonObject, args: JsonObject): void {
  const report = validate(schema, args);
  if (report === undefined) return;
  const problems = [...problemsIn(report)].slice(0, 50);
  const said = problems.slice(0, 5).map(([name, rule]) => `${name ?? "The edit"} ${rule}.`);
  throw new TaskbayError("values_invalid", said.join(" "), {
    fields: problems.map(([name, rule]) => ({
      path: name === null ? "" : `args.${name}`,
      message: `This ${rule}.`,
    })),
  });
}

/** Undefined when the arguments fit. */
function validate(schema: JsonObject, args: JsonObject): string | undefined {
  const declared = /draft-0([467])/.exec(textField(schema, "$schema") ?? "")?.[1];
  const draft = declared ? (declared === "4" ? "4" : "7") : "2020-12";
  const validator = new CfWorkerJsonSchemaValidator({ draft, shortcircuit: false });
  const check = (): string | undefined => validator.getValidator(schema)(args).errorMessage;
  try {
    // Only this can interrupt a pattern that backtracks, or references that multiply.
    return runInNewContext("check()", { check }, { timeout: LIMITS.schemaCheckMs });
  } catch (cause) {
    throw new TaskbayError(
      "action_invalid",
      "Taskbay cannot check this edit, because the tool's schema is faulty, refers to another document or takes too long to apply. Approve the call as it is, or request changes.",
      { cause },
    );
  }
}

/** Reports that only say that something further in is wrong. */
const SUMMARY =
  /^(Property ".*" (does not match|matches)|Items did not|A subschema|Instance does not match (every|"))/s;

/** The first problem of each argument. The validator gives them as one text: `#/amount: …; #/order: …`. */
function problemsIn(report: string): Map<string | null, string> {
  const problems = new Map<string | null, string>();
  for (const entry of report.slice(0, 100_000).split(/; (?=#\S*: )/)) {
    const [, pointer = "", said = ""] = /^#(\S*): (.*)$/s.exec(entry) ?? [];
    if (SUMMARY.test(said)) continue;
    const missing = /^Instance does not have required property "(.*)"\.$/s.exec(said)?.[1];
    const [name = null, ...within] = [
      ...pointer.split("/").slice(1).map(readStep),
      ...(missing ? [missing] : []),
    ];
    const where = within.length > 0 ? ` at ${excerpt(within.join("."), 100)}` : "";
    const why = missing ? "it is required" : inPlainWords(said);
    if (!problems.has(name)) problems.set(name, `does not fit the tool's schema${where}: ${why}`);
  }
  return problems.size > 0 ? problems : new Map([[null, "does not fit the tool's schema"]]);
}

const readStep = (step: string): string =>
  (new URLSearchParams(`step=${step.replace(/[+&]/g, encodeURIComponent)}`).get("step") ?? "")
    .replaceAll("~1", "/")
    .replaceAll("~0", "~");

function inPlainWords(said: string): string {
  if (said === "False boolean schema.") return "the tool does not take it";
  return excerpt(said.replace(/ +/g, " ").replace(/\.$/, ""), 300)
    .replace(/^Instance type (".*") is invalid\. Expected/, "its type is $1, and must be")
    .replace(/^(Instance|String|Array) /, "it ")
    .replace("any subschemas", "any of the forms that the tool takes")
    .replace("match pattern", "match the pattern");
}
