import type { Operation } from "./operation";

export const dataOperations: Operation[] = [];
