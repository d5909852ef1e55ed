import { vi } from "vitest";

// Test files take turns in a few processes, because loading the packages costs more than most files' tests.
// This runs before each, and gives it its own copy of Taskbay's modules, with none of the last one's state.
vi.resetModules();
vi.unstubAllEnvs();
// Vitest has no public way to forget every `vi.mock`.
globalThis.__vitest_mocker__.reset();
// Node keeps every AsyncLocalStorage that was ever used, and visits all of them for each promise.
globalThis.taskbaySingletons?.get("trace")?.disable();
globalThis.taskbaySingletons = undefined;
// Each copy of a helper that starts processes listens for the exit.
process.setMaxListeners(0);
