"use client";

import { type ReactNode, useState } from "react";
import { ActionError, HiddenFields } from "@/app/_ui/action-form";
import { Button } from "@/app/_ui/button";
import { Checkbox, InputField, SelectField } from "@/app/_ui/fields";
import { FieldError, Form } from "@/app/_ui/form";
import { useAction } from "@/app/_ui/use-action";
import { useFirst } from "@/app/_ui/use-first";
import type { Fields } from "../../../_server/action";
import { savePolicyAction } from "../actions";
import { ConditionsField } from "./conditions-field";
import { TrialView } from "./trial-view";

const MIN_RISKS = { "": "Any", medium: "Medium or high", high: "High" };
const RISKS = { "": "Leave unchanged", low: "Low", medium: "Medium", high: "High" };
const EFFECTS = {
  review: "Ask reviewers",
  approve: "Approve without asking",
  reject: "Reject without asking",
};
const DAY = 86_400;
const UNITS = { 60: "Minutes", 3600: "Hours", 86400: "Days" };

interface Props {
  saved: Fields;
  targets: [string, string][];
  teams: [string, string][];
}

export function PolicyForm({ saved, targets, teams }: Props): ReactNode {
  const { result, pending, formProps } = useAction(savePolicyAction);
  // A live refresh must not bring in a newer version: the form would then save over a change that it never showed.
  const typed = useFirst((result?.ok ? result.value.typed : result?.typed) ?? saved);
  const [effect, setEffect] = useState(typed.effect);
  const [unit, setUnit] = useState(Number(typed.unit ?? DAY));
  const field = (name: string): { name: string; defaultValue?: string } => ({
    name,
    defaultValue: typed[name],
  });
  const box = (name: string): { name: string; defaultChecked: boolean } => ({
    name,
    defaultChecked: !!typed[name],
  });
  return (
    // The browser would also check the fields that are hidden, and then refuse to submit without a word.
    <Form {...formProps} result={result} noValidate aria-busy={pending} className="group space-y-3">
      <HiddenFields fields={{ id: saved.id ?? "", version: typed.version ?? "" }} />
      <InputField label="Name" {...field("name")} required maxLength={120} placeholder="Large refunds" />
      <div className="flex flex-wrap gap-3">
        <SelectField
          label="Agent or skill"
          errorFor="agentId skillId skill_unknown"
          {...field("target")}
          options={targets}
        />
        <InputField
          label="Tools"
          hint="Separate names with commas. * means every tool."
          {...field("tool")}
          placeholder="refund, payments.*"
          autoCapitalize="off"
        />
        <SelectField label="Risk" {...field("minRisk")} options={Object.entries(MIN_RISKS)} />
      </div>
      <ConditionsField
        initial={typed.conditions}
        approves={effect === "approve"}
        refused={
          result?.ok === false && result.fieldErrors?.some(({ path }) => path.startsWith("conditions"))
            ? result.typed?.conditions
            : undefined
        }
      />
      <SelectField
        label="Then"
        {...field("effect")}
        onChange={({ target }) => setEffect(target.value)}
        options={Object.entries(EFFECTS)}
      />
      <div className="hidden space-y-3 group-has-[option[value=review]:checked]:block">
        <div className="flex flex-wrap gap-3">
          <InputField
            label="Approvals needed"
            {...field("requiredApprovals")}
            type="number"
            min={1}
            max={20}
            placeholder="1"
          />
          <SelectField label="Set the risk to" {...field("risk")} options={Object.entries(RISKS)} />
          <InputField
            label="Expires after"
            errorFor="lifetimeSeconds"
            {...field("lifetime")}
            type="number"
            min={0}
            step="any"
            placeholder={String(DAY / unit)}
          />
          <SelectField
            label="Unit"
            name="unit"
            defaultValue={unit}
            onChange={({ target }) => setUnit(Number(target.value))}
            options={Object.entries(UNITS)}
          />
        </div>
        <fieldset hidden={teams.length === 0}>
          <legend className="font-medium">Teams that must each approve, through different people</legend>
          <FieldError errorFor="teamIds" />
          <div className="flex flex-wrap gap-x-5 wrap-anywhere">
            {teams.map(([id, name]) => (
              <Checkbox key={id} {...box(`team.${id}`)}>
                {name}
              </Checkbox>
            ))}
          </div>
        </fieldset>
        <Checkbox {...box("barsStarter")}>Whoever started the task or made the call may not decide</Checkbox>
      </div>
      <ActionError result={result} />
      {result?.ok === false && result.code === "stale_revision" && (
        <a href={`/settings/policies/${saved.id}`} className="link block underline">
          Load the saved policy
        </a>
      )}
      <div className="flex flex-wrap gap-2">
        <Button name="intent" value="try">
          Try on past requests
        </Button>
        <Button look="primary">Save policy</Button>
      </div>
      {result?.ok && <TrialView trial={result.value.trial} />}
    </Form>
  );
}
