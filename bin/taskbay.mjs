#!/usr/bin/env node
import { existsSync } from "node:fs";

const isDev = process.argv[2] === "start" && process.argv.includes("--dev");
const built = new URL(isDev ? "../dist/dev.js" : "../dist/main.js", import.meta.url);
if (!existsSync(built)) {
  console.error(
    isDev
      ? "--dev works only in a checkout, with `npm run dev`."
      : "Taskbay is not built. Run `npm ci && npm run build`.",
  );
  process.exit(1);
}
await import(built.href);
