import path from "node:path";
import { ESLint } from "eslint";
import { expect, test } from "vitest";

const eslint = new ESLint({
  cwd: path.resolve(import.meta.dirname, ".."),
  // The files below do not exist, so the rules that need the TypeScript project cannot run.
  overrideConfig: { languageOptions: { parserOptions: { projectService: false } } },
  ruleFilter: ({ ruleId }) => ruleId === "no-restricted-imports",
});

test.each([
  ["lib/agents/a.ts", "@/lib/tasks", false],
  ["lib/agents/a.ts", "../tasks/queries", false],
  ["lib/platform/db/a.ts", "../../access", false],
  ["lib/audit/a.ts", "@/lib/access", false],
  ["lib/protocols/a2a/a.ts", "@/lib/platform/db", false],
  ["lib/tasks/a.ts", "next/server", false],
  ["lib/tasks/a.ts", "react", false],
  ["lib/operations/a.ts", "@/workers/loops", false],
  ["workers/a.ts", "@/app/api/health/route", false],
  ["app/_ui/a.tsx", "@/lib/tasks", false],
  ["lib/tasks/a.ts", "@/lib/agents", true],
  ["lib/protocols/a2a/a.ts", "@/lib/platform/egress", true],
])("ESLint's verdict on %s importing %s is %s", async (filePath, source, allowed) => {
  const [{ messages }] = await eslint.lintText(`export * from "${source}";`, { filePath });
  expect(messages.map(({ ruleId }) => ruleId)).toEqual(allowed ? [] : ["no-restricted-imports"]);
});
