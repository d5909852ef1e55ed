// Bundles the command into dist/. Node takes longer to find and link a thousand small modules than to run them.
// Only the `dependencies` of package.json stay outside, so an install needs no others.
import { readFileSync, rmSync } from "node:fs";
import { build, transform } from "esbuild";
import { SHARED } from "./shared-packages.mjs";

const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const common = {
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  outdir: "dist",
  logLevel: "warning",
};

/** MikroORM tells its types and exceptions apart by name. Keeping all names would slow and swell every closure. */
const keepOrmNames = {
  name: "keep-orm-names",
  setup({ onLoad }) {
    onLoad({ filter: /@mikro-orm.*\.js$/ }, async ({ path }) => ({
      contents: (await transform(readFileSync(path, "utf8"), { keepNames: true })).code,
    }));
  },
};

rmSync("dist", { recursive: true, force: true });
await build({
  ...common,
  entryPoints: { main: "cli/main.ts", ...Object.fromEntries(SHARED.map((name) => [`shared/${name}`, name])) },
  external: Object.keys(dependencies),
  plugins: [keepOrmNames],
  banner: {
    js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
  },
});
// For `start --dev`. A console that is compiled on demand takes the shared packages from node_modules.
await build({
  ...common,
  entryPoints: { dev: "cli/main.ts" },
  chunkNames: "dev-[hash]",
  packages: "external",
});
