"use client";

import { BellRing, CircleCheck } from "lucide-react";
import { type ReactNode, useEffect, useState, useTransition } from "react";
import { ActionError } from "@/app/_ui/action-form";
import { Button } from "@/app/_ui/button";
import { NameField } from "@/app/_ui/fields";
import { Form } from "@/app/_ui/form";
import { Notice } from "@/app/_ui/notice";
import { Status } from "@/app/_ui/status";
import type { ActionResult } from "@/app/_ui/use-action";
import { useHydrated } from "@/app/_ui/use-hydrated";
import { addDeviceAction } from "../actions";
import { canPush, digestOf, presentSubscription, subscribe } from "./subscription";

/** `known` holds the digests of the endpoints that the server sends to. */
export function PushSwitch({ known }: { known: string[] }): ReactNode {
  const [own, setOwn] = useState<string | null>(null);
  const [result, setResult] = useState<ActionResult | null>(null);
  const [pending, startTransition] = useTransition();
  const hydrated = useHydrated();

  useEffect(() => {
    void presentSubscription().then(async (subscription) =>
      setOwn(subscription && (await digestOf(subscription))),
    );
  }, [result]);

  async function turnOn(form: FormData): Promise<ActionResult> {
    const { endpoint, keys } = await subscribe();
    for (const [name, value = ""] of Object.entries({ endpoint, ...keys })) form.set(name, value);
    return addDeviceAction(null, form);
  }

  if (hydrated && !canPush()) {
    return (
      <Notice tone="info">
        This browser cannot receive push notifications here. They need an https address. On an iPhone, also
        tap Share, then Add to Home Screen, and open Taskbay from there.
      </Notice>
    );
  }
  if (own && known.includes(own))
    return <Status icon={CircleCheck} tone="success" label="On for this device" />;
  return (
    <Form
      result={result}
      aria-busy={pending}
      className="flex flex-wrap items-end gap-2 aria-busy:opacity-60"
      onSubmit={(event) => {
        event.preventDefault();
        const turning = turnOn(new FormData(event.currentTarget));
        startTransition(async () =>
          setResult(
            await turning.catch(({ message }: Error): ActionResult => ({ ok: false, error: message })),
          ),
        );
      }}
    >
      <NameField label="Name of this device" placeholder="My phone" autoComplete="off" />
      <Button look="primary" disabled={!hydrated}>
        <BellRing />
        Turn on push here
      </Button>
      <div className="w-full empty:hidden">
        <ActionError result={result} />
      </div>
    </Form>
  );
}
