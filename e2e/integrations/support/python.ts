import path from "node:path";
import { pythonEnvironment } from "../../../scripts/find-tools.mjs";
import { runIsolated } from "./isolated";

export const CLIENT_FOLDER = path.resolve("clients/python");
export const FIXTURES_FOLDER = path.resolve("e2e/integrations/python");

const NO_TRACING = { LANGSMITH_TRACING: "false", OPENAI_AGENTS_DISABLE_TRACING: "1" };

/** Runs `python ARGS` in one of the environments of e2e/integrations/python/, where it can reach only `ports`. */
export function runPython(environment, args, { cwd = CLIENT_FOLDER, env = {}, ports = [] } = {}) {
  const prefix = pythonEnvironment(environment);
  // Compiled files would otherwise be left among the sources.
  const PYTHONPYCACHEPREFIX = path.join(prefix, "pycache");
  return runIsolated([path.join(prefix, "bin/python"), ...args], {
    cwd,
    ports,
    env: { ...NO_TRACING, PYTHONPYCACHEPREFIX, PYTHONNOUSERSITE: "1", ...env },
  });
}
