"use client";

import { type ReactNode, useState } from "react";
import { type Option, SelectField } from "@/app/_ui/fields";
import { CODING_AGENTS, isProgram, LANGUAGES, type Program, stepsFor } from "./snippets";
import { TokenSteps } from "./token-steps";

const PROGRAMS = Object.entries({ "Your own code": LANGUAGES, "A coding agent": CODING_AGENTS }).flatMap(
  ([group, programs]) => Object.entries(programs).map(([value, label]): Option => [value, label, group]),
);

interface Props {
  agentId: string;
  /** This Taskbay's address. */
  url: string;
  version: string;
  firstProgram: Program;
}

export function TokenAndSnippet({ agentId, url, version, firstProgram }: Props): ReactNode {
  const [program, setProgram] = useState(firstProgram);
  return (
    <TokenSteps
      agentId={agentId}
      hint="It can ask for approval in your name, and can never approve."
      picker={
        <SelectField
          label="Show them for"
          value={program}
          onChange={({ target }) => isProgram(target.value) && setProgram(target.value)}
          options={PROGRAMS}
        />
      }
      stepsWith={(token) => stepsFor(program, url, version, token)}
    />
  );
}
