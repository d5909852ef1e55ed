import { EntitySchema } from "@mikro-orm/core";
import * as access from "@/lib/access/entities";
import * as agents from "@/lib/agents/entities";
import * as approvals from "@/lib/approvals/entities";
import * as audit from "@/lib/audit/entities";
import * as inbox from "@/lib/inbox/entities";
import * as notifications from "@/lib/notifications/entities";
import * as ownership from "@/lib/ownership/entities";
import type { Schema } from "@/lib/platform/db/database";
import * as platform from "@/lib/platform/entities";
import * as commands from "@/lib/tasks/commands/entities";
import * as tasks from "@/lib/tasks/entities";
import * as following from "@/lib/tasks/following/entities";
import * as ledger from "@/lib/tasks/ledger/entities";
import * as projections from "@/lib/tasks/projection/entities";
import * as restored from "@/lib/tasks/restored/entities";
import * as search from "@/lib/tasks/search/entities";
import { migrations } from "@/migrations";
import * as operations from "./entities";
import * as store from "./store/entities";
import { withReleaseFence } from "./store/fence";
import * as system from "./system/entities";

const features: object[] = [
  platform,
  audit,
  access,
  agents,
  tasks,
  ledger,
  projections,
  commands,
  search,
  following,
  restored,
  ownership,
  approvals,
  notifications,
  inbox,
  operations,
  store,
  system,
];

export const schema: Schema = {
  migrations,
  entities: features
    .flatMap(Object.values)
    .filter((value) => value instanceof EntitySchema)
    .map(withReleaseFence),
};
