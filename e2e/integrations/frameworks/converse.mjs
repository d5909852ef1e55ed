// Runs the agent of one recipe with its scripted model, and prints what the model was told about its tool call.
const [framework, mode] = process.argv.slice(2);
const { converse } = await import(`./${framework}.mjs`);
const recipe = await import(`./${framework}-recipe.mjs`);

const cancel = new AbortController();
if (mode === "cancel") {
  // The second request to Taskbay is the one that waits for people.
  const send = globalThis.fetch;
  let requests = 0;
  globalThis.fetch = (...args) => {
    if (++requests === 2) setImmediate(() => cancel.abort());
    return send(...args);
  };
}
console.log(
  await converse(recipe, cancel.signal).catch((error) =>
    cancel.signal.aborted ? "Cancelled" : Promise.reject(error),
  ),
);
