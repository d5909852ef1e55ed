/**
 * Runs every contender once a round, after one round that only warms up. Each round begins with the next of them,
 * so that none always follows the same one. Gives, under each name, what its runs returned.
 */
export async function interleave({ rounds, smoke }, contenders) {
  const names = Object.keys(contenders);
  const samples = Object.fromEntries(names.map((name) => [name, []]));
  for (let round = smoke ? 1 : 0; round <= rounds; round++) {
    for (const at of names.keys()) {
      const name = names[(at + round) % names.length];
      const sample = await contenders[name]();
      if (round > 0) samples[name].push(sample);
    }
  }
  return samples;
}

export function percentile(values, share) {
  if (values.length === 0) throw new Error("Nothing was measured.");
  return values.toSorted((one, other) => one - other)[Math.ceil(share * values.length) - 1];
}

export const median = (values) => percentile(values, 0.5);

/** Round by round, so that a slow spell of the machine falls on both sides. */
export const ratios = (values, baselines) => values.map((value, round) => value / baselines[round]);

export async function millisecondsFor(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** Calls `work(0)` to `work(count - 1)`, at most `width` at a time, and gives the results in order. */
export async function inParallel(count, width, work) {
  const results = new Array(count);
  const indexes = results.keys();
  const lane = async () => {
    for (const at of indexes) results[at] = await work(at);
  };
  await Promise.all(Array.from({ length: width }, lane));
  return results;
}
