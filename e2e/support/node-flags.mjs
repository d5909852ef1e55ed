/** PGlite is WebAssembly. Optimizing all of it takes longer than a test's process lives, so only its hottest code is. */
export const NODE_FLAGS = ["--wasm-tiering-budget=200000000"];
