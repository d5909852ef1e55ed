import { existsSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { breaks } from "./breaks";
import { BASELINE, presentInterface, releasedInterface } from "./interface";

test("records the interface, unless that would drop a promise", () => {
  const now = presentInterface();
  if (existsSync(BASELINE)) expect(breaks(releasedInterface(), now)).toEqual([]);
  const lines = Object.entries(now).map((part) => `${JSON.stringify(part)}\n`);
  writeFileSync(BASELINE, lines.sort().join(""));
});
