// The clients that only this folder's packages have, for tests outside it.
export * as sdk03 from "@a2a-js/sdk/client";
