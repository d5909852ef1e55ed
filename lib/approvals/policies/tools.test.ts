import { expect, test } from "vitest";
import { coversTool } from "./tools";

test.each([
  ["delete_*", "github_delete_repo", "possible"],
  ["deleteUser", "crm_delete_user", "possible"],
  ["delete_*", "github_list_repos", "none"],
  ["mcp__github__*", "github.delete_repo", "possible"],
  ["mcp__github__*", "mcp__gitlab__delete_repo", "none"],
  ["mcp__crm__delete_user", "crm__delete_user", "possible"],
])("the tool %s covers %s: %s", (tools, called, coverage) =>
  expect(coversTool(tools, called)).toBe(coverage),
);
