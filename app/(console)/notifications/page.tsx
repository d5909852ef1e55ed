import { Bell, CheckCheck, Settings } from "lucide-react";
import type { ReactNode } from "react";
import { ActionForm } from "@/app/_ui/action-form";
import { Button, ButtonLink, WideLabel } from "@/app/_ui/button";
import { Chip } from "@/app/_ui/chip";
import { FilterForm } from "@/app/_ui/filter-form";
import { withoutBidiMarks } from "@/app/_ui/format";
import { Link } from "@/app/_ui/link";
import { Empty, PageBody, PageHeader } from "@/app/_ui/panes";
import { Pager, Row, Rows } from "@/app/_ui/rows";
import { Time } from "@/app/_ui/time";
import { listNotifications } from "@/lib/notifications";
import { currentActor } from "../_server/actor";
import { orNotFound, pageAt, readParams } from "../_server/reading";
import { markReadAction } from "./actions";

const SHOWN = { name: "status", label: "Show", options: Object.entries({ "": "All", unread: "Unread" }) };

export default async function NotificationsPage({
  searchParams,
}: PageProps<"/notifications">): Promise<ReactNode> {
  const [actor, params] = [await currentActor(), await readParams(searchParams)];
  const status = params.status === "unread" ? "unread" : undefined;
  const { items, next } = await orNotFound(listNotifications(actor, { status, ...pageAt(params.cursor) }));
  const [newestUnread] = (await listNotifications(actor, { status: "unread", limit: 1 })).items;
  return (
    <>
      <PageHeader title="Notifications">
        {newestUnread && (
          // What arrives while the button is being pressed stays unread.
          <ActionForm action={markReadAction} fields={{ upTo: newestUnread.id }} floating>
            <Button look="quiet">
              <CheckCheck />
              <WideLabel>Mark all as read</WideLabel>
            </Button>
          </ActionForm>
        )}
        <ButtonLink href="/settings/notifications" look="quiet">
          <Settings />
          <WideLabel>Mail and push</WideLabel>
        </ButtonLink>
      </PageHeader>
      <PageBody narrow>
        <FilterForm choices={[SHOWN]} />
        {items.length === 0 ? (
          <Empty
            icon={Bell}
            title="Nothing new"
            text="You are notified here when a task needs you, and when one of yours ends."
          />
        ) : (
          <Rows label="Notifications">
            {items.map(({ id, title, body, about, link, createdAt, readAt }) => (
              <Row
                key={id}
                title={
                  <>
                    <Link
                      href={link}
                      className={readAt ? "py-0.5 text-ink-2 hover:underline" : "link py-0.5"}
                    >
                      {withoutBidiMarks(title)}
                    </Link>
                    {!readAt && <Chip>New</Chip>}
                  </>
                }
                detail={
                  <>
                    <bdi>{withoutBidiMarks(about)}</bdi> {body && `· ${body}`} · <Time iso={createdAt} />
                  </>
                }
              >
                <ActionForm action={markReadAction} fields={{ id, unread: readAt ?? "" }}>
                  <Button look="quiet">Mark as {readAt ? "unread" : "read"}</Button>
                </ActionForm>
              </Row>
            ))}
          </Rows>
        )}
        <Pager name="cursor" params={params} next={next} />
      </PageBody>
    </>
  );
}
