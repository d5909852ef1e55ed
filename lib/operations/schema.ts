import { EntitySchema } from "@mikro-orm/core";
import type { Schema } from "@/lib/platform/db/database";
import { migrations } from "@/migrations";
import { withReleaseFence } from "./store/fence";
import * as tables from "./tables";

export const schema: Schema = {
  migrations,
  entities: Object.values<unknown>(tables)
    .filter((value) => value instanceof EntitySchema)
    .map(withReleaseFence),
};
