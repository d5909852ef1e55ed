import { readFileSync } from "node:fs";
import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";

/** The official JSON schemas of A2UI 0.9, which its web package ships and does not export. */
const FOLDER = new URL("../../node_modules/@a2ui/web_core/src/v0_9/schemas/", import.meta.url);
const BASE = "https://a2ui.org/specification/v0_9/";

const read = (file) => JSON.parse(readFileSync(new URL(file, FOLDER), "utf8"));

export const officialCatalog = read("catalogs/basic/catalog.json");

const ajv = addFormats(new Ajv({ strict: false }));
// The other schemas refer to whichever catalog is in use by this name.
ajv.addSchema({ ...officialCatalog, $id: `${BASE}catalog.json` });
for (const name of [
  "common_types",
  "server_to_client",
  "client_to_server",
  "client_capabilities",
  "client_data_model",
])
  ajv.addSchema({ ...read(`${name}.json`), $id: `${BASE}${name}.json` });

/** Those of the values that the schema refuses. */
export const invalidUnder = (name, values) =>
  values.filter((value) => !ajv.validate(`${BASE}${name}.json`, value));
