// Writes dist/NOTICES.txt: the licences of the packages that are bundled into the command or the console.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { build } from "esbuild";

const manifestOf = (folder) => JSON.parse(readFileSync(path.join(folder, "package.json"), "utf8"));
const consoleFiles = readdirSync("app", { recursive: true })
  .filter((file) => /(?<!\.test)\.tsx?$/.test(file))
  .map((file) => path.join("app", file));

const { metafile } = await build({
  entryPoints: ["cli/main.ts", ...consoleFiles],
  external: Object.keys(manifestOf(".").dependencies),
  loader: { ".css": "empty" },
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  outdir: "dist",
  write: false,
  metafile: true,
  logLevel: "error",
});
const folders = Object.keys(metafile.inputs).flatMap(
  (file) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? [],
);

const notices = [...new Set([...folders, "node_modules/tailwindcss"])].sort().map((folder) => {
  const { name, version, license } = manifestOf(folder);
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|notice)/i.test(file))
    .map((file) => readFileSync(path.join(folder, file), "utf8").trim());
  return [`== ${name} ${version} (${license})`, ...texts].join("\n\n");
});
writeFileSync("dist/NOTICES.txt", `${notices.join("\n\n")}\n`);
