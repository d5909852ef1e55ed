import { describe, expect, test } from "vitest";
import { artifact, chunk, says, status, task as remote } from "@/e2e/support/wire";
import { fold } from "./fold";
import { EMPTY_PROJECTION } from "./projection";
import { ProjectionUpdate } from "./update";

const AT = "2026-03-01T09:00:00.000Z";
const wire = (event, more) => ({ kind: "task.snapshot", payload: { event, ...more } });
const local = (kind, payload = {}) => ({ kind, payload });
const beside = (event) => wire(event, { besideStream: true });
const asks = (id, text = "Which?") => status("INPUT_REQUIRED", says(id, text));
const replied = (pauseId) => local("delivery.succeeded", { messageId: "u", pauseId });

/** Takes ledger entries, and an agent's events as they are. */
function after(...steps) {
  const revision = new ProjectionUpdate(EMPTY_PROJECTION);
  for (const step of steps) revision.add(step.payload ? step : wire(step), AT);
  const texts = [...revision.artifacts.values()].map(({ parts }) => parts.map(({ text }) => text).join(""));
  const { state, warnings } = revision.projection;
  return { ...revision.projection, state: state.slice(11), codes: warnings.map(({ code }) => code), texts };
}

test("the fold changes neither the projection nor the entry that it is given", () => {
  let projection = EMPTY_PROJECTION;
  const final = wire(remote("COMPLETED", { text: "A" }));
  for (const entry of [wire(asks("q")), replied("q"), local("task.lost"), wire(chunk("A")), final]) {
    const given = structuredClone([projection, entry]);
    const step = fold(projection, entry, AT);
    expect([projection, entry]).toEqual(given);
    projection = step.projection;
  }
});

describe("a task", () => {
  test.each([
    ["a status", status("WORKING")],
    ["a pause", asks("q")],
    ["another ending", remote("FAILED")],
    ["being lost", local("task.lost")],
    ["being abandoned", local("task.abandoned")],
  ])("that has finished is not changed by %s", (_, late) => {
    expect(after(status("COMPLETED"), late)).toMatchObject({
      state: "COMPLETED",
      pauseId: null,
      condition: null,
    });
  });

  test("is not ended by a last chunk or by 0.3's `final`", () => {
    const final = { kind: "status-update", taskId: "t1", status: { state: "working" }, final: true };
    expect(after(chunk("A", { lastChunk: true }), final)).toMatchObject({
      state: "WORKING",
      finishedAt: null,
    });
  });

  test("ignores another task's events, with a warning", () => {
    const other = remote("COMPLETED", { id: "t2", text: "theirs" });
    expect(after(status("WORKING"), other)).toMatchObject({
      state: "WORKING",
      texts: [],
      codes: ["foreign_event"],
    });
  });

  test("that was lost is found again when the agent speaks of it", () => {
    expect(after(status("WORKING"), local("task.lost"), remote("WORKING"))).toMatchObject({
      condition: null,
      codes: [],
    });
  });
});

describe("a snapshot", () => {
  test("replaces the artifacts that it has and keeps the others", () => {
    const snapshot = remote("WORKING", { artifacts: [artifact("new", "b")] });
    expect(after(chunk("A"), chunk("old", { artifactId: "b" }), snapshot).texts).toEqual(["A", "new"]);
  });

  test("beside a stream counts only when it is final, and then late chunks add nothing", () => {
    expect(after(chunk("A"), beside(remote("WORKING", { text: "AB" })), chunk("B")).texts).toEqual(["AB"]);
    expect(after(chunk("A"), beside(remote("COMPLETED", { text: "AB" })), chunk("B")).texts).toEqual(["AB"]);
  });

  test("from before the end does not cut a finished task's text", () => {
    expect(after(chunk("AB"), status("COMPLETED"), remote("WORKING", { text: "A" })).texts).toEqual(["AB"]);
  });
});

describe("a pause", () => {
  test("that was answered never comes back, not even during the next one", () => {
    expect(after(asks("q1"), replied("q1"), asks("q1"))).toMatchObject({ state: "WORKING", pauseId: null });
    expect(after(asks("q1"), replied("q1"), asks("q2"), asks("q1")).pauseId).toBe("q2");
  });

  test.each(["failed", "uncertain"])("is not answered by a reply that is %s", (outcome) => {
    expect(after(asks("q1"), local(`delivery.${outcome}`, { pauseId: "q1" })).pauseId).toBe("q1");
  });

  test("is not ended by the late confirmation of an earlier reply", () => {
    expect(after(asks("q1"), asks("q2"), replied("q1")).pauseId).toBe("q2");
  });

  test("with other words under an old ID is a new one", () => {
    const { state, pauseId } = after(asks("q1", "Refund 20?"), asks("q1", "Refund 2000?"), replied("q1"));
    expect([state, pauseId === "q1"]).toEqual(["INPUT_REQUIRED", false]);
  });

  test("with no ID or time is stale just after its answer, and new once the agent has worked", () => {
    const answered = [asks(undefined), replied(after(asks(undefined)).pauseId)];
    expect(after(...answered, asks(undefined)).state).toBe("WORKING");
    expect(after(...answered, status("WORKING"), asks(undefined)).state).toBe("INPUT_REQUIRED");
  });

  test("goes on when the agent answers a reply with words alone", () => {
    const words = { message: { ...says("q2", "Which do you mean?"), taskId: "t1" } };
    expect(after(asks("q1"), replied("q1"), words)).toMatchObject({ state: "INPUT_REQUIRED", pauseId: "q2" });
  });
});
