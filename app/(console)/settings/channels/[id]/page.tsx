import type { ReactNode } from "react";
import { ActionForm } from "@/app/_ui/action-form";
import { Button } from "@/app/_ui/button";
import { Section } from "@/app/_ui/panes";
import { getChannel } from "@/lib/notifications";
import { currentActor } from "../../../_server/actor";
import { orNotFound } from "../../../_server/reading";
import { ChannelFields } from "../_components/channel-fields";
import { changeChannelAction } from "../actions";

export default async function ChannelPage({
  params,
}: {
  params: Promise<{ id: string }>;
}): Promise<ReactNode> {
  const channel = await orNotFound(getChannel(await currentActor(), (await params).id));
  return (
    <Section title="Change a channel">
      <ActionForm
        action={changeChannelAction}
        fields={{ id: channel.id }}
        done="Saved."
        className="flex flex-wrap items-center gap-2"
      >
        <ChannelFields channel={channel} />
        <Button look="primary">Save channel</Button>
      </ActionForm>
    </Section>
  );
}
