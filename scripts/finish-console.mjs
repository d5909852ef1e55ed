// Runs after `next build`, and makes the build independent of the checkout that it was made in.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { SHARED } from "./shared-packages.mjs";

const LINKS = ".next/node_modules";
const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));

/** Turbopack reaches an external package through a symlink, "name-hash", which `npm pack` would drop. */
function replaceLink(link) {
  const folder = path.join(LINKS, link);
  const name = link.replace(/-[0-9a-f]{16}$/, "");
  if (!SHARED.includes(name) && !dependencies[name])
    throw new Error(`The console loads ${name} as it runs. List it under "dependencies" in package.json.`);
  const target = JSON.stringify(
    dependencies[name] ? name : path.relative(folder, `dist/shared/${name}.js`).replaceAll(path.sep, "/"),
  );
  const files = {
    "package.json": JSON.stringify({ exports: { import: "./index.mjs", require: "./index.cjs" } }),
    "index.mjs": `import * as all from ${target};\nexport * from ${target};\nexport default all.default;\n`,
    "index.cjs": `module.exports = require(${target});\n`,
  };
  rmSync(folder);
  mkdirSync(folder);
  for (const [file, text] of Object.entries(files)) writeFileSync(path.join(folder, file), text);
}

readdirSync(LINKS)
  .flatMap((name) =>
    name.startsWith("@") ? readdirSync(path.join(LINKS, name)).map((child) => `${name}/${child}`) : name,
  )
  .forEach(replaceLink);

// It records where the build was made, which a server is told anew at each start.
const RECORD = ".next/required-server-files.json";
writeFileSync(RECORD, readFileSync(RECORD, "utf8").replaceAll(JSON.stringify(process.cwd()), '"."'));
