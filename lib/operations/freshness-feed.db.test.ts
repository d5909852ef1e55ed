import { expect, onTestFinished, test } from "vitest";
import { drain } from "@/e2e/support/drain";
import { openWithTeams } from "@/e2e/support/team";
import { addNote } from "@/lib/ownership";
import { freshnessFeedFor } from "./freshness-feed";

const bay = openWithTeams();

test("a notification is a cause only for the member who gets it", async () => {
  const desk = await bay.desk();
  const [ana, ben] = [await desk.member("Ana"), await desk.member("Ben")];
  const taskId = await desk.task(ana);
  const causesFor = async (member) => {
    const causes = [];
    onTestFinished((await freshnessFeedFor(member))((_, cause) => causes.push(cause)));
    await drain();
    expect(causes).not.toEqual([]);
    causes.length = 0;
    return causes;
  };
  const [anas, bens] = [await causesFor(ana), await causesFor(ben)];
  await addNote(ana, taskId, "Over to you, @Ben");
  await drain();
  expect(bens).toContain("notification");
  expect(new Set(anas)).toEqual(new Set(["organization"]));
});
