import type { ReactNode } from "react";
import { type ApprovalView, getToolOfRequest } from "@/lib/approvals";
import { callsOf } from "@/lib/model/actions";
import { fieldsOfSchema, namesAllInOnePlace } from "@/lib/model/forms/tool-form";
import { currentActor } from "../../_server/actor";
import { FieldNote, inSchemaOrder, ToolNote } from "./schema-notes";
import { ArgumentsCard } from "./values";

/** The link names the revision, so that an edit cannot change the text between two of its pages. */
export async function ArgumentsUnderReview({ approval }: { approval: ApprovalView }): Promise<ReactNode> {
  const { definition } = (await getToolOfRequest(await currentActor(), approval.id)) ?? {};
  const fields = fieldsOfSchema(definition?.inputSchema);
  const hasAllNames = !!definition?.inputSchema && namesAllInOnePlace(definition.inputSchema);
  const noteOn = (argument: string, value: unknown): ReactNode => {
    const field = fields.find(({ name }) => name === argument);
    return (field || hasAllNames) && <FieldNote field={field} value={value} />;
  };
  return callsOf(approval.action).map(({ id, name, args }) => (
    <ArgumentsCard
      key={id}
      label="Action"
      tool={name}
      value={inSchemaOrder(fields, args)}
      wholeAt={`/calls/${id}/read?request=${approval.id}&revision=${approval.revision}`}
      noteOn={(argument) => noteOn(argument, args[argument])}
    >
      {definition && <ToolNote definition={definition} fields={fields} args={args} />}
    </ArgumentsCard>
  ));
}
