import { sqlMigration } from "./sql-migration";

const TABLES = ["message_projections", "artifact_segments"];
const ARTIFACT = "task_id, projection_version, remote_artifact_id";

/**
 * An artifact's chunks used to be merged into one row however large they were, and a page is made of whole rows.
 * The pieces get positions below zero, which keeps them in order and ahead of any chunk to come.
 * A text is cut in two steps, since each cut reads it from its beginning.
 */
const splitLargeSegments = `
  with large as (
    delete from artifact_segments where (${ARTIFACT}) in (
      select ${ARTIFACT} from artifact_segments
      where pg_column_size(parts_json) > 50000 and octet_length(parts_json::text) > 16 * 1024 * 1024)
    returning *),
  pieces as materialized (
    select organization_id, ${ARTIFACT}, position, place, block_start + start as start,
      case when block is null then part else (rest || jsonb_build_object('text', substr(block, start, 2000000)))::json end as part
    from large, json_array_elements(parts_json) with ordinality listed (part, place),
      lateral (
        select part ->> 'text' as words,
          (select coalesce(jsonb_object_agg(key, value), '{}') from json_each(part) where key <> 'text') as rest
        offset 0) split,
      generate_series(1, greatest(1, length(words)), 8000000) block_start,
      lateral (select substr(words, block_start, 8000000) as block offset 0) blocks,
      generate_series(1, greatest(1, length(block)), 2000000) start)
  insert into artifact_segments (organization_id, ${ARTIFACT}, position, merged, parts_json)
  select organization_id, ${ARTIFACT},
    -row_number() over (partition by ${ARTIFACT} order by position desc, place desc, start desc), true, json_build_array(part)
  from pieces`;

const addColumns = (table: string): string => `
  alter table ${table}
    add column bytes int generated always as (octet_length(parts_json::text)) stored not null,
    add column has_data boolean generated always as (parts_json::text like '%"data"%') stored not null`;

export const contentSizes = sqlMigration(
  "Migration0017_ContentSizes",
  [splitLargeSegments, ...TABLES.map(addColumns)],
  TABLES.map((table) => `alter table ${table} drop column bytes, drop column has_data`),
);
