import { compareSizes } from "../support/history/compare";

/**
 * The same questions, with no target: they show when an installation has outgrown PGlite. A smoke run leaves them
 * to `lists`, since starting PGlite three times would take most of it.
 */
export function run(stage) {
  return stage.smoke ? [] : compareSizes(stage, "pglite", { small: 10_000, large: 100_000 });
}
