import { sqlMigration } from "./sql-migration";

const TURNED_DOWN = "('rejected', 'changes_requested', 'expired')";
const LAPSES = "'moved_on', 'task_ended', 'task_lost', 'task_abandoned', 'stricter_policy', 'withdrawn'";

/**
 * What `voters`, each a list of team IDs, leave unmet of a request's terms. A voter fills at most one team's seat, so
 * for each seat it searches for a chain of moves that ends at a voter who has none (an augmenting path).
 */
const MISSING_APPROVALS = `
  create function missing_approvals(terms jsonb, voters jsonb) returns jsonb as $$
  declare
    teams jsonb := terms->'teams';
    unfilled jsonb := '[]';
    voter_in int[] := '{}';
    reached int[];
    reached_from int[];
    place int;
    seat int;
    taken int;
    mover int;
    displaced int;
  begin
    <<seats>>
    for wanted in 0 .. jsonb_array_length(teams) - 1 loop
      reached := array[wanted];
      place := 1;
      while place <= cardinality(reached) loop
        seat := reached[place];
        for voter in 0 .. jsonb_array_length(voters) - 1 loop
          continue when not voters->voter @> (teams->seat->'id');
          taken := array_position(voter_in, voter);
          if taken is null then
            mover := voter;
            loop
              displaced := voter_in[seat];
              voter_in[seat] := mover;
              continue seats when seat = wanted;
              mover := displaced;
              seat := reached_from[seat];
            end loop;
          elsif taken <> all(reached) then
            reached := reached || taken;
            reached_from[taken] := seat;
          end if;
        end loop;
        place := place + 1;
      end loop;
      unfilled := unfilled || (teams->wanted);
    end loop;
    return jsonb_build_object('teams', unfilled, 'approvals',
      greatest((terms->>'requiredApprovals')::int - jsonb_array_length(voters), jsonb_array_length(unfilled)));
  end $$ language plpgsql immutable strict parallel safe`;

const up = [
  MISSING_APPROVALS,
  `alter table decision_requests drop constraint decision_requests_lapse_check,
    add constraint decision_requests_lapse_check check (lapse in (${LAPSES}, 'turned_down'))`,
  `alter table task_commands add column is_refusal boolean not null default false`,
  `update task_commands c set is_refusal = true from decision_requests r
    where r.id = c.approval_id and r.status in ${TURNED_DOWN}`,
  `drop index uq_task_commands_approval`,
  `create unique index uq_task_commands_approval on task_commands (approval_id)
    where approval_id is not null and not is_refusal`,
  `create unique index uq_task_commands_refusal on task_commands (approval_id, pause_id)
    where is_refusal and status <> 'failed'`,

  // A refusal that was not delivered used to open a new request. Its approval stays here, and a review closes it.
  `update task_commands c set status = 'failed', updated_at = now(),
      last_error = 'Not sent: the same proposal had been turned down before.'
    where status = 'pending' and not is_refusal and approval_id is not null
      and exists (select from task_commands refusal
        where refusal.task_id = c.task_id and refusal.pause_id = c.pause_id and refusal.is_refusal)`,
  `insert into outbox_messages (id, organization_id, topic, aggregate_type, aggregate_id, subject_id, status, available_at)
    select gen_random_uuid(), organization_id, 'task.review', 'task', id, id, 'pending', now() from tasks t
    where terminal_at is null
      and exists (select from decision_requests where task_id = t.id and status in ${TURNED_DOWN})`,
];

const down = [
  `drop index uq_task_commands_refusal`,
  `drop index uq_task_commands_approval`,
  `update task_commands c set approval_id = null where is_refusal and exists (
    select from task_commands later where later.task_id = c.task_id and later.approval_id = c.approval_id and later.sequence > c.sequence)`,
  `create unique index uq_task_commands_approval on task_commands (approval_id) where approval_id is not null`,
  `alter table task_commands drop column is_refusal`,
  // A closed request cannot be changed, so one that has the newer reason keeps it.
  `alter table decision_requests drop constraint decision_requests_lapse_check,
    add constraint decision_requests_lapse_check check (lapse in (${LAPSES})) not valid`,
  `drop function missing_approvals`,
];

export const decisions = sqlMigration("Migration0014_Decisions", up, down);
