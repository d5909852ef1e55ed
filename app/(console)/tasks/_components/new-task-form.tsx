"use client";

import { type ReactNode, useState } from "react";
import { Button } from "@/app/_ui/button";
import { named, SelectField, VerbatimField } from "@/app/_ui/fields";
import type { Card } from "@/lib/protocols/a2a/card";
import { AgentForm } from "./agent-form";
import { Composer } from "./composer";
import { ReplyProvider } from "./reply";

export interface AgentChoice {
  id: string;
  name: string;
  sample: boolean;
  /** The tenant that its card names; null when it speaks 0.3, which has none. */
  tenant: string | null;
  skills: Card["skills"];
  /** The person's grants are for skills, so a task must name one. */
  needsSkill: boolean;
  startForm: Card["startForm"];
}

const MAX_EXAMPLES = 4;

export function NewTaskForm({
  agents,
  firstAgentId,
  firstKey,
}: {
  agents: AgentChoice[];
  firstAgentId?: string;
  firstKey: string;
}): ReactNode {
  const [agentId, setAgentId] = useState(firstAgentId);
  const [inWords, setInWords] = useState(false);
  const agent = agents.find(({ id }) => id === agentId) ?? agents[0];
  if (!agent) return null;
  const examples = [...new Set(agent.skills.flatMap((skill) => skill.examples))].slice(0, MAX_EXAMPLES);

  const showsForm = !!agent.startForm && !inWords;
  const picker = (
    <div className="grid gap-3 md:grid-cols-3">
      <SelectField
        label="Agent"
        name="agentId"
        value={agent.id}
        onChange={({ target }) => setAgentId(target.value)}
        options={agents.map(({ id, name, sample }) => [id, sample ? `${name} (sample)` : name])}
      />
      {(agent.needsSkill || agent.skills.length > 1) && (
        <SelectField
          key={`skill ${agent.id}`}
          label="Skill"
          name="skillId"
          options={[
            ...(agent.needsSkill ? [] : [["", "Let the agent choose"] as const]),
            ...named(agent.skills),
          ]}
        />
      )}
      {agent.tenant !== null && !agent.sample && (
        <VerbatimField
          key={`tenant ${agent.id}`}
          label="Tenant"
          name="tenant"
          placeholder={agent.tenant || "Optional"}
        />
      )}
    </div>
  );

  return (
    <ReplyProvider firstKey={firstKey}>
      <Composer
        target={{}}
        placeholder={showsForm ? "Add a message, if you like" : `What should ${agent.name} do?`}
        hint={
          showsForm
            ? "Your message and files go with the form."
            : "The task goes on when you close this page."
        }
        submitLabel={showsForm ? null : "Start task"}
        examples={showsForm ? [] : examples}
        autoFocus={!showsForm}
      >
        {picker}
        {agent.startForm && (
          <AgentForm key={agent.id} form={agent.startForm} submitLabel="Start task" hidden={!showsForm} />
        )}
      </Composer>
      {agent.startForm && (
        <Button type="button" look="quiet" onClick={() => setInWords(!inWords)}>
          {inWords ? "Use the agent's form" : "Write a message instead"}
        </Button>
      )}
    </ReplyProvider>
  );
}
