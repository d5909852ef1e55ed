import { compareSizes } from "../support/history/compare";

/** A hundred times the history should not make a list slow. */
export function run(stage) {
  const sizes = stage.size({ small: 10_000, large: 1_000_000 }, { small: 400, large: 400 });
  return compareSizes(stage, "postgres", sizes, { atMost: 2, searchMs: 100 });
}
