import { expect, test } from "vitest";
import { nameInClient } from "./mcp-snippets";

test.each([
  ["Order tools", "order-tools"],
  ['Café "$(reboot)"', "cafe-reboot"],
  ["订单", "tools"],
  ["3D printers", "tools-3d-printers"],
  ["A name that is much too long", "a-name-that-is-much"],
])("%s is called %s in a client", (name, key) => {
  expect(nameInClient(name)).toBe(key);
});
