import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";

// ESLint and knip both overlook a circle that an import of types closes.

const ROOT = path.resolve(import.meta.dirname, "..");

function importsOf(file) {
  return ts.preProcessFile(readFileSync(file, "utf8")).importedFiles.flatMap(({ fileName: name }) => {
    if (!/^(\.|@\/)/.test(name)) return [];
    const target = name.startsWith("@/") ? path.join(ROOT, name.slice(2)) : path.resolve(file, "..", name);
    return [`${target}.ts`, `${target}/index.ts`].find(existsSync) ?? [];
  });
}

test("no file of lib/ imports itself, by any way round", () => {
  const [visited, circles] = [new Set(), []];
  function visit(file, trail) {
    if (trail.includes(file)) circles.push([...trail.slice(trail.indexOf(file)), file]);
    if (visited.has(file)) return;
    visited.add(file);
    for (const next of importsOf(file)) visit(next, [...trail, file]);
  }
  for (const name of readdirSync(import.meta.dirname, { recursive: true }))
    if (/(?<!\.test)\.ts$/.test(name)) visit(path.join(import.meta.dirname, name), []);

  expect(visited.size).toBeGreaterThan(0);
  expect(circles.map((files) => files.map((file) => path.relative(ROOT, file)).join(" > "))).toEqual([]);
});
