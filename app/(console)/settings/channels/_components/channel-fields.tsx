import type { ReactNode } from "react";
import { Checkbox, Field, Select } from "@/app/_ui/fields";
import { FieldError } from "@/app/_ui/form";
import { type ChannelView, TOPICS, USUAL_TOPICS } from "@/lib/notifications";
import { agentOptions } from "../../_components/agent-options";
import { TOPIC_WORDS } from "../../_components/topics";

const FORMATS = [
  ["slack", "Slack incoming webhook"],
  ["webhook", "Signed webhook"],
] as const;

/** For a wrapping form. */
export async function ChannelFields({ channel }: { channel?: ChannelView }): Promise<ReactNode> {
  return (
    <>
      <Field label="Name" errorFor="name_taken">
        <input
          name="name"
          required
          maxLength={120}
          defaultValue={channel?.name}
          placeholder="On-call"
          className="field"
        />
      </Field>
      {!channel && (
        <Field label="Format">
          <Select name="format" options={FORMATS} />
        </Field>
      )}
      <Field label="For">
        <Select name="agentId" defaultValue={channel?.agentId ?? ""} options={await agentOptions()} />
      </Field>
      <div className="w-full">
        <Field label={channel ? "A new address, if it has changed" : "Address"}>
          <input
            name="url"
            required={!channel}
            maxLength={2000}
            autoComplete="off"
            placeholder={`${channel?.origin ?? "https://hooks.slack.com"}/…`}
            className="field"
          />
        </Field>
      </div>
      <fieldset className="grid w-full gap-x-4 md:grid-cols-2">
        <legend className="font-medium">Topics</legend>
        <div className="col-span-full empty:hidden">
          <FieldError errorFor="topics" />
        </div>
        {TOPICS.map((topic) => (
          <Checkbox
            key={topic}
            name="topics"
            value={topic}
            defaultChecked={(channel?.topics ?? USUAL_TOPICS).includes(topic)}
          >
            {TOPIC_WORDS[topic]}
          </Checkbox>
        ))}
      </fieldset>
      <div className="w-full border-t pt-2">
        <Checkbox name="withTitles" defaultChecked={channel?.withTitles}>
          Include the task’s title. Everyone who reads the channel will see it, even without access to the
          task.
        </Checkbox>
        {channel && (
          <Checkbox name="paused" defaultChecked={!channel.enabled}>
            Paused. What happens meanwhile is not sent later.
          </Checkbox>
        )}
      </div>
    </>
  );
}
