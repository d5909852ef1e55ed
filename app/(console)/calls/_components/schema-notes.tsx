import type { ReactNode } from "react";
import { Exact } from "@/app/_ui/exact";
import { clip } from "@/app/_ui/format";
import type { Field } from "@/lib/model/forms/form";
import { plainlyMisfits, type ToolField } from "@/lib/model/forms/tool-form";
import type { ToolDefinition } from "@/lib/model/tool-definition";
import type { JsonObject } from "@/lib/platform/json";

/** What a tool's definition says of a call. The server wrote it, so it stands beside the real names and values. */

export function inSchemaOrder(fields: Field[], args: JsonObject): JsonObject {
  const names = new Set([...fields.map(({ name }) => name), ...Object.keys(args)]);
  return Object.fromEntries(
    [...names].flatMap((name) => (Object.hasOwn(args, name) ? [[name, args[name]]] : [])),
  );
}

export function ToolNote(props: {
  definition: ToolDefinition;
  fields: ToolField[];
  args: JsonObject;
}): ReactNode {
  const { definition, fields, args } = props;
  const words = [definition.title, definition.description].filter(Boolean).join(": ");
  const missing = fields.filter(({ name, required }) => required && !Object.hasOwn(args, name));
  const assumed = fields.filter(({ name, ifLeftOut }) => ifLeftOut && !Object.hasOwn(args, name));
  if (!words && missing.length + assumed.length === 0) return null;
  return (
    <div className="space-y-1 border-t px-3 py-2 text-sm">
      {missing.length > 0 && (
        <p className="text-warning">
          Missing, although the tool&apos;s schema requires it:{" "}
          <Exact text={clip(missing.map(({ name }) => name).join(", "), 500)} />
        </p>
      )}
      {assumed.length > 0 && (
        <p>
          Left out, so the tool says that it will use:{" "}
          <span className="font-mono">
            <Exact text={assumed.map(({ name, ifLeftOut }) => `${name} = ${ifLeftOut}`).join(", ")} />
          </span>
        </p>
      )}
      {words && (
        <p className="text-ink-2">
          The server says: <Exact text={clip(words.replace(/\s*\n\s*/g, " "), 500)} />
        </p>
      )}
    </div>
  );
}

export function FieldNote({ field, value }: { field: Field | undefined; value: unknown }): ReactNode {
  if (!field) return <span className="block text-xs text-warning">Not named in the tool&apos;s schema</span>;
  const { name, label, description, required, choices } = field;
  const words = [
    label !== name && label,
    description,
    required && "Required",
    choices && `One of: ${clip(choices.map(({ value }) => value).join(", "), 300)}`,
  ].filter(Boolean);
  return (
    <>
      {plainlyMisfits(field, value) && (
        <span className="block text-xs text-warning">Does not fit the tool&apos;s schema</span>
      )}
      {words.length > 0 && (
        <span className="block text-xs text-ink-3">
          The server says: <Exact text={words.join(" · ").replace(/\s*\n\s*/g, " ")} />
        </span>
      )}
    </>
  );
}
